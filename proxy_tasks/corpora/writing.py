"""Writing tables that `read_table` gives back unchanged."""

import csv
import gzip
import io
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec

from proxy_tasks.corpora import files
from proxy_tasks.corpora.formula_guard import guard
from proxy_tasks.corpora.spool import chunks
from proxy_tasks.errors import InputError

FORMATS = {
    ".jsonl": "application/x-ndjson; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".tsv": "text/tab-separated-values; charset=utf-8",
    ".parquet": "application/vnd.apache.parquet",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
EXCEL_DIGITS = 15

Rows = Iterable[Mapping[str, Any]]


class CountedRows:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.count = rows, 0

    def __iter__(self) -> Iterator[Mapping[str, Any]]:
        for row in self.rows:
            self.count += 1
            yield row


def encode_table(
    extension: str, columns: Sequence[str], rows: Rows, *, may_round: bool = False
) -> Iterator[bytes]:
    """The file's content, in chunks. A column that a row lacks is empty, or null in JSON Lines and Parquet.

    Excel keeps 15 digits of a number, so fractions are written there as text unless they `may_round`.
    """
    if extension not in FORMATS:
        raise InputError(f"{extension!r} is not a format that can be written. Use {', '.join(FORMATS)}.")
    if extension == ".jsonl":
        return _json_lines(columns, rows)
    if extension == ".parquet":
        from proxy_tasks.corpora.parquet_files import write_rows

        return _through_file(partial(write_rows, columns=columns, rows=rows))
    if extension == ".xlsx":
        from proxy_tasks.corpora.workbook_writing import write_sheet

        typed = ([_sheet_cell(row.get(column), may_round) for column in columns] for row in rows)
        return _through_file(partial(write_sheet, columns=columns, rows=typed))
    return _delimited("," if extension == ".csv" else "\t", columns, rows)


def write_table(path: Path, columns: Sequence[str], rows: Rows, *, may_round: bool = False) -> int:
    """Write the rows in the format that the extension names, and return their number."""
    if files.extension(path) not in FORMATS:
        raise InputError(f"{path.name}: the name should end in {', '.join(FORMATS)}, with or without .gz.")
    counted = CountedRows(rows)
    write_file(path, encode_table(files.extension(path), columns, counted, may_round=may_round))
    return counted.count


def write_file(path: Path, content: Iterable[bytes]) -> None:
    """Gzipped if the name ends in .gz. An existing file is replaced only by a complete one."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist.")
    is_packed = path.suffix.lower() == ".gz"
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with (
            draft.open("xb") as stored,
            gzip.GzipFile(path.name, "wb", 6, stored, mtime=0) if is_packed else nullcontext(stored) as out,
        ):
            out.writelines(content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        draft.unlink(missing_ok=True)


def _plain_value(value: Any) -> Any:
    """NumPy's numbers and arrays, as Python's."""
    return value.tolist()


_JSON = msgspec.json.Encoder(enc_hook=_plain_value)


def _through_file(write: Callable[[IO[bytes]], None]) -> Iterator[bytes]:
    """Written whole before the first chunk, so that a refusal comes before a download starts."""

    def content() -> Iterator[bytes]:
        with tempfile.TemporaryFile() as file:
            write(file)
            file.seek(0)
            yield b""
            yield from iter(partial(file.read, files.BLOCK_BYTES), b"")

    started = content()
    next(started)
    return started


def _json_lines(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for chunk in chunks(rows):
        yield _JSON.encode_lines([{column: row.get(column) for column in columns} for row in chunk])


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, list | tuple | dict | bool):
        return _JSON.encode(value).decode()
    return "" if value is None else str(value)


def _sheet_cell(value: Any, may_round: bool) -> str | float:
    if isinstance(value, str):
        return value
    is_whole = isinstance(value, int) and not isinstance(value, bool) and abs(value) < 10**EXCEL_DIGITS
    return value if is_whole or (may_round and isinstance(value, float)) else _cell(value)


def _delimited(separator: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    def encode(records: Iterable[list[str]]) -> bytes:
        text = io.StringIO()
        plain = csv.writer(text, delimiter=separator, lineterminator="\n")
        quoted = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for cells in records:
            content = "".join(cells)
            # Quoting every cell tells the reader that a line break is meant, and no stray quotation mark.
            is_doubtful = "\n" in content or "\r" in content or len(cells) == 1
            (quoted if is_doubtful else plain).writerow(cells)
        return text.getvalue().encode()

    yield encode([[guard(column) for column in columns]])
    for chunk in chunks(rows):
        yield encode([_cell(row.get(column)) for column in columns] for row in chunk)
