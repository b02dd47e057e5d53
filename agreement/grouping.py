"""Array tools for values that come in groups, such as the answers to one item."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]

PAIRS_AT_ONCE = 400_000


def compact(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them."""
    if keys.size and keys.min() >= 0 and keys.max() < 4 * keys.size:
        present = np.zeros(int(keys.max()) + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    return np.unique(keys, return_inverse=True)


def totals(group: Ints, values: Floats | Bools | None = None, groups: int = 0) -> Floats:
    """The sum of `values` in each group, or without them the number of rows."""
    return np.bincount(group, values, groups).astype(float, copy=False)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges [start, start + length), joined."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def followers(group: Ints) -> Ints:
    """For each row of a sorted column, how many later rows are in its group."""
    return np.cumsum(np.bincount(group))[group] - np.arange(group.size) - 1


def batches(sizes: Ints, limit: int = PAIRS_AT_ONCE) -> list[Ints]:
    """Runs of consecutive indices whose sizes add up to about `limit`."""
    batch = (np.cumsum(sizes) - sizes) // limit
    return np.split(np.arange(sizes.size), np.flatnonzero(np.diff(batch)) + 1)


def pair_up(rows: Ints, later: Ints) -> tuple[Ints, Ints]:
    """Each of `rows` beside each of the `later[row]` rows after it."""
    return np.repeat(rows, later[rows]), spans(rows + 1, later[rows])


def pairs_within(group: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two rows that share a group, a batch at a time so that memory stays flat."""
    later = followers(group)
    for rows in batches(later):
        yield pair_up(rows, later)


def share(part: Floats | Ints, whole: Floats | Ints, otherwise: float = np.nan) -> Floats:
    """part / whole, and `otherwise` where the whole is not positive."""
    result = np.full(np.broadcast(part, whole).shape, otherwise, float)
    return np.divide(part, whole, out=result, where=whole > 0)


@dataclass(frozen=True)
class Cells:
    """A sparse table: how often each group holds each label. Sorted by group, then label."""

    group: Ints
    label: Ints
    count: Floats
    groups: int

    @classmethod
    def tally(cls, group: Ints, label: Ints, weight: Floats | None = None) -> tuple["Cells", Ints]:
        """The table of these rows, and the cell in which each row fell."""
        width = int(label.max(initial=0)) + 1
        keys, cell = compact(group * width + label)
        count = totals(cell, weight)
        return cls(keys // width, keys % width, count, int(group.max(initial=-1)) + 1), cell

    def total(self, values: Floats) -> Floats:
        """For each group, the sum of a value given for each cell."""
        return totals(self.group, values, self.groups)

    @cached_property
    def size(self) -> Floats:
        return self.total(self.count)

    @cached_property
    def first(self) -> Ints:
        """Each group's first cell."""
        widths = np.bincount(self.group, minlength=self.groups)
        return np.cumsum(widths) - widths
