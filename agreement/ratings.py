"""The long table of (item, annotator, value) that every statistic reads."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.columns import (
    MISSING,
    Column,
    as_label,
    encode,
    encode_ids,
    label_name,
    require_same_length,
    sort_key,
)
from agreement.errors import DataError
from agreement.grouping import Bools, Cells, Ints, compact, spans


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """One row for each (item, annotator), sorted, so that the input's row order cannot matter.

    `item`, `annotator` and `label` hold each row's index into `items`, `annotators` and `labels`.
    `repeats` counts the rows that a later answer by the same annotator replaced.
    """

    items: NDArray[Any]
    annotators: NDArray[Any]
    labels: list[Any]
    item: Ints
    annotator: Ints
    label: Ints
    order: list[Any] | None = None
    repeats: int = 0

    @classmethod
    def from_columns(
        cls, items: Column, annotators: Column, values: Column, order: Iterable[Any] | None = None
    ) -> "Ratings":
        """Rows whose value is None or NaN are left out, and of a repeated answer the last counts.

        `order` lists the known labels from low to high, unused ones included.
        Where the values are sets, it lists their possible members. An ordered categorical brings its own.
        """
        require_same_length(items, annotators, values)
        item_ids, item = encode_ids(items, "item")
        annotator_ids, annotator = encode_ids(annotators, "annotator")
        if order is None and getattr(getattr(values, "dtype", None), "ordered", False):
            order = values.dtype.categories  # type: ignore[attr-defined]
        distinct, label = _encode_labels(values)
        answered = np.flatnonzero(label != MISSING)
        rows = answered[_last_of_each((item * annotator_ids.size + annotator)[answered])]
        repeats = answered.size - rows.size
        ratings = cls(item_ids, annotator_ids, distinct, item, annotator, label, repeats=repeats).select(rows)
        return ratings if order is None else ratings._in_order([as_label(known) for known in order])

    @classmethod
    def from_records(
        cls, records: Iterable[Sequence[Any] | Mapping[str, Any]], order: Iterable[Any] | None = None
    ) -> "Ratings":
        """From (item, annotator, value) triples, or mappings or named tuples with `from_frame`'s names."""
        rows = [_triple(record) for record in records]
        items, annotators, values = ([row[place] for row in rows] for place in range(3))
        return cls.from_columns(items, annotators, values, order)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        order: Iterable[Any] | None = None,
        *,
        item: str | None = None,
        annotator: str | None = None,
        value: str | None = None,
    ) -> "Ratings":
        """From a data frame with the columns item (or task), annotator (or worker) and label (or value)."""
        items, annotators, values = (frame[n] for n in _column_names(frame.columns, item, annotator, value))
        return cls.from_columns(items, annotators, values, order)

    def __len__(self) -> int:
        return self.item.size

    def __repr__(self) -> str:
        return f"<Ratings: {len(self)} answers, {self.items.size} items, {self.annotators.size} annotators>"

    def select(self, rows: Ints | Bools) -> "Ratings":
        """Only these rows, without the items, annotators and unlisted labels that they do not use."""
        items, item = compact(self.item[rows])
        annotators, annotator = compact(self.annotator[rows])
        labels, label = self.labels, self.label[rows]
        if self.order is None:
            used, label = compact(label)
            labels = [labels[index] for index in used.tolist()]
        return Ratings(
            self.items[items],
            self.annotators[annotators],
            labels,
            item,
            annotator,
            label,
            self.order,
            self.repeats,
        )

    @cached_property
    def votes(self) -> Cells:
        """How often each item got each label."""
        return Cells.tally(self.item, self.label)[0]

    @cached_property
    def pairable(self) -> "Ratings":
        """The answers to items with two or more, which are all that agreement is measured on."""
        shared = np.bincount(self.item)[self.item] > 1
        # A copy even when nothing is dropped: caching `self` would make a cycle that holds on to the arrays.
        return replace(self) if shared.all() else self.select(shared)

    @cached_property
    def holds_sets(self) -> bool:
        return frozenset in set(map(type, self.labels))

    @cached_property
    def members(self) -> list[Any]:
        """The labels, or for label sets the labels that the sets are made of."""
        if self.order is not None:
            return self.order
        if not self.holds_sets:
            return self.labels
        return sorted(frozenset().union(*self.labels), key=sort_key)

    def member_votes(self) -> Cells:
        """How often each item got each of `members`."""
        votes = self.votes
        if not self.holds_sets:
            return votes
        place = {member: index for index, member in enumerate(self.members)}
        members = np.array([place[member] for chosen in self.labels for member in chosen], np.int64)
        sizes = np.array([len(chosen) for chosen in self.labels])
        times = sizes[votes.label]
        member = members[spans((np.cumsum(sizes) - sizes)[votes.label], times)]
        return Cells.tally(np.repeat(votes.group, times), member, np.repeat(votes.count, times))[0]

    def _in_order(self, order: list[Any]) -> "Ratings":
        place = {label: index for index, label in enumerate(order)}
        if len(place) < len(order):
            raise DataError("The order lists a label twice.")
        for member in self.members:
            if member not in place:
                listed = ", ".join(map(label_name, order))
                raise DataError(f"The label {label_name(member)!r} is not among those listed: {listed}.")
        if self.holds_sets:
            return replace(self, order=order)
        recode = np.array([place[label] for label in self.labels], np.int64)
        return replace(self, labels=order, label=recode[self.label], order=order)


def as_set(label: Any) -> frozenset[Any]:
    return label if isinstance(label, frozenset) else frozenset([label])


def _encode_labels(values: Column) -> tuple[list[Any], Ints]:
    """Among sets, a bare label is the set of that label alone."""
    distinct, codes = encode(values)
    labels = distinct.tolist()
    kinds = set(map(type, labels))
    if frozenset not in kinds or len(kinds) == 1:
        return labels, codes
    sets, recode = encode([as_set(label) for label in labels])
    return sets.tolist(), np.where(codes == MISSING, MISSING, recode[codes])


def _triple(record: Any) -> Sequence[Any]:
    if hasattr(record, "_asdict"):
        with suppress(DataError):  # Under other names, its fields are taken in order.
            return _triple(record._asdict())
    if isinstance(record, Mapping):
        return [record[key] for key in _column_names(record)]
    if isinstance(record, str) or len(record) != 3:
        raise DataError("Each record must be (item, annotator, value). For a data frame, use from_frame.")
    return record


def _last_of_each(keys: Ints) -> Ints:
    distinct, place = compact(keys)
    last = np.zeros(distinct.size, np.int64)
    np.maximum.at(last, place, np.arange(keys.size))
    return last


def _column_names(
    present: Column, item: str | None = None, annotator: str | None = None, value: str | None = None
) -> list[str]:
    found = []
    usual = (("item", "task"), ("annotator", "worker"), ("label", "value"))
    for given, names in zip((item, annotator, value), usual, strict=True):
        wanted = names if given is None else (given,)
        matches = [name for name in wanted if name in present]
        if not matches:
            raise DataError(f"There is no column named {' or '.join(wanted)}.")
        found.append(matches[0])
    return found
