"""Items for the preposition tasks: the annotated targets of CoNLL-U-Lex, or those found by rule."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.expressions import Expression, category, find_expressions, lemma_of
from proxy_tasks.prepositions.hierarchy import parse_supersense

CONTEXT_COLUMNS = (
    "sentence",
    "lemma",
    "category",
    "relation",
    "governor",
    "governor_lemma",
    "governor_pos",
    "object",
    "object_lemma",
    "object_pos",
)
"""What a parse adds to an instance. `governor` and `object` are ranges in the text, such as "4-9"."""

ADPOSITIONAL = ("P", "PP", "INF.P", "POSS", "PRON.POSS")


class Lexical(NamedTuple):
    """Columns 11 to 19 of CoNLL-U-Lex."""

    smwe: str = "_"
    lexcat: str = "_"
    lexlemma: str = "_"
    ss: str = "_"
    ss2: str = "_"
    wmwe: str = "_"
    wcat: str = "_"
    wlemma: str = "_"
    lextag: str = "_"


def lexical(word: Word) -> Lexical:
    return Lexical(*word.extra) if len(word.extra) == len(Lexical._fields) else Lexical()


def is_annotated(sentence: Sentence) -> bool:
    return any(columns.lexcat != "_" or columns.ss != "_" for columns in map(lexical, sentence.words))


def target_id(sentence: Sentence, first: Word) -> str:
    return f"{sentence.id}:{first.index}"


def target_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    """A target has a `supersense` cell only if the file gives it one."""
    for sentence in sentences:
        for words in (_annotated_expressions if is_annotated(sentence) else find_expressions)(sentence):
            cells = _instance(sentence, words)
            if (columns := lexical(words[0])).ss != "_":
                written = columns.ss if columns.ss2 == "_" else f"{columns.ss}|{columns.ss2}"
                try:
                    cells["supersense"] = parse_supersense(written)
                except InputError as error:
                    raise InputError(f"{sentence.place}: word {words[0].index}: {error}") from None
            yield Row(sentence.place, cells)


def _annotated_expressions(sentence: Sentence) -> Iterator[Expression]:
    for word in sentence.words:
        columns = lexical(word)
        awaits_label = columns.lexcat in ADPOSITIONAL and columns.ss == "_"
        if awaits_label or (columns.ss.startswith("p.") and columns.ss2 != "??"):
            group, numbered, _ = columns.smwe.partition(":")
            later = sentence.words[word.index :] if numbered else []
            yield [word, *(other for other in later if lexical(other).smwe.startswith(f"{group}:"))]


def _instance(sentence: Sentence, words: Expression) -> dict[str, Any]:
    """Beyond which words make up the target, nothing here comes from the lexical annotation."""
    start, end = words[0].start, words[-1].end
    kind = category(sentence, words)
    cells: dict[str, Any] = {
        "id": target_id(sentence, words[0]),
        "text": sentence.text,
        "start": start,
        "end": end,
        "target": sentence.text[start:end],
        "document": sentence.document,
        "sentence": sentence.id,
        # Treebanks disagree on the lemma of "my".
        "lemma": words[0].form.lower() if kind == "PRON.POSS" else " ".join(map(lemma_of, words)),
        "category": kind,
    }
    if all(word.deprel == "_" for word in sentence.words):
        return cells
    cells["relation"], governor, complement = _attachment(sentence, words, kind)
    for name, word in (("governor", governor), ("object", complement)):
        if word:
            cells[name] = f"{word.start}-{word.end}"
            cells[f"{name}_lemma"], cells[f"{name}_pos"] = lemma_of(word), word.upos
    return cells


def _attachment(sentence: Sentence, words: Expression, kind: str) -> tuple[str, Word | None, Word | None]:
    """How the phrase is attached, the word that it says something about, and its object."""
    top = next(word for word in words if sentence.parent(word) not in words)
    marker = next((word for word in words if word.relation in ("case", "mark")), None)
    complement = sentence.parent(marker) if marker else top if kind == "PRON.POSS" else None
    phrase = complement or top
    while phrase.relation == "conj" and (first := sentence.parent(phrase)):
        if sentence.children(phrase, "cop", "nsubj"):
            break
        phrase = first
    governor = sentence.parent(phrase)
    # In "the key is in the drawer" the drawer heads the clause, but the phrase is about the key.
    if sentence.children(phrase, "cop") and not (marker and marker.relation == "mark"):
        return "predicate", next(iter(sentence.children(phrase, "nsubj", "csubj")), governor), complement
    if kind in ("POSS", "PRON.POSS"):
        return "possessive", governor, complement
    # Version 1 of Universal Dependencies has nmod for obl.
    is_oblique = phrase.relation == "nmod" and governor and governor.upos in ("VERB", "ADJ", "ADV")
    return "obl" if is_oblique else phrase.relation, governor, complement
