"""Parsed sentences cut into clauses, much as the SitEnt corpus was cut.

A clause is one stretch of text. Infinitives and gerunds stay in the clause that they depend on, and a stretch
without a verb joins a neighbour. The rules use what versions 1 and 2 of Universal Dependencies share.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.situations.clauses import Clause

SUBJECTS = ("nsubj", "csubj")
FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
DIVIDERS = (";", ":", "--")
OPENERS = ("(", "[", "“", "‘", "``", "--")
_ENDS_A_SENTENCE = re.compile(r"[.!?…][\"'”’)\]]*\s*$")


def split_sentences(sentences: Iterable[Sentence]) -> Iterator[Clause]:
    gap = " "
    for sentence in sentences:
        previous_end = None
        for words in split(sentence):
            start, end = words[0].start, words[-1].end
            if previous_end is not None:
                gap = re.sub(r"\s", " ", sentence.text[previous_end:start])
            cells = {"sentence": sentence.id, **_key_word_cells(sentence, words)}
            key = f"{sentence.id}:{words[0].index}"
            yield Clause(key, sentence.document, sentence.text[start:end], gap, sentence.place, cells)
            previous_end = end
        gap = " " if _ENDS_A_SENTENCE.search(sentence.text) else "\n"


def _key_word_cells(sentence: Sentence, words: list[Word]) -> dict[str, Any]:
    head, cells = main_predicate(sentence, words), dict[str, Any]()
    if head:
        found = {"main_verb": _verb_of(sentence, head, words), "main_referent": main_referent(sentence, head)}
        for name, word in found.items():
            if word:
                cells[name] = sentence.text[word.start : word.end]
                cells[f"{name}_start"] = word.start - words[0].start
    return cells


def split(sentence: Sentence) -> list[list[Word]]:
    """The sentence's clauses in order. Each word is in exactly one."""
    sentence.require_parse()
    owners = _owners(sentence)
    content = [word for word in sentence.words if not _is_punctuation(word)]
    cuts = [0]
    for left, right in pairwise(content):
        between = sentence.words[left.index : right.index - 1]
        divided = any(word.form in DIVIDERS for word in between)
        if (divided or owners[left] is not owners[right]) and _can_part(sentence, left, right):
            cuts.append(next((word for word in between if _opens(sentence, word)), right).index - 1)
    stretches = [sentence.words[start:end] for start, end in pairwise([*cuts, len(sentence.words)])]
    return _join_verbless(sentence, stretches, owners)


def _can_part(sentence: Sentence, left: Word, right: Word) -> bool:
    """Not inside what is written as one word, such as "I'm" or "well-known"."""
    between = sentence.text[left.end : right.start]
    return between not in ("", "-", "/")


def _opens(sentence: Sentence, mark: Word) -> bool:
    text = sentence.text
    leans_right = text[mark.start - 1].isspace() and not text[mark.end : mark.end + 1].isspace()
    return mark.form in OPENERS or leans_right


def _owners(sentence: Sentence) -> dict[Word, Word]:
    """For each word, the head of the clause that it belongs to."""
    owners: dict[Word, Word] = {}
    downwards = [word for word in sentence.words if not word.head]
    for word in downwards:
        parent = sentence.parent(word)
        owners[word] = owners[parent] if parent and not _heads_a_clause(sentence, word) else word
        downwards += sentence.children(word)
    for word, following in reversed(list(pairwise(sentence.words))):
        if word.relation == "cc" or _is_punctuation(word):  # Version 1 hangs "and" on the first conjunct.
            owners[word] = owners[following]
    return owners


