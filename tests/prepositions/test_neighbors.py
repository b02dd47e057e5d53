import numpy as np
import pytest

from proxy_tasks.errors import InputError
from proxy_tasks.prepositions import neighbors
from proxy_tasks.prepositions.neighbors import RANKINGS, NeighborIndex, find_neighbors
from proxy_tasks.prepositions.tagger import train_tagger
from proxy_tasks.prepositions.votes import Outcome, Votes, combine, four_cases, leaders
from tests.prepositions.written_instances import demo_reference, instance

GOAL, LOCUS, TIME = LABELS = ["Goal|Goal", "Locus|Locus", "Time|Time"]
GOLD = [
    ("We sat [on] a bench there.", LOCUS, [0.05, 0.9, 0.05]),
    ("She is [in] trouble once again.", LOCUS, [0.2, 0.5, 0.3]),
    ("It stood [in] a field" + " and a very long way off" * 6, LOCUS, [0.01, 0.98, 0.01]),
    ("He went [to] bed at ten.", GOAL, [0.9, 0.05, 0.05]),
    ("He went to bed [at] ten.", TIME, [0.0, 0.1, 0.9]),
    ("It snowed here [in] late March.", TIME, [0.0, 0.2, 0.8]),
]
TARGET = instance("I live [in] Oslo.")


def rank(target, *settings):
    marked, labels, vectors = zip(*GOLD, strict=True)
    index = NeighborIndex([instance(text) for text in marked], labels, np.array(vectors))
    return index.rank([target], np.array([[0.3, 0.6, 0.1]]), *settings)[0]


def test_each_likely_label_gets_a_clear_short_neighbour_from_a_sentence_of_its_own():
    assert rank(TARGET) == rank(TARGET, 50) == [0, 3, 5]


def test_the_nearest_repeat_the_first_guess():
    assert rank(TARGET, 3, "nearest") == [1, 0, 2]


def test_same_preposition_keeps_to_it_unless_the_corpus_lacks_it():
    assert rank(TARGET, 5, "same-preposition") == [1, 2, 5]
    assert rank(instance("I live [near] Oslo."), 3, "same-preposition") == [1, 0, 2]


@pytest.mark.parametrize("ranking", RANKINGS)
def test_no_neighbour_comes_from_the_targets_sentence(ranking):
    found = rank(instance("he went to bed [at] ten"), 9, ranking)
    assert found
    assert not {3, 4} & set(found)


@pytest.mark.parametrize("settings", [(0, "nearest"), (3, "farthest")])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(InputError):
        rank(TARGET, *settings)


@pytest.mark.parametrize("ranking", RANKINGS)
def test_reserves_and_batches_leave_the_first_neighbours_alone(monkeypatch, ranking):
    gold, labels = demo_reference()
    tagger = train_tagger(gold, labels, None)
    few = find_neighbors(tagger, gold, [TARGET, *gold], 3, ranking).indices
    monkeypatch.setattr(neighbors, "SIMILARITIES_AT_ONCE", 200)
    assert [found[:3] for found in find_neighbors(tagger, gold, [TARGET, *gold], 8, ranking).indices] == few


@pytest.mark.parametrize("other_label", ["Time|Time", "Cost|Cost"])
@pytest.mark.parametrize("row", [0, 17, 44])
def test_a_targets_label_in_the_reference_has_no_bearing_on_its_neighbours(row, other_label):
    gold, labels = demo_reference()
    relabelled = [*labels[:row], other_label, *labels[row + 1 :]]
    taggers = [train_tagger(gold, version, None) for version in (labels, relabelled)]
    for ranking in RANKINGS:
        first, second = (find_neighbors(tagger, gold, [gold[row]], 10, ranking).indices for tagger in taggers)
        assert first == second


def test_votes_can_overturn_the_tagger_but_one_does_not_overturn_a_sure_one():
    assert combine({LOCUS: 0.7, GOAL: 0.2, TIME: 0.1}, [Votes(LABELS, [TIME] * 2)])[0] == TIME
    assert combine({LOCUS: 0.97, GOAL: 0.02, TIME: 0.01}, [Votes(LABELS, [TIME])])[0] == LOCUS
    assert combine({LOCUS: 0.7, GOAL: 0.3}, []) == (LOCUS, pytest.approx(0.7))


def test_none_counts_against_the_labels_shown():
    # Of three options, the informed vote falls on one with 0.6 + 0.4 / 3 and on each other with 0.4 / 3.
    after = combine({LOCUS: 0.5, GOAL: 0.3, TIME: 0.1}, [Votes([LOCUS, GOAL], [None])])
    assert after == (TIME, pytest.approx(0.55 / (0.5 + 0.3 + 5.5 * (0.1 + 0.1))))


def test_a_large_crowd_can_choose_a_label_that_the_tagger_ruled_out():
    assert combine({LOCUS: 1.0}, [Votes([LOCUS, TIME], [TIME] * 2000)]) == (TIME, pytest.approx(1))


def test_a_tie_has_several_leaders():
    assert leaders([TIME, None, TIME, None, GOAL]) == [TIME, None]
    assert leaders([]) == []


def test_votes_arranged_as_in_the_pilot_give_its_table():
    def targets(count, predicted, shown, winner, runner_up):
        return [Outcome(LOCUS, predicted, shown, [winner] * 3 + [runner_up] * 2)] * count

    present, absent = [LOCUS, GOAL], [GOAL, TIME]
    outcomes = [
        *targets(17, LOCUS, present, LOCUS, None),
        *targets(6, GOAL, present, LOCUS, GOAL),
        *targets(5, GOAL, present, None, LOCUS),
        Outcome(LOCUS, GOAL, present, [LOCUS, LOCUS, None, None, GOAL]),
        *targets(2, LOCUS, absent, None, TIME),
        *targets(1, LOCUS, absent, TIME, None),
        *targets(5, GOAL, absent, None, GOAL),
        *targets(3, GOAL, absent, GOAL, None),
    ]
    assert four_cases(outcomes) == [
        (True, True, 17, 17, 17, 0),
        (False, True, 12, 0, 6, 5),
        (True, False, 3, 3, 0, 2),
        (False, False, 8, 0, 0, 5),
    ]
