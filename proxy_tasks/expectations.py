"""The known answers of practice, test and check items, and marking people's answers against them."""

from collections.abc import Mapping
from typing import Any

from proxy_tasks.errors import InputError
from proxy_tasks.questions import Question
from proxy_tasks.task import Task

Cells = Mapping[str, Any]


def read(task: Task, cells: Cells, fields: Cells) -> dict[str, Any]:
    """The expected answer in an item's row. It may leave questions out, and never needs a confidence."""
    expected: dict[str, Any] = {}
    for question in _markable(task, fields):
        if question.is_answered(cells):
            expected |= question.read_expected(cells)
    if not expected:
        columns = " or ".join(question.columns[0] for question in task.questions())
        raise InputError(f"this item needs its expected answer, in the column {columns}")
    return expected


def is_met(task: Task, fields: Cells, expected: Cells, answer: Cells) -> bool:
    return all(
        question.columns[0] in answer and question.meets(expected, answer)
        for question in _expected_of(task, fields, expected)
    )


def in_words(task: Task, fields: Cells, expected: Cells) -> list[dict[str, str]]:
    return [
        {"prompt": question.prompt, "answer": question.in_words(expected)}
        for question in _expected_of(task, fields, expected)
    ]


def _markable(task: Task, fields: Cells) -> list[Question]:
    return [*task.ask(fields), *(question for question in task.recorded if question.name in task.inferred)]


def _expected_of(task: Task, fields: Cells, expected: Cells) -> list[Question]:
    return [question for question in _markable(task, fields) if question.columns[0] in expected]
