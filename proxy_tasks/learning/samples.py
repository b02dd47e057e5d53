"""What a model learns from and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Cells = Mapping[str, Any]
"""An item's row of an item table."""
Rows = NDArray[np.intp]
Features = dict[str, Any]
"""Named blocks with a row for each item: NumPy arrays, of objects if need be, or CSR matrices."""
Predictions = dict[str, np.ndarray]
"""For each target, rows × labels of probabilities, or a score for each row."""
NO_LABEL = -1
MODEL_LABELLED = "model-labelled"
"""The source of every prediction."""


class Target(NamedTuple):
    """A gold column to be predicted."""

    name: str
    is_score: bool = False
    labels: Sequence[str] = ()
    """In a `Sample`, the columns of its probabilities. From a task, the only gold to learn from, if any."""
    is_log_odds: bool = False
    """Whether its score leans to yes above zero and to no below."""

    @property
    def has_certainty(self) -> bool:
        return self.is_log_odds or not self.is_score

    def value(self, coded: Any) -> Any:
        """A label from its position, or a plain number."""
        return float(coded) if self.is_score else self.labels[coded]

    def known(self, gold: np.ndarray) -> NDArray[np.bool_]:
        return ~np.isnan(gold) if self.is_score else gold != NO_LABEL


@dataclass(frozen=True)
class Sample:
    """Items in the order of their import. Index it with row numbers to get a part."""

    targets: Sequence[Target]
    items: np.ndarray
    """Each one's `Cells`."""
    documents: NDArray[np.intp]
    """A number for each item, shared by those of one document."""
    features: Features
    gold: dict[str, np.ndarray]
    """For each target, a label's position or NO_LABEL, or else a score or NaN. Empty when predicting."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: Rows) -> "Sample":
        features = {name: block[rows] for name, block in self.features.items()}
        gold = {name: values[rows] for name, values in self.gold.items()}
        return Sample(self.targets, self.items[rows], self.documents[rows], features, gold)

    def known(self, target: Target) -> Rows:
        """The rows that have gold for this target."""
        return np.flatnonzero(target.known(self.gold[target.name]))

    def by_document(self) -> list[Rows]:
        return rows_by_document(self.documents)


def rows_by_document(documents: NDArray[np.intp]) -> list[Rows]:
    order = np.argsort(documents, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(documents[order])) + 1) if len(order) else []


def objects(values: Sequence[Any]) -> np.ndarray:
    """A block of features whose rows are lists, or arrays of different lengths."""
    return np.fromiter(values, object, len(values))
