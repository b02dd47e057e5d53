from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from agreement import (
    Ratings,
    cohen,
    cohen_kappa,
    confusion_matrix,
    fleiss_kappa,
    grouping,
    gwet_ac1,
    most_confused,
    observed_agreement,
    pairwise_kappa,
    per_label,
)
from tests.agreement.samples import TEXTBOOK, N, any_matrix, ratings_of


def two_by_two(both, only_first, only_second, neither):
    columns = [[1, 1]] * both + [[1, 0]] * only_first + [[0, 1]] * only_second + [[0, 0]] * neither
    return ratings_of(np.array(columns).T)


def statsmodels_kappa(matrix):
    return inter_rater.fleiss_kappa(inter_rater.aggregate_raters(matrix.T)[0])


def test_textbook_table():
    ratings = two_by_two(20, 5, 10, 15)
    assert cohen_kappa(ratings).value == pytest.approx(0.4)
    assert observed_agreement(ratings).value == pytest.approx(0.7)


def test_ac1_stays_high_where_skew_sinks_kappa():
    ratings = two_by_two(118, 5, 2, 0)
    chance = 2 * (243 / 250) * (7 / 250)
    assert gwet_ac1(ratings).value == pytest.approx((118 / 125 - chance) / (1 - chance))
    assert cohen_kappa(ratings).value < 0


def test_ac1_counts_labels_that_nobody_used():
    chance = (0.75 * 0.25 * 2) / 2
    assert gwet_ac1(ratings_of([[0, 0], [0, 1]], order=[0, 1, 2])).value == pytest.approx(
        (0.5 - chance) / (1 - chance)
    )


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohen_matches_scikit_learn_for_each_pair_and_on_average(weights):
    scale = [4, 0, 9, 2, 1, 5, 3]  # out of order, with a point that nobody uses
    for seed in range(12):
        matrix = any_matrix(seed, missing=0.2)
        expected, overlaps = [], []
        for first, second in combinations(matrix, 2):
            both = ~np.isnan(first + second)
            expected.append(cohen_kappa_score(first[both], second[both], labels=scale, weights=weights))
            overlaps.append(both.sum())
        ratings = ratings_of(matrix, scale)
        pairs = pairwise_kappa(ratings, weights)
        assert [pair.kappa.value for pair in pairs] == pytest.approx(expected, abs=1e-9)
        assert [pair.overlap for pair in pairs] == overlaps
        mean = cohen_kappa(ratings, weights, resamples=0).value
        assert mean == pytest.approx(np.average(expected, weights=overlaps), abs=1e-9)


def test_weights_on_numbers_respect_a_gap_in_the_scale():
    first, second = [1, 2, 5, 5, 1, 2], [1, 5, 5, 2, 2, 2]
    expected = cohen_kappa_score(first, second, labels=range(1, 6), weights="linear")
    assert cohen_kappa(ratings_of([first, second]), "linear").value == pytest.approx(expected, abs=1e-9)


def test_working_in_batches_changes_nothing(monkeypatch):
    ratings = ratings_of(TEXTBOOK)
    whole = cohen_kappa(ratings).as_dict()
    monkeypatch.setattr(cohen, "batches", lambda sizes: grouping.batches(sizes, 5))
    assert cohen_kappa(ratings).as_dict() == pytest.approx(whole)


def test_a_pair_that_says_nothing_is_explained_and_left_out_of_the_mean():
    ratings = ratings_of([[0, 1, 0, 1, N], [0, 1, 0, 1, 0], [N, N, N, N, 1], [0, N, 0, N, N]])
    kappas = {pair.annotators: pair.kappa for pair in pairwise_kappa(ratings, resamples=50)}
    assert "only one item" in kappas[1, 2].reason
    assert "only one category" in kappas[0, 3].reason
    assert kappas[0, 1].as_dict() == cohen_kappa(ratings).as_dict() == {"value": 1, "low": 1, "high": 1}


def test_fleiss_matches_statsmodels_overall_and_for_each_label():
    for seed in range(30):
        matrix = any_matrix(seed, missing=0)
        ratings = ratings_of(matrix)
        assert fleiss_kappa(ratings, resamples=0).value == pytest.approx(statsmodels_kappa(matrix), abs=1e-9)
        for label, found in per_label(ratings, resamples=0).items():
            assert found.fleiss_kappa.value == pytest.approx(statsmodels_kappa(matrix == label), abs=1e-9)
            assert found.count == (matrix == label).sum()


def test_with_unequal_numbers_of_answers_each_shared_item_counts_once():
    ratings = ratings_of([[0, 0, 1, 1], [0, 0, 1, N], [N, 1, N, N]])
    observed, share_of_ones = (1 + 1 / 3 + 1) / 3, (0 + 1 / 3 + 1) / 3
    chance = share_of_ones**2 + (1 - share_of_ones) ** 2
    assert fleiss_kappa(ratings).value == pytest.approx((observed - chance) / (1 - chance))
    assert per_label(ratings)[1].fleiss_kappa.value == pytest.approx(fleiss_kappa(ratings).value)


def test_each_member_of_a_label_set_is_measured_as_chosen_or_not():
    chosen = np.random.default_rng(0).random((3, 40, 2)) < 0.4
    answers = [
        (item, who, {name for name, ticked in zip("ab", chosen[who, item], strict=True) if ticked} | {"all"})
        for who, item in np.ndindex(3, 40)
    ]
    found = per_label(Ratings.from_records(answers, ["a", "b", "all", "unused"]))
    assert found["b"].fleiss_kappa.value == pytest.approx(statsmodels_kappa(chosen[..., 1]), abs=1e-9)
    assert "Every answer" in found["all"].fleiss_kappa.reason
    assert "Nobody" in found["unused"].fleiss_kappa.reason


def test_confusions_count_pairs_of_answers():
    ratings = ratings_of(["aab", "aab", "bcb", "bab"])
    labels, table = confusion_matrix(ratings)
    assert (labels, table.tolist()) == (["a", "b", "c"], [[4, 4, 3], [4, 7, 0], [3, 0, 0]])
    assert [(c.labels, c.count) for c in most_confused(ratings)] == [(("a", "b"), 4), (("a", "c"), 3)]
