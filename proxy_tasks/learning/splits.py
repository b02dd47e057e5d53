"""Train, dev and test splits that are seeded and stratified, and keep a document's items together."""

import hashlib
import re
from array import array
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.errors import InputError

SPLITS = ("train", "dev", "test")
SHARES = (80, 10, 10)
RAREST_STRATUM = 5
"""Rarer labels are balanced as one. On its own, each would always go to the largest split."""
SIZE_WEIGHT = 20
"""How much more the splits' sizes matter than any one label's balance."""
_DOCUMENT = re.compile(r"doc(ument)?[ _.-]?(id|name)?", re.IGNORECASE)
_SIZE, _RARE = 0, 1


class Member(NamedTuple):
    group: str
    """Members of one group get one split."""
    strata: Collection[Hashable]
    fixed: str = ""
    """The split that it already has."""


def document_column(columns: Iterable[str]) -> str:
    """The column that names an item's document. Without one, items with the same text stay together."""
    return next((column for column in columns if _DOCUMENT.fullmatch(column)), "text")


def member(cells: Mapping[str, Any], labels: Mapping[str, Any], group_by: str) -> Member:
    """An item from its row and its gold. A score counts by its nearest whole number, a set by its members."""
    strata: list[Hashable] = []
    for name, label in labels.items():
        if isinstance(label, list):
            strata += [(name, part) for part in label]
        elif label is not None:
            strata.append((name, round(label) if isinstance(label, float) else label))
    return Member(group_name(cells, group_by), strata, cells.get("split") or "")


def group_name(cells: Mapping[str, Any], group_by: str) -> str:
    document = cells.get(group_by)
    return f"text {cells['text']}" if document in (None, "") else f"named {document}"


def check_shares(shares: Sequence[float]) -> None:
    if len(shares) != len(SPLITS) or min(shares) < 0 or abs(sum(shares) - 100) > 1e-6:
        raise InputError("The train, dev and test shares must be three percentages that add up to 100.")


def assign_splits(members: Iterable[Member], shares: Sequence[float] = SHARES, seed: int = 0) -> list[str]:
    """Each member's split, whatever their order.

    A fixed split is kept, and the rest of that group joins it. The other groups are divided by `shares`.
    """
    check_shares(shares)
    groups, splits = array("Q"), []
    stratum_groups, strata = array("Q"), array("I")
    codes: dict[Hashable, int] = {}
    names: dict[str, str] = {}
    for one in members:
        digest = hashlib.blake2b(f"{seed} {one.group}".encode(), digest_size=8).digest()
        groups.append(int.from_bytes(digest))  # Which is also the group's place in the shuffle.
        splits.append(names.setdefault(one.fixed, one.fixed))
        if not one.fixed:
            own = [_SIZE, *(codes.setdefault(stratum, len(codes) + 2) for stratum in one.strata)]
            strata.extend(own)
            stratum_groups.extend([groups[-1]] * len(own))
    distinct, group_of = np.unique(groups, return_inverse=True)
    chosen = _joined(group_of, splits, len(distinct))
    rows = np.searchsorted(distinct, np.asarray(stratum_groups))
    is_free = chosen[rows] == ""
    for group, split in _divide(rows[is_free], np.asarray(strata)[is_free], shares):
        chosen[group] = split
    return [fixed or split for fixed, split in zip(splits, chosen[group_of], strict=True)]


def _joined(group_of: NDArray[np.intp], fixed: Sequence[str], groups: int) -> NDArray[Any]:
    """Each group's commonest fixed split, or "" if it has none."""
    chosen, most = np.full(groups, "", dtype=object), np.zeros(groups, np.intp)
    given = np.array(fixed, dtype=object)
    for split in sorted(set(fixed) - {""}):
        count = np.bincount(group_of[given == split], minlength=groups)
        chosen[count > most], most = split, np.maximum(most, count)
    return chosen


def _divide(groups: NDArray[Any], strata: NDArray[Any], shares: Sequence[float]) -> Iterator[tuple[int, str]]:
    """Largest first, each group goes where it adds least to the χ² between strata and their shares.

    Among single items of one stratum, that is Sainte-Laguë's method of dividing seats.
    """
    if not len(groups):
        return
    strata = np.where((np.bincount(strata)[strata] < RAREST_STRATUM) & (strata != _SIZE), _RARE, strata)
    weights = (1 / np.maximum(np.bincount(strata), 1)).tolist()
    weights[_SIZE] *= SIZE_WEIGHT
    order = np.lexsort((groups, -np.bincount(groups[strata == _SIZE])[groups]))
    offered = [(name, share, [0] * len(weights)) for name, share in zip(SPLITS, shares, strict=True) if share]
    pairs = zip(map(int, groups[order]), map(int, strata[order]), strict=True)
    for group, rows in groupby(pairs, itemgetter(0)):
        adds = Counter(map(itemgetter(1), rows)).items()
        costs = [
            round(sum(weights[at] * n * (2 * held[at] + n) for at, n in adds) / share, 12)
            for _, share, held in offered
        ]
        name, _, held = offered[costs.index(min(costs))]
        for at, n in adds:
            held[at] += n
        yield group, name
