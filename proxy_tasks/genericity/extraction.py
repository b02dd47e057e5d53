"""Items for the genericity tasks, chosen from parsed sentences as in the UDS-Genericity corpus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from proxy_tasks.corpora.parses import Sentence, Word, with_neighbours
from proxy_tasks.corpora.tables import Row
from proxy_tasks.genericity import grammar
from proxy_tasks.genericity.predications import Phrase, Predication, find_predications, is_verbal

NOMINALS = ("NOUN", "PROPN", "NUM", "DET")
# Other pronouns are left out, because "I" or "she" is always someone in particular.
# Words like "anyone" are nouns in version 1 of Universal Dependencies, and pronouns in version 2.
GENERIC_PRONOUNS = re.compile("you|yoursel(f|ves)|they|them|themselves|(some|any|every|no)(one|body|thing)")


def argument_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    for before, sentence, after in with_neighbours(sentences):
        for argument, predicate in _arguments(sentence):
            cells = item_cells(before, sentence, after, argument.head.index, _indices(argument.words))
            cells |= {
                "Arg.Token": str(argument.head.index),
                "Arg.Span": _listed(argument.words),
                "Pred.Token": str(predicate.head.index),
                "Pred.Span": _listed(predicate.words),
                "Arg.Word": argument.head.form,
                "Arg.Lemma": argument.head.lemma,
            }
            yield Row(sentence.place, cells)


def predicate_rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    for before, sentence, after in with_neighbours(sentences):
        for predication in find_predications(sentence):
            if not _is_judged(sentence, predication):
                continue
            head, words = predication.predicate.head, predication.predicate.words
            shown = _from_copula(sentence, predication.predicate)
            cells = item_cells(before, sentence, after, head.index, _indices(words))
            cells |= {
                "Pred.Token": str(head.index),
                "Ann.Token": _listed(shown),
                "Pred.Span": _listed(words),
                "Arg.Token": _listed([argument.head for argument in predication.arguments]),
                "Arg.Span": ";".join(_listed(argument.words) for argument in predication.arguments),
                "Pred.Word": " ".join(word.form for word in shown),
                "Pred.Lemma": head.lemma,
            }
            yield Row(sentence.place, cells)


def item_cells(before: str, sentence: Sentence, after: str, head: int, span: Sequence[int]) -> dict[str, Any]:
    """What the annotation page and the models need of an item, given the numbers of its words."""
    return {
        "id": f"{sentence.id}:{','.join(map(str, span))}",
        "text": sentence.text,
        "start": sentence.word(head).start,
        "end": sentence.word(head).end,
        "span": ",".join(f"{start}-{end}" for start, end in sentence.character_ranges(span)),
        "before": before,
        "after": after,
        "grammar": grammar.describe(sentence, head),
        "document": sentence.document,
        "Sentence.ID": sentence.id,
    }


def _arguments(sentence: Sentence) -> list[tuple[Phrase, Phrase]]:
    """One phrase for each head, with the predicate that it belongs to."""
    predications = find_predications(sentence)
    found: dict[int, tuple[Phrase, Phrase]] = {}
    for predication in predications:
        for argument in predication.arguments:
            is_own = argument.head.head == predication.predicate.head.index
            if is_own or argument.head.index not in found:
                found[argument.head.index] = argument, predication.predicate
    for predication in predications:
        predicate = predication.predicate
        if sentence.children(predicate.head, "cop") or predicate.head.relation == "xcomp":
            found[predicate.head.index] = _noun_phrase(sentence, predicate), predicate
    return [found[index] for index in sorted(found) if _can_be_generic(sentence.word(index))]


def _noun_phrase(sentence: Sentence, predicate: Phrase) -> Phrase:
    """The words "a nurse at the clinic" out of "may be a nurse at the clinic"."""
    head = predicate.head
    inside = ("det", "amod", "nummod", "compound", "flat", "nmod", "acl", "goeswith")
    outside = [child for child in sentence.children(head) if child.relation not in inside]
    return Phrase(head, sentence.subtree(head, without=outside))


def _can_be_generic(word: Word) -> bool:
    return word.upos in NOMINALS or bool(GENERIC_PRONOUNS.fullmatch(word.form.lower()))


def _is_judged(sentence: Sentence, predication: Predication) -> bool:
    head = predication.predicate.head
    has_participants = predication.arguments or sentence.children(head, "xcomp")
    if not has_participants or head.relation == "amod" or head.upos == "ADV":
        return False
    return bool(is_verbal(head) or head.upos == "ADJ" or sentence.children(head, "cop"))


def _from_copula(sentence: Sentence, predicate: Phrase) -> list[Word]:
    """The words that the corpus names a predicate by: a verb alone, or a copula and what follows it."""
    copulas = sentence.children(predicate.head, "cop")
    shown = [word for word in predicate.words if copulas and word.index >= copulas[0].index]
    return shown or [predicate.head]


def _indices(words: Iterable[Word]) -> list[int]:
    return [word.index for word in words]


def _listed(words: Iterable[Word]) -> str:
    return ",".join(str(word.index) for word in words)
