"""The noun-noun `compound` arcs of a treebank: reading them as items, and writing gold onto them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from proxy_tasks.compounds.dataset import Entry
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.files import TextFile
from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.corpora.tables import Row
from proxy_tasks.questions.choice import fold

ELEMENT_KEY, TYPE_KEY = "FrameElement", "CompoundType"
_NOUNS = ("NOUN", "PROPN")
_MISC = 9

Covered = Mapping[tuple[str, str], Sequence[Entry]]


def _head(sentence: Sentence, word: Word) -> Word | None:
    """The noun that this word forms a compound with, if it does."""
    head = sentence.parent(word)
    return head if head and word.relation == "compound" and {word.upos, head.upos} <= {*_NOUNS} else None


def compound_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    """Each compound once, with the first sentence that has it."""
    seen = set()
    for sentence in sentences:
        sentence.require_parse()
        for word in sentence.words:
            if not (head := _head(sentence, word)):
                continue
            modifier = word.form if word.upos == "PROPN" else word.form.lower()
            if (text := f"{modifier} {head.base_form}").lower() not in seen:
                seen.add(text.lower())
                cells = {
                    "id": f"{sentence.id}:{word.index}",
                    "text": text,
                    "modifier": modifier,
                    "head": head.base_form,
                    "sentence": sentence.text,
                    "highlights": f"{word.start}-{word.end},{head.start}-{head.end}",
                }
                yield Row(sentence.place, cells)


def label_arcs(path: Path, entries: Iterable[Entry], output: BinaryIO) -> tuple[int, int]:
    """Copy a treebank with the gold in each modifier's MISC. Counts the arcs covered, and all arcs."""
    covered: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        covered.setdefault((fold(entry.modifier), fold(entry.head)), []).append(entry)
    words = (found for sentence in read_conllu(path) for found in _lookups(sentence, covered))
    arcs: Counter[bool] = Counter()
    for line in TextFile(path).lines():
        content = line.rstrip()
        columns = content.split("\t")
        # Comments, ranges such as 3-4 and empty nodes such as 8.1 are no words.
        if content and not line.startswith("#") and not {"-", "."} & set(columns[0]):
            found = next(words)
            if found is not None:
                arcs[bool(found)] += 1
            if found:
                columns[_MISC] = _with_gold(columns[_MISC], found)
                line = "\t".join(columns) + line[len(content) :]
        output.write(line.encode())
    next(words, None)  # So that a file with no sentence is refused.
    return arcs[True], arcs.total()


def _lookups(sentence: Sentence, covered: Covered) -> Iterator[Sequence[Entry] | None]:
    """Each word's gold, or None unless it is a modifier. The words as written come before their lemmas."""
    sentence.require_parse()
    for word in sentence.words:
        if head := _head(sentence, word):
            keys = [
                (fold(a), fold(b)) for a in (word.form, word.base_form) for b in (head.form, head.base_form)
            ]
            yield next((covered[key] for key in keys if key in covered), ())
        else:
            yield None


def _with_gold(misc: str, found: Sequence[Entry]) -> str:
    kept = [part for part in misc.split("|") if part.partition("=")[0] not in ("_", ELEMENT_KEY, TYPE_KEY)]
    kept.append(f"{ELEMENT_KEY}={','.join(entry.label for entry in found)}")
    if types := sorted({entry.type for entry in found if entry.type}):
        kept.append(f"{TYPE_KEY}={','.join(types)}")
    return "|".join(kept)
