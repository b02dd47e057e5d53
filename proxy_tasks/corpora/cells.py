"""Numbers and yes/no values as people type them. Callers add the place to the messages."""

import math
import re
from typing import Any

from proxy_tasks.errors import InputError

_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?P<mark>[,.'’ \u00a0\u202f])[0-9]{3}(?:(?P=mark)[0-9]{3})*"
    r"(?:(?!(?P=mark))[.,][0-9]+)?"
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_YES_NO = dict.fromkeys(["y", "yes", "t", "true", "1", "1.0"], True) | dict.fromkeys(
    ["n", "no", "f", "false", "0", "0.0"], False
)


def parse_number(value: Any) -> float:
    """A finite number, with a decimal point or comma. "1,234" could be either and is refused."""
    text = _typed(value)
    if "," in text:
        _refuse_ambiguous(text)
    if not _PLAIN.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped:
            raise InputError(f"{_shown(value)} is not a number")
        text = text.replace(grouped["mark"], "")
    number = float(text.replace(",", "."))
    if not math.isfinite(number):
        raise InputError(f"{_shown(value)} is too large")
    return number


def parse_integer(value: Any) -> int:
    text = _typed(value)
    if text.isascii() and text.isdigit() and len(text) < 100:
        return int(text)
    _refuse_ambiguous(text)
    number = parse_number(value)
    if not number.is_integer():
        raise InputError(f"{_shown(value)} is not a whole number")
    return int(number)


def parse_yes_no(value: Any) -> bool:
    answer = _YES_NO.get(_typed(value).casefold())
    if answer is None:
        raise InputError(f"{_shown(value)} is neither yes nor no")
    return answer


def _typed(value: Any) -> str:
    return str(value).strip().replace("−", "-")


def _shown(value: Any) -> str:
    return "an empty cell" if value is None or not _typed(value) else f"{value!r:.60}"


def _refuse_ambiguous(text: str) -> None:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        whole, rest = text[:-4], text[-3:]
        decimal = f"{whole}.{rest}".rstrip("0").rstrip(".")
        raise InputError(f"{text!r} is ambiguous: write {whole}{rest} or {decimal}")
