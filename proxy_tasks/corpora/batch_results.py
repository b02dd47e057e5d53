"""Results files of Mechanical Turk and Turkle: a row for each assignment, with what it showed and got."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from proxy_tasks.corpora.headers import ANSWER, INPUT, ColumnNames
from proxy_tasks.corpora.mapping import KEEP, ColumnMapping
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError

OFFER = "sluice_offer"
"""The input of a batch that Sluice exported, which holds all that the worker sees."""
ID_ALIASES = {"item": "id", "item_id": "id"}
# Cells that an answer's row may have besides its columns. No question's name has a capital.
ABOUT = "About"
"""What the row says of its item, when it has no id for it."""
REJECTED = "Rejected"
APPROVED = "Approved"


def content_id(content: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:12]


def _text(cells: Mapping[str, Any], column: str) -> str:
    return str(cells.get(column) or "").strip()


def _is_marked(cells: Mapping[str, Any], column: str) -> bool:
    """R and pandas write these for an empty cell."""
    return _text(cells, column).casefold() not in ("", "na", "nan", "{}")


def is_rejected(cells: Mapping[str, Any]) -> bool:
    """A reason under `Reject` is a rejection that has yet to be uploaded."""
    status = _text(cells, "AssignmentStatus").casefold()
    return status == "rejected" or (status != "approved" and _is_marked(cells, "Reject"))


def is_approved(cells: Mapping[str, Any]) -> bool:
    return _text(cells, "AssignmentStatus").casefold() == "approved" or _is_marked(cells, "Approve")


def worker(cells: Mapping[str, Any]) -> str:
    """Turkle's WorkerId is only a row number of one site, and it has none for anonymous work."""
    name = _text(cells, "Turkle.Username") or _text(cells, "WorkerId")
    if not name and "Turkle.Username" in cells and _text(cells, "AssignmentId"):
        return f"anonymous {_text(cells, 'AssignmentId')}"
    return name


def flattened(row: Row) -> dict[str, Any]:
    """The row's cells, with a column for each value in `Answer.taskAnswers`."""
    cells = dict(row.cells)
    packed = cells.pop(f"{ANSWER}taskAnswers", None) or "[]"
    try:
        packed = msgspec.json.decode(packed.strip() or "[]") if isinstance(packed, str) else packed
        for form in msgspec.convert(packed if isinstance(packed, list) else [packed], list[dict[str, Any]]):
            cells.update(_leaves(ANSWER, form))
    except (msgspec.DecodeError, RecursionError):
        raise InputError(f"{row.place}: {ANSWER}taskAnswers is not a JSON list of objects.") from None
    return cells


def _leaves(prefix: str, values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _leaves(f"{prefix}{name}.", value)
        else:
            yield prefix + name, value


class Inputs:
    """Reads an assignment's `Input.*` columns as a row of an item table."""

    def __init__(self, known: Collection[str], aliases: Mapping[str, str], mapping: ColumnMapping) -> None:
        self._known, self._mapping = known, mapping
        self._spelling = ColumnNames(known, ID_ALIASES | dict(aliases))
        self.names = lru_cache(self._names)

    def _names(self, columns: tuple[str, ...]) -> dict[str, str]:
        """The inputs, and any of the marketplace's own columns that is mapped, each with its name."""
        given = {c: self._mapping.name_for(c) for c in columns if not c.startswith(ANSWER)}
        used = [c for c, name in given.items() if c.startswith(INPUT) or name not in (None, KEEP)]
        own = self._spelling.respell([column.removeprefix(INPUT) for column in used], "The inputs")
        names = self._mapping.names(used, own, self._known)
        return {column: name for column, name in zip(used, names, strict=True) if name}

    def read(self, row: Row) -> tuple[dict[str, Any], str]:
        """The item's cells, and an id for it that needs no mapping to be found again."""
        names = self.names(tuple(row.cells))
        shown = {c: value for c, value in row.cells.items() if c.startswith(INPUT) and value != ""}
        # An assignment may show several items, as text1, text2 and so on.
        numbers = {n for c, name in names.items() if name in self._known for n in re.findall(r"\d+$", c)}
        key = content_id([shown or _text(row.cells, "HITId"), sorted(numbers)])
        return {name: row.cells[column] for column, name in names.items()}, key


def distinct_items(rows: Iterable[Row], inputs: Inputs) -> Iterator[Row]:
    seen: set[tuple[str, str]] = set()
    for row in rows:
        cells, key = inputs.read(row)
        if OFFER in cells:
            raise InputError(
                f"{row.place}: this batch came from a study in Sluice, and holds only what workers saw. "
                "Import that study's items export, and then this file as answers."
            )
        if "text" not in cells:
            offered = ", ".join(column for column in row.cells if column.startswith(INPUT)) or "none"
            raise InputError(f"{row.place}: map one of its inputs to text. They are {offered:.300}.")
        if (identity := (key, str(cells.get("id")))) not in seen:
            seen.add(identity)
            yield Row(row.place, {"id": key} | cells)
