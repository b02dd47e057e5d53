"""Fitting a model on some items and scoring it on others: on a test split, or by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.learning import metrics
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.samples import Predictions, Rows, Sample

FOLDS = 5
DEV_FOLDS = 10
FEWEST_FOR_DEV = 50
ENOUGH_HELD_OUT = 2000
TOO_FEW = "Too few documents have gold to learn from some and score on others. Collect more answers first."
NO_ROWS = np.zeros(0, np.intp)


class Round(NamedTuple):
    train: Rows
    dev: Rows
    held_out: Rows


@dataclass
class Trial:
    """A sample, and the rounds in which it is divided."""

    sample: Sample
    rounds: Sequence[Round]
    on_fit: Callable[[], None] = lambda: None
    predictions: Predictions = field(default_factory=dict)
    """Those of the model that is being reported on, for `held_out`."""

    @property
    def held_out(self) -> Rows:
        return np.concatenate([one.held_out for one in self.rounds])

    @property
    def is_cross_validation(self) -> bool:
        return len(self.rounds) > 1

    def brief(self) -> "Trial":
        """Only as many rounds as it takes to compare variants."""
        held = np.cumsum([len(one.held_out) for one in self.rounds])
        last = min(int(np.searchsorted(held, ENOUGH_HELD_OUT)), len(held) - 1)
        predictions = {name: values[: held[last]] for name, values in self.predictions.items()}
        return replace(self, rounds=self.rounds[: last + 1], predictions=predictions)

    def fit(self, model: Model, train: Rows, dev: Rows) -> Weights:
        if model.tunes and not len(dev) and len(train) >= FEWEST_FOR_DEV:
            borrowed = fold_numbers(self.sample.documents[train], DEV_FOLDS) == DEV_FOLDS - 1
            if self.can_learn(train[~borrowed]):
                train, dev = train[~borrowed], train[borrowed]
        if not self.can_learn(train):
            raise InputError(TOO_FEW)
        weights = model.fit(self.sample[train], self.sample[dev])
        self.on_fit()
        return weights

    def can_learn(self, rows: Rows) -> bool:
        return all(target.known(self.sample.gold[target.name][rows]).any() for target in self.sample.targets)

    def predict(self, model: Model, weights: Weights, rows: Rows) -> Predictions:
        return model.predict(weights, replace(self.sample, gold={})[rows])

    def run(self, model: Model) -> Predictions:
        """Predictions for `held_out`, each by a fit that never saw its row."""
        parts = [self.predict(model, self.fit(model, *one[:2]), one.held_out) for one in self.rounds]
        return {t.name: np.concatenate([part[t.name] for part in parts]) for t in self.sample.targets}

    def figures(
        self, predictions: Predictions, among: np.ndarray | None = None
    ) -> dict[str, metrics.Figures]:
        """By target. `among` picks from `held_out`."""
        which = slice(None) if among is None else among
        rows = self.held_out[which]
        return {
            t.name: metrics.figures(t, self.sample.gold[t.name][rows], predictions[t.name][which])
            for t in self.sample.targets
        }

    def score(self, variant: Model) -> dict[str, metrics.Figures]:
        """How a model with the same features but other settings does in the same rounds."""
        return self.figures(self.run(variant))


def fold_numbers(documents: np.ndarray, count: int) -> np.ndarray:
    """Each item's fold: its document's, unless there are fewer documents than folds.

    Shuffled documents are laid end to end and cut into parts of about the same size.
    """
    _, document, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    if len(sizes) < min(count, FOLDS):
        return np.argsort(np.argsort(document, kind="stable")) * count // max(len(document), 1)
    order = np.random.default_rng(0).permutation(len(sizes))
    middles = np.empty(len(sizes))
    middles[order] = np.cumsum(sizes[order]) - sizes[order] / 2
    return (middles * count / len(document)).astype(np.intp)[document]


def cross_validation(documents: np.ndarray) -> list[Round]:
    folds = fold_numbers(documents, FOLDS)
    return [Round(np.flatnonzero(folds != n), NO_ROWS, np.flatnonzero(folds == n)) for n in np.unique(folds)]
