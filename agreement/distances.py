"""How far apart two labels are, at each level of measurement. Labels are given by their index."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from agreement.columns import label_name
from agreement.errors import DataError
from agreement.grouping import PAIRS_AT_ONCE, Cells, Floats, Ints, pairs_within, share
from agreement.ratings import Ratings, as_set

LEVELS = ("nominal", "ordinal", "interval", "ratio", "masi", "hierarchy")

# Each label's parent. A label at the top has None, or no entry.
Hierarchy = Mapping[Any, Any]


class Distance:
    """Any symmetric distance that is zero between a label and itself."""

    def __init__(self, between: Callable[[Ints, Ints], Floats]) -> None:
        self._between = between

    def __call__(self, first: Ints, second: Ints) -> Floats:
        return self._between(first, second)

    def to_group(self, cells: Cells) -> Floats:
        """For each cell, the sum of its label's distances to all the values in its group."""
        if cells.groups == 1:
            parts = np.array_split(cells.label, cells.label.size**2 // PAIRS_AT_ONCE + 1)
            return np.concatenate([self(part[:, None], cells.label) @ cells.count for part in parts])
        sums = np.zeros(cells.count.size)
        for left, right in pairs_within(cells.group):
            apart = self(cells.label[left], cells.label[right])
            np.add.at(sums, left, apart * cells.count[right])
            np.add.at(sums, right, apart * cells.count[left])
        return sums

    def within(self, cells: Cells) -> Floats:
        """For each group, the sum of distances over all ordered pairs of its values."""
        return cells.total(cells.count * self.to_group(cells))


class Nominal(Distance):
    def __init__(self) -> None:
        super().__init__(lambda first, second: (first != second).astype(float))

    def to_group(self, cells: Cells) -> Floats:
        return cells.size[cells.group] - cells.count


class Squared(Distance):
    def __init__(self, position: Floats) -> None:
        super().__init__(lambda first, second: (position[first] - position[second]) ** 2)
        self.position = position

    def to_group(self, cells: Cells) -> Floats:
        # Measured from each group's first value, so that large numbers lose no precision.
        x = self.position[cells.label]
        x = x - x[cells.first[cells.group]]
        off_centre = (x - share(cells.total(cells.count * x), cells.size, 0)[cells.group]) ** 2
        return cells.size[cells.group] * off_centre + cells.total(cells.count * off_centre)[cells.group]


class Absolute(Distance):
    """Positions must rise with the label's index."""

    def __init__(self, position: Floats) -> None:
        super().__init__(lambda first, second: np.abs(position[first] - position[second]))
        self.position = position

    def to_group(self, cells: Cells) -> Floats:
        first = cells.first[cells.group]
        x = self.position[cells.label] - self.position[cells.label[first]]

        def below_less_above(values: Floats) -> Floats:
            before = np.cumsum(values) - values
            return 2 * (before - before[first]) - cells.total(values)[cells.group]

        return x * below_less_above(cells.count) - below_less_above(cells.count * x)


def for_level(ratings: Ratings, level: str, hierarchy: Hierarchy | None = None) -> Distance:
    """Krippendorff's δ² for the labels of `ratings`."""
    if level not in LEVELS:
        raise DataError(f"Unknown level {level!r}. Choose from {', '.join(LEVELS)}.")
    if (level == "hierarchy") != (hierarchy is not None):
        raise DataError("The level 'hierarchy' and a hierarchy of labels go together.")
    if hierarchy is not None:
        return _tree_distance(ratings.labels, hierarchy)
    if level == "masi":
        return _masi(ratings.labels)
    if level == "ordinal":
        return _mid_rank_distance(ratings)
    if level == "interval":
        return Squared(magnitudes(ratings))
    return _ratio(magnitudes(ratings)) if level == "ratio" else Nominal()


def ranks(ratings: Ratings) -> Floats:
    """Each label's place on the scale: its index in the given order, or else the number itself."""
    if ratings.holds_sets:
        raise DataError("Sets of labels have no order. Use the level 'masi' or 'nominal'.")
    if ratings.order is not None:
        return np.arange(len(ratings.labels), dtype=float)
    for label in ratings.labels:
        if not isinstance(label, Real) or not np.isfinite(float(label)):
            raise DataError(f"The label {label_name(label)!r} is not a number, so the labels need an order.")
    return np.array(ratings.labels, float)


def magnitudes(ratings: Ratings) -> Floats:
    """Each label as a number. Words with an order count as evenly spaced."""
    places = ranks(ratings)
    try:
        written = np.array(ratings.labels, float)
    except (TypeError, ValueError):
        return places
    return written if np.isfinite(written).all() else places


def _mid_rank_distance(ratings: Ratings) -> Distance:
    counts = np.bincount(ratings.label, minlength=ranks(ratings).size)
    return Squared(np.cumsum(counts) - counts / 2)


def _ratio(x: Floats) -> Distance:
    if (x < 0).any():
        raise DataError("Ratio data cannot be negative. Use the level 'interval'.")
    return Distance(lambda first, second: share(x[first] - x[second], x[first] + x[second], 0) ** 2)


class _Sets:
    """Sets as bit masks, 64 members to a word, for counting what two of them share."""

    def __init__(self, sets: list[frozenset[Any]]) -> None:
        bit: dict[Any, int] = {}
        masks = [sum(1 << bit.setdefault(member, len(bit)) for member in members) for members in sets]
        width = len(bit) // 64 + 1
        packed = b"".join(mask.to_bytes(8 * width, "little") for mask in masks)
        self.words = np.frombuffer(packed, np.uint64).reshape(len(sets), width).T.copy()
        self.size = np.array([len(members) for members in sets], np.int32)

    def shared(self, first: Ints, second: Ints) -> Ints:
        common = np.zeros(np.broadcast(first, second).shape, np.int32)
        for word in self.words:
            common += np.bitwise_count(word[first] & word[second])
        return common


def _masi(labels: list[Any]) -> Distance:
    """Passonneau 2006: 1 − Jaccard × (1 if equal, 2/3 if one holds the other, 1/3 if they only meet)."""
    sets = _Sets([as_set(label) for label in labels])

    def between(first: Ints, second: Ints) -> Floats:
        a, b, common = sets.size[first], sets.size[second], sets.shared(first, second)
        thirds = 1 + (common == a) + (common == b)
        return 1 - share(common * thirds, 3 * (a + b - common), 1)

    return Distance(between)


def _tree_distance(labels: list[Any], hierarchy: Hierarchy) -> Distance:
    """The number of edges between two labels, with all top labels under one root."""
    known = {*hierarchy, *hierarchy.values()}
    paths = []
    for label in labels:
        if label not in known:
            raise DataError(f"The label {label_name(label)!r} is not in the hierarchy.")
        path = [label]
        while (parent := hierarchy.get(path[-1])) is not None:
            if parent in path:
                raise DataError(f"The hierarchy has a cycle through {label_name(parent)!r}.")
            path.append(parent)
        paths.append(frozenset(path))
    sets = _Sets(paths)
    return Distance(lambda a, b: sets.size[a] + sets.size[b] - 2.0 * sets.shared(a, b))
