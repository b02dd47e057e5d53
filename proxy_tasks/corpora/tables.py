"""The one reader of tables: CSV, TSV, spreadsheets, JSON Lines and Parquet, as people really save them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from proxy_tasks.corpora import delimited, json_lines, limits
from proxy_tasks.corpora.files import Progress, TextFile, check_row_count, extension, first_bytes
from proxy_tasks.corpora.headers import (
    ANSWER,
    SEARCHED_ROWS,
    AnyColumnNames,
    ColumnNames,
    count_filled,
    fold_name,
    is_batch_results,
    is_blank,
)
from proxy_tasks.errors import InputError

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json")
# Values under an empty header cell are kept under this name, with the column's number.
UNNAMED_COLUMN = "unnamed column "

Record = tuple[str, list[str]]


@dataclass(slots=True)
class Row:
    """The cells of one row by column, and where a person finds it, such as "items.csv, row 12"."""

    place: str
    cells: dict[str, Any]


def read_table(
    path: Path,
    known: Collection[str],
    *,
    aliases: Mapping[str, str] = {},
    progress: Progress | None = None,
) -> Iterator[Row]:
    """Stream the rows below the header, which is found by the `known` columns and their `aliases`.

    Those columns come back in the known spelling and the others as typed, trimmed. Cells are the text
    that was typed, but in JSON Lines and Parquet they keep their types. `progress` is told the share read.
    """
    for count, row in enumerate(_read_any_format(path, ColumnNames(known, aliases), progress), 1):
        check_row_count(path, count)
        yield row


def first_rows(path: Path, hints: Collection[str], count: int) -> list[Row]:
    """The start of a table whose columns may have any names. They come back as typed."""
    return list(islice(_read_any_format(path, AnyColumnNames(hints, {}), None), count))


def _read_any_format(path: Path, names: ColumnNames, progress: Progress | None) -> Iterator[Row]:
    start = first_bytes(path, 4)
    if start in WORKBOOK_SIGNATURES:
        from proxy_tasks.corpora import spreadsheets

        return _below_header(path, spreadsheets.read_records(path, names, progress), names)
    if start == b"PAR1" or extension(path) == ".parquet":
        from proxy_tasks.corpora import parquet_files

        return (Row(place, cells) for place, cells in parquet_files.read_objects(path, names, progress))
    file = TextFile(path)
    check_row_count(path, file.line_count - 1)  # Now, and not after millions of rows have been used.
    if is_json(file):
        return (Row(place, cells) for place, cells in json_lines.read_objects(file, names, progress))
    return _below_header(path, delimited.read_records(file, names, progress), names)


def is_json(file: TextFile) -> bool:
    is_named = extension(file.path) in JSON_EXTENSIONS
    return is_named or json_lines.is_array(file.path) or next(file.lines(), "").startswith('{"')


def _below_header(path: Path, records: Iterator[Record], names: ColumnNames) -> Iterator[Row]:
    head = list(islice(records, SEARCHED_ROWS))
    at = _header_position(path, head, names)
    place, header = head[at]
    while not header[-1].strip():
        header = header[:-1]
    return _rows(chain(head[at + 1 :], records), header, names.respell(header, place), names.known)


def _header_position(path: Path, head: list[Record], names: ColumnNames) -> int:
    at = names.find_header([cells for _, cells in head])
    if at is None:
        first = next((cells for _, cells in head if not is_blank(cells)), None)
        if first is None:
            raise InputError(f"{path.name}: the file is empty.")
        raise InputError(
            f"{path.name}: no header was found. A row should name the columns, such as "
            f"{', '.join(names.known[:6])}; the file begins with {', '.join(first).strip()[:80]!r}."
        )
    if at:
        place, above = head[at - 1]
        is_prose = any(cell.startswith(" ") for cell in above[1:])
        if count_filled(above) >= max(count_filled(head[at][1]), 2) and not is_prose:
            raise InputError(
                f"{place}: this looks like data, but the header is below it. "
                "Move the header to the top, or leave an empty row under a title."
            )
    return at


def _least_width(columns: list[str]) -> int:
    """A row of a results file may stop at its last answer."""
    width = len(columns)
    if is_batch_results(columns):
        while columns[width - 1] in ("Approve", "Reject") or columns[width - 1].startswith(ANSWER):
            width -= 1
    return width


def _repeats_header(place: str, cells: list[str], header: list[str]) -> bool:
    """As it does where files were joined end to end."""
    found, expected = list(map(fold_name, cells)), list(map(fold_name, header))
    if found != expected and sorted(found) == sorted(expected):
        raise InputError(
            f"{place}: a second header, with its columns in another order. Keep each table in its own file."
        )
    return found == expected


def _rows(
    records: Iterable[Record], header: list[str], columns: list[str], known: Collection[str]
) -> Iterator[Row]:
    width = len(columns)
    unnamed = [f"{UNNAMED_COLUMN}{at}" for at, name in enumerate(columns, 1) if not name]
    columns = [name or f"{UNNAMED_COLUMN}{at}" for at, name in enumerate(columns, 1)]
    first_place, first_width = "", 0
    least_width = _least_width(columns)
    headings = {cell.strip().casefold() for cell in header}
    for place, cells in records:
        content = "".join(cells)
        if not content or content.isspace():
            continue
        if len(content) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
            raise InputError(f"{place}: a cell is longer than {limits.CELL_CHARACTERS:,} characters.")
        if len(cells) > width:
            if not is_blank(cells[width:]):
                raise InputError(
                    f"{place}: {''.join(cells[width:]).strip()[:40]!r} lies beyond the header's {width} "
                    "columns. Name its column, or put quotation marks around a cell that holds the separator."
                )
            cells = cells[:width]
        if width > 1 and cells[0].strip().casefold() in headings and _repeats_header(place, cells, header):
            continue
        if least_width <= len(cells) < width:
            cells += [""] * (width - len(cells))
        if not first_place:
            first_place, first_width = place, len(cells)
        if len(cells) < width or first_width < width:
            # Marketplaces leave their last columns out of every row. Otherwise any cell may be the lost one.
            if len(cells) != first_width or any(name in known for name in columns[len(cells) :]):
                short, count = (place, len(cells)) if len(cells) < width else (first_place, first_width)
                raise InputError(
                    f"{short}: only {count} of the header's {width} columns are there. "
                    "Add a separator for each empty cell."
                )
            cells += [""] * (width - len(cells))
        by_column = dict(zip(columns, cells, strict=True))
        for name in unnamed:
            if not by_column[name].strip():
                del by_column[name]
        yield Row(place, by_column)
