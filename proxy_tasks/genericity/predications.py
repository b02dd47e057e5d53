"""Predicates and their arguments in a dependency parse, after PredPatt (White and others 2016).

The rules use only what versions 1 and 2 of Universal Dependencies have in common.
"""

from dataclasses import dataclass

from proxy_tasks.corpora.parses import Sentence, Word

SUBJECTS = ("nsubj", "csubj")
CORE = (*SUBJECTS, "obj", "iobj", "ccomp")
OBLIQUES = ("obl", "nmod")
CLAUSES = ("ccomp", "csubj", "xcomp", "advcl", "acl")
# Dependents that say something of their own, and so belong to neither a predicate nor an argument.
ASIDES = ("parataxis", "appos", "dep", "list", "vocative", "discourse", "reparandum")
COORDINATION = ("conj", "cc")


@dataclass(frozen=True)
class Phrase:
    head: Word
    words: list[Word]


@dataclass(frozen=True)
class Predication:
    predicate: Phrase
    arguments: list[Phrase]


def find_predications(sentence: Sentence) -> list[Predication]:
    sentence.require_parse()
    heads = _predicate_heads(sentence)
    return [_predication(sentence, word, heads) for word in sentence.words if word in heads]


def is_verbal(word: Word) -> bool:
    return word.upos in ("VERB", "AUX")


def _predicate_heads(sentence: Sentence) -> set[Word]:
    heads = [word for word in sentence.words if _heads_a_clause(sentence, word)]
    found = set(heads)
    for head in heads:
        for conjunct in sentence.children(head, "conj"):
            # In "is a nurse and mother" the second noun is no predicate; in "is tired and cross" it is.
            is_parallel = conjunct.upos == head.upos == "ADJ" or conjunct.upos == "VERB"
            if conjunct not in found and is_parallel:
                heads.append(conjunct)
                found.add(conjunct)
    return found


def _heads_a_clause(sentence: Sentence, word: Word) -> bool:
    return bool(
        word.relation in CLAUSES
        or sentence.children(word, *CORE, "xcomp", "cop")
        or (word.upos == "VERB" and sentence.children(word, *OBLIQUES, "advcl"))
    )


def _predication(sentence: Sentence, head: Word, predicate_heads: set[Word]) -> Predication:
    own = sentence.children(head, *CORE, *OBLIQUES)
    for adverb in sentence.children(head, "advmod"):
        own += sentence.children(adverb, *OBLIQUES)
    arguments = [_argument(sentence, word) for word in own]

    apart = [
        child
        for child in sentence.children(head)
        if child in predicate_heads or child.relation in (*ASIDES, *COORDINATION, "mark")
    ]
    words = sentence.subtree(head, without=[*own, *apart])
    for argument in own:
        words += _case_words(sentence, argument)

    if not sentence.children(head, *SUBJECTS):
        arguments += _understood_subject(sentence, head)
    if head.relation == "acl" and (noun := sentence.parent(head)):
        arguments.append(_argument(sentence, noun, without=head))
    arguments.sort(key=lambda argument: argument.head.index)
    return Predication(_phrase(head, words), arguments)


def _understood_subject(sentence: Sentence, head: Word) -> list[Phrase]:
    """In "Kim came and wanted to sit", Kim also does the wanting and the sitting."""
    word = head
    while word.relation in ("conj", "xcomp", "advcl") and (parent := sentence.parent(word)):
        objects = sentence.children(parent, "obj") if word.relation == "xcomp" else []
        if controllers := objects or sentence.children(parent, "nsubj"):
            return [_argument(sentence, controllers[0])]
        word = parent
    return []


def _argument(sentence: Sentence, head: Word, without: Word | None = None) -> Phrase:
    apart = sentence.children(head, "case", "mark", *ASIDES) if head.relation != "ccomp" else []
    if head.relation == "conj":
        apart += sentence.children(head, "cc")
    if without is not None:
        # The noun may be a predicate itself, as in "she is the nurse who came".
        apart += [without, *sentence.children(head, *SUBJECTS, "cop", "aux", "advcl", "advmod", "obl")]
    return _phrase(head, sentence.subtree(head, without=apart))


def _case_words(sentence: Sentence, argument: Word) -> list[Word]:
    if argument.relation not in OBLIQUES:
        return []
    return [word for case in sentence.children(argument, "case") for word in sentence.subtree(case)]


def _phrase(head: Word, words: list[Word]) -> Phrase:
    """The words in order, without punctuation at the ends of the phrase or of its parts."""
    kept = {word.index: word for word in sorted(words, key=lambda word: word.index)}
    for step in (-1, 1):
        for index in sorted(kept, reverse=step > 0):
            if kept[index].relation == "punct" and kept[index] is not head and index + step not in kept:
                del kept[index]
    return Phrase(head, list(kept.values()))
