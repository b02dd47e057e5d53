"""Pairs of possessor and possessee in parsed English, proposed for a lead to review."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.corpora.tables import Row

# Verbs by the pattern that they stand for. Possession includes having control of a thing for a while.
VERBS = {
    "having": "have own possess keep hold carry wear",
    "getting": "get buy purchase acquire receive inherit win rent lease borrow steal grab adopt order",
    "using": "use drive ride bring pack",
    "parting": "sell lose donate return",
    "giving": "give lend loan hand send",
}
PATTERNS = {verb: pattern for pattern, verbs in VERBS.items() for verb in verbs.split()}
# Nouns of idioms such as "have a look" and "on my way", which name nothing that is possessed.
IDIOM_NOUNS = re.compile(
    "look|way|time|fun|idea|chance|choice|luck|doubt|trouble|problem|question|part|behalf|sake|own"
    "|opinion|experience|minute|hour|day|night|week|month|year|call|try|thanks|regard|attention|mind|clue"
)
AUTHOR = ("i", "me", "my", "myself")
RELATIVE_PRONOUNS = ("that", "which", "who", "whom", "whose")


class Pair(NamedTuple):
    possessor: Word | None  # None is the author
    possessee: Word
    pattern: str


def candidate_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    for sentence in sentences:
        sentence.require_parse()
        found: dict[str, dict[str, Any]] = {}
        for possessor, possessee, pattern in _pairs(sentence):
            if possessor and possessor.form.lower() in AUTHOR:
                possessor = None
            if _can_be_possessed(sentence, possessee) and possessor is not possessee:
                cells = _cells(sentence, Pair(possessor, possessee, pattern))
                found.setdefault(cells["id"], cells)
        for cells in sorted(found.values(), key=lambda cells: cells["start"]):
            yield Row(sentence.place, cells)


def _pairs(sentence: Sentence) -> Iterator[Pair]:
    for word in sentence.words:
        if word.deprel.endswith(":poss") and (noun := sentence.parent(word)):
            yield Pair(_antecedent(sentence, word, noun), noun, "possessive")
        elif word.upos == "VERB" and not _is_negated(sentence, word):
            yield from _verb_pairs(sentence, word)


def _verb_pairs(sentence: Sentence, verb: Word) -> Iterator[Pair]:
    lemma = verb.lemma.lower()
    subjects = _subjects(sentence, verb)
    objects = [_antecedent(sentence, word, verb) for word in sentence.children(verb, "obj")]
    owners: list[Word | None]
    if lemma == "belong":
        pattern, owners, things = "belonging", [*_after(sentence, verb, "to")], subjects
    elif lemma in PATTERNS and not sentence.children(verb, "xcomp", "ccomp"):  # not "had the car fixed"
        pattern = PATTERNS[lemma]
        is_passive = any("pass" in child.deprel for child in sentence.children(verb)) or (
            verb.deprel == "acl" and verb.xpos == "VBN"
        )
        described = [sentence.word(verb.head)] if verb.relation == "acl" and verb.head else []
        if pattern == "giving":
            owners = [*sentence.children(verb, "iobj"), *_after(sentence, verb, "to")]
            owners += subjects if is_passive and objects else []
            things = objects or (subjects if is_passive else described)
        elif is_passive:
            owners, things = [*_after(sentence, verb, "by")], subjects or described
        else:
            # Diaries and reviews drop their "I": "Bought a bike today."
            is_diary_style = not subjects and not verb.head and verb.xpos == "VBD"
            owners = [None] if is_diary_style else [*subjects]
            things = objects or (described if verb.deprel == "acl:relcl" else [])
    else:
        return
    for owner in owners:
        if owner is None or _can_possess(owner):
            for thing in things:
                for possessee in [thing, *sentence.children(thing, "conj")]:
                    yield Pair(owner, possessee, pattern)


def _subjects(sentence: Sentence, verb: Word) -> list[Word]:
    """A verb joined to another by "and" shares its subject."""
    if not sentence.children(verb, "nsubj") and verb.relation == "conj":
        verb = sentence.parent(verb) or verb
    return [_antecedent(sentence, word, verb) for word in sentence.children(verb, "nsubj")]


def _antecedent(sentence: Sentence, word: Word, governor: Word) -> Word:
    """The noun that a relative pronoun stands for. Any other word stands for itself."""
    if word.form.lower() not in RELATIVE_PRONOUNS:
        return word
    clause = sentence.parent(governor) if word.deprel.endswith(":poss") else governor
    return (sentence.parent(clause) or word) if clause and clause.relation == "acl" else word


def _after(sentence: Sentence, verb: Word, preposition: str) -> list[Word]:
    return [
        word
        for word in sentence.children(verb, "obl", "nmod")
        if any(case.form.lower() == preposition for case in sentence.children(word, "case"))
    ]


def _is_negated(sentence: Sentence, word: Word) -> bool:
    modifiers = sentence.children(word, "advmod", "det")
    return any(modifier.form.lower() in ("not", "n't", "n’t", "nt", "never", "no") for modifier in modifiers)


def _can_possess(word: Word) -> bool:
    is_vague = word.form.lower() in (*RELATIVE_PRONOUNS, "it", "this", "what")
    return word.upos in ("NOUN", "PROPN", "PRON") and not is_vague


def _can_be_possessed(sentence: Sentence, word: Word) -> bool:
    return (
        word.upos in ("NOUN", "PROPN")
        and not IDIOM_NOUNS.fullmatch(word.lemma.lower())
        and not _is_negated(sentence, word)
    )


def _name_range(sentence: Sentence, head: Word) -> tuple[int, int]:
    """The head with the words that complete its name, as in "ice cream" and "Ada Lovelace"."""
    parts = [word for part in sentence.children(head, "compound", "flat") for word in sentence.subtree(part)]
    hyphens = [child for child in sentence.children(head, "punct") if parts and child.form == "-"]
    ranges = sentence.character_ranges(word.index for word in [head, *parts, *hyphens])
    return next((start, end) for start, end in ranges if start <= head.start < end)


def _cells(sentence: Sentence, pair: Pair) -> dict[str, Any]:
    possessor, possessee, pattern = pair
    start, end = _name_range(sentence, possessee)
    is_plural = possessee.feats.get("Number") in ("Plur", "Ptan") or possessee.xpos in ("NNS", "NNPS")
    cells = {
        "id": f"{sentence.id}:{possessor.index if possessor else 'author'}-{possessee.index}",
        "text": sentence.text,
        "possessee": sentence.text[start:end],
        "start": start,
        "end": end,
        "possessor": "",
        "possessor_start": "",
        "possessor_end": "",
        "number": "plural" if is_plural else "singular",
        "pattern": pattern,
        "document": sentence.document,
    }
    if possessor:
        start, end = _name_range(sentence, possessor)
        cells |= {"possessor": sentence.text[start:end], "possessor_start": start, "possessor_end": end}
    return cells
