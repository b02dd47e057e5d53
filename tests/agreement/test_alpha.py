from decimal import Decimal
from itertools import combinations

import krippendorff
import numpy as np
import pytest

from agreement import DataError, Ratings, alpha, alpha_without_each, krippendorff_alpha, set_distances
from tests.agreement.samples import TEXTBOOK, any_matrix, ratings_of, records, simulate

NUMERIC_LEVELS = ["nominal", "ordinal", "interval", "ratio"]
SETS = [frozenset(members) for members in ("", "a", "ab", "abc", "bd", "e")]
PARENTS = {"cat": "pet", "dog": "pet", "pet": "animal", "wolf": "animal", "oak": None}
TREE_LABELS = ["cat", "dog", "pet", "animal", "wolf", "oak"]
EDGES_APART = np.array(
    [
        [0, 2, 1, 2, 3, 4],
        [2, 0, 1, 2, 3, 4],
        [1, 1, 0, 1, 2, 3],
        [2, 2, 1, 0, 1, 2],
        [3, 3, 2, 1, 0, 3],
        [4, 4, 3, 2, 3, 0],
    ]
)


@pytest.fixture(params=["package", "sums"])
def either_route(request, monkeypatch):
    """Small tables go to the krippendorff package, so the route for large ones must be forced."""
    if request.param == "sums":
        monkeypatch.setattr(krippendorff_alpha, "MOST_PACKAGE_ENTRIES", 0)


def relabelled(matrix, labels):
    return Ratings.from_records((i, who, labels[int(v)]) for i, who, v in records(matrix) if v == v)


def oracle(matrix, table):
    return krippendorff.alpha(
        matrix, value_domain=range(len(table)), level_of_measurement=lambda a, b, **_: table[a, b]
    )


def masi_table():
    table = np.zeros((len(SETS), len(SETS)))
    for (i, a), (j, b) in combinations(enumerate(SETS), 2):
        monotonicity = 2 / 3 if a < b or b < a else 1 / 3
        table[i, j] = table[j, i] = 1 - len(a & b) / len(a | b) * monotonicity
    return table


@pytest.mark.parametrize(
    ("level", "expected"),
    [("nominal", 0.743421), ("ordinal", 0.815388), ("interval", 0.849107), ("ratio", 0.797403)],
)
def test_textbook_values(level, expected, either_route):
    assert alpha(ratings_of(TEXTBOOK), level).value == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize("level", NUMERIC_LEVELS)
def test_matches_the_krippendorff_package(level, either_route):
    for seed in range(40):
        matrix = any_matrix(seed) ** 1.7
        expected = krippendorff.alpha(matrix, level_of_measurement=level)
        assert alpha(ratings_of(matrix), level, resamples=0).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("masked", [2, 256])
def test_label_sets_and_hierarchies_match_their_distance_tables(either_route, masked, monkeypatch):
    monkeypatch.setattr(set_distances, "MASKED_MEMBERS", masked)
    for seed in range(20):
        matrix = any_matrix(seed)
        by_sets = alpha(relabelled(matrix, SETS), "masi", resamples=0)
        by_tree = alpha(relabelled(matrix, TREE_LABELS), "hierarchy", hierarchy=PARENTS, resamples=0)
        assert by_sets.value == pytest.approx(oracle(matrix, masi_table()), abs=1e-9)
        assert by_tree.value == pytest.approx(oracle(matrix, EDGES_APART), abs=1e-9)


def test_counting_subsets_gives_the_same_as_comparing_every_two_sets(monkeypatch):
    random = np.random.default_rng(0)
    pool = [frozenset(random.choice(12, random.integers(10)).tolist()) for _ in range(150)]
    ratings = relabelled(simulate(0, [0.6] * 3, 200, 150)[0], pool)
    found = []
    for cost in (0, np.inf):
        monkeypatch.setattr(set_distances, "PAIRS_FOR_A_SUBSET", cost)
        found.append([c.value for c in alpha_without_each(ratings, "masi").values()])
    assert found[0] == pytest.approx(found[1], abs=1e-9)


