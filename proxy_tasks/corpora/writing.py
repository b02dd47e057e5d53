"""Writing tables that `read_table` gives back unchanged."""

import csv
import gzip
import io
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from proxy_tasks.corpora import files
from proxy_tasks.corpora.formula_guard import guard
from proxy_tasks.errors import InputError

FORMATS = {
    ".jsonl": "application/x-ndjson; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".tsv": "text/tab-separated-values; charset=utf-8",
}
ROWS_PER_CHUNK = 2_000

Rows = Iterable[Mapping[str, Any]]


def encode_table(extension: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """The file's content, in chunks. A column that a row lacks is empty, or null in JSON Lines."""
    if extension not in FORMATS:
        raise InputError(f"{extension!r} is not a format that can be written. Use {', '.join(FORMATS)}.")
    if extension == ".jsonl":
        return _json_lines(columns, rows)
    return _delimited("," if extension == ".csv" else "\t", columns, rows)


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> int:
    """Write the rows in the format that the extension names, and return their number."""
    written = 0

    def counted() -> Rows:
        nonlocal written
        for row in rows:
            written += 1
            yield row

    if files.extension(path) not in FORMATS:
        raise InputError(f"{path.name}: the name should end in {', '.join(FORMATS)}, with or without .gz.")
    write_file(path, encode_table(files.extension(path), columns, counted()))
    return written


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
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
            out.writelines(chunks)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        draft.unlink(missing_ok=True)


def _plain_value(value: Any) -> Any:
    """NumPy's numbers and arrays, as Python's."""
    return value.tolist()


_JSON = msgspec.json.Encoder(enc_hook=_plain_value)


def _chunks(rows: Rows) -> Iterator[list[Mapping[str, Any]]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, ROWS_PER_CHUNK)), [])


def _json_lines(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for chunk in _chunks(rows):
        yield _JSON.encode_lines([{column: row.get(column) for column in columns} for row in chunk])


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, list | tuple | dict | bool):
        return _JSON.encode(value).decode()
    return "" if value is None else str(value)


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
    for chunk in _chunks(rows):
        yield encode([_cell(row.get(column)) for column in columns] for row in chunk)
