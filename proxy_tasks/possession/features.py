"""A possession as its network reads it: words with their roles, and a picture's features and tags."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from proxy_tasks.learning import pictures
from proxy_tasks.learning.encoder import Passage, Span
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, objects
from proxy_tasks.learning.word_vectors import word_vectors
from proxy_tasks.learning.words import WORD

NEITHER, POSSESSOR, POSSESSEE = ROLES = range(3)
MOST_WORDS = 80
"""A longer text is read around its possessee."""


class Words(NamedTuple):
    """A row of features. Rows share one table of vectors, which a copy for each would outgrow memory."""

    table: np.ndarray
    numbers: np.ndarray
    roles: np.ndarray


def reading(cells: Cells) -> Passage:
    """The possessee, the possessor unless it is the author, and the whole text."""
    possessor = (cells["possessor_start"], cells["possessor_end"]) if cells.get("possessor") else None
    return Passage(cells["text"], [(cells["start"], cells["end"]), possessor, (0, len(cells["text"]))])


def network_features(items: Sequence[Cells], resources: Resources) -> Features:
    sights = pictures.sights(items, resources)
    texts = [_words_and_roles(cells) for cells in items]
    tags = [[(word, NEITHER) for word in WORD.findall(" ".join(one.tags))] if one else [] for one in sights]
    vocabulary = sorted({word for pairs in texts + tags for word, _ in pairs})
    table, numbers = word_vectors(vocabulary, resources), {word: n for n, word in enumerate(vocabulary)}

    def coded(pairs: list[tuple[str, int]]) -> Words:
        columns = np.array([(numbers[word], role) for word, role in pairs], np.int32).reshape(-1, 2)
        return Words(table, *columns.T)

    return {
        "text": objects([coded(pairs) for pairs in texts]),
        "tags": objects([coded(pairs) for pairs in tags]),
        "pooled": objects([one.vector if one else None for one in sights]),
    }


def _words_and_roles(cells: Cells) -> list[tuple[str, int]]:
    text, (possessee, possessor, _) = reading(cells)
    found = [
        (word[0], POSSESSEE if _meets(word, possessee) else POSSESSOR if _meets(word, possessor) else NEITHER)
        for word in WORD.finditer(text)
    ]
    at = next((place for place, (_, role) in enumerate(found) if role == POSSESSEE), 0)
    first = max(min(at - MOST_WORDS // 2, len(found) - MOST_WORDS), 0)
    return found[first : first + MOST_WORDS]


def _meets(word: re.Match[str], span: Span | None) -> bool:
    return span is not None and word.start() < span[1] and span[0] < word.end()
