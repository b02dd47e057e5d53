"""Guessing what a table's columns hold. The lead sees the guess, and may change it."""

import re
from collections.abc import Mapping, Sequence

from annotation_app.domain.importing import reading
from proxy_tasks.corpora.answer_tables import DOUBTFUL, NOT_ANNOTATORS
from proxy_tasks.corpora.batch_answers import AnswerColumns
from proxy_tasks.corpora.batch_results import OFFER
from proxy_tasks.corpora.headers import ANSWER, INPUT, is_batch_results
from proxy_tasks.corpora.mapping import KEEP, LEAVE_OUT, ColumnMapping
from proxy_tasks.highlights import occurrences
from proxy_tasks.questions.choice import WithOptions
from proxy_tasks.task import Task

Columns = Mapping[str, Sequence[str]]
"""Each column's first values."""

_IDS = "id, item id, item, item no., item number, sentence id, sent id, no., nr., number, #, key"
# Likeliest first. These also show which row is the header, so none is a common value.
OTHER_NAMES = {
    "id": _IDS,
    "item": _IDS,
    "text": "sentence, sent, utterance, stimulus, clause, example, passage, tweet, content, headline",
    "target": "target word, word, keyword, highlight, preposition, verb, predicate",
    "annotator": "worker, worker id, annotator id, rater, coder, judge, participant",
}
ANSWER_NAMES = ("label", "answer", "response", "judgement", "judgment", "rating", "category", "class", "tag")


def _bare(name: str) -> str:
    return re.sub(r"[^\w#]|_", "", name.removeprefix(INPUT).casefold())


def header_hints(task: Task, what: str) -> list[str]:
    names = reading.column_names(task, what)
    return [
        *names,
        *(other for name in names if name in OTHER_NAMES for other in OTHER_NAMES[name].split(", ")),
    ]


def guess(task: Task, what: str, columns: Columns) -> dict[str, str]:
    """A name, `KEEP` or `LEAVE_OUT` for every column that a lead may want to map."""
    if not is_batch_results(columns):
        return _item_table(task, columns) if what == "items" else _answer_table(task, columns)
    inputs = {column: values for column, values in columns.items() if column.startswith(INPUT)}
    if what == "items":
        return _item_table(task, inputs, repeats=True)
    return _assignment_inputs(task, inputs) | _assignment_answers(task, columns)


class _Guess:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.names: dict[str, str] = {}

    def take(self, column: str, name: str) -> None:
        if column in self.columns and column not in self.names and name not in self.names.values():
            self.names[column] = name

    def first_of(self, spellings: Sequence[str], name: str) -> None:
        for spelling in map(_bare, spellings):
            for column in self.columns:
                if _bare(column) == spelling:
                    self.take(column, name)

    def by_name(self, names: Sequence[str]) -> None:
        for name in names:
            self.first_of([name], name)

    def by_other_names(self, names: Sequence[str]) -> None:
        for name in names:
            self.first_of(OTHER_NAMES[name].split(", "), name)

    def longest_as_text(self) -> None:
        free = [column for column in self.columns if column not in self.names and column != INPUT + OFFER]
        if free:
            self.take(max(free, key=lambda column: sum(map(len, self.columns[column]))), "text")

    def values(self, name: str) -> Sequence[str]:
        return next((self.columns[column] for column, own in self.names.items() if own == name), ())

    def take_back(self, name: str) -> None:
        self.names = {column: own for column, own in self.names.items() if own != name}


def _item_table(task: Task, columns: Columns, *, repeats: bool = False) -> dict[str, str]:
    found = _Guess(columns)
    found.by_name(reading.item_names(task))
    for alias, name in task.renamed_columns.items():
        found.first_of([alias], name)
    if "use_as" in found.names.values():
        found.by_name(task.answer_columns)
    else:
        found.take_back("explanation")
    named = set(found.names.values())
    needs_text = not task.text_columns or not named.issuperset(task.text_columns)
    found.by_other_names([*["text"] * needs_text, "id", *["target"] * ("target" in task.item_columns)])
    if needs_text:
        found.longest_as_text()
    ids, texts, targets = map(found.values, ("id", "text", "target"))
    items = len(set(zip(*columns.values(), strict=True))) if repeats else len(ids)
    if "id" not in named and len(set(filter(None, ids))) < items:
        found.take_back("id")
    pairs = zip(texts, targets, strict=False)
    if "target" not in named and not all(occurrences(text, word) for text, word in pairs if word):
        found.take_back("target")
    return dict.fromkeys(columns, KEEP) | found.names


def _answer_table(task: Task, columns: Columns) -> dict[str, str]:
    found = _Guess(columns)
    found.by_name(reading.column_names(task, "answers"))
    found.by_other_names(["item", "annotator", "text"])
    if found.values("annotator"):
        if not any(map(found.values, task.answer_columns)):
            found.first_of(ANSWER_NAMES, task.answer_columns[0])
        return dict.fromkeys(columns, LEAVE_OUT) | found.names
    is_no_person = {
        column: NOT_ANNOTATORS.fullmatch(column) or DOUBTFUL.fullmatch(column) for column in columns
    }
    return {column: LEAVE_OUT if is_no_person[column] else KEEP for column in columns} | found.names


def _assignment_inputs(task: Task, inputs: Columns) -> dict[str, str]:
    """As they would be read for items, so that the answers find those."""
    names = _item_table(task, inputs, repeats=True)
    useful = {"id": "item"} | {name: name for name in ("text", *task.item_columns)}
    return {column: useful.get(name, KEEP) for column, name in names.items()} or {"HITId": "item"}


def _assignment_answers(task: Task, columns: Columns) -> dict[str, str]:
    fields = [column for column in columns if column.startswith(ANSWER)]
    # Failing a name, the first question is the only group of fields, or the only one that has its options.
    groups = {field.removeprefix(ANSWER).partition(".")[0] for field in fields}
    first = task.recorded[0]
    if len(groups) > 1 and isinstance(first, WithOptions):
        groups = {
            field.removeprefix(ANSWER).partition(".")[0]
            for field in fields
            if first.find_option(field.rpartition(".")[2]) or any(map(first.find_option, columns[field]))
        }
    for mapping in ({}, {ANSWER + group: first.columns[0] for group in groups if len(groups) == 1}):
        if found := AnswerColumns(task.recorded, ColumnMapping(mapping)).fields_by_name(tuple(fields)):
            break
    return dict.fromkeys(fields, LEAVE_OUT) | {field: name for name in found for field in found[name]}
