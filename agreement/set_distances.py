"""Distances between sets of labels, and between labels in a hierarchy."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from agreement.columns import is_missing, label_name
from agreement.distances import Distance
from agreement.errors import DataError
from agreement.grouping import Cells, Floats, Ints, share, totals
from agreement.ratings import as_set

# Each label's parent. A label at the top has None or NaN, or no entry.
Hierarchy = Mapping[Any, Any]

# Listing one subset takes about as long as comparing this many pairs of sets.
PAIRS_FOR_A_SUBSET = 50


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


class Masi(Distance):
    """Passonneau 2006: 1 − Jaccard × (1 if equal, 2/3 if one holds the other, 1/3 if they only meet)."""

    def __init__(self, labels: list[Any]) -> None:
        self.members = [as_set(label) for label in labels]
        sets = self.sets = _Sets(self.members)
        super().__init__(lambda a, b: 1 - _likeness(sets.size[a], sets.size[b], sets.shared(a, b)))

    def to_group(self, cells: Cells) -> Floats:
        subsets = np.exp2(np.minimum(self.sets.size[cells.label], 60)).sum()
        if cells.groups == 1 and PAIRS_FOR_A_SUBSET * subsets < cells.label.size**2:
            return cells.size - self._likeness_to_all(cells)
        return super().to_group(cells)

    def _likeness_to_all(self, cells: Cells) -> Floats:
        """Without comparing every two sets, of which free answers can give tens of thousands.

        Two sets with c common members have C(c, j) common subsets of size j. By Newton's series their
        likeness is Σ_j C(c, j) Δʲ, with Δʲ its j-th difference in c. So each common subset adds its Δʲ.
        """
        number: dict[frozenset[Any], int] = {}
        owner, subset = [], []
        for cell, label in enumerate(cells.label.tolist()):
            members = self.members[label]
            for j in range(len(members) + 1):
                subset += [number.setdefault(frozenset(s), len(number)) for s in combinations(members, j)]
            owner += [cell] * 2 ** len(members)
        owners, subsets = np.array(owner), np.array(subset)
        size, subset_size = self.sets.size[cells.label][owners], np.array([len(s) for s in number])[subsets]
        steps = np.arange(size.max() + 1)
        differencing = np.array([[(-1.0) ** (j - c) * comb(j, c) for j in steps] for c in steps])
        likeness = np.zeros(subsets.size)
        for other_size in steps:
            holders = totals(subsets, cells.count[owners] * (size == other_size))
            differences = _likeness(steps[:, None], other_size, steps) @ differencing
            likeness += holders[subsets] * differences[size, subset_size]
        return totals(owners, likeness)


def _likeness(first_size: Ints, second_size: Ints, common: Ints) -> Floats:
    thirds = 1 + (common == first_size) + (common == second_size)
    return share(common * thirds, 3 * (first_size + second_size - common), 1)


def tree_distance(labels: list[Any], hierarchy: Hierarchy) -> Distance:
    """The number of edges between two labels, with all top labels under one root.

    A label may have a list of parents. The distance then counts the ancestors that only one has.
    """
    parents = {
        label: [
            parent for parent in (above if isinstance(above, list) else [above]) if not is_missing(parent)
        ]
        for label, above in hierarchy.items()
    }
    known = {*parents, *(parent for above in parents.values() for parent in above)}
    paths = []
    for label in labels:
        if label not in known:
            raise DataError(f"The label {label_name(label)!r} is not in the hierarchy.")
        path = [label]
        for node in path:
            path += [parent for parent in parents.get(node, ()) if parent not in path]
        paths.append(frozenset(path))
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise DataError(f"The hierarchy has a cycle through {label_name(error.args[1][0])!r}.") from None
    sets = _Sets(paths)
    return Distance(lambda a, b: sets.size[a] + sets.size[b] - 2.0 * sets.shared(a, b))
