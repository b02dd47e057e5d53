"""From files to the rows of an import."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from annotation_app.domain.importing.items import GUIDE_COLUMNS, USE_AS
from proxy_tasks.corpora.answer_tables import ALIASES, answers_in
from proxy_tasks.corpora.batch_answers import AnswerColumns, assignment_answers
from proxy_tasks.corpora.batch_results import ABOUT, Inputs, content_id, distinct_items, flattened
from proxy_tasks.corpora.conllu_files import is_treebank, read_conllu
from proxy_tasks.corpora.files import Progress, TextFile, extension
from proxy_tasks.corpora.headers import SEARCHED_ROWS, is_batch_results
from proxy_tasks.corpora.mapping import KEEP, LEAVE_OUT, ColumnMapping
from proxy_tasks.corpora.tables import Row, first_rows, is_json, read_table
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import is_blank
from proxy_tasks.task import Record, Task

ANSWER_FLAGS = ("simulated", "surplus")


class Reading(NamedTuple):
    """What a lead says about how tables are to be read."""

    mapping: Mapping[str, str] = {}
    """Columns of the files, each with one of `column_names`, `KEEP` or `LEAVE_OUT`."""
    with_rejected: bool = False


AS_IT_IS = Reading()


def item_names(task: Task) -> list[str]:
    return ["id", "text", *task.item_columns, *task.gold_in_items, "split", *GUIDE_COLUMNS]


def column_names(task: Task, what: str) -> list[str]:
    """The names that a table's columns may be read under."""
    if what == "items":
        return list(dict.fromkeys([*item_names(task), *task.answer_columns]))
    return ["item", "annotator", *task.answer_columns, "text", *task.item_columns, *ANSWER_FLAGS]


def is_table(task: Task, path: Path, what: str, reading: Reading = AS_IT_IS) -> bool:
    if what != "items":
        return what == "answers"
    headings = ["text", *task.text_columns, *task.renamed_columns, *reading.mapping]
    is_prose = extension(path) == ".txt" and not _looks_like_table(TextFile(path), headings)
    return not is_prose and not is_treebank(path)


def sample(path: Path, hints: Sequence[str]) -> list[Row]:
    """The first rows of a table, with every column that can be mapped."""
    rows = first_rows(path, hints, SEARCHED_ROWS)
    return (
        [Row(row.place, flattened(row)) for row in rows] if rows and is_batch_results(rows[0].cells) else rows
    )


def records(
    task: Task, what: str, paths: Sequence[Path], progress: Progress, reading: Reading = AS_IT_IS
) -> Iterator[Record]:
    if what == "corpus":
        yield from task.read_corpus(paths)
        return
    if not paths:
        raise InputError("There are only images here. Import them together with the table that names them.")
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path.name} is a folder. Name the files in it.")
    if reading.mapping:
        tables = [path for path in paths if is_table(task, path, what, reading)]
        _check_mapping(task, what, tables, reading.mapping)
    for number, path in enumerate(paths):

        def file_progress(share: float, before: int = number) -> None:
            progress((before + share) / len(paths))

        empty = True
        for record in (_items if what == "items" else _answers)(task, path, file_progress, reading):
            empty = False
            yield record
        if empty:
            raise InputError(f"{path.name}: no {what} were found in it.")


def _check_mapping(task: Task, what: str, tables: Sequence[Path], mapping: Mapping[str, str]) -> None:
    names = column_names(task, what)
    for column, name in mapping.items():
        if name not in (*names, KEEP, LEAVE_OUT):
            raise InputError(f"“{column}” cannot be read as “{name}”. Choose from {', '.join(names)}.")
    rows = chain.from_iterable(sample(path, [*names, *mapping]) for path in tables)
    columns = dict.fromkeys(column for row in rows for column in row.cells)
    if unused := ColumnMapping(mapping).unused(columns):
        there = f"The columns are {', '.join(columns):.1000}." if columns else "No table has any rows."
        raise InputError(f"There is no column “{unused[0]}” to map. {there}")


