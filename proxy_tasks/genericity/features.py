"""The four groups of features of Govindarajan, Van Durme and White (2019)."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from proxy_tasks.genericity.lexicons import Lexicons
from proxy_tasks.highlights import parse_ranges
from proxy_tasks.learning.encoder import Passage
from proxy_tasks.learning.linear import hashed
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features
from proxy_tasks.learning.word_senses import LEXICONS, lexicon_block
from proxy_tasks.learning.word_vectors import word_vectors
from proxy_tasks.learning.words import words_around

GROUPS = {
    "hand-made, type": {"lexical": 6.0},
    "hand-made, token": {"grammar": 10.0, "surface": 6.0},
    "learned, type": {"static": 8.0},
    "learned, token": {"word": 28.0, "phrase": 14.0, "sentence": 8.0},
}
"""Each group's blocks, with how loudly each speaks to the network."""
DEPTHS = tuple(layer / 12 for layer in range(3, 13))


def extract(items: Sequence[Cells], resources: Resources) -> Features:
    # The lead's files come first, so that a mistake in one is reported before the slow part.
    lexicons = Lexicons(resources.files)
    static = word_vectors([_marked(cells) for cells in items], resources)
    facts = cache(lexicons.facts)
    # A sentence is read once if its items come together.
    order = sorted(range(len(items)), key=lambda row: (len(items[row]["text"]), items[row]["text"]))
    contextual = resources.vectors([reading(items[row]) for row in order], DEPTHS)[np.argsort(order)]
    return {
        "lexical": hashed([f"lemma={lemma}", *facts(lemma, tag)] for lemma, tag in map(_entry, items)),
        "grammar": hashed(
            [one for one in _grammar(cells) if not one.startswith("lemma=")] for cells in items
        ),
        "surface": hashed(map(_surface, items)),
        "static": static,
        **{name: contextual[:, at] for at, name in enumerate(GROUPS["learned, token"])},
        LEXICONS: lexicon_block(lexicons.installed, len(items)),
    }


def reading(cells: Cells) -> Passage:
    """The marked word, its phrase and its sentence."""
    text, word = cells["text"], (cells["start"], cells["end"])
    ranges = parse_ranges(cells["span"], text) if cells.get("span") else [word]
    return Passage(text, [word, (min(ranges)[0], max(ranges)[1]), (0, len(text))])


def _marked(cells: Cells) -> str:
    return str(cells["text"][cells["start"] : cells["end"]])


def _grammar(cells: Cells) -> list[str]:
    return str(cells.get("grammar") or "").split()


def _entry(cells: Cells) -> tuple[str, str]:
    """The word's lemma and tag, as far as they are known."""
    known = dict(fact.partition("=")[::2] for fact in _grammar(cells))
    return known.get("lemma") or _marked(cells).lower(), known.get("pos", "")


def _surface(cells: Cells) -> Iterator[str]:
    """What shows of a word's grammar without a parse."""
    text, start, end, word = cells["text"], cells["start"], cells["end"], _marked(cells)
    before, after = words_around(text, start, end)
    yield f"capital={word[:1].isupper()},{word.isupper()},{bool(before)}"
    yield f"digits={bool(re.search('[0-9]', word))}"
    yield f"last={text.rstrip()[-1:]}"
    yield from (f"ending={word[-size:].lower()}" for size in (1, 2, 3))
    yield from (f"near={one}" for one in before[:4])
    yield from (f"before={one}" for one in before[:1])
    yield from (f"after={one}" for one in after[:1])
