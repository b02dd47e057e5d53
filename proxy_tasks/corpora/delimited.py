"""Splitting CSV and TSV into cells: which separator, and whether quotation marks are syntax or text."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import Progress, TextFile, extension
from proxy_tasks.corpora.formula_guard import GUARD, unguard
from proxy_tasks.corpora.headers import SEARCHED_ROWS, ColumnNames, count_filled
from proxy_tasks.errors import InputError

# The tab comes first to win ties: in a table of one column, commas and semicolons are text.
SEPARATORS = "\t,;|"
SEARCHED_CHARACTERS = 50_000
QUOTE_ADVICE = 'Put the whole cell in quotation marks and double those inside it: "She said ""no""."'
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"((?:[^"]|"")*+)"')

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


def read_records(
    file: TextFile, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, list[str]]]:
    """Every row of the file, titles and empty rows too, with its place."""
    head = [line[:SEARCHED_CHARACTERS] for line in islice(file.lines(), SEARCHED_ROWS)]
    separator = max(SEPARATORS, key=lambda candidate: _header_quality(head, candidate, names))
    width = _header_quality(head, separator, names)[1]
    is_csv = separator != "\t" or (width == 1 and extension(file.path) == ".csv")
    quoted = is_csv or _tabs_come_with_quoting(file, width)
    name = file.path.name

    source: list[str] = []
    is_spaced = is_csv and width > 1 and _space_follows_every_separator(head, separator)
    reader = _split(_remembering(file.lines(progress), source), separator, quoted, is_spaced)
    number, line = 1, 1
    try:
        for cells in reader:
            place = f"{name}, row {number}" if number == line else f"{name}, row {number} (line {line})"
            if len(cells) > limits.COLUMNS:
                raise InputError(f"{place}: more than {limits.COLUMNS:,} columns.")
            if len(source) > 1 and is_csv and _swallows_numbered_rows(source, separator, width):
                raise InputError(
                    f"{place}: a quotation mark is not closed before line {line + len(source) - 1}, "
                    f"so the rows between would become one cell. {QUOTE_ADVICE}"
                )
            if len(source) > 1 or GUARD in source[0]:
                cells = [unguard(cell) for cell in cells]
            yield place, cells
            number += 1
            line += len(source)
            source.clear()
    except csv.Error:
        raise InputError(
            f"{name}, line {line}: a quotation mark opens a cell but does not close at its end. "
            + QUOTE_ADVICE
        ) from None


def _split(
    lines: Iterable[str], separator: str, quoted: bool, is_spaced: bool = False
) -> Iterator[list[str]]:
    if quoted:
        return csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    return csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)


def _remembering(lines: Iterable[str], source: list[str]) -> Iterator[str]:
    """Pass the lines on and keep them in `source`, which the caller empties after each record."""
    length = 0
    for line in lines:
        length = len(line) + (length if source else 0)
        if length > limits.LINE_CHARACTERS:
            raise csv.Error
        source.append(line)
        yield line


def _header_quality(head: list[str], separator: str, names: ColumnNames) -> tuple[int, int]:
    """How many known columns, and how many in all, the header has under this separator."""
    # Line by line, so that a stray quotation mark in a title cannot hide the header.
    rows = [next(csv.reader([line], delimiter=separator), []) for line in head]
    at = names.find_header(rows)
    return (0, 0) if at is None else (names.count_known(rows[at]), count_filled(rows[at]))


def _space_follows_every_separator(head: list[str], separator: str) -> bool:
    """Whether the file was typed as "id, text", so that the space belongs to the separator."""
    outside_quotes = re.sub(r'"[^"]*"', '""', "".join(head))
    mark = re.escape(separator)
    return bool(re.search(f"{mark} ", outside_quotes)) and not re.search(rf'{mark}[^ "\r\n]', outside_quotes)


def _tabs_come_with_quoting(file: TextFile, width: int) -> bool:
    """Whether a program that quotes cells wrote this file. Many write sentences between tabs as they are."""
    source: list[str] = []
    quoting_seen = header_quoted = False
    with suppress(csv.Error):
        for number, _ in enumerate(_split(_remembering(file.lines(), source), "\t", quoted=True)):
            record = "".join(source)
            if '"' in record:
                header_quoted = header_quoted or (number == 0 and _all_quoted(record, "\t"))
                if '"' in _QUOTED_CELL.sub("", record):
                    return False
                is_vouched_for = header_quoted or (width > 1 and _all_quoted(record, "\t"))
                lines_are_rows = all(line.count("\t") >= width - 1 for line in source if line.strip())
                if len(source) > 1 and lines_are_rows and not is_vouched_for:
                    return False
                quoting_seen = quoting_seen or is_vouched_for or _needed_quoting(record)
            source.clear()
        return quoting_seen
    return False


def _needed_quoting(record: str) -> bool:
    """Quotation marks around a plain sentence prove nothing: they may be part of it."""
    # Excel, which ends its lines with a carriage return, also quotes a cell for a comma or semicolon.
    reasons = '"\t\r\n,;' if "\r" in record[-2:] else '"\t\r\n'
    return any(not cell or not set(reasons).isdisjoint(cell) for cell in _QUOTED_CELL.findall(record))


def _all_quoted(record: str, separator: str) -> bool:
    cell = r'"(?:[^"]|"")*+"'
    return bool(re.fullmatch(rf"{cell}(?:{re.escape(separator)}{cell})*+[\r\n]*", record))


def _swallows_numbered_rows(source: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one record each start with an id of the same shape and are as wide as a row."""
    lines = [line for line in source if line.strip()]
    shapes = {re.sub(r"\d+", "0", line.partition(separator)[0]) for line in lines}
    return (
        len(shapes) == 1
        and "0" in shapes.pop()
        and all(line.count(separator) >= width - 1 for line in lines)
        and not _all_quoted("".join(source), separator)
    )
