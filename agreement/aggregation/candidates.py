"""The labels that each item might have. Every method's belief is a probability for each candidate."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from agreement.columns import hashable, is_missing
from agreement.grouping import Bools, Cells, Floats, Ints, compact, spans
from agreement.ratings import Ratings

Gold = Mapping[Any, Any]


class Candidates:
    """The labels that somebody gave to an item, and its gold label; or with `every_label`, all labels.

    `classes` are the labels in use. One that is known but never chosen cannot be learned about.
    """

    def __init__(self, ratings: Ratings, gold: Gold, every_label: bool = False) -> None:
        self.ratings = ratings
        used, self.answer = compact(ratings.label)
        place = {ratings.labels[label]: index for index, label in enumerate(used.tolist())}
        self.gold_class = np.full(ratings.items.size, -1)
        for index, item in enumerate(ratings.items.tolist() if gold else []):
            if not is_missing(label := hashable(gold.get(item))):
                self.gold_class[index] = place.setdefault(label, len(place))
        self.classes = list(place)

        if every_label:
            extra_item, extra_class = np.divmod(np.arange(ratings.items.size * len(place)), len(place))
        else:
            extra_item = np.flatnonzero(self.gold_class >= 0)
            extra_class = self.gold_class[extra_item]
        cells, cell = Cells.tally(np.append(ratings.item, extra_item), np.append(self.answer, extra_class))
        self.chosen = cell[: len(ratings)].copy()
        """The candidate that each answer votes for."""
        self.cells = replace(cells, count=np.bincount(self.chosen, minlength=cells.count.size).astype(float))
        self.item, self.label, self.votes = cells.group, cells.label, self.cells.count
        self.width = np.bincount(self.item)
        self._known = np.flatnonzero(self.gold_class[self.item] >= 0)

    def hold_gold(self, belief: Floats) -> Floats:
        belief[self._known] = self.label[self._known] == self.gold_class[self.item[self._known]]
        return belief

    def vote_shares(self) -> Floats:
        return self.hold_gold(self.votes / self.cells.size[self.item])

    def best(self, values: Floats) -> Floats:
        """Each item's largest value."""
        top = np.full(self.width.size, -np.inf)
        np.maximum.at(top, self.item, values)
        return top

    def normalise(self, log_odds: Floats, count_unlisted: bool = False) -> Floats:
        """Softmax within each item. With `count_unlisted`, every other class takes part with log odds 0."""
        top = self.best(log_odds)
        odds = np.exp(log_odds - top[self.item])
        total = self.cells.total(odds)
        if count_unlisted:
            total += (len(self.classes) - self.width) * np.exp(-top)
        return self.hold_gold(odds / total[self.item])

    @cached_property
    def shared(self) -> Bools:
        """Which answers can be checked against something: another answer or gold."""
        return ((self.cells.size > 1) | (self.gold_class >= 0))[self.ratings.item]

    def links(self) -> tuple[Ints, Ints]:
        """Every (answer, candidate) of the same item."""
        item = self.ratings.item
        return np.repeat(np.arange(item.size), self.width[item]), spans(
            self.cells.first[item], self.width[item]
        )
