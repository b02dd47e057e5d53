"""What lexicons say of a word. Each is optional: two files from the lead, WordNet and FrameNet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from proxy_tasks.compounds import release
from proxy_tasks.compounds.framenet import FrameNet
from proxy_tasks.corpora import wordnet
from proxy_tasks.corpora.cells import parse_number
from proxy_tasks.corpora.tables import Row, read_table
from proxy_tasks.errors import InputError
from proxy_tasks.learning.word_senses import senses
from proxy_tasks.questions.base import is_blank, parse_cell

FILES = {
    "concreteness": "A table with the columns word and concreteness, or Brysbaert and others' ratings.",
    "classes": "A table with the columns word and class, such as VerbNet's classes.",
}
_ALIASES = {"lemma": "word", "verb": "word", "Conc.M": "concreteness", "rating": "concreteness"}
_PARTS_OF_SPEECH = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a"}


class Lexicons:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self._wordnet, self._framenet = wordnet.load(look_again=True), _installed_framenet()
        self._listed: dict[str, list[str]] = defaultdict(list)
        if "concreteness" in files:
            self._read_ratings(files["concreteness"])
        if "classes" in files:
            for word, row in _entries(files["classes"], "class"):
                self._listed[word].append(f"class={row.cells['class']}")

    @property
    def installed(self) -> list[str]:
        return [name for name, found in (("WordNet", self._wordnet), ("FrameNet", self._framenet)) if found]

    def facts(self, lemma: str, universal_tag: str) -> list[str]:
        """Without a tag, the word may be a noun or a verb."""
        found = list(self._listed.get(lemma, ()))
        for part in _PARTS_OF_SPEECH.get(universal_tag, "") if universal_tag else "nv":
            if self._wordnet:
                found += senses(self._wordnet, lemma, part)
            if self._framenet:
                found += [f"frame={frame}" for frame in self._framenet.evoked_by(f"{lemma}.{part}")]
        return found

    def _read_ratings(self, path: Path) -> None:
        """A rating becomes the deciles that it reaches, so that any scale will do."""
        ratings = {word: _rating(row) for word, row in _entries(path, "concreteness")}
        deciles = np.quantile(list(ratings.values()), np.arange(10) / 10)
        for word, rating in ratings.items():
            self._listed[word] += [f"concreteness{n}={rating >= cut}" for n, cut in enumerate(deciles)]


def _installed_framenet() -> FrameNet | None:
    path = None
    with suppress(InputError):
        path = release.installed()
    return FrameNet(path) if path else None


def _entries(path: Path, column: str) -> Iterator[tuple[str, Row]]:
    aliases = {alias: name for alias, name in _ALIASES.items() if name in ("word", column)}
    count = 0
    for row in read_table(path, ("word", column), aliases=aliases):
        if not any(is_blank(row.cells.get(name)) for name in ("word", column)):
            count += 1
            yield str(row.cells["word"]).strip().lower(), row
    if not count:
        raise InputError(f"{path.name}: no row has both a word and a {column}. Name the columns so.")


def _rating(row: Row) -> Any:
    try:
        return parse_cell(row.cells, "concreteness", parse_number)
    except InputError as problem:
        raise InputError(f"{row.place}: {problem}") from None
