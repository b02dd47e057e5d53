"""Writing supersenses into the treebank that their targets came from, as CoNLL-U-Lex."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.files import TextFile
from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.expressions import (
    Expression,
    category,
    find_expressions,
    is_infinitive_marker,
    is_possessive,
)
from proxy_tasks.prepositions.hierarchy import parse_supersense, role_and_function
from proxy_tasks.prepositions.targets import ADPOSITIONAL, Lexical, is_annotated, lexical, target_id

_CONLLU_COLUMNS = 10
_LEXCATS = {"NOUN": "N", "PROPN": "N", "VERB": "V", "PART": "ADV", "CONJ": "CCONJ", "_": "X"}


def label_treebank(path: Path, labels: Mapping[str, str | None]) -> Iterator[str]:
    """The file's lines, with their endings. `labels` are by item id, and those of other files are ignored.

    A target whose label is None loses any that it had, which would otherwise pass for an inferred one.
    In a sentence with lexical annotation only the labelled words change. Any other sentence gains the nine
    columns, in which nouns and verbs have no supersense.
    """
    words = (columns for sentence in read_conllu(path) for columns in _columns(sentence, labels))
    for line in TextFile(path).lines():
        content = line.rstrip()
        if not content or line.startswith("#"):
            yield line
            continue
        fields = content.split("\t")
        old = fields[_CONLLU_COLUMNS:]
        # Ranges such as 3-4 and empty nodes such as 8.1 take no part in lexical annotation.
        new = next(words) if fields[0].isdigit() else old or Lexical()
        ending = line[len(line.rstrip("\r\n")) :]
        yield line if list(new) == old else "\t".join([*fields[:_CONLLU_COLUMNS], *new]) + ending


def _columns(sentence: Sentence, labels: Mapping[str, str | None]) -> list[Lexical]:
    if any(len(word.extra) not in (0, len(Lexical._fields)) for word in sentence.words):
        raise InputError(
            f"{sentence.place}: CoNLL-U has 10 columns and CoNLL-U-Lex 19, but this has neither."
        )
    targets = {word: labels[key] for word in sentence.words if (key := target_id(sentence, word)) in labels}
    labelled = {word: label for word, label in targets.items() if label}
    if is_annotated(sentence):
        cleared = targets.keys() - labelled.keys()
        columns = [_cleared(lexical(word)) if word in cleared else lexical(word) for word in sentence.words]
    else:
        columns = _analysed(sentence, list(labelled))
    for word, label in labelled.items():
        columns[word.index - 1] = _with_label(sentence, word, columns[word.index - 1], label)
    return columns


def _with_label(sentence: Sentence, word: Word, columns: Lexical, label: str) -> Lexical:
    if columns.smwe != "_" and not columns.smwe.endswith(":1"):
        raise InputError(
            f"{sentence.place}: word {word.index} continues a multiword expression and takes no supersense."
        )
    role, function = (f"p.{name}" for name in role_and_function(parse_supersense(label)))
    lexcat = columns.lexcat if columns.lexcat in ADPOSITIONAL else category(sentence, [word])
    columns = columns._replace(lexcat=lexcat, ss=role, ss2=function)
    if columns.lexlemma == "_":
        columns = columns._replace(lexlemma=_lexlemma([word]))
    return _retagged(columns)


def _cleared(columns: Lexical) -> Lexical:
    return _retagged(columns._replace(ss="_", ss2="_"))


def _retagged(columns: Lexical) -> Lexical:
    return columns if columns.lextag == "_" else _tagged(columns, columns.lextag.partition("-")[0])


def _analysed(sentence: Sentence, labelled: list[Word]) -> list[Lexical]:
    """The columns for a sentence that had none, with the same targets as `target_rows` finds in it."""
    is_parsed = all(word.deprel != "_" and word.upos != "_" for word in sentence.words)
    found = find_expressions(sentence) if is_parsed else ()
    targets: dict[Word, Expression] = {word: [word] for word in labelled}
    targets |= {words[0]: words for words in found if not targets.keys() & words[1:]}
    columns = [_ordinary(sentence, word) for word in sentence.words]
    groups = count(1)
    for first in sorted(targets, key=lambda word: word.index):
        words = targets[first]
        head = Lexical(lexcat=category(sentence, words), lexlemma=_lexlemma(words))
        if len(words) == 1:
            columns[first.index - 1] = _tagged(head, "O")
            continue
        group = next(groups)
        columns[first.index - 1] = _tagged(head._replace(smwe=f"{group}:1"), "B")
        for position, word in enumerate(words[1:], 2):
            columns[word.index - 1] = Lexical(smwe=f"{group}:{position}", lextag="I_")
    return columns


def _ordinary(sentence: Sentence, word: Word) -> Lexical:
    """A word that is no target. The format has ?? for a preposition that can be given no supersense."""
    if word.upos == "ADP" or is_possessive(word):
        return _tagged(Lexical(lexcat=category(sentence, [word]), lexlemma=_lexlemma([word]), ss="??"), "O")
    lexcat = "INF" if is_infinitive_marker(word) else _LEXCATS.get(word.upos, word.upos)
    return _tagged(Lexical(lexcat=lexcat, lexlemma=_lexlemma([word])), "O")


def _lexlemma(words: Expression) -> str:
    return " ".join(word.base_form for word in words)


def _tagged(columns: Lexical, position: str) -> Lexical:
    supersenses = "|".join(name for name in dict.fromkeys([columns.ss, columns.ss2]) if name != "_")
    return columns._replace(lextag="-".join(filter(None, [position, columns.lexcat, supersenses])))
