import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from agreement import DataError, Ratings, aggregate, replay, replaying, unsettled
from agreement.replaying import buying_order
from tests.agreement.samples import ratings_of, records, shuffled, simulate
from tests.needs import ROOT, reference

MIXED = [0.9, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.2, 0.0]
ROWS = [(item, f"coder{who}", int(label)) for item, who, label in records(simulate(0, MIXED, 200, 3)[0])]
CROWD_SETS = ["bird", "cf", "cf_amt", "face", "rte", "sp", "sp_amt", "web", "zc_all", "zc_in"]


def wants_more(answers, **setting):
    """Whether a new item with these answers is unsettled, among people whose other work is known."""
    ratings = Ratings.from_records([*ROWS, *((-1, who, label) for who, label in answers.items())])
    return unsettled(ratings, **setting)[0]


def rows_of(ratings):
    labels = np.array(ratings.labels)[ratings.label]
    return list(zip(ratings.items[ratings.item], ratings.annotators[ratings.annotator], labels, strict=True))


def outcome(rows, seed=0):
    found = replay(Ratings.from_records(rows), seed=seed)
    return rows_of(found.bought), found.result.labels


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_agreement_settles_an_item_and_an_even_dispute_does_not():
    assert not wants_more({"coder0": 1, "coder1": 1})
    assert wants_more({"coder0": 1, "coder1": 2})


def test_answers_weigh_by_who_gave_them():
    assert not wants_more({"coder0": 1, "coder8": 2})
    assert wants_more({"coder7": 1, "coder8": 1})


def test_the_least_and_the_most_outrank_the_model():
    assert wants_more({"coder0": 1, "coder1": 1}, least=3)
    assert not wants_more({"coder0": 1, "coder1": 2}, most=2)


def test_a_lone_answer_settles_an_item_only_from_someone_proven():
    assert not wants_more({"coder0": 1}, least=1)
    assert wants_more({"coder8": 1}, least=1)
    assert wants_more({"newcomer": 1}, least=1)


def test_a_study_in_which_nobody_was_compared_is_unsettled():
    ratings = Ratings.from_records([(item, item % 2, item % 3) for item in range(50)])
    assert unsettled(ratings, least=1).all()


def test_no_answers_and_one_label_are_not_errors():
    assert len(replay(Ratings.from_records([])).bought) == 0
    found = replay(ratings_of(np.ones((5, 4))))
    assert (found.result.labels, found.result.answers.tolist()) == ([1] * 4, [2] * 4)


@pytest.mark.parametrize("setting", [{"least": 0}, {"least": 3, "most": 2}, {"threshold": float("nan")}])
def test_an_impossible_setting_is_refused(setting):
    with pytest.raises(DataError):
        unsettled(Ratings.from_records(ROWS), **setting)


@pytest.mark.parametrize("labels", [2, 150])
@pytest.mark.parametrize(("people", "skills", "missing"), [(3, (0.8, 0.9), 0), (500, (0.4, 1), 0.98)])
def test_the_same_answers_spent_blindly_get_fewer_labels_right(labels, people, skills, missing):
    matrix, truth = simulate(1, np.linspace(*skills, people), 3000, labels, missing)
    stored = ratings_of(matrix)
    found = replay(stored)
    dealt = np.random.default_rng(0).permutation(found.result.answers)
    blind = aggregate(stored.select(buying_order(stored, 0) < dealt[stored.item]))
    right, blindly_right = (
        np.mean(np.array(result.labels) == truth[result.items.astype(int)])
        for result in (found.result, blind)
    )
    assert right > blindly_right + 0.01
    assert found.result.answers.mean() < 3


def test_unbought_answers_change_nothing():
    expected = outcome(ROWS)
    bought = set(expected[0])
    assert 0 < len(bought) < len(ROWS) / 2
    new_labels = [row if row in bought else (*row[:2], -1 - place) for place, row in enumerate(ROWS)]
    assert outcome(new_labels) == expected
    assert outcome(expected[0]) == expected


def test_an_annotator_who_was_never_bought_changes_nothing():
    strangers = [(item, f"a stranger to {item}", 7) for item in range(200)]
    stored = Ratings.from_records(ROWS + strangers)
    last = set(rows_of(stored.select(buying_order(stored, 0) == len(MIXED)))) & set(strangers)
    assert last
    assert outcome([*ROWS, *last]) == outcome(ROWS)


