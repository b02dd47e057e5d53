"""A vector for each word, whatever its sentence: from a lead's file, or the encoder's input embeddings."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from proxy_tasks.corpora.files import TextFile
from proxy_tasks.errors import InputError
from proxy_tasks.learning.encoder import identity, load_encoder
from proxy_tasks.learning.resources import Resources

VECTORS_FILE = {"vectors": "Word vectors in GloVe's text format, in place of the encoder's input embeddings."}
_FORMAT = "Each line should hold a word and then its numbers, with spaces between."


def word_vectors(words: Sequence[str], resources: Resources) -> np.ndarray:
    """A row for each word. One that the file lacks, even in lower case, gets zeros."""
    if path := resources.files.get("vectors"):
        found, width = read_glove(path, {*words, *map(str.lower, words)})
        unknown = np.zeros(width, np.float32)
        return np.array([found.get(word, found.get(word.lower(), unknown)) for word in words])
    return resources.cached(
        ["words", identity(resources.encoder)],
        words,
        lambda new: load_encoder(resources.encoder).word_vectors(new).astype(np.float16),
    )


def read_glove(path: Path, wanted: Collection[str]) -> tuple[dict[str, np.ndarray], int]:
    """The vectors of the wanted words, and their width. Word2vec's and fastText's text files will do too."""
    found: dict[str, np.ndarray] = {}
    width = 0
    for number, line in enumerate(TextFile(path).lines(), 1):
        if width and line[: line.find(" ")] not in wanted:
            continue
        cells = line.rstrip().split(" ")
        is_header = not width and len(cells) == 2 and all(map(str.isdecimal, cells))
        if is_header or not line.strip():
            continue
        width = width or len(cells) - 1
        try:
            vector = np.array(cells[-width:], np.float32)
        except ValueError:
            raise InputError(f"{path.name}, line {number}: this is not a word vector. {_FORMAT}") from None
        if not 0 < width < len(cells) or not np.isfinite(vector).all():
            raise InputError(f"{path.name}, line {number}: numbers are missing. {_FORMAT}")
        found.setdefault(" ".join(cells[:-width]), vector)  # A few of GloVe's words have spaces.
    if not width:
        raise InputError(f"{path.name}: it holds no word vectors. {_FORMAT}")
    return found, width
