"""The labels that each item might have. Every method's belief is a probability for each candidate."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from agreement.columns import as_label, is_missing, label_name
from agreement.errors import DataError
from agreement.grouping import Bools, Cells, Floats, Ints, compact, spans
from agreement.ratings import Ratings

Gold = Mapping[Any, Any]

# A confusion model holds every (answer, candidate) of the same item. This many take about 250 MB.
MOST_LINKS = 3_000_000

TOLERANCE = 1e-3


class Candidates:
    """The labels that somebody gave to an item, and its gold label; or with `every_label`, all classes.

    `classes` are the labels in use: nothing can be learned about one that is known but never chosen.
    For each answer, `answer` is its class and `chosen` the candidate that it votes for.
    """

    def __init__(self, ratings: Ratings, gold: Gold, every_label: bool = False) -> None:
        self.ratings = ratings
        used, self.answer = compact(ratings.label)
        place = {ratings.labels[label]: index for index, label in enumerate(used.tolist())}
        self.gold_class = np.full(ratings.items.size, -1)
        for index, label in _gold_labels(ratings, gold):
            self.gold_class[index] = place.setdefault(label, len(place))
        self.classes = list(place)

        if every_label and 0 < len(ratings) * len(place) <= MOST_LINKS:
            extra_item, extra_class = np.divmod(np.arange(ratings.items.size * len(place)), len(place))
        else:
            extra_item = np.flatnonzero(self.gold_class >= 0)
            extra_class = self.gold_class[extra_item]
        cells, cell = Cells.tally(np.append(ratings.item, extra_item), np.append(self.answer, extra_class))
        self.chosen = cell[: len(ratings)].copy()
        self.cells = replace(cells, count=np.bincount(self.chosen, minlength=cells.count.size).astype(float))
        self.item, self.label, self.votes = cells.group, cells.label, self.cells.count
        self.width = np.bincount(self.item)
        self._known = np.flatnonzero(self.gold_class[self.item] >= 0)

    @cached_property
    def checked(self) -> Bools:
        """Which answers can be compared with another answer or with gold."""
        return ((self.cells.size > 1) | (self.gold_class >= 0))[self.ratings.item]

    def links(self, answers: Ints) -> tuple[Ints, Ints]:
        """Each of these answers beside each candidate of its item."""
        item = self.ratings.item[answers]
        return np.repeat(answers, self.width[item]), spans(self.cells.first[item], self.width[item])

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
        odds = np.exp(log_odds - top.take(self.item))
        total = self.cells.total(odds)
        if count_unlisted:
            total += (len(self.classes) - self.width) * np.exp(-top)
        return self.hold_gold(odds / total.take(self.item))


def _gold_labels(ratings: Ratings, gold: Gold) -> Iterator[tuple[int, Any]]:
    """The index and the gold label of each answered item that has one."""
    if not gold:
        return
    index = {item: place for place, item in enumerate(ratings.items.tolist())}
    if index.keys().isdisjoint(gold) and set(map(label_name, index)) & set(map(label_name, gold)):
        raise DataError("The gold and the answers name their items with different types, such as 1 and '1'.")
    listed = None if ratings.order is None or ratings.holds_sets else ratings.order
    for item, place in index.items():
        if is_missing(label := as_label(gold.get(item))):
            continue
        if listed is not None and label not in listed:
            raise DataError(f"The gold label {label!r} is not among those listed.")
        yield place, label


def settle(update: Callable[[Floats], Floats], belief: Floats, most_rounds: int) -> Floats:
    """Repeats `update` until no probability moves."""
    for _ in range(most_rounds):
        previous, belief = belief, update(belief)
        if np.abs(belief - previous).max() < TOLERANCE:
            break
    return belief
