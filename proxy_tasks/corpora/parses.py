"""Sentences with Universal Dependencies parses, from CoNLL-U or from a parser."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from proxy_tasks.errors import InputError

_VERSION_2_NAMES = {
    "dobj": "obj",
    "nsubjpass": "nsubj",
    "csubjpass": "csubj",
    "auxpass": "aux",
    "name": "flat",
    "foreign": "flat",
    "mwe": "fixed",
    "neg": "advmod",
}

_RELATIONS = re.compile(
    "acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse|dislocated|expl"
    "|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan|parataxis|punct|remnant|reparandum"
    "|root|vocative|xcomp"
)


@cache
def _universal_relation(deprel: str) -> str:
    relation = deprel.lower().partition(":")[0]
    return _VERSION_2_NAMES.get(relation, relation)


@dataclass(slots=True, eq=False)
class Word:
    """`index` counts from 1 and `head` is 0 for the root. `start` and `end` are offsets in the text."""

    index: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: Mapping[str, str]
    head: int
    deprel: str
    start: int
    end: int
    # The columns after the tenth, as in CoNLL-U-Lex.
    extra: tuple[str, ...] = ()

    @property
    def base_form(self) -> str:
        """The lemma, if the parse has one."""
        return self.form if self.lemma == "_" else self.lemma

    @property
    def relation(self) -> str:
        """The label without its subtype, under its name in UD version 2. Version 1 has nmod for obl."""
        return _universal_relation(self.deprel)


@dataclass(eq=False)
class Sentence:
    id: str
    document: str
    text: str
    words: list[Word] = field(repr=False)
    place: str = ""

    def word(self, index: int) -> Word:
        return self.words[index - 1]

    def parent(self, word: Word) -> Word | None:
        return self.words[word.head - 1] if word.head else None

    def children(self, word: Word, *relations: str) -> list[Word]:
        """The word's dependents in order; only those with one of the `relations`, if any are given."""
        return [child for child in self._children[word.index] if not relations or child.relation in relations]

    def subtree(self, word: Word, without: Iterable[Word] = ()) -> list[Word]:
        """The word and all below it, in order, leaving out the branches that start at `without`."""
        cut = set(without)
        found = [word]
        for member in found:
            found.extend(child for child in self._children[member.index] if child not in cut)
        return sorted(found, key=lambda member: member.index)

    def character_ranges(self, indices: Iterable[int]) -> list[tuple[int, int]]:
        """Where these words lie in the text. Neighbouring words share one range."""
        ranges: list[tuple[int, int]] = []
        previous = -1
        for index in sorted(set(indices)):
            word = self.word(index)
            joins = ranges and (index == previous + 1 or word.start < ranges[-1][1])
            ranges.append((ranges.pop()[0] if joins else word.start, word.end))
            previous = index
        return ranges

    def require_parse(self) -> None:
        if any(word.deprel == "_" or word.upos == "_" for word in self.words):
            raise InputError(
                f"{self.place}: the sentence is not parsed. Fill its UPOS, HEAD and DEPREL columns."
            )
        foreign = [word.deprel for word in self.words if not _RELATIONS.fullmatch(word.relation)]
        if len(foreign) > max(2, len(self.words) // 3):  # A stray label does little harm.
            raise InputError(
                f"{self.place}: relations such as “{foreign[0]:.40}” are not those of Universal "
                "Dependencies. Convert the treebank, or import its plain text."
            )

    @cached_property
    def _children(self) -> list[list[Word]]:
        children: list[list[Word]] = [[] for _ in range(len(self.words) + 1)]
        for word in self.words:
            children[word.head].append(word)
        return children


def with_neighbours(sentences: Iterable[Sentence]) -> Iterator[tuple[str, Sentence, str]]:
    """Each sentence between the texts before and after it in its document, or ""."""
    before, current = "", None
    for following in sentences:
        if current is not None:
            continues = current.document == following.document
            yield before, current, following.text if continues else ""
            before = current.text if continues else ""
        current = following
    if current is not None:
        yield before, current, ""
