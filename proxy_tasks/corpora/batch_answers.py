"""The `Answer.*` columns of a results file, in whichever shape its template left them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from proxy_tasks.corpora.batch_results import (
    ABOUT,
    APPROVED,
    REJECTED,
    Inputs,
    flattened,
    is_approved,
    is_rejected,
    worker,
)
from proxy_tasks.corpora.headers import ANSWER, fold_name
from proxy_tasks.corpora.mapping import ColumnMapping
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.questions import Question
from proxy_tasks.questions.base import is_blank
from proxy_tasks.questions.choice import WithOptions
from proxy_tasks.questions.sets import SetQuestion

_TICKS = {"true": True, "on": True, "false": False}


def _field(column: str) -> str:
    """A tick box with no value of its own is saved as `Answer.name.on`."""
    return column.removeprefix(ANSWER).removesuffix(".on")


def _members(value: Any) -> Any:
    """Turkle writes the values of fields that share a name as a Python list."""
    if isinstance(value, str) and value.startswith(("['", '["')):
        for decode in (msgspec.json.decode, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return [member for member in decode(value) if not is_blank(member)] or None
    return value


class AnswerColumns:
    """Gathers an assignment's fields into the columns of a task's questions."""

    def __init__(self, questions: Sequence[Question], mapping: ColumnMapping) -> None:
        self._mapping = mapping
        self.columns = [column for question in questions for column in question.columns]
        self._folded = {fold_name(column): column for column in self.columns}
        self._with_options = {q.name: q for q in questions if isinstance(q, WithOptions)}
        self._sets = {question.name for question in questions if isinstance(question, SetQuestion)}
        self.fields_by_name = lru_cache(self._fields_by_name)

    def _fields_by_name(self, columns: tuple[str, ...]) -> dict[str, list[str]]:
        """The fields that fill each column of a question: those that match it most closely."""
        matches: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for column in columns:
            if column.startswith(ANSWER):
                for distance, name in enumerate(self._readings(column)):
                    if name in self.columns:
                        matches[name][distance].append(column)
                        break
        return {name: found[min(found)] for name, found in matches.items()}

    def _readings(self, column: str) -> list[str | None]:
        """What a field may answer, likeliest first: as mapped, or by its name, group, ending or option."""
        if (given := self._mapping.name_for(column)) is not None:
            return [given]
        field = _field(column)
        parts = field, field.partition(".")[0], field.rpartition(".")[2]
        offering = [name for name, question in self._with_options.items() if field in question.exact]
        named = [self._folded.get(fold_name(part)) for part in parts]
        return [None, *named, offering[0] if len(offering) == 1 else None]

    def _option(self, name: str, column: str) -> str | None:
        """The option that a field stands for, as `Answer.sad` or `Answer.mood.sad` does."""
        question, field = self._with_options.get(name), _field(column)
        if not question or field == name:
            return None
        endings = field, field.partition(".")[2], field.rpartition(".")[2]
        return next(filter(None, map(question.find_option, endings)), None)

    def read(self, cells: dict[str, Any]) -> dict[str, Any]:
        return {
            name: self._value(name, {column: self._cell(name, cells[column]) for column in columns})
            for name, columns in self.fields_by_name(tuple(cells)).items()
        }

    def _cell(self, name: str, value: Any) -> Any:
        if value == "{}" and not self._option(name, value):
            return None
        return _members(value) if name in self._sets else value

    def _value(self, name: str, fields: dict[str, Any]) -> Any:
        filled = {column: value for column, value in fields.items() if not is_blank(value)}
        if not filled:
            return None
        ticks = {column: _TICKS.get(str(value).strip().casefold()) for column, value in filled.items()}
        first = next(iter(fields))
        is_box_for_each_option = len(fields) > 1 or self._option(name, first)
        if is_box_for_each_option and None not in ticks.values():
            ticked = [column for column, is_ticked in ticks.items() if is_ticked]
            values = [self._option(name, c) or _field(c).rpartition(".")[2] for c in ticked]
        elif len(filled) == 1 and not isinstance(value := next(iter(filled.values())), list):
            return value
        else:
            values = [
                one for value in filled.values() for one in (value if isinstance(value, list) else [value])
            ]
        # Several values for a question that takes one are left for it to refuse.
        return values if name in self._sets or values[1:] else next(iter(values), None)


def assignment_answers(
    rows: Iterable[Row], inputs: Inputs, answers: AnswerColumns, *, with_rejected: bool
) -> Iterator[Row]:
    """Rows of an answer table. Without an id among the inputs, `ABOUT` describes the item."""
    is_understood, row, cells = False, None, {}
    for row in rows:
        cells = flattened(row)
        given = answers.read(cells)
        is_understood = is_understood or bool(given)
        about, key = inputs.read(row)
        annotator = str(about.pop("annotator", None) or worker(cells)).strip()
        item = {"item": str(about["id"]).strip()} if "id" in about else {"item": key, ABOUT: about}
        if is_rejected(row.cells):
            mark = {APPROVED if with_rejected else REJECTED: True}
        else:
            mark = {APPROVED: True} if is_approved(row.cells) else {}
        yield Row(row.place, {**item, "annotator": annotator, **given, **mark})
    if row and not is_understood:
        offered = ", ".join(column for column in cells if column.startswith(ANSWER))
        raise InputError(
            f"{row.place.partition(', ')[0]}: map its answers to {', '.join(answers.columns)}. "
            f"They are {offered:.300}."
        )
