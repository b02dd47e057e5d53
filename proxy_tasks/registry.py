"""The tasks that a study can use. Another package adds one with a `sluice.tasks` entry point."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import msgspec

from proxy_tasks.compounds.task import Compounds
from proxy_tasks.custom.task import ChoiceTask, CustomTask
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.task import ArgumentGenericity, PredicateGenericity
from proxy_tasks.possession.task import Possession
from proxy_tasks.prepositions.neighbor_task import NeighborSelection
from proxy_tasks.prepositions.substitute_tasks import SubstituteGeneration, SubstituteSelection
from proxy_tasks.prepositions.supersense_task import SupersenseTask
from proxy_tasks.situations.task import SituationFeatures, Situations
from proxy_tasks.task import Task

BUILT_IN: list[type[Task]] = [
    ChoiceTask,
    Possession,
    ArgumentGenericity,
    PredicateGenericity,
    SupersenseTask,
    SubstituteGeneration,
    SubstituteSelection,
    NeighborSelection,
    Situations,
    SituationFeatures,
    Compounds,
    CustomTask,
]


@cache
def task_types() -> dict[str, type[Task]]:
    added = [entry.load() for entry in entry_points(group="sluice.tasks")]
    return {task.name: task for task in BUILT_IN + added}


def task_type(name: str) -> type[Task]:
    try:
        return task_types()[name]
    except KeyError:
        raise InputError(f"There is no task “{name}”. Choose from {', '.join(task_types())}.") from None


def configure(name: str, settings: Mapping[str, Any]) -> Task:
    try:
        return msgspec.convert(settings, task_type(name))
    except msgspec.ValidationError as error:
        raise InputError(f"The {name} task's settings are wrong: {explain(error)}.") from None


def explain(error: msgspec.ValidationError) -> str:
    """msgspec's message in a settings file's terms, counting from one."""
    message = re.sub(r"\[(\d+)\]", lambda match: f" no. {int(match[1]) + 1}", str(error))
    for jargon, plain in (
        ("Object missing required field", "it needs"),
        ("Object contains unknown field", "there is no setting"),
        ("`array` of length >=", "a list of at least"),
        (" - at `$.", ", in `"),
    ):
        message = message.replace(jargon, plain)
    return message
