"""Lengths of time as people type them: “3 weeks”, “1.5 hrs”, “an hour”."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from proxy_tasks.corpora.cells import parse_number
from proxy_tasks.errors import InputError

YEAR = 365 * 24 * 60
MINUTES = {
    "second": 1 / 60,
    "minute": 1,
    "hour": 60,
    "day": 24 * 60,
    "week": 7 * 24 * 60,
    "month": YEAR / 12,
    "year": YEAR,
}
LONGEST_YEARS = 1_000_000
_ABBREVIATIONS = {
    "second": "s sec secs",
    "minute": "min mins",
    "hour": "h hr hrs",
    "day": "d",
    "week": "w wk wks",
    "month": "mo mos mth mths",
    "year": "y yr yrs",
}
_UNITS = {word: unit for unit, words in _ABBREVIATIONS.items() for word in (unit, f"{unit}s", *words.split())}
_COUNTING_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_AMOUNTS = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5} | {
    word: number for number, word in enumerate(_COUNTING_WORDS.split(), 1)
}
_SPAN = re.compile(r"([\d.,]+ ?|[a-z ]+ )([a-z]+)\.?")


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[float, str]:
    match = _SPAN.fullmatch(" ".join(text.lower().split())) if len(text) <= 60 else None
    if match and match[2] == "m":
        raise InputError(f"“{text}” could be minutes or months; write “min” or “mo”")
    if not match or match[2] not in _UNITS:
        raise InputError(f"“{text:.60}” is not a length of time such as “3 weeks”")
    amount, unit = _AMOUNTS.get(match[1].strip()) or parse_number(match[1]), _UNITS[match[2]]
    if not 0 < amount * MINUTES[unit] <= LONGEST_YEARS * YEAR:
        raise InputError(f"“{text}” must be more than zero and at most {LONGEST_YEARS:,} years")
    return amount, unit


def to_minutes(text: str) -> float:
    amount, unit = _read(text)
    # Rounded, so that “60 seconds” equals “1 minute” and meets a cut-off exactly.
    return float(f"{amount * MINUTES[unit]:.12g}")


def canonical(value: Any) -> str:
    amount, unit = _read(str(value))
    return f"{Decimal(str(amount)).normalize():f} {unit}{'' if amount == 1 else 's'}"
