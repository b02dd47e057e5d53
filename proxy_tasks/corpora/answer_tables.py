"""Tables of answers: long, with a row for each answer, or wide, with a column for each annotator."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from proxy_tasks.corpora.files import Progress
from proxy_tasks.corpora.tables import UNNAMED_COLUMN, Row, read_table
from proxy_tasks.errors import InputError

ALIASES = {
    "item_id": "item",
    "id": "item",
    "worker": "annotator",
    "worker_id": "annotator",
    "workerid": "annotator",
    "annotator_id": "annotator",
}
# Columns of a wide table that describe the item.
NOT_ANNOTATORS = {"item", "id", "text", "start", "end", "target", "split", f"{UNNAMED_COLUMN}1"}
# In a wide table these could be an annotator or not, and counting them would distort the agreement.
DOUBTFUL = {"gold", "truth", "majority", "note", "notes", "comment", "comments", "sentence"}


def read_answers(path: Path, columns: Sequence[str], *, progress: Progress | None = None) -> Iterator[Row]:
    """A row for each answer, with `item`, `annotator` and those of the answer `columns` that the file has.

    The item and the annotator are trimmed text, "" where blank. A wide table fills `columns[0]`.
    """
    rows = read_table(path, ["item", "annotator", *columns, "text"], aliases=ALIASES, progress=progress)
    first = next(rows, None)
    if first is None:
        return
    rows = chain([first], rows)
    has_answer_column = any(column in first.cells for column in columns)
    if "item" in first.cells and "annotator" in first.cells and has_answer_column:
        yield from _long_answers(rows, columns)
    elif "item" in first.cells and "annotator" not in first.cells and not has_answer_column:
        yield from _wide_answers(rows, columns[0], _neither(first, columns))
    else:
        raise _neither(first, columns)


def _neither(row: Row, columns: Sequence[str]) -> InputError:
    return InputError(
        f"{row.place}: a table of answers has the columns item, annotator and {' or '.join(columns)}, "
        f"or else item and a column for each annotator. This one has {', '.join(list(row.cells)[:12])}."
    )


def _name(value: Any, place: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | dict):
        raise InputError(f"{place}: an item or annotator is named by text or a number, not by {value!r:.40}.")
    return "" if value is None else str(value)


def _long_answers(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[Row]:
    for row in rows:
        typed, place = row.cells, row.place
        cells = {"item": _name(typed.get("item"), place), "annotator": _name(typed.get("annotator"), place)}
        for column in columns:
            if column in typed:
                cells[column] = typed[column]
        yield Row(place, cells)


def _wide_answers(rows: Iterable[Row], column: str, neither: InputError) -> Iterator[Row]:
    has_annotators = False
    for row in rows:
        item = _name(row.cells.get("item"), row.place)
        for header, value in row.cells.items():
            annotator = header.strip()
            if annotator.casefold() in NOT_ANNOTATORS:
                continue
            has_annotators = True
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if annotator.casefold() in DOUBTFUL or annotator.startswith(UNNAMED_COLUMN):
                raise InputError(
                    f"{row.place}: each column beside item is read as an annotator, and {annotator!r} "
                    "does not look like one. Delete the column, or give it an annotator's name."
                )
            yield Row(
                f"{row.place}, column {annotator}", {"item": item, "annotator": annotator, column: value}
            )
    if not has_annotators:
        raise neither
