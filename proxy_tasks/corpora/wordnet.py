"""WordNet, wherever NLTK has installed it. NLTK_DATA names further folders to look in."""

import os
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

INSTALL_COMMAND = "python -m nltk.downloader wordnet"


def is_installed() -> bool:
    return load() is not None


def load() -> Any | None:
    """NLTK's WordNet reader, or None where the data is missing. The first call takes a few seconds."""
    return _load(os.environ.get("NLTK_DATA", ""))


@cache
def _load(folders: str) -> Any | None:
    import nltk.data

    # NLTK itself reads the variable only once, when it is first imported.
    searched = [*filter(None, folders.split(os.pathsep)), *nltk.data.path]
    for resource in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError):
            return _open(nltk.data.find(resource, searched))
    return None


def _open(root: Any) -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need this mapping, which is slow to build."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishWordNet(root, None)
