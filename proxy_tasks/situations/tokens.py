"""The words of a stretch of text: parsed by spaCy if it is installed, and otherwise only split."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from proxy_tasks.corpora import plain_text
from proxy_tasks.errors import InputError
from proxy_tasks.learning.resources import Resources

_WORD = re.compile(r"n['’]t|['’]\w+|\w+?(?=n['’]t)|\w+|[^\w\s]")
_ENDINGS = ("ing", "ed", "en", "ly", "ss", "s", "ion", "er")
_AUXILIARIES = """am is are was were be been being have has had do does did will would can could may might
must shall should 'm 's 're 've 'd 'll ca wo to not n't"""
_OTHERS = """i you he she it we they me him us them my your his her its our their the a an this that these
those there some any all no most many each every who which what when where why how if and or but as because
of in on at by for with from"""
AUXILIARIES, _FUNCTION_WORDS = frozenset(_AUXILIARIES.split()), frozenset(_OTHERS.split())
_SPACE = re.compile(r"\s")


class Token(msgspec.Struct, array_like=True, gc=False):
    start: int
    form: str
    lemma: str
    tag: str
    relation: str = ""
    head: int = -1
    """The position of the word that it depends on."""


def installed_parser() -> Any:
    try:
        return plain_text.load_parser(os.environ.get("SLUICE_SPACY_MODEL") or plain_text.DEFAULT_MODEL)
    except InputError:
        return None


def tokenize(texts: Sequence[str], parser: Any, resources: Resources) -> Iterator[list[Token]]:
    if not parser:
        return map(_split, texts)

    def parse(new: list[str]) -> Iterator[bytes]:
        for parsed in parser.pipe((_SPACE.sub(" ", text) for text in new), batch_size=32):
            yield msgspec.msgpack.encode(
                [Token(t.idx, t.text, t.lemma_.lower(), t.tag_ or t.pos_, t.dep_, t.head.i) for t in parsed]
            )

    recipe = ["tokens", *(parser.meta[key] for key in ("lang", "name", "version"))]
    return map(msgspec.msgpack.Decoder(list[Token]).decode, resources.cached_bytes(recipe, texts, parse))


def _split(text: str) -> list[Token]:
    """A common word is its own part of speech, and any other is known by its ending and its case."""
    tokens = []
    for match in _WORD.finditer(text):
        form, lemma = match[0], match[0].lower().replace("’", "'")
        if lemma in AUXILIARIES or lemma in _FUNCTION_WORDS or not form[0].isalnum():
            tag = lemma
        else:
            ending = next((one for one in _ENDINGS if lemma.endswith(one)), "")
            tag = "0" if form[0].isdigit() else f"{'X' if form[0].isupper() else 'x'}-{ending}"
        tokens.append(Token(match.start(), form, lemma, tag))
    return tokens
