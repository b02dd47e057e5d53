"""How well predictions match the gold. A figure that is undefined is None."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from proxy_tasks.learning.samples import Target

Figures = dict[str, float | None]
TITLES = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "pearson": "Pearson’s r", "r1": "R1"}
RESAMPLES = 500
FEWEST_DOCUMENTS = 10
"""With fewer, an interval resamples items instead."""


def measures(target: Target) -> tuple[str, str]:
    return ("pearson", "r1") if target.is_score else ("accuracy", "macro_f1")


def figures(target: Target, gold: np.ndarray, predicted: np.ndarray) -> Figures:
    """Over the rows that have gold. `predicted` holds probabilities or scores."""
    known = target.known(gold)
    return _figures(target, gold[known], decided(target, predicted)[known])


def decided(target: Target, predicted: np.ndarray) -> np.ndarray:
    return predicted if target.is_score else predicted.argmax(axis=1)


def intervals(
    target: Target, gold: np.ndarray, predicted: np.ndarray, documents: np.ndarray
) -> dict[str, list[float] | None]:
    """95% percentile intervals. Whole documents are resampled, since their items are alike."""
    known = target.known(gold)
    gold, guesses = gold[known], decided(target, predicted)[known]
    distinct, unit = np.unique(documents[known], return_inverse=True)
    if len(distinct) < FEWEST_DOCUMENTS:
        unit = np.arange(len(gold))
    random, units = np.random.default_rng(0), int(unit.max(initial=-1)) + 1
    draws = []
    for _ in range(RESAMPLES if units > 1 else 0):
        times = np.bincount(random.integers(units, size=units), minlength=units)[unit]
        draws.append(_figures(target, np.repeat(gold, times), np.repeat(guesses, times)))
    found = {name: [v for draw in draws if (v := draw[name]) is not None] for name in measures(target)}
    return {name: np.quantile(v, [0.025, 0.975]).tolist() if v else None for name, v in found.items()}


def by_label(target: Target, gold: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Each label's precision, recall and F1, and how often each gold label was taken for each other."""
    known, count = target.known(gold), len(target.labels)
    gold, guesses = gold[known], decided(target, predicted)[known]
    right, given, guessed = (counts.tolist() for counts in _counts(gold, guesses, count))
    labels = {
        label: {
            "precision": right[at] / guessed[at] if guessed[at] else None,
            "recall": right[at] / given[at] if given[at] else None,
            "f1": 2 * right[at] / (given[at] + guessed[at]),
            "items": given[at],
        }
        for at, label in enumerate(target.labels)
        if given[at] + guessed[at]
    }
    confusion: dict[str, dict[str, int]] = {}
    for cell, times in zip(*np.unique(gold * count + guesses, return_counts=True), strict=True):
        confusion.setdefault(target.labels[cell // count], {})[target.labels[cell % count]] = int(times)
    return {"per_label": labels, "confusion": confusion}


def headline(found: Mapping[str, Any]) -> float | None:
    """The one figure by which models are compared."""
    return found.get("accuracy", found.get("pearson"))


def _figures(target: Target, gold: np.ndarray, guesses: np.ndarray) -> Figures:
    if not len(gold):
        return dict.fromkeys(measures(target))
    if target.is_score:
        # R1 is the share of the median's absolute error that is saved (Govindarajan et al. 2019).
        spread = np.abs(gold - np.median(gold)).mean()
        return {
            "pearson": float(np.corrcoef(gold, guesses)[0, 1]) if np.ptp(gold) and np.ptp(guesses) else None,
            "r1": float(1 - np.abs(gold - guesses).mean() / spread) if spread else None,
        }
    right, given, guessed = _counts(gold, guesses, len(target.labels))
    occurs = given + guessed > 0
    f1 = 2 * right[occurs] / (given + guessed)[occurs]
    return {"accuracy": float(right.sum() / len(gold)), "macro_f1": float(f1.mean())}


def _counts(gold: np.ndarray, guesses: np.ndarray, labels: int) -> list[np.ndarray]:
    return [np.bincount(codes, minlength=labels) for codes in (gold[gold == guesses], gold, guesses)]
