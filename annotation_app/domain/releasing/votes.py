"""How often each item got each answer to a question."""

from collections import Counter

import numpy as np

from agreement import Ratings
from agreement.columns import label_name


class Votes:
    def __init__(self, ratings: Ratings) -> None:
        cells = ratings.votes
        self.items, self.labels = ratings.items[cells.group], cells.label
        self.counts = cells.count.astype(np.int64)
        self.names = [
            sorted(map(label_name, label)) if isinstance(label, frozenset) else [label_name(label)]
            for label in ratings.labels
        ]

    def of(self, item_id: int) -> dict[str, int]:
        """Commonest first. A set of labels is a vote for each of its members."""
        at = slice(*self.items.searchsorted((item_id, item_id + 1)).tolist())
        found: Counter[str] = Counter()
        for label, count in zip(self.labels[at].tolist(), self.counts[at].tolist(), strict=True):
            for name in self.names[label]:
                found[name] += count
        return dict(found.most_common())