def test_each_round_buys_what_the_policy_asks_for(monkeypatch):
    rounds = []

    def watched(ratings, *setting):
        rounds.append((ratings.votes.size, unsettled(ratings, *setting)))
        return rounds[-1][1]

    monkeypatch.setattr(replaying, "unsettled", watched)
    found = replay(Ratings.from_records(ROWS), least=3, most=6)
    expected = np.full(200, 3)
    for answers, wanted in rounds:
        assert (answers == expected).all()
        expected += wanted
    assert (found.result.answers == expected).all()
    assert expected.max() == 6


def test_the_seed_matters_and_row_order_does_not():
    assert outcome(shuffled(ROWS), seed=3) == outcome(ROWS, seed=3) != outcome(ROWS, seed=4)


def test_every_order_of_buying_is_as_likely():
    turns = buying_order(ratings_of(np.ones((3, 6000))), 0).reshape(-1, 3)
    _, counts = np.unique(turns, axis=0, return_counts=True)
    assert counts.tolist() == pytest.approx([1000] * 6, abs=100)


def test_real_crowds_cost_under_2_9_answers_and_beat_a_majority_of_five():
    costs, accuracies = [], []
    for name in CROWD_SETS:
        stored = Ratings.from_records(read(reference(f"crowd/{name}/answers.csv"))[1:])
        truth = read(reference(f"crowd/{name}/truth.csv"))[1:]
        for seed in range(5):
            result = replay(stored, seed=seed).result
            labels = dict(zip(result.items, result.labels, strict=True))
            costs.append(result.answers.mean())
            accuracies.append(np.mean([labels[item] == label for item, label in truth]))
    assert np.mean(costs) <= 2.9
    assert np.mean(accuracies) > 0.794


def test_the_command_writes_labels_and_counts_the_saving(sluice, table, tmp_path):
    rows = [(10, who, "yes") for who in "abcde"] + [(9, "f", "yes"), (9, "g", "no"), (2, "a", "no")]
    code, output, _ = sluice("replay", table(rows), "--most", "4", "-o", "out.csv", "--json")
    assert code == 0
    assert read(tmp_path / "out.csv") == [
        ["item", "label", "answers"],
        ["2", "no", "1"],
        ["9", "", "2"],
        ["10", "yes", "2"],
    ]
    expected = {"stored": 8, "bought": 5, "fixed": 7, "saved": 2, "ran_out": 2, "tied": ["9"]}
    assert expected.items() <= json.loads(output).items()
    assert "Saved: 2 (29%)" in sluice("replay", "answers.csv", "--most", "4", "-o", "out.csv")[1]


def test_a_cell_named_as_missing_is_never_bought(sluice, table, tmp_path):
    arguments = ("replay", table([(1, "a", "yes"), (1, "b", "NA")]), "-o", "out.csv")
    assert "--missing NA" in sluice(*arguments)[2]
    sluice(*arguments, "--missing", "NA")
    assert read(tmp_path / "out.csv")[1:] == [["1", "yes", "1"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--least", "0"], "1 or more"),
        (["--least", "4", "--most", "3"], "fewer than the least"),
        (["--threshold", "80"], "between 0 and 1"),
        (["-o", "answers.csv"], "would replace this input"),
    ],
)
def test_a_mistake_gets_one_message(sluice, table, options, message):
    code, output, problem = sluice("replay", table(ROWS), "-o", "out.csv", *options)
    assert (code, output, problem.count("\n")) == (1, "", 1)
    assert message in problem


def test_the_command_needs_no_database_and_repeats_in_another_process(table, tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "manage.py", "replay", table(ROWS), "--seed", "5", "-o", "out.csv"],
        cwd=tmp_path,
        env={**os.environ, "DJANGO_SETTINGS_MODULE": "", "SLUICE_HOME": str(tmp_path / "home")},
        check=True,
    )
    result = replay(Ratings.from_records(ROWS), seed=5).result
    assert [int(row[2]) for row in read(tmp_path / "out.csv")[1:]] == result.answers.tolist()
    assert not (tmp_path / "home").exists()
