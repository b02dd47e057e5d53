import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from agreement import (
    LEVELS,
    Ratings,
    alpha,
    bootstrap,
    cohen_kappa,
    fleiss_kappa,
    reading,
    summarize,
    summary,
)
from tests.agreement.samples import TEXTBOOK, N, any_matrix, ratings_of, records, shuffled, simulate

CORRECTED = ("alpha", "fleiss_kappa", "cohen_kappa", "gwet_ac1")


def test_not_rated_is_not_a_label():
    found = summarize(ratings_of([[1, 1, 2], [1, 1, N], [N, 1, 2]]))
    assert (found.alpha.value, found.fleiss_kappa.value, found.cohen_kappa.value) == (1, 1, 1)


def test_one_label_left_after_dropping_lone_answers_is_undefined():
    found = summarize(ratings_of([[1, 1, 2], [1, 1, N]]))
    for coefficient in (found.alpha, found.fleiss_kappa, found.cohen_kappa):
        assert coefficient.as_dict() == {"value": None, "reason": coefficient.reason}
        assert "one category" in coefficient.reason


def test_one_dissent_gives_zero_with_raw_agreement_and_counts_beside_it():
    matrix = np.ones((4, 10))
    matrix[0, 0] = 2
    found = summarize(ratings_of(matrix)).as_dict()
    assert found["alpha"]["value"] == pytest.approx(0)
    assert found["observed"]["value"] == pytest.approx(0.95)
    assert {label: entry["count"] for label, entry in found["per_label"].items()} == {"1": 39, "2": 1}
    assert any("Skewed labels: '1' is 39 of 40" in note for note in found["notes"])
    assert any("Small sample" in note for note in found["notes"])


@pytest.mark.parametrize("level", LEVELS[:-1])
@pytest.mark.parametrize(
    ("matrix", "why"),
    [
        ([], "no answers"),
        ([[1, 2]], "one annotator"),
        ([[1, N], [N, 2]], "overlap"),
        ([[1], [1]], "one category"),
    ],
)
def test_an_undefined_coefficient_says_why(level, matrix, why):
    found = summarize(ratings_of(matrix), level).as_dict()
    assert all(found[name]["value"] is None and why in found[name]["reason"] for name in CORRECTED)


@pytest.mark.filterwarnings("error")
def test_any_tiny_table_gives_plain_json_with_the_value_inside_its_interval():
    for seed in range(150):
        matrix = simulate(seed, [0.5] * (2 + seed % 3), 1 + seed % 4, 3, missing=0.25)[0] / 10
        found = summarize(ratings_of(matrix), LEVELS[seed % 5], resamples=50).as_dict()
        assert json.loads(json.dumps(found, allow_nan=False)) == found
        for name in CORRECTED:
            entry = found[name]
            assert entry.get("reason") or entry["low"] <= entry["value"] <= entry["high"] <= 1


def test_row_order_and_label_spelling_change_nothing():
    rows = [row for row in records(any_matrix(3)) if row[2] == row[2]]
    respelled = [(item, who, ["z", "nan", "a", "M", "0", ""][int(v)]) for item, who, v in shuffled(rows)]
    original, other = (summarize(Ratings.from_records(table)).as_dict() for table in (rows, respelled))
    assert summarize(Ratings.from_records(shuffled(rows))).as_dict() == original
    for name in CORRECTED:
        assert other[name] == pytest.approx(original[name], abs=1e-12)


def test_the_seed_moves_the_interval_and_not_the_value():
    first, again, other = (alpha(ratings_of(TEXTBOOK), seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.value == other.value
    assert first.low != other.low


@pytest.mark.parametrize("measure", [alpha, fleiss_kappa, cohen_kappa])
def test_intervals_cover_the_truth_about_95_times_in_100(measure):
    # Two people who each know the answer 80% of the time agree beyond chance 0.8² of the time.
    found = [measure(ratings_of(simulate(s, [0.8] * 3, 80, 3, 0.2)[0]), resamples=300) for s in range(200)]
    assert 0.90 <= np.mean([c.low <= 0.64 <= c.high for c in found]) <= 0.985


@pytest.mark.parametrize(("shortcut", "limit"), [("MOST_BLOCKS", 600), ("MOST_TABULATED_LABELS", 0)])
def test_shortcuts_for_large_data_keep_the_interval(monkeypatch, shortcut, limit):
    ratings = ratings_of(simulate(0, [0.8] * 3, 1800, 5, 0.2)[0] ** 3)
    plain = alpha(ratings, "interval")
    monkeypatch.setattr(bootstrap, shortcut, limit)
    short = alpha(ratings, "interval")
    assert short.value == pytest.approx(plain.value, abs=1e-12)
    assert short.high - short.low == pytest.approx(plain.high - plain.low, rel=0.15)


def test_sampling_the_pairs_of_annotators_is_close_and_declared(monkeypatch):
    ratings = ratings_of(simulate(0, np.linspace(0.5, 0.9, 40), 200, 3)[0])
    monkeypatch.setattr(summary, "MOST_PAIRS", 40_000)
    found = summarize(ratings)
    assert found.cohen_kappa.value == pytest.approx(cohen_kappa(ratings).value, abs=0.01)
    assert found.notes == ["Cohen's κ is estimated from a random 1 in 4 of the pairs of annotators."]


def test_a_rare_label_warns_about_the_intervals_even_with_many_items():
    matrix = np.zeros((2, 100))
    matrix[0, :4] = matrix[1, 2:6] = 1
    notes = " ".join(summarize(ratings_of(matrix)).notes)
    assert "too narrow" in notes
    assert "Rare labels: 1 label has" in notes
    assert "Small sample" not in notes


def test_thin_overlap_is_pointed_out():
    found = summarize(ratings_of(simulate(0, [0.8] * 60, 300, 3, missing=0.93)[0]))
    assert found.cohen_kappa.value < found.alpha.value
    assert any("Prefer α" in note for note in found.notes)


def test_ordered_levels_add_a_weighted_kappa():
    ratings = ratings_of(TEXTBOOK)
    assert summarize(ratings, "ordinal").weighted_kappa == cohen_kappa(ratings, "linear")
    assert "weighted_kappa" not in summarize(ratings).as_dict()


def test_readings():
    assert [reading(value) for value in (None, -0.1, 1e-17, 0.4, 0.63, 0.81)] == [
        "undefined",
        "no better than chance",
        "no better than chance",
        "fair agreement",
        "substantial agreement",
        "almost perfect agreement",
    ]


@pytest.mark.parametrize("order", [None, [1, 2, 10]])
def test_at_the_interval_level_the_weighted_kappa_uses_the_numbers(order):
    matrix = [[1, 2, 10, 1, 2], [2, 2, 10, 1, 10]]
    expected = cohen_kappa_score(*matrix, labels=range(1, 11), weights="quadratic")
    assert summarize(ratings_of(matrix, order), "interval").weighted_kappa.value == pytest.approx(expected)


@pytest.mark.parametrize("answers", ["xxxxy", "vwxyz"])
def test_one_item_is_said_to_fix_the_coefficients(answers):
    found = summarize(ratings_of(answers))
    assert (found.alpha.value, found.fleiss_kappa.value) == pytest.approx((0, -1 / 4))
    assert "On one item α is 0" in found.notes[0]
