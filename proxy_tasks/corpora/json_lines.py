"""JSON objects, whose values keep their types: one on each line, or all in one array."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import Progress, TextFile, ascii_start, read_blocks
from proxy_tasks.corpora.headers import ColumnNames
from proxy_tasks.errors import InputError

SHAPE_ADVICE = 'Give an object such as {"id": "1", "text": "Hello."} on each line, or one array of them.'
BY_COLUMN = f'this holds whole columns. {SHAPE_ADVICE} With pandas, use to_json(orient="records").'
TOO_DEEP = f"nested more than {limits.JSON_NESTING} levels deep."


def read_objects(
    file: TextFile, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    keys: tuple[str, ...] = ()
    columns: list[str] = []
    for place, text in (_members if is_array(file.path) else _lines)(file, progress):
        try:
            cells = _decode(text)
        except InputError as problem:
            raise InputError(f"{place}: {problem}") from None
        if tuple(cells) != keys:
            if not keys and all(isinstance(cell, dict) and "0" in cell for cell in cells.values()):
                raise InputError(f"{place}: {BY_COLUMN}")
            keys = tuple(cells)
            columns = [column or key for column, key in zip(names.respell(keys, place), keys, strict=True)]
        yield place, dict(zip(columns, cells.values(), strict=True))


def is_array(path: Path) -> bool:
    return bool(re.match(r"\s*\[\s*\{\s*\"", ascii_start(path)))


def _lines(file: TextFile, progress: Progress | None) -> Iterator[tuple[str, str]]:
    name, lines = file.path.name, enumerate(file.lines(progress), 1)
    return ((f"{name}, line {number}", line) for number, line in lines if line.strip())


def _members(file: TextFile, progress: Progress | None) -> Iterator[tuple[str, str]]:
    name, content, commas = file.path.name, bytearray(), 0
    try:
        for text in codecs.iterdecode(read_blocks(file.path), file.encoding):
            content += (text if content else text.removeprefix("\ufeff")).encode()
            commas += text.count(",")
            if len(content) > limits.JSON_ARRAY_BYTES or commas > limits.JSON_ARRAY_COMMAS:
                raise InputError(
                    f"{name}: a JSON array holds at most {limits.JSON_ARRAY_BYTES // 10**6} MB and "
                    f"{limits.JSON_ARRAY_COMMAS:,} commas. Save it as JSON Lines, an object to a line."
                )
        members = msgspec.json.decode(content, type=list[msgspec.Raw])
    except RecursionError:
        raise InputError(f"{name}: {TOO_DEEP}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{name}: {_why_unreadable(content.decode(), error)}") from None
    for number, member in enumerate(members, 1):
        if (
            len(member) > 4 * limits.LINE_CHARACTERS
            or len(text := str(member, "utf-8")) > limits.LINE_CHARACTERS
        ):
            raise InputError(f"{name}, object {number}: longer than {limits.LINE_CHARACTERS:,} characters.")
        if progress and not number % 4096:
            progress(number / len(members))
        yield f"{name}, object {number}", text


def _decode(line: str) -> dict[str, Any]:
    try:
        cells = msgspec.json.decode(line)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except msgspec.DecodeError as error:
        raise InputError(_why_unreadable(line, error)) from None
    if not isinstance(cells, dict):
        raise InputError(f"this is not a JSON object. {SHAPE_ADVICE}")
    # The cheap tests spare most lines the slow ones.
    if (
        "\\u0000" in line
        or len(line) > limits.CELL_CHARACTERS
        or line.count("[") + line.count("{") > limits.JSON_NESTING
    ):
        _check_value(cells, 1)
    if line.count(":") > len(cells):
        _KEY_CHECKER.decode(line)
    return cells


def _why_unreadable(line: str, error: Exception) -> str:
    if line.strip() in ("[", "{"):
        return f"this is one JSON value spread over several lines. {SHAPE_ADVICE}"
    if re.search(r":\s*-?(NaN|Infinity)\s*[,}]", line):
        return "NaN and Infinity are not JSON. Write null for a missing value."
    if re.search(r"\\u[dD][89a-fA-F]", line) and re.search("surrogate|truncated", str(error)):
        return "an escape such as \\ud83d is half of a surrogate pair, which is not a character."
    return f"{error}. {SHAPE_ADVICE}"


def _check_value(value: Any, depth: int) -> None:
    if isinstance(value, str):
        if "\0" in value:
            raise InputError("holds a NUL character, which is not text.")
        if len(value) > limits.CELL_CHARACTERS:
            raise InputError(f"a value is longer than {limits.CELL_CHARACTERS:,} characters.")
    elif isinstance(value, list | dict):
        if depth > limits.JSON_NESTING:
            raise InputError(TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(part, depth + 1)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise InputError(f"the key {key!r} appears twice in one object.")
        seen.add(key)


_KEY_CHECKER = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys, parse_int=str)