def test_sets_may_draw_on_hundreds_of_members():
    matrix = simulate(0, [0.7] * 3, 400, 300)[0]
    singletons = relabelled(matrix, [frozenset([label]) for label in range(300)])
    assert alpha(singletons, "masi").value == pytest.approx(alpha(ratings_of(matrix)).value, abs=1e-9)


@pytest.mark.parametrize("level", ["interval", "ratio"])
def test_thousands_of_distinct_numbers_match_the_definition(level):
    random = np.random.default_rng(0)
    matrix = np.exp(random.normal(size=700) + random.normal(size=(2, 700)) / 2)

    def distance(a, b):
        return ((a - b) / (a + b if level == "ratio" else 1)) ** 2

    values = matrix.ravel()
    expected = 1 - distance(*matrix).mean() / (distance(values[:, None], values).sum() / (1400 * 1399))
    assert alpha(ratings_of(matrix), level).value == pytest.approx(expected, abs=1e-9)


def test_large_numbers_lose_no_precision():
    assert alpha(ratings_of(TEXTBOOK + 1e12), "interval").value == pytest.approx(0.849107, abs=5e-7)


def test_words_follow_the_given_order_and_not_the_alphabet():
    order = ["never", "rarely", "sometimes", "often", "always"]
    words = [(item, who, order[int(v) - 1]) for item, who, v in records(TEXTBOOK) if v == v]
    assert alpha(Ratings.from_records(words, order), "ordinal").value == pytest.approx(0.815388, abs=5e-7)
    assert alpha(Ratings.from_records(words, order), "interval").value == pytest.approx(0.849107, abs=5e-7)
    with pytest.raises(DataError, match="need an order"):
        alpha(Ratings.from_records(words), "ordinal")


@pytest.mark.parametrize("level", NUMERIC_LEVELS)
def test_leaving_each_annotator_out_equals_recomputing(level):
    for seed in range(15):
        matrix = any_matrix(seed, missing=0.45)
        found = alpha_without_each(ratings_of(matrix), level)
        for who, coefficient in found.items():
            expected = alpha(ratings_of(np.delete(matrix, who, axis=0)), level, resamples=0).value
            assert coefficient.value == pytest.approx(expected, abs=1e-9)
        assert len(found) == len(matrix)


def test_without_the_only_dissenter_alpha_is_undefined():
    found = alpha_without_each(ratings_of([[0.1, 0.1], [0.1, 0.1], [0.1, 0.7]]), "interval")
    assert found[2].value is None
    assert found[0].value == pytest.approx(0)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 2], {"level": "fuzzy"}, "Unknown level"),
        ([-1, 2], {"level": "ratio"}, "negative"),
        ([1, float("inf")], {"level": "interval"}, "not a number"),
        (["1", "2"], {"level": "interval"}, "'1' is text"),
        ([{"a"}, {"b"}], {"level": "ordinal"}, "no order"),
        ("ab", {"level": "hierarchy"}, "go together"),
        ("ab", {"level": "hierarchy", "hierarchy": {"a": None}}, "'b' is not in the hierarchy"),
        ("ab", {"level": "hierarchy", "hierarchy": {"a": "b", "b": "a"}}, "cycle"),
    ],
)
def test_a_level_that_does_not_fit_is_refused(values, options, message):
    with pytest.raises(DataError, match=message):
        alpha(Ratings.from_columns([1, 1], [1, 2], values), **options)


def test_words_have_no_ratios_even_with_an_order():
    with pytest.raises(DataError, match="no zero"):
        alpha(ratings_of(["abc", "acc"], order="abc"), "ratio")


def test_decimals_are_numbers():
    matrix = [[Decimal(5 * value) for value in row] for row in TEXTBOOK]
    assert alpha(ratings_of(matrix), "ordinal").value == pytest.approx(0.815388, abs=5e-7)


def test_a_parent_that_is_nan_is_no_parent():
    ratings = ratings_of([["cat", "oak", "wolf", "dog"], ["dog", "oak", "oak", "dog"]])
    expected = alpha(ratings, "hierarchy", hierarchy=PARENTS)
    assert alpha(ratings, "hierarchy", hierarchy=PARENTS | {"oak": np.nan}) == expected
