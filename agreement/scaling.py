"""Puts each annotator's numbers on a common scale. A missing value stays NaN."""

import numpy as np

from agreement.columns import Column, encode_ids, numbers, require_same_length
from agreement.grouping import Cells, Floats, Ints, share


def ridits(annotators: Column, values: Column) -> Floats:
    """The share of the annotator's values below this one, plus half the share equal to it (Agresti 2003)."""
    cells, _, cell = _tally(annotators, values)
    below = np.cumsum(cells.count) - cells.count
    below -= below[cells.first[cells.group]]
    return np.append((below + cells.count / 2) / cells.size[cells.group], np.nan)[cell]


def z_scores(annotators: Column, values: Column) -> Floats:
    """Distance from the annotator's mean in their (population) SDs; 0 for someone who never varies."""
    cells, value, cell = _tally(annotators, values)
    value = value - value[cells.first[cells.group]]
    centred = value - share(cells.total(cells.count * value), cells.size)[cells.group]
    sd = np.sqrt(share(cells.total(cells.count * centred**2), cells.size))
    return np.append(share(centred, sd[cells.group], 0), np.nan)[cell]


def _tally(annotators: Column, values: Column) -> tuple[Cells, Floats, Ints]:
    """Each annotator's distinct values, and each row's cell; a missing row points past the last."""
    require_same_length(annotators, values)
    annotator, value = encode_ids(annotators, "annotator")[1], numbers(values, "value")
    given = ~np.isnan(value)
    distinct, rank = np.unique(value[given], return_inverse=True)
    cell = np.full(value.size, -1)
    cells, cell[given] = Cells.tally(annotator[given], rank)
    return cells, distinct[cells.label], cell
