"""The automatic phase: candidate compounds from FrameNet's annotated sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from proxy_tasks.compounds import release
from proxy_tasks.compounds.annotations import Annotation, Chunk, Span, read_annotations
from proxy_tasks.compounds.attested import Attested, read_lists
from proxy_tasks.compounds.chunk_heads import Token, head_nouns
from proxy_tasks.compounds.lexicon import MOST_EXAMPLES, Lexicon
from proxy_tasks.compounds.word_forms import WordForms
from proxy_tasks.corpora import wordnet
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError

NOMINAL_PHRASES = ("NP", "N", "PP", "Poss")
# FrameNet calls "mass" in "mass protests" an adjective.
ADJECTIVE_PHRASES = ("A", "AJP")
IDEAL_EXAMPLE_LENGTH = 60
_WORD = re.compile(r"[^\W\d_]{2,}(-[^\W\d_]+)*")


class Source(NamedTuple):
    """Where a candidate was found. The least is shown: one with the compound itself, else the shortest."""

    is_apart: bool
    length: int
    sentence: str
    modifier: str
    spans: tuple[Span, Span]


def read_corpus(paths: Sequence[Path]) -> Iterator[Row]:
    """The paths may name FrameNet, WordNet and lists of attested compounds, in any order."""
    for path in paths:
        if re.match(r"wordnet($|\.(zip|tar))", path.name, re.I) and not wordnet.is_folder(path):
            raise InputError(
                f"{path.name}: name WordNet's unpacked folder, or install it: {wordnet.INSTALL_COMMAND}"
            )
    releases = {path: found for path in paths if (found := release.find(path))}
    if len(releases) > 1:
        raise InputError(f"Give one FrameNet release, not {' and '.join(path.name for path in releases)}.")
    framenet = next(iter(releases.values()), None)
    lists = [path for path in paths if path not in releases and not wordnet.is_folder(path)]
    attested = read_lists(lists) if lists else None
    beside = [framenet.parent / "wordnet"] if framenet else []
    lexicon = Lexicon(framenet, next(filter(wordnet.is_folder, [*paths, *beside]), None))
    return candidate_rows(lexicon, attested)


def candidate_rows(lexicon: Lexicon, attested: Attested | None) -> Iterator[Row]:
    """A row for each compound and frame element, however many sentences give it."""
    sources: dict[tuple[str, str, str], Source] = {}
    counts: Counter[tuple[str, str, str]] = Counter()
    examples: dict[str, list[str]] = defaultdict(list)
    for annotation in read_annotations(lexicon.release):
        for chunk in annotation.chunks:
            label = f"{annotation.frame}.{chunk.element}"
            _consider_example(examples[label], annotation.text, chunk.span)
            for head, source in _compounds(annotation, chunk, lexicon.forms, attested):
                key = source.modifier.lower(), head, label
                sources[key] = min(source, sources.get(key, source))
                counts[key] += 1
    if not sources:
        filtered = " that is in the lists" * (attested is not None)
        raise InputError(f"{lexicon.release.name}: no sentence in lu or fulltext gives a compound{filtered}.")
    for key in sorted(sources):
        (modifier, head, label), source = key, sources[key]
        if lexicon.framenet.describe(label) is None:
            continue
        columns = lexicon.columns(head, label)
        others = [one for one in examples[label] if re.sub(r"[][]", "", one) != source.sentence]
        cells = {
            "id": f"{modifier}_{head}:{label}",
            "text": f"{source.modifier} {head}",
            "proposed": label,
            "sentence": source.sentence,
            "highlights": ",".join(f"{start}-{end}" for start, end in source.spans),
            **columns,
            "examples": [*columns["examples"], *others][:MOST_EXAMPLES],
            "sentences": counts[key],
            **(attested[modifier, head] if attested else {}),
        }
        yield Row(f"{lexicon.release.name}, {modifier} {head}", cells)


def _consider_example(best: list[str], text: str, span: Span) -> None:
    """Many definitions have no example, so a few annotated sentences stand by."""
    start, end = span
    example = f"{text[:start]}[{text[start:end]}]{text[end:]}".strip()
    if example not in best and example.count("[") == example.count("]") == 1:
        best.append(example)
        best.sort(key=lambda one: (abs(len(one) - IDEAL_EXAMPLE_LENGTH), one))
        del best[MOST_EXAMPLES + 1 :]


def _compounds(
    annotation: Annotation, chunk: Chunk, forms: WordForms, attested: Attested | None
) -> Iterator[tuple[str, Source]]:
    word, _, pos = annotation.unit.rpartition(".")
    if pos not in ("n", "v") or not _WORD.fullmatch(word):
        return
    text, target = annotation.text.rstrip(), annotation.target
    for token in _modifiers(annotation, chunk, forms):
        written = token.form if token.kind == "name" else token.form.lower()
        singular = forms.singular(written) if token.kind == "plural" else written
        for head in forms.heads(word, pos):
            # A list may know the compound only with its plural, as in "arms sale".
            known = (
                one for one in (singular, written) if attested is None or (one.lower(), head) in attested
            )
            if (modifier := next(known, None)) and modifier.lower() != head:
                is_apart = not (token.end + 1 == target[0] and head == word and pos == "n")
                yield head, Source(is_apart, len(text), text, modifier, ((token.start, token.end), target))


def _modifiers(annotation: Annotation, chunk: Chunk, forms: WordForms) -> list[Token]:
    (start, end), (target_start, target_end) = chunk.span, annotation.target
    if start < target_end and target_start < end:  # As "protester" is its own Protester.
        return []
    tokens = [token for token in annotation.tokens if start <= token.start and token.end <= end]
    heads = head_nouns(tokens) if chunk.phrase_type in NOMINAL_PHRASES else []
    stands_before = len(tokens) == 1 and end + 1 == target_start and annotation.unit.endswith(".n")
    if not heads and stands_before and chunk.phrase_type in ("N", *ADJECTIVE_PHRASES):
        heads = [token for token in tokens if forms.is_noun(token.form.lower())]
    return [token for token in heads if _WORD.fullmatch(token.form)]
