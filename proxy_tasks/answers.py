"""A study's answers in columns, and what a question makes of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings
from agreement.grouping import compact

SOURCES = ("unresolved", "aggregated", "unanimous", "adjudicated", "imported")
"""Where a label came from, weakest first."""
UNRESOLVED, AGGREGATED, UNANIMOUS, ADJUDICATED, IMPORTED = SOURCES


@dataclass(frozen=True)
class Answers:
    """One position for each answer. A column holds None where its question was left out."""

    items: NDArray[np.int64]
    annotators: NDArray[np.int64]
    columns: dict[str, list[Any]]
    """Cells that are lists may be shared among answers, so they must not be changed."""
    _kept: dict[tuple[str, Any], Any] = field(default_factory=dict, repr=False, compare=False)
    """Ratings, and the same store for each part that is taken, so that equal parts share theirs."""

    def __len__(self) -> int:
        return len(self.items)

    def to(self, columns: Sequence[str]) -> "Answers":
        """The answers to one question, which are those that fill its first column."""
        if None not in self.columns[columns[0]]:
            return self
        given = [value is not None for value in self.columns[columns[0]]]
        mask = np.array(given, dtype=bool)
        kept = {name: list(compress(self.columns[name], given)) for name in columns if name in self.columns}
        shared = self._kept.setdefault(("to", columns[0]), {})
        return Answers(self.items[mask], self.annotators[mask], kept, shared)

    def ratings_once(self, name: str, settings: str, build: Callable[["Answers"], Ratings]) -> Ratings:
        """A question's ratings, built again only for other settings."""
        kept = self._kept.get(("ratings", name))
        if not kept or kept[0] != settings:
            kept = self._kept["ratings", name] = settings, build(self)
        return replace(kept[1])  # A copy, so that the tables which it caches are freed with it.

    def first(self, count: int) -> "Answers":
        """Each item's first answers, up to `count` of them."""
        groups, order = self.by_item(), np.argsort(self.items, kind="stable")
        kept = np.empty(len(self), dtype=bool)
        kept[order] = (
            np.arange(len(self)) - np.repeat(np.cumsum(groups.sizes) - groups.sizes, groups.sizes) < count
        )
        listed = kept.tolist()
        columns = {name: list(compress(column, listed)) for name, column in self.columns.items()}
        shared = self._kept.setdefault(("first", count), {})
        return Answers(self.items[kept], self.annotators[kept], columns, shared)

    def values_by_item(self, column: str) -> dict[int, list[Any]]:
        found: dict[int, list[Any]] = {}
        for item, value in zip(self.items.tolist(), self.columns[column], strict=True):
            if value is not None:
                found.setdefault(item, []).append(value)
        return found

    def by_item(self) -> "ItemGroups":
        return self._groups

    @cached_property
    def _groups(self) -> "ItemGroups":
        items, index = compact(self.items)
        return ItemGroups(items.astype(np.int64), index.astype(np.intp, copy=False), np.bincount(index))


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
        one = np.empty(len(self.items), values.dtype)
        one[self.index] = values
        return np.bincount(self.index[values != one[self.index]], minlength=len(one)) == 0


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
