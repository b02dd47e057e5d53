"""The distance that goes with each level of measurement."""

import math

import numpy as np

from agreement.columns import NUMBER_TYPES, label_name
from agreement.distances import Distance, Nominal, Squared
from agreement.errors import DataError
from agreement.grouping import Floats, share
from agreement.ratings import Ratings
from agreement.set_distances import Hierarchy, Masi, tree_distance

LEVELS = ("nominal", "ordinal", "interval", "ratio", "masi", "hierarchy")


def for_level(ratings: Ratings, level: str, hierarchy: Hierarchy | None = None) -> Distance:
    """Krippendorff's δ² for the labels of `ratings`."""
    if level not in LEVELS:
        raise DataError(f"Unknown level {level!r}. Choose from {', '.join(LEVELS)}.")
    if (level == "hierarchy") != (hierarchy is not None):
        raise DataError("The level 'hierarchy' and a hierarchy of labels go together.")
    if hierarchy is not None:
        return tree_distance(ratings.labels, hierarchy)
    if level == "masi":
        return Masi(ratings.labels)
    if level == "ordinal":
        return _mid_rank_distance(ratings)
    if level == "interval":
        written = _as_numbers(ratings)
        return Squared(ranks(ratings) if written is None else written)
    return _ratio(_as_numbers(ratings)) if level == "ratio" else Nominal()


def ranks(ratings: Ratings) -> Floats:
    """Each label's place on the scale: its index in the given order, or else the number itself."""
    if ratings.holds_sets:
        raise DataError("Sets of labels have no order. Use the level 'masi' or 'nominal'.")
    if ratings.order is not None:
        return np.arange(len(ratings.labels), dtype=float)
    for label in ratings.labels:
        if isinstance(label, str):
            raise DataError(f"The label {label!r} is text, not a number, so the labels need an order.")
        if not isinstance(label, NUMBER_TYPES) or not math.isfinite(label):
            raise DataError(f"The label {label_name(label)!r} is not a number, so the labels need an order.")
    return np.array(ratings.labels, float)


def _as_numbers(ratings: Ratings) -> Floats | None:
    """Each label as a number, or None if they are words with an order."""
    if ratings.order is None or ratings.holds_sets:
        return ranks(ratings)
    try:
        written = np.array(ratings.labels, float)
    except (TypeError, ValueError):
        return None
    return written if np.isfinite(written).all() else None


def _mid_rank_distance(ratings: Ratings) -> Distance:
    counts = np.bincount(ratings.label, minlength=ranks(ratings).size)
    return Squared(np.cumsum(counts) - counts / 2)


def _ratio(x: Floats | None) -> Distance:
    if x is None:
        raise DataError("Ratio data must be numbers: words have no zero. Use the level 'ordinal'.")
    if (x < 0).any():
        raise DataError("Ratio data cannot be negative. Use the level 'interval'.")
    return Distance(lambda first, second: share(x[first] - x[second], x[first] + x[second], 0) ** 2)
