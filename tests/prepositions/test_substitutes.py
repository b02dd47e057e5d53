import numpy as np
import pytest

from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.substitute_inference import infer_supersenses
from proxy_tasks.prepositions.substitutes import distribution, mean_distributions, pool
from tests.prepositions.written_instances import demo_reference, instance

BOX, MAY = instance("It is [in] the box."), instance("[In] May it rained.")
GENERATED = [
    (BOX, ["Inside ", "inside", "within"]),
    (BOX, ["inside", "IN", " "]),
    (MAY, ["during", "within"]),
]
REFERENCE = list(zip(*demo_reference(), strict=True))


def test_pooling_counts_a_substitute_once_an_answer_and_drops_the_original():
    assert pool(GENERATED, count=2) == {"in": ["inside", "within"]}
    assert pool(GENERATED, "instance") == {BOX["id"]: ["inside", "within"], MAY["id"]: ["within", "during"]}
    with pytest.raises(InputError, match="pooled by"):
        pool(GENERATED, "sentence")


def test_a_distribution_holds_shares_of_the_ticks():
    assert distribution([["at", "On"], ["on"], [], ["on"]]) == {"on": 0.75, "at": 0.25}
    assert distribution([[], []]) == {}


def test_distributions_are_averaged_by_label():
    means = mean_distributions([("A", {"at": 1}), ("B", {"on": 1}), ("B", {"on": 0.5, "at": 0.5})])
    assert list(means.items()) == [("B", {"on": 0.75, "at": 0.25}), ("A", {"at": 1})]


def test_before_any_answer_the_corpus_says_what_substitutes_mean():
    targets = [(BOX, {"under": 0.5, "next to": 0.5}), (MAY, {"during": 0.8, "amidst": 0.2})]
    inference = infer_supersenses(REFERENCE, [], targets)
    assert [label for label, _ in inference.likeliest()] == ["Locus|Locus", "Time|Time"]
    assert inference.accuracy is None
    assert "so far there are 0" in inference.reason


def test_unknown_substitutes_and_nothing_fits_leave_the_words_own_labels():
    targets = [(instance("A film [about] owls."), shares) for shares in ({"apropos": 1.0}, {})]
    inference = infer_supersenses(REFERENCE, [], targets)
    assert inference.likeliest()[0][0] == "Topic|Topic"
    assert inference.likeliest()[1] == ("Topic|Topic", pytest.approx(inference.probabilities[0]))


def test_simulated_answers_teach_substitutes_that_the_corpus_lacks():
    answered = [(row, label, {f"like {label}": 1.0}) for row, label in REFERENCE]
    inference = infer_supersenses(REFERENCE, answered, [(BOX, {"like Duration|Duration": 1.0})])
    assert inference.likeliest()[0][0] == "Duration|Duration"
    assert inference.accuracy > 0.9


def test_accuracy_does_not_come_from_remembering_an_instance():
    shuffled = np.random.default_rng(0).permutation([label for _, label in REFERENCE]).tolist()
    answered = [(row, label, {row["id"]: 1.0}) for (row, _), label in zip(REFERENCE, shuffled, strict=True)]
    assert infer_supersenses([entry[:2] for entry in answered], answered, []).accuracy < 0.2


def test_a_reference_of_one_instance_or_none():
    [(row, label)] = REFERENCE[:1]
    inference = infer_supersenses(
        [(row, label)], [(row, label, {"by": 1.0})], [(BOX, {"by": 1.0}), (row, {})]
    )
    assert inference.likeliest() == [(label, 1.0)] * 2
    assert infer_supersenses(REFERENCE, [], []).likeliest() == []
    with pytest.raises(InputError, match="no instance with a supersense"):
        infer_supersenses([], [], [(BOX, {})])
