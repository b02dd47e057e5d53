"""Agreement on lower and upper bounds (Chinnappa, Murugan and Blanco 2020, section 3.2).

A pair of bounds stands for the middle 80% of a normal curve, and two answers agree as far as
their curves overlap.
"""

from typing import Any

import numpy as np

from agreement.bootstrap import RESAMPLES, Bootstrap, estimate
from agreement.coefficient import Coefficient, nothing_to_compare
from agreement.columns import Column, numbers, require_same_length
from agreement.distances import Distance
from agreement.errors import DataError
from agreement.grouping import Floats, share
from agreement.ratings import Ratings

SDS_TO_BOUND = 1.28

# Equal bounds would give a curve with no width, which overlaps nothing. They are read as a rounded figure.
EQUAL_BOUNDS_MARGIN = 0.1


def bounds_curve(lower: float, upper: float, scale: str = "log") -> tuple[float, float]:
    """The mean and SD of the curve for these bounds: in their own unit, or in its natural logarithm."""
    mean, sd = _curves(numbers([lower], "bound"), numbers([upper], "bound"), scale)
    return float(mean[0]), float(sd[0])


def bounds_overlap(first: tuple[float, float], second: tuple[float, float], scale: str = "log") -> float:
    """The area under both curves, from 0 to 1."""
    return float(_overlap(*bounds_curve(*first, scale), *bounds_curve(*second, scale)))


def bounds_kappa(
    items: Column,
    annotators: Column,
    lower: Column,
    upper: Column,
    scale: str = "log",
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Coefficient:
    """(P(A) − P(E)) / (1 − P(E)), over the items with two or more answers.

    P(A) is the overlap between answers to the same item. P(E) is the overlap of an answer with the
    global curve: the normal with the mean and variance of all the answers' curves mixed together.
    """
    require_same_length(items, annotators, lower, upper)
    # One complex number holds both bounds, so that distinct pairs are found by one sort.
    both = numbers(lower, "bound") + 1j * numbers(upper, "bound")
    given = ~np.isnan(both)
    code = np.full(both.size, np.nan)
    distinct, code[given] = np.unique(both[given], return_inverse=True)
    means, sds = _curves(distinct.real, distinct.imag, scale)
    ratings = Ratings.from_columns(items, annotators, code)
    if reason := nothing_to_compare(ratings):
        return Coefficient.undefined(reason)
    used, votes = np.array(ratings.pairable.labels, np.int64), ratings.pairable.votes
    if used.size == 1:
        return Coefficient.undefined(
            "Every answer has the same bounds, so agreement cannot be told from chance."
        )
    mean, sd = means[used], sds[used]
    bootstrap = Bootstrap(votes.groups, resamples, seed)

    def average(by_curve: Floats) -> Floats:
        return bootstrap.mean(votes.total(votes.count * by_curve[votes.label]) / votes.size)

    mean = mean - average(mean)[0]
    centre = average(mean)
    spread = np.sqrt(average(mean**2 + sd**2) - centre**2)
    chance = average(_overlap(mean, sd, 0, spread[0]))
    # The global curve moves with each resample. Its effect on P(E) is added to first order.
    step = 1e-5
    by_centre = (average(_overlap(mean, sd, step * spread[0], spread[0]))[0] - chance[0]) / step
    by_spread = (average(_overlap(mean, sd, 0, (1 + step) * spread[0]))[0] - chance[0]) / step
    chance = chance + by_centre * (centre - centre[0]) / spread[0] + by_spread * np.log(spread / spread[0])

    apart = Distance(lambda a, b: 1 - _overlap(mean[a], sd[a], mean[b], sd[b])).within(votes)
    values = 1 - share(bootstrap.mean(apart / (votes.size * (votes.size - 1))), 1 - np.maximum(chance, 0))
    return estimate(values)


def _curves(lower: Floats, upper: Floats, scale: str) -> tuple[Floats, Floats]:
    if scale not in ("log", "linear"):
        raise DataError(f"Unknown scale {scale!r}. Choose log or linear.")
    if not ((lower > 0) & (lower <= upper)).all():
        raise DataError("Bounds must be positive, and the lower no more than the upper.")
    margin = EQUAL_BOUNDS_MARGIN * lower
    if scale == "log":
        lower, upper, margin = np.log(lower), np.log(upper), np.full(lower.size, EQUAL_BOUNDS_MARGIN)
    return (lower + upper) / 2, np.where(upper > lower, (upper - lower) / 2, margin) / SDS_TO_BOUND


def _overlap(mean_a: Any, sd_a: Any, mean_b: Any, sd_b: Any) -> Floats:
    """In units of the narrower curve, which is the higher one between the two points where they cross."""
    from scipy.special import ndtr

    narrow = np.minimum(sd_a, sd_b)
    gap, ratio = np.abs(mean_a - mean_b) / narrow, np.maximum(sd_a, sd_b) / narrow
    # The crossings solve (r² − 1) x² + 2 g x − (g² + 2 r² ln r) = 0; this form is stable as r nears 1.
    square, constant = ratio**2 - 1, gap**2 + 2 * ratio**2 * np.log(ratio)
    pivot = gap + np.sqrt(gap**2 + square * constant)
    left, right = -share(pivot, square, np.inf), share(constant, pivot, 0)
    return ndtr(left) + ndtr(-right) + ndtr((right - gap) / ratio) - ndtr((left - gap) / ratio)
