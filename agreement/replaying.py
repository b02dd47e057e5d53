"""Runs adaptive stopping over stored answers, as if each had still to be bought."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.aggregation import aggregate
from agreement.aggregation.result import Aggregation
from agreement.grouping import Ints, spans
from agreement.ratings import Ratings
from agreement.stopping import LEAST, MOST, THRESHOLD, check_setting, unsettled


@dataclass(frozen=True)
class Replay:
    """The answers bought, and the default aggregation of those alone.

    `fixed` is what a fixed design buys: the most answers for every item, as far as they are stored.
    `ran_out` counts the items that wanted another answer when none was left.
    """

    bought: Ratings
    result: Aggregation
    fixed: int
    ran_out: int


def replay(
    stored: Ratings, least: int = LEAST, most: int = MOST, threshold: float = THRESHOLD, seed: int = 0
) -> Replay:
    """Buys `least` answers for each item, then in each round one more for each unsettled item."""
    check_setting(least, most, threshold)
    turn, available = buying_order(stored, seed), np.bincount(stored.item)
    count = _at_most(available, least)
    while True:
        bought = stored.select(turn < count[stored.item])
        wanted = unsettled(bought, least, most, threshold)
        more = wanted & (count < available)
        if not more.any():
            return Replay(bought, aggregate(bought), int(_at_most(available, most).sum()), int(wanted.sum()))
        count += more


def buying_order(stored: Ratings, seed: int) -> Ints:
    """Each answer's turn among its item's answers, from 0.

    Answers are sorted by a hash of (seed, item, annotator). Unlike a shuffle, that leaves the order of
    any two the same whatever else the table holds.
    """
    keys = _hashes(stored.items, f"{seed} item")[stored.item]
    keys ^= _hashes(stored.annotators, f"{seed} annotator")[stored.annotator]
    # SplitMix64's finalizer. Without it, annotators with close hashes would be neighbours on every item.
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    available = np.bincount(stored.item)
    turn = np.empty(len(stored), np.int64)
    turn[np.lexsort((keys, stored.item))] = spans(np.zeros_like(available), available)
    return turn


def _hashes(ids: NDArray[Any], salt: str) -> NDArray[np.uint64]:
    texts = (f"{salt} {name}".encode(errors="surrogatepass") for name in ids.tolist())
    return np.frombuffer(b"".join(blake2b(text, digest_size=8).digest() for text in texts), "<u8")


def _at_most(counts: Ints, limit: int) -> Ints:
    """`limit` may be too large for NumPy's integers."""
    return np.minimum(counts, min(limit, int(counts.max(initial=0))))
