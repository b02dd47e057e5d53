"""Which labels are given to the same item."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement.columns import label_name
from agreement.fleiss import most_used
from agreement.grouping import Ints, pairs_within
from agreement.ratings import Ratings


@dataclass(frozen=True)
class Confusion:
    labels: tuple[Any, Any]
    count: int

    def as_dict(self) -> dict[str, Any]:
        return {"labels": [label_name(label) for label in self.labels], "count": self.count}


def confusion_matrix(ratings: Ratings) -> tuple[list[Any], Ints]:
    """The labels, and a symmetric table of how many pairs of answers to one item had each two of them."""
    votes = ratings.votes
    listed = most_used(np.bincount(ratings.label, minlength=len(ratings.labels)))
    kept = np.isin(votes.label, listed)
    label, count = np.searchsorted(listed, votes.label[kept]), votes.count[kept].astype(np.int64)
    table = np.zeros(listed.size**2, np.int64)
    for left, right in pairs_within(votes.group[kept]):
        np.add.at(table, label[left] * listed.size + label[right], count[left] * count[right])
    above = table.reshape(listed.size, listed.size)
    same = np.bincount(label, count * (count - 1) // 2, listed.size).astype(np.int64)
    return [ratings.labels[index] for index in listed], above + above.T + np.diag(same)


def most_confused(ratings: Ratings, limit: int = 10) -> list[Confusion]:
    labels, table = confusion_matrix(ratings)
    first, second = np.nonzero(np.triu(table, 1))
    top = np.argsort(-table[first, second], kind="stable")[:limit]
    return [
        Confusion((labels[a], labels[b]), int(table[a, b]))
        for a, b in zip(first[top], second[top], strict=True)
    ]
