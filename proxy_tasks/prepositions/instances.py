"""Reading an instance: one row of an item table, whose optional cells may be absent or malformed."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.highlights import locate, parse_ranges
from proxy_tasks.learning.encoder import Span
from proxy_tasks.questions.base import is_blank
from proxy_tasks.questions.choice import fold

Instance = Mapping[str, Any]

FOLDS = 5
NO_FOLD = -1

_NOT_A_LETTER = re.compile(r"\W+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if _NOT_A_LETTER.match(chr(code)))
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their", "whose", "'", "s")


def cell(instance: Instance, column: str) -> str:
    value = instance.get(column)
    return "" if is_blank(value) else str(value).strip()


def target_span(instance: Instance) -> Span:
    text, start, end = instance["text"], instance.get("start"), instance.get("end")
    if type(start) is int and type(end) is int and 0 <= start < end <= len(text):
        return start, end
    try:
        found = locate(text, instance, "target", "start", "end")
    except InputError as error:
        raise InputError(f"item {cell(instance, 'id'):.60}: {error}") from None
    if not found:
        raise InputError(f"item {cell(instance, 'id'):.60}: give its target, or the offsets start and end")
    return found["start"], found["end"]


def context_span(instance: Instance, column: str) -> Span | None:
    try:
        return parse_ranges(cell(instance, column), instance["text"])[0]
    except InputError:
        return None


@lru_cache(maxsize=2**14)
def fold_words(words: str) -> str:
    return fold(words).replace("’", "'")


def preposition(instance: Instance) -> str:
    """The target's words, folded. Unlike the lemma, they are the same with and without a parse."""
    start, end = target_span(instance)
    return fold_words(instance["text"][start:end])


def family(words: str) -> str:
    """A preposition stands for itself, but "my", "their" and "'s" all mean the same things."""
    return "'s" if words in _POSSESSIVES else words


def sentence_key(instance: Instance) -> int:
    """The same for two copies of a sentence, whatever their ids, case, spacing and punctuation."""
    text = instance["text"].casefold()
    if text.isascii():  # The same, several times quicker.
        letters = text.encode().translate(None, _ASCII_NOT_LETTERS)
    else:
        letters = _NOT_A_LETTER.sub("", text).encode()
    return int.from_bytes(hashlib.blake2b(letters, digest_size=7).digest())


def folds_of(sentences: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each sentence's fold when the `known` ones are dealt out evenly, or NO_FOLD. Both are given as keys."""
    dealt = np.unique(known)
    return np.where(np.isin(sentences, dealt), np.searchsorted(dealt, sentences) % FOLDS, NO_FOLD)
