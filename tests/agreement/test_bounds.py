from itertools import combinations

import numpy as np
import pytest

from agreement import DataError, bounds_curve, bounds_kappa, bounds_overlap

YEAR = 365 * 24 * 60


def curve(lower, upper, scale):
    if scale == "log":
        lower, upper = np.log([lower, upper]) + (np.array([-0.1, 0.1]) if lower == upper else 0)
    elif lower == upper:
        lower, upper = 0.9 * lower, 1.1 * lower
    return (lower + upper) / 2, (upper - lower) / 2.56


def integrated_overlap(*curves):
    x = np.sort(np.concatenate([mean + sd * np.linspace(-9, 9, 20_001) for mean, sd in curves]))
    heights = [np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi)) for mean, sd in curves]
    return np.trapezoid(np.minimum(*heights), x)


def simulate(seed, items):
    """Columns for two or three answers an item, a third of them with equal bounds."""
    random = np.random.default_rng(seed)
    item = np.repeat(np.arange(items), random.integers(2, 4, items))
    lower = 2.0 ** (random.integers(8, size=items)[item] + random.integers(2, size=item.size))
    return item, np.arange(item.size), lower, lower * random.choice([1, 3, 10], item.size)


@pytest.mark.parametrize(("scale", "expected"), [("linear", 0.5674), ("log", 0.8473)])
def test_the_papers_worked_example(scale, expected):
    assert bounds_overlap((YEAR / 2, 50 * YEAR), (YEAR, 100 * YEAR), scale) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_overlap_matches_numerical_integration(scale):
    bounds = [(10, 20), (15, 25), (20, 40), (5, 25), (15, 15), (16, 16), (15, 15.001), (1 / 60, 1000 * YEAR)]
    for first, second in [*combinations(bounds, 2), *zip(bounds, bounds, strict=True)]:
        expected = integrated_overlap(curve(*first, scale), curve(*second, scale))
        assert bounds_overlap(first, second, scale) == pytest.approx(expected, abs=1e-6)
        assert bounds_curve(*first, scale) == pytest.approx(curve(*first, scale))


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_kappa_matches_numerical_integration(scale):
    item, annotator, lower, upper = simulate(0, 12)
    by_item = [[curve(lower[row], upper[row], scale) for row in np.flatnonzero(item == i)] for i in range(12)]

    def average(of):
        return np.mean([np.mean([of(*one) for one in curves]) for curves in by_item])

    centre = average(lambda mean, sd: mean)
    everyone = centre, np.sqrt(average(lambda mean, sd: (mean - centre) ** 2 + sd**2))
    chance = average(lambda *one: integrated_overlap(one, everyone))
    observed = np.mean([np.mean([integrated_overlap(*two) for two in combinations(c, 2)]) for c in by_item])
    found = bounds_kappa(item, annotator, lower, upper, scale)
    assert found.value == pytest.approx((observed - chance) / (1 - chance), abs=1e-6)


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_the_interval_is_as_wide_as_the_spread_between_studies(scale):
    found = [bounds_kappa(*simulate(seed, 150), scale, resamples=200) for seed in range(100)]
    width = np.mean([kappa.high - kappa.low for kappa in found])
    assert width == pytest.approx(3.92 * np.std([kappa.value for kappa in found]), rel=0.2)


def test_equal_bounds_can_agree_perfectly():
    bounds = [5, 5, 60, 60, None]
    assert bounds_kappa([1, 1, 2, 2, 2], "ababc", bounds, bounds).value == 1


@pytest.mark.parametrize(
    ("columns", "why"),
    [
        (([], [], [], []), "no answers"),
        (([1, 2], "ab", [1, 2], [3, 4]), "overlap"),
        (([1, 1], "ab", [1, 1], [3, 3]), "same bounds"),
    ],
)
def test_an_undefined_kappa_says_why(columns, why):
    assert why in bounds_kappa(*columns).reason


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 5), "positive"),
        ((6, 5), "no more than"),
        ((1, np.inf), "finite"),
        ((1, 2, "cubic"), "Unknown scale"),
    ],
)
def test_impossible_bounds_are_refused(arguments, message):
    with pytest.raises(DataError, match=message):
        bounds_curve(*arguments)
