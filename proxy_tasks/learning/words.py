"""A text's words and marks, for features that need no tokenizer."""

import re

WORD = re.compile(r"\w+|[^\w\s]")
_REACH_IN_CHARACTERS = 100


def words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def words_around(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """Those before a span and those after it, nearest first."""
    before = words(text[max(start - _REACH_IN_CHARACTERS, 0) : start])
    return before[::-1], words(text[end : end + _REACH_IN_CHARACTERS])