def _open_table(
    path: Path,
    known: Sequence[str],
    aliases: Mapping[str, str],
    mapping: Mapping[str, str],
    progress: Progress,
) -> tuple[list[str], Iterator[Row]]:
    """The columns of its first row, and all its rows, before any mapping."""
    aliases = {alias: name for alias, name in aliases.items() if name not in mapping.values()}
    rows = read_table(path, [*known, *mapping], aliases=aliases, progress=progress)
    first = list(islice(rows, 1))
    return [column for row in first for column in row.cells], chain(first, rows)


def batch_inputs(task: Task, mapping: Mapping[str, str]) -> Inputs:
    as_items = {column: "id" if name == "item" else name for column, name in mapping.items()}
    return Inputs(item_names(task), task.renamed_columns, ColumnMapping(as_items))


def _answers(task: Task, path: Path, progress: Progress, reading: Reading) -> Iterator[Record]:
    mapping, wanted = ColumnMapping(reading.mapping), [*task.answer_columns, *ANSWER_FLAGS]
    known = ["item", "annotator", *wanted, "text"]
    columns, rows = _open_table(path, known, ALIASES, reading.mapping, progress)
    if is_batch_results(columns):
        inputs, fields = batch_inputs(task, reading.mapping), AnswerColumns(task.recorded, mapping)
        answers = assignment_answers(rows, inputs, fields, with_rejected=reading.with_rejected)
    elif "text" in (names := mapping.names(columns, columns, known)) and "item" not in names:
        answers = _answers_by_text(task, mapping.apply(rows, known), wanted)
    else:
        answers = answers_in(mapping.apply(rows, known), wanted)
    return (("answer", row) for row in answers)


def _answers_by_text(task: Task, rows: Iterator[Row], wanted: Sequence[str]) -> Iterator[Row]:
    about: dict[str, object] = {}

    def with_ids() -> Iterator[Row]:
        nonlocal about
        for row in rows:
            about = {name: row.cells.pop(name) for name in ("text", *task.item_columns) if name in row.cells}
            yield Row(row.place, {"item": content_id(about), **row.cells})

    return (Row(row.place, {**row.cells, ABOUT: about}) for row in answers_in(with_ids(), wanted))


def _items(task: Task, path: Path, progress: Progress, reading: Reading) -> Iterator[Record]:
    if is_treebank(path):
        return task.read_sentences(read_conllu(path, progress))
    if not is_table(task, path, "items", reading):
        from proxy_tasks.corpora.plain_text import read_plain_text

        return task.read_sentences(read_plain_text(path, progress))
    known, mapping = item_names(task), reading.mapping
    columns, rows = _open_table(path, known, task.renamed_columns, mapping, progress)
    if is_batch_results(columns):
        return (("item", row) for row in distinct_items(rows, batch_inputs(task, mapping)))
    if USE_AS in (*columns, *mapping.values()):  # Only then are the answer columns more than notes.
        expected = {name: name for name in task.answer_columns if name not in mapping.values()}
        mapping = expected | dict(mapping)
    rows = ColumnMapping(mapping).apply(rows, [*known, *task.renamed_columns])
    return (("item", _with_text(task, row)) for row in rows)


def _with_text(task: Task, row: Row) -> Row:
    parts = [row.cells.get(column) for column in task.text_columns]
    if parts and is_blank(row.cells.get("text")) and not any(map(is_blank, parts)):
        row.cells["text"] = " ".join(str(part).strip() for part in parts)
    return row


def _looks_like_table(file: TextFile, headings: Sequence[str]) -> bool:
    """Spreadsheets save tables as .txt too. One with tabs is a table whatever its columns are called."""
    if is_json(file):
        return True
    lines = [line.strip() for line in islice(file.lines(), SEARCHED_ROWS) if line.strip()]
    names = rf"""[ "]*((input\.)?({"|".join(map(re.escape, headings))}))[ "]*"""
    header = re.compile(rf"(^|[,;|\t]){names}($|\t|[,;|]\S)", re.IGNORECASE)
    spaced = re.compile(rf"([\w.]*\w[,;] )*{names}([,;] [\w.]*\w)+", re.IGNORECASE)
    return 2 * sum("\t" in line for line in lines) > len(lines) or any(
        header.search(line) or spaced.fullmatch(line) for line in lines
    )
