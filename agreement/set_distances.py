"""Distances between sets of labels, and between labels in a hierarchy."""

from collections import Counter
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from math import comb
from typing import Any

import numpy as np

from agreement.columns import is_missing, label_name
from agreement.distances import Distance
from agreement.errors import DataError
from agreement.grouping import Cells, Floats, Ints, compact, share, spans, totals
from agreement.ratings import as_set

# Each label's parent. A label at the top has None or NaN, or no entry.
Hierarchy = Mapping[Any, Any]

# Listing one subset takes about as long as comparing this many pairs of sets.
PAIRS_FOR_A_SUBSET = 10
MASKED_MEMBERS = 256


class _Sets:
    """Sets in arrays, for counting what two of them share. Members are numbered from the commonest.

    The first are bits in masks, 64 to a word. Typed answers have too many others for that, so those are
    looked up. `members` has each set's numbers in order, from its `start`.
    """

    def __init__(self, sets: list[frozenset[Any]]) -> None:
        number = {member: place for place, (member, _) in enumerate(Counter(chain(*sets)).most_common())}
        self.width = len(number) + 1
        self.size = np.fromiter(map(len, sets), np.int32, len(sets))
        self.start = np.cumsum(self.size) - self.size
        owner = np.repeat(np.arange(len(sets)), self.size)
        keys = np.sort(owner * self.width + np.fromiter(map(number.get, chain(*sets)), np.int64, owner.size))
        self.members = keys % self.width
        masked = self.members < MASKED_MEMBERS
        word, bit = np.divmod(self.members[masked], 64)
        self._words = np.zeros((word.max(initial=0) + 1, len(sets)), np.uint64)
        np.bitwise_or.at(self._words, (word, owner[masked]), np.uint64(1) << bit.astype(np.uint64))
        self._rare_keys, self._rare = keys[~masked], np.bincount(owner[~masked], minlength=len(sets))

    def shared(self, first: Ints, second: Ints) -> Ints:
        common = np.zeros(np.broadcast(first, second).shape, np.int32)
        for word in self._words:
            common += np.bitwise_count(word[first] & word[second])
        if self._rare_keys.size:
            both = (self._rare[first] > 0) & (self._rare[second] > 0)
            common[both] += self._rare_shared(*(one[both] for one in np.broadcast_arrays(first, second)))
        return common

    def _rare_shared(self, first: Ints, second: Ints) -> Ints:
        rare, keys = self._rare[first], self._rare_keys
        pair = np.repeat(np.arange(first.size), rare)
        wanted = (
            second[pair] * self.width + self.members[spans(self.start[first] + self.size[first] - rare, rare)]
        )
        found = keys[np.minimum(np.searchsorted(keys, wanted), keys.size - 1)] == wanted
        return np.bincount(pair[found], minlength=first.size)


class Masi(Distance):
    """Passonneau 2006: 1 − Jaccard × (1 if equal, 2/3 if one holds the other, 1/3 if they only meet)."""

    def __init__(self, labels: list[Any]) -> None:
        sets = self.sets = _Sets([as_set(label) for label in labels])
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
        sets, size = self.sets, self.sets.size[cells.label]
        end, steps = sets.start[cells.label] + size, np.arange(size.max() + 1)
        differencing = np.array([[(-1.0) ** (j - c) * comb(j, c) for j in steps] for c in steps])
        differences = _likeness(steps[:, None, None], steps[:, None], steps) @ differencing
        likeness = cells.count.copy()  # To itself.
        # A row for each set and each of its subsets of size j, with the first member that could be added.
        owner: Ints = np.arange(size.size)
        subset: Ints = np.zeros_like(owner)
        onward: Ints = end - size
        for j in steps:
            for other_size in np.flatnonzero(np.bincount(size[owner])):
                own = cells.count[owner] * (size[owner] == other_size)
                others = totals(subset, own)[subset] - own
                likeness += totals(owner, others * differences[size[owner], other_size, j], size.size)
            # A subset that only one set has cannot grow into a common one.
            growth = (end[owner] - onward) * (np.bincount(subset)[subset] > 1)
            added = spans(onward, growth)
            subset = compact(np.repeat(subset, growth) * sets.width + sets.members[added])[1]
            owner, onward = np.repeat(owner, growth), added + 1
        return likeness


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
