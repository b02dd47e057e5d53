"""Storing a trained model, and labelling items with it."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.learning.datasets import document_numbers, unlabelled_sample
from proxy_tasks.learning.metrics import decided
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Target

ITEMS_AT_ONCE = 5000
LONGEST_DOCUMENT = 10 * ITEMS_AT_ONCE
DAMAGED = "The stored model is damaged or from another version of Sluice. Train it again."


class Prediction(NamedTuple):
    values: dict[str, Any]
    """Each target's label or score."""
    certainty: float | None
    """How far the likeliest answer leads the next in probability, for the target where that is least."""


def save(weights: Weights, file: IO[bytes]) -> None:
    """NumPy arrays of numbers and text in a zip file."""
    if any(np.asarray(array).dtype.hasobject for array in weights.values()):
        raise TypeError("Weights must be arrays of numbers or text.")
    arrays: Any = {f"_{name}": array for name, array in weights.items()}  # No name is taken for an option.
    np.savez(file, **arrays)


def load(file: IO[bytes]) -> Weights:
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return {name[1:]: arrays[name] for name in arrays}
    except (ValueError, TypeError, EOFError, OSError, zipfile.BadZipFile, zlib.error):
        raise InputError(DAMAGED) from None


def predict(
    model: Model, targets: Sequence[Target], weights: Weights, items: Iterable[Cells], resources: Resources
) -> Iterator[Prediction]:
    """One for each item. Memory does not grow with their number."""
    for batch in _batches(items, model.reads_documents):
        sample = unlabelled_sample(model, targets, batch, resources)
        found, widened = model.predict(weights, sample), sample.targets
        guesses = [decided(target, found[target.name]) for target in widened]
        margins = [_margins(target, found[target.name]) for target in targets if target.has_certainty]
        certainties = np.min(margins, axis=0).tolist() if margins else [None] * len(batch)
        for *own, certainty in zip(*guesses, certainties, strict=True):
            yield Prediction({t.name: t.value(one) for t, one in zip(widened, own, strict=True)}, certainty)


def _margins(target: Target, predicted: np.ndarray) -> np.ndarray:
    if target.is_score:
        return np.abs(np.tanh(predicted / 2))  # P(yes) − P(no), from the log odds.
    ranked = np.sort(predicted, axis=1)
    return ranked[:, -1] - ranked[:, -2:-1].sum(axis=1)


def _batches(items: Iterable[Cells], whole_documents: bool) -> Iterator[list[Cells]]:
    batch: list[Cells] = []
    for cells in items:
        if len(batch) >= ITEMS_AT_ONCE:
            goes_on = whole_documents and not document_numbers([batch[-1], cells]).any()
            if not goes_on or len(batch) >= LONGEST_DOCUMENT:
                yield batch
                batch = []
        batch.append(cells)
    if batch:
        yield batch
