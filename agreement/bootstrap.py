"""Percentile intervals from resampling items.

Every coefficient is a function of sums over items, so a resample is a row of weights and all
resamples together are one matrix product. The first row is all ones: the data as they are.
"""

import numpy as np

from agreement.coefficient import Coefficient
from agreement.distances import Distance
from agreement.errors import DataError
from agreement.grouping import Cells, Floats, Ints, totals

RESAMPLES = 1000

# More items than this are dealt at random into this many blocks, and the blocks are resampled. Their
# sums are still independent and alike, so the interval stays valid and costs the same at any size.
MOST_BLOCKS = 2000

# With more distinct labels than this, chance disagreement is resampled to first order.
MOST_TABULATED_LABELS = 1000


class Bootstrap:
    def __init__(self, items: int, resamples: int = RESAMPLES, seed: int = 0) -> None:
        if resamples < 0:
            raise DataError("The number of resamples cannot be negative.")
        random = np.random.default_rng(seed)
        self.blocks = min(items, MOST_BLOCKS)
        self.block = random.permutation(items) % self.blocks
        drawn = random.integers(self.blocks, size=(resamples, self.blocks))
        drawn += self.blocks * np.arange(1, resamples + 1)[:, None]
        times = np.bincount(drawn.ravel(), minlength=(resamples + 1) * self.blocks)
        self.weights = times.reshape(-1, self.blocks).astype(float)
        self.weights[0] = 1

    def total(self, by_item: Floats) -> Floats:
        """The sum over items, in each resample."""
        return self.weights @ totals(self.block, by_item, self.blocks)

    def mean(self, by_item: Floats) -> Floats:
        return self.total(by_item) / self.total(np.ones_like(by_item))

    def table(self, item: Ints, column: Ints, values: Floats, columns: int) -> Floats:
        """The column sums of a sparse items × columns table, in each resample."""
        by_block = totals(self.block[item] * columns + column, values, self.blocks * columns)
        return self.weights @ by_block.reshape(self.blocks, columns)

    def chance_disagreement(self, cells: Cells, distance: Distance) -> Floats:
        """Σ n_c n_k δ(c, k) over the pooled counts n of each label, in each resample."""
        pooled, column = Cells.tally(np.zeros_like(cells.label), cells.label, cells.count)
        if pooled.label.size <= MOST_TABULATED_LABELS:
            counts = self.table(cells.group, column, cells.count, pooled.label.size)
            return ((counts @ distance(pooled.label[:, None], pooled.label)) * counts).sum(axis=1)
        to_all = self.total(cells.total(cells.count * distance.to_group(pooled)[column]))
        growth = self.total(cells.size) / pooled.size
        return growth * (2 * to_all - growth * to_all[0])


def estimate(values: Floats) -> Coefficient:
    """From the value on the data, followed by its value in each resample (NaN where undefined)."""
    value, resampled = float(values[0]), np.sort(values[1:][np.isfinite(values[1:])])
    if not resampled.size:
        return Coefficient(value)
    low, high = np.interp([0.025, 0.975], np.linspace(0, 1, resampled.size), resampled).tolist()
    return Coefficient(value, min(low, value), max(high, value))