def _heads_a_clause(sentence: Sentence, word: Word) -> bool:
    if not _is_predicate(sentence, word):
        return False
    has_subject = bool(sentence.children(word, *SUBJECTS, "expl"))
    first = min([word, *sentence.children(word, "aux", "cop")], key=lambda verb: verb.index)
    marks = sentence.children(word, "mark", "case")
    is_tagged = first.xpos != "_" or "VerbForm" in first.feats
    is_finite = _is_finite(first) if is_tagged else has_subject
    is_alone = all(_is_punctuation(child) or child.relation == "cc" for child in sentence.children(word))
    if any(mark.form.lower() == "to" for mark in marks) and not is_finite:
        return False
    match word.relation:
        case "conj":
            parent = sentence.word(word.head)
            is_verb_pair = is_alone or parent.index >= word.index - 2  # "washed and dried the cups"
            return has_subject or (_is_predicate(sentence, parent) and not is_verb_pair)
        case "ccomp" | "parataxis":
            return is_finite and (word.relation != "ccomp" or sentence.word(word.head).lemma != "be")
        case "acl" | "advcl":
            is_gerund = first.form.lower().endswith("ing") and any(m.upos == "ADP" for m in marks)
            return is_finite or not (is_alone or is_gerund)
    return False


def _is_finite(verb: Word) -> bool:
    return verb.xpos in FINITE_TAGS or verb.feats.get("VerbForm") == "Fin"


def _is_punctuation(word: Word) -> bool:
    return word.upos == "PUNCT" or word.form in DIVIDERS


def _is_verb(word: Word) -> bool:
    return word.upos in ("VERB", "AUX") and word.relation not in ("amod", "compound", "case")


def _is_predicate(sentence: Sentence, word: Word) -> bool:
    return (_is_verb(word) and word.relation not in ("aux", "cop")) or bool(sentence.children(word, "cop"))


def _join_verbless(
    sentence: Sentence, stretches: list[list[Word]], owners: dict[Word, Word]
) -> list[list[Word]]:
    clauses: list[list[Word]] = []
    waiting: list[Word] = []
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=True):
        if any(map(_is_verb, stretch)):
            clauses.append(waiting + stretch)
            waiting = []
        elif not clauses or waiting or (following and _leads_into(stretch, following, owners)):
            waiting += stretch
        else:
            clauses[-1] += stretch
    if clauses:
        clauses[-1] += waiting
    return clauses or [waiting]


def _leads_into(stretch: list[Word], following: list[Word], owners: dict[Word, Word]) -> bool:
    """Whether it holds what the next clause depends on, or starts a clause that the next interrupts."""
    head = owners[stretch[0]]
    return (
        head.index > stretch[-1].index or stretch[0].index <= owners[following[0]].head <= stretch[-1].index
    )


def main_predicate(sentence: Sentence, words: list[Word]) -> Word | None:
    """The predicate highest in the tree, among those whose verb is in the clause."""
    heads = [
        sentence.parent(word) or word if word.relation in ("cop", "aux") else word
        for word in words
        if _is_verb(word)
    ]
    return min(heads, key=lambda head: _depth(sentence, head), default=None)


def _depth(sentence: Sentence, word: Word) -> int:
    depth = 0
    while parent := sentence.parent(word):
        word, depth = parent, depth + 1
    return depth


def _verb_of(sentence: Sentence, head: Word, words: list[Word]) -> Word:
    """The copula if there is one. An auxiliary stands in for a verb that lies in another stretch."""
    verbs = [*sentence.children(head, "cop"), head, *sentence.children(head, "aux")]
    return next((verb for verb in verbs if verb in words), head)


def main_referent(sentence: Sentence, head: Word) -> Word | None:
    """The subject, which may be understood from another clause."""
    word: Word | None = head
    while word:
        subjects, parent = sentence.children(word, *SUBJECTS), sentence.parent(word)
        if word.relation == "acl" and (not subjects or _is_relative_pronoun(subjects[0])):
            return parent
        if subjects:
            return subjects[0]
        word = parent if word.relation in ("conj", "advcl", "xcomp") else None
    return None


def _is_relative_pronoun(word: Word) -> bool:
    return word.form.lower() in ("that", "which", "who")
