"""WordNet, wherever NLTK has installed it. NLTK_DATA names further folders to look in."""

import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from proxy_tasks.errors import InputError

INSTALL_COMMAND = "python -m nltk.downloader wordnet"


def is_installed() -> bool:
    return load() is not None


def nltk_folders() -> tuple[str, ...]:
    import nltk.data

    # NLTK itself reads the variable only once, when it is first imported.
    return (*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), *nltk.data.path)


def load(*, look_again: bool = False) -> Any | None:
    """NLTK's WordNet reader, or None where the data is missing. The first call takes a few seconds."""
    variable = os.environ.get("NLTK_DATA", "")
    if look_again and _load(variable) is None:  # It may have been installed since.
        _load.cache_clear()
    return _load(variable)


def is_folder(path: Path) -> bool:
    return (path / "index.noun").is_file()


@cache
def load_folder(path: Path) -> Any:
    """A WordNet that someone named on the command line."""
    import nltk.data

    if str(path) not in nltk.data.path:  # NLTK opens no file outside the folders that it knows.
        nltk.data.path.append(str(path))
    try:
        return _open(nltk.data.FileSystemPathPointer(str(path)))
    except OSError as error:
        raise InputError(f"{path.name}: this WordNet cannot be read ({error}).") from None


@cache
def _load(variable: str) -> Any | None:
    """Cached for each value of NLTK_DATA."""
    import nltk.data

    for resource in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError):
            return _open(nltk.data.find(resource, list(nltk_folders())))
    return None


def _open(root: Any) -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need this mapping, which is slow to build."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishWordNet(root, None)
