"""Tables of answers: long, with a row for each answer, or wide, with a column for each annotator."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from proxy_tasks.corpora.batch_answers import AnswerColumns, assignment_answers
from proxy_tasks.corpora.batch_results import Inputs
from proxy_tasks.corpora.files import Progress
from proxy_tasks.corpora.headers import is_batch_results
from proxy_tasks.corpora.mapping import DISPLACED, ColumnMapping
from proxy_tasks.corpora.tables import UNNAMED_COLUMN, Row, read_table
from proxy_tasks.errors import InputError
from proxy_tasks.questions import Question

ALIASES = dict.fromkeys(["item_id", "id"], "item") | dict.fromkeys(
    ["worker", "worker_id", "workerid", "annotator_id", "rater", "coder"], "annotator"
)
WIDE_PLACE = ", column "
# Columns of a wide table that describe the item. The unnamed first one is a data frame's row numbers.
NOT_ANNOTATORS = re.compile(
    rf"item|id|text|start|end|target|split|(note|comment|remark)s?|{UNNAMED_COLUMN}1|unnamed: 0"
    rf"|{DISPLACED}.*",
    re.IGNORECASE,
)
# Counting one of these as an annotator would distort the agreement.
DOUBTFUL = re.compile(
    r"(gold|truth|majority|final|consensus|adjudicated)([ _-]?(label|vote|standard))?|total|agreement"
    rf"|(sentence|label|answer|response|rating|genre|source)s?|{UNNAMED_COLUMN}\d+"
    r"|unnamed: \d+|confidence",
    re.IGNORECASE,
)


def read_answers(path: Path, columns: Sequence[str], *, progress: Progress | None = None) -> Iterator[Row]:
    """A row for each answer, with `item`, `annotator` and those of the answer `columns` that the file has.

    The item and the annotator are trimmed text, "" where blank. A wide table fills `columns[0]`. Of a
    marketplace's results, the rejected ones have the cell `REJECTED`.
    """
    rows = read_table(path, ["item", "annotator", *columns, "text"], aliases=ALIASES, progress=progress)
    first = list(islice(rows, 1))
    if not first or not is_batch_results(first[0].cells):
        return answers_in(chain(first, rows), columns)
    as_named = ColumnMapping({})
    fields = AnswerColumns([Question(name=column, prompt=column) for column in columns], as_named)
    return assignment_answers(chain(first, rows), Inputs(["id"], {}, as_named), fields, with_rejected=False)


def answers_in(rows: Iterator[Row], columns: Sequence[str]) -> Iterator[Row]:
    """As `read_answers`, for rows whose columns are already named."""
    first = next(rows, None)
    if first is None:
        return
    rows = chain([first], rows)
    has_answer_column = any(column in first.cells for column in columns)
    if "item" in first.cells and "annotator" in first.cells and has_answer_column:
        yield from _long_answers(rows, columns)
    elif "item" in first.cells and "annotator" not in first.cells and not has_answer_column:
        yield from _wide_answers(rows, columns[0], _expected(first, columns))
    else:
        raise InputError(f"{first.place}: {_expected(first, columns)}")


def _expected(row: Row, columns: Sequence[str]) -> str:
    return (
        f"a table of answers has the columns item, annotator and {' or '.join(columns)}, "
        "or else one row for each item, with an item column and a column for each annotator. "
        f"This one has {', '.join(list(row.cells)[:12])}."
    )


def _name(value: Any, place: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | dict):
        raise InputError(f"{place}: an item or annotator is named by text or a number, not by {value!r:.40}.")
    return "" if value is None else str(value)


def _person(value: Any, place: str) -> str:
    """An accent is the same whether it was saved with its letter or after it."""
    return unicodedata.normalize("NFC", _name(value, place))


def _long_answers(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[Row]:
    for row in rows:
        typed, place = row.cells, row.place
        cells = {"item": _name(typed.get("item"), place), "annotator": _person(typed.get("annotator"), place)}
        for column in columns:
            if column in typed:
                cells[column] = typed[column]
        yield Row(place, cells)


def _wide_answers(rows: Iterable[Row], column: str, expected: str) -> Iterator[Row]:
    has_annotators = False
    seen: set[str] = set()
    for row in rows:
        item = _name(row.cells.get("item"), row.place)
        if item and item in seen:
            # Most likely a long table whose columns have other names.
            raise InputError(f"{row.place}: item {item!r:.40} has a second row, but {expected}")
        seen.add(item)
        for annotator, value in row.cells.items():
            if NOT_ANNOTATORS.fullmatch(annotator):
                continue
            has_annotators = True
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if DOUBTFUL.fullmatch(annotator):
                raise InputError(
                    f"{row.place}: each column beside item is read as an annotator, and {annotator!r} "
                    "does not look like one. Delete the column, or give it an annotator's name."
                )
            cells = {"item": item, "annotator": _person(annotator, row.place), column: value}
            yield Row(f"{row.place}{WIDE_PLACE}{annotator}", cells)
    if not has_annotators:
        raise InputError(f"{row.place}: {expected}")
