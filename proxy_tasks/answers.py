"""A study's answers in columns, and what a question makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

SOURCES = ("unresolved", "aggregated", "unanimous", "adjudicated", "imported")
"""Where a label came from, weakest first."""
UNRESOLVED, AGGREGATED, UNANIMOUS, ADJUDICATED, IMPORTED = SOURCES


@dataclass(frozen=True)
class Answers:
    """One position for each answer. A column holds None where its question was left out."""

    items: NDArray[np.int64]
    annotators: NDArray[np.int64]
    columns: dict[str, list[Any]]

    def __len__(self) -> int:
        return len(self.items)

    def to(self, columns: Sequence[str]) -> "Answers":
        """The answers to one question, which are those that fill its first column."""
        given = [value is not None for value in self.columns[columns[0]]]
        mask = np.array(given, dtype=bool)
        kept = {name: list(compress(self.columns[name], given)) for name in columns}
        return Answers(self.items[mask], self.annotators[mask], kept)

    def first(self, count: int) -> "Answers":
        """Each item's first answers, up to `count` of them."""
        groups, order = self.by_item(), np.argsort(self.items, kind="stable")
        kept = np.empty(len(self), dtype=bool)
        kept[order] = (
            np.arange(len(self)) - np.repeat(np.cumsum(groups.sizes) - groups.sizes, groups.sizes) < count
        )
        columns = {name: list(compress(column, kept)) for name, column in self.columns.items()}
        return Answers(self.items[kept], self.annotators[kept], columns)

    def values_by_item(self, column: str) -> dict[int, list[Any]]:
        found: dict[int, list[Any]] = {}
        for item, value in zip(self.items.tolist(), self.columns[column], strict=True):
            if value is not None:
                found.setdefault(item, []).append(value)
        return found

    def by_item(self) -> "ItemGroups":
        return ItemGroups(*np.unique(self.items, return_inverse=True, return_counts=True))


@dataclass(frozen=True)
class ItemGroups:
    """The distinct items in ascending order, each answer's place among them, and their answer counts."""

    items: NDArray[np.int64]
    index: NDArray[np.intp]
    sizes: NDArray[np.intp]

    def mean(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.index, values, len(self.items)) / self.sizes

    def ranked(self, values: NDArray[Any], *ranks: Any) -> list[NDArray[Any]]:
        """Each item's value at each of the given ranks, 0 being its smallest."""
        ordered = values[np.lexsort((values, self.index))]
        first = np.cumsum(self.sizes) - self.sizes
        return [ordered[first + rank] for rank in ranks]

    def split_evenly(self, labels: Sequence[Any]) -> NDArray[np.bool_]:
        """Whether two or more labels share each item's highest vote."""
        codes = {label: code for code, label in enumerate(set(labels))}
        coded = np.array([codes[one] for one in labels])
        cells, votes = np.unique(self.index * len(codes) + coded, return_counts=True)
        item, most = cells // len(codes), np.zeros(len(self.items), np.intp)
        np.maximum.at(most, item, votes)
        return np.bincount(item[votes == most[item]]) > 1

    def all_alike(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        least, greatest = self.ranked(values, 0, self.sizes - 1)
        return np.asarray(least == greatest)


@dataclass(frozen=True)
class Gold:
    """One question's gold columns, each aligned with `items`."""

    items: NDArray[np.int64]
    columns: dict[str, Any]
    unanimous: NDArray[np.bool_]
    method: str
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever else the fit found, as JSON, for the task's analysis pages."""
    figures: dict[str, Any] = field(default_factory=dict)
    """Further entries for the study's report."""
    adjudicated: NDArray[np.bool_] | bool = False
    confidence: NDArray[np.float64] | None = None
    """The model's belief in each item's likeliest label. It orders the adjudication queue."""
    due: str = ""
    """The name of an action that should now be run, such as a second round."""
    no_label: str | None = None
    """What its label column holds for an item that is unresolved."""

    def is_open(self, name: str) -> NDArray[np.bool_]:
        labels = self.columns[name]
        if isinstance(labels, np.ndarray) and labels.dtype != object:
            return np.zeros(len(labels), dtype=bool)
        return np.array([label is None or label == self.no_label for label in labels], dtype=bool)
