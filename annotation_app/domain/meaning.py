"""Which changes to a task's settings would alter what its stored answers mean."""

from typing import Any

import msgspec

from proxy_tasks.errors import InputError
from proxy_tasks.questions import Question
from proxy_tasks.questions.choice import Option
from proxy_tasks.task import Task

FREE_TO_CHANGE = ("prompt", "hint", "medium_from", "long_from")
"""A question's wording, and the cut-offs that are applied to its answers afterwards."""


class WouldChangeMeaning(InputError):
    """A change that only a copy of the study can take."""


def changed_settings(before: Task, after: Task) -> list[str]:
    return [
        field.encode_name
        for field in msgspec.structs.fields(before)
        if field.encode_name not in before.adjustable
        and _meaning(getattr(before, field.name)) != _meaning(getattr(after, field.name))
    ]


def unchanged_columns(before: Task, after: Task) -> set[str]:
    """The answer columns of the questions that are asked as they were."""
    earlier = [_meaning(question) for question in before.recorded]
    return {column for one in after.recorded if _meaning(one) in earlier for column in one.columns}


def _meaning(value: Any) -> Any:
    match value:
        case Question():
            fields = msgspec.structs.asdict(value)
            return type(value), {
                name: _meaning(one) for name, one in fields.items() if name not in FREE_TO_CHANGE
            }
        case Option(stored, label):  # Other words on an option could turn one answer into another.
            return (stored, label) if label and label != stored else stored
        case list() | tuple():
            return [_meaning(member) for member in value]
    return value
