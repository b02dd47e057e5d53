"""What every aggregation method returns."""

from typing import Any

import numpy as np

from agreement.aggregation.candidates import Candidates
from agreement.errors import DataError
from agreement.grouping import Floats, share, totals

# Rounding error must not settle a tie.
TIE_MARGIN = 1e-6


class Aggregation:
    """A label for each item, and a reliability for each annotator.

    Aligned with `items`:
      labels      the most probable label, or None for a tie
      confidence  its posterior. Models overstate it: rank by it, but do not quote it as a chance
      answers     how many answers the item has
      unanimous   all of them are the same (as one answer always is)
      overruled   they are unanimous, yet the label is not theirs
      tied        no one label is the most probable
    Aligned with `annotators`:
      reliability  the expected share of their answers that are right; everyone's, if none can be checked
    """

    def __init__(self, method: str, candidates: Candidates, belief: Floats) -> None:
        self._candidates, self._belief = candidates, belief
        ratings, item = candidates.ratings, candidates.item
        self.method, self.classes = method, candidates.classes
        self.items, self.annotators = ratings.items, ratings.annotators
        self.answers = candidates.cells.size.astype(np.int64)
        self.unanimous = candidates.best(candidates.votes) == self.answers
        self.confidence = candidates.best(belief)

        leading = np.flatnonzero(belief >= self.confidence[item] - TIE_MARGIN)
        self.tied = np.bincount(item[leading], minlength=self.items.size) > 1
        winner = np.zeros(self.items.size, np.int64)
        winner[item[leading]] = leading
        self.overruled = self.unanimous & (self.tied | (candidates.votes[winner] == 0))
        names = [*self.classes, None]
        self.labels = [names[index] for index in np.where(self.tied, -1, candidates.label[winner]).tolist()]

        # A lone answer is right by its own vote, which says nothing about who gave it.
        annotator = ratings.annotator[candidates.checked]
        hits = totals(annotator, belief[candidates.chosen[candidates.checked]], self.annotators.size)
        checked = np.bincount(annotator, minlength=self.annotators.size)
        self.reliability = share(hits, checked, (hits.sum() + 1) / (checked.sum() + 2))

    def __repr__(self) -> str:
        return f"<Aggregation by {self.method}: {self.items.size} items, {int(self.tied.sum())} tied>"

    @property
    def posteriors(self) -> Floats:
        """A table of items × `classes`, built when asked for. Each row adds up to 1."""
        candidates = self._candidates
        left_over = np.maximum(1 - candidates.cells.total(self._belief), 0)
        each = share(left_over, len(self.classes) - candidates.width, 0)
        table = np.repeat(each[:, None], len(self.classes), axis=1)
        table[candidates.item, candidates.label] = self._belief
        return table

    def confusion(self, annotator: Any) -> Floats:
        """Expected counts of one annotator's answers: a row for each true class, a column for each answer."""
        names = self.annotators.tolist()
        if annotator not in names:
            raise DataError(f"There is no annotator {annotator!r}.")
        ratings = self._candidates.ratings
        rows = ratings.annotator == names.index(annotator)
        by_answer = np.zeros((len(self.classes), len(self.classes)))
        np.add.at(by_answer, self._candidates.answer[rows], self.posteriors[ratings.item[rows]])
        return by_answer.T
