"""JSON Lines: one object on each line, whose values keep their types."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import Progress, TextFile
from proxy_tasks.corpora.headers import ColumnNames
from proxy_tasks.errors import InputError

SHAPE_ADVICE = 'JSON Lines has one object on each line, such as {"id": "1", "text": "Hello."}.'
TOO_DEEP = f"nested more than {limits.JSON_NESTING} levels deep."


def read_objects(
    file: TextFile, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    name = file.path.name
    keys: tuple[str, ...] = ()
    columns: list[str] = []
    for number, line in enumerate(file.lines(progress), 1):
        if not line.strip():
            continue
        place = f"{name}, line {number}"
        try:
            cells = _decode(line)
        except InputError as problem:
            raise InputError(f"{place}: {problem}") from None
        if tuple(cells) != keys:
            keys = tuple(cells)
            columns = [column or key for column, key in zip(names.respell(keys, place), keys, strict=True)]
        yield place, dict(zip(columns, cells.values(), strict=True))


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
    if line.strip() in ("[", "{") or line.lstrip().startswith("[{"):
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
