"""Stored answers and labels in the words that annotators read. Files keep the stored values."""

from collections.abc import Mapping, Sequence
from typing import Any

from proxy_tasks.analysis import decimal
from proxy_tasks.questions import Judgement
from proxy_tasks.questions.choice import WithOptions
from proxy_tasks.questions.judgement import CONFIDENCES
from proxy_tasks.task import Task


def by_column(task: Task, fields: Mapping[str, Any] | None = None) -> dict[str, dict[Any, str]]:
    """The wording of each column's values: as put for the item with these `fields`, or else in general."""
    found: dict[str, dict[Any, str]] = {}
    for question in [*task.recorded, *(() if fields is None else task.ask(fields))]:
        if isinstance(question, WithOptions):
            found[question.name] = {option.value: option.label for option in question.offered}
        elif isinstance(question, Judgement):
            found[question.columns[1]] = dict(enumerate(CONFIDENCES))
    return found


def of_cells(
    task: Task, fields: Mapping[str, Any], cells: Mapping[str, Any], columns: Sequence[str]
) -> list[str]:
    """These columns of an answer to an item, or of its gold."""
    words = by_column(task, fields)
    return [of_value(cells.get(column), words.get(column, {})) for column in columns]


def of_value(value: Any, words: Mapping[Any, str] = {}) -> str:
    if isinstance(value, list):
        return ", ".join(of_value(one, words) for one in value) or "(none)"
    if isinstance(value, float):
        return decimal(value)
    if isinstance(value, str | int) and value in words:
        return words[value]
    return "" if value is None else str(value)
