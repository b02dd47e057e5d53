"""Finding an item's highlighted words. Offsets count code points in the unaltered text."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.cells import parse_integer
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.questions.choice import fold


def _joins(text: str, at: int) -> bool:
    """Whether a word runs across this offset. Scripts without case often join words, so they are exempt."""
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and all(char.isdecimal() or char.lower() != char.upper() for char in pair)


def _is_shifted(text: str, start: int, end: int) -> bool:
    """Whether one end cuts a word and the other takes in a space, as when counting from 1 or in UTF-16."""
    return (_joins(text, start) and text[end - 1].isspace()) or (_joins(text, end) and text[start].isspace())


def occurrences(text: str, words: str) -> list[tuple[int, int]]:
    """The closest kind of match: set off by spaces before not, and the same case before another."""
    spellings = dict.fromkeys([words, *(unicodedata.normalize(form, words) for form in ("NFC", "NFD"))])
    literal = "|".join(r"\s+".join(map(re.escape, spelling.split())) for spelling in spellings)
    literal = re.sub("['’]", "['’]", literal)  # A word processor curls them in one cell and not another.
    matches = (match.span(1) for match in re.finditer(f"(?=({literal}))", text, re.IGNORECASE))
    candidates = [(start, end) for start, end in matches if not _joins(text, start) and not _joins(text, end)]
    if len(candidates) < 2:
        return candidates

    def closeness(span: tuple[int, int]) -> tuple[bool, bool]:
        start, end = span
        touches_a_letter = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
        return not touches_a_letter, text[start:end].split() == words.split()

    best = max(map(closeness, candidates))
    return [span for span in candidates if closeness(span) == best]


def locate(text: str, cells: Mapping[str, Any], words: str, start: str, end: str) -> dict[str, Any]:
    """Read a highlight from its offset columns or its words column, and return all three filled in."""
    typed = "" if is_blank(cells.get(words)) else str(cells[words]).strip()
    missing = [column for column in (start, end) if is_blank(cells.get(column))]
    if not missing:
        first, last = (parse_cell(cells, column, parse_integer) for column in (start, end))
        if not 0 <= first < last <= len(text):
            raise InputError(
                f"{start} {first} and {end} {last} do not mark part of the text, "
                f"which has {len(text)} characters"
            )
        if typed and fold(text[first:last]) != fold(typed):
            raise InputError(f"{start} and {end} mark “{text[first:last]:.60}”, but {words} is “{typed:.60}”")
        if not typed and _is_shifted(text, first, last):
            raise InputError(
                f"{start} and {end} mark “{text[first:last]:.60}”, which looks shifted. Count code points "
                f"from 0, so that an emoji such as 😀 is one; or, if this is meant, repeat it as {words}"
            )
    elif len(missing) == 1:
        raise InputError(f"{missing[0]} is empty; give both {start} and {end}, or neither")
    elif len(typed) * len(text) > limits.SEARCH_STEPS:
        raise InputError(f"the {words} is too long to search for in this text; give {start} and {end}")
    elif typed:
        found = occurrences(text, typed)
        if not found:
            advice = f" as a whole word; to mark part of one, give {start} and {end}"
            raise InputError(
                f"the {words} “{typed:.60}” is not in the text{advice * (fold(typed) in fold(text))}"
            )
        if len(found) > 1:
            raise InputError(
                f"the {words} “{typed:.60}” occurs {len(found)} times in the text; "
                f"say which with {start} and {end} (the first is {found[0][0]} to {found[0][1]})"
            )
        first, last = found[0]
    else:
        return {}
    return {start: first, end: last, words: text[first:last]}


def parse_ranges(value: Any, text: str) -> list[tuple[int, int]]:
    """Character ranges written as “0-3,10-15”."""
    ranges = []
    for part in str(value).split(","):
        match = re.fullmatch(r"\s*(\d{1,9})-(\d{1,9})\s*", part)
        if not match or not int(match[1]) < int(match[2]) <= len(text):
            raise InputError(f"“{value!s:.60}” is not a list of ranges in the text, such as 0-3,10-15")
        ranges.append((int(match[1]), int(match[2])))
    return ranges
