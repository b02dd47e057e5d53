"""How a lead decides each of a task's labels: what they are asked, and the gold that their reply makes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from proxy_tasks.analysis import decimal
from proxy_tasks.errors import InputError
from proxy_tasks.questions import Choice, Duration, Judgement, Option, Question, Scale
from proxy_tasks.questions.choice import WithOptions
from proxy_tasks.questions.duration import CLASSES
from proxy_tasks.questions.judgement import CONFIDENCES
from proxy_tasks.questions.sets import LONGEST_PHRASE
from proxy_tasks.questions.time_spans import to_minutes
from proxy_tasks.registry import configure
from proxy_tasks.task import Task

LOG_ODDS = [math.log(chance / (1 - chance)) for chance in (0.55, 0.65, 0.75, 0.85, 0.95)]
"""The score of a yes at each confidence: the middles of five equal steps from even odds to certainty."""


@dataclass(frozen=True)
class Ruling:
    """For most kinds, a lead answers the annotators' question, and the answer is the gold."""

    question: Question

    def read(self, reply: Mapping[str, Any]) -> Any:
        own = {column: reply.get(column) for column in self.question.columns}
        return self.question.clean(own)[self.question.name]

    def reply_for(self, gold: Any) -> dict[str, Any] | None:
        """The reply that comes nearest to this gold, if a lead could give one."""
        with suppress(InputError):
            return None if gold is None else self._reply_for(gold)
        return None

    def _reply_for(self, gold: Any) -> dict[str, Any]:
        return {self.question.name: self.question.parse(gold)}

    def wording(self, gold: Any) -> str:
        if isinstance(gold, list):
            return ", ".join(map(self.wording, gold)) or "(none)"
        if isinstance(gold, float):
            return decimal(gold)
        offered = self.question.offered if isinstance(self.question, WithOptions) else []
        return next((option.label for option in offered if option.value == gold), str(gold))

    def vote(self, answer: Mapping[str, Any]) -> tuple[str, str] | None:
        """What an annotator's answer is a vote for, and what more it says."""
        value = answer.get(self.question.name)
        return None if value is None else (self.wording(value), "")


class ScaleRuling(Ruling):
    def read(self, reply: Mapping[str, Any]) -> float:
        return float(super().read(reply))

    def _reply_for(self, gold: Any) -> dict[str, Any]:
        return super()._reply_for(math.floor(gold + 0.5))


class JudgementRuling(Ruling):
    """The gold is the log odds of a yes, so a lead's yes or no is put on that scale."""

    def read(self, reply: Mapping[str, Any]) -> float:
        verdict, confidence = self.question.clean(reply).values()
        return LOG_ODDS[confidence] * (1 if verdict == "yes" else -1)

    def _reply_for(self, gold: Any) -> dict[str, Any]:
        nearest = min(range(len(LOG_ODDS)), key=lambda level: abs(LOG_ODDS[level] - abs(gold)))
        return dict(zip(self.question.columns, ("yes" if gold > 0 else "no", nearest), strict=True))

    def wording(self, gold: Any) -> str:
        verdict, confidence = self._reply_for(gold).values()
        return f"{verdict}, {CONFIDENCES[confidence]} ({decimal(gold)})"

    def vote(self, answer: Mapping[str, Any]) -> tuple[str, str] | None:
        verdict, confidence = map(answer.get, self.question.columns)
        return None if verdict is None or confidence is None else (verdict, CONFIDENCES[confidence])


@dataclass(frozen=True)
class DurationRuling(Ruling):
    """The gold is a class, so the lead picks one."""

    duration: Duration

    @classmethod
    def of(cls, asked: Duration) -> "DurationRuling":
        medium, long = asked.medium_from, asked.long_from
        hints = f"Under {medium}", f"From {medium}, and under {long}", f"{long} or more"
        options: list[str | Option] = [Option(a, a, b) for a, b in zip(CLASSES, hints, strict=True)]
        return cls(Choice(name=asked.name, prompt=asked.prompt, options=options), asked)

    def vote(self, answer: Mapping[str, Any]) -> tuple[str, str] | None:
        lower, upper = map(answer.get, self.duration.columns)
        if lower is None or upper is None:
            return None
        middle = np.array([(to_minutes(lower) + to_minutes(upper)) / 2])
        return self.duration.classify(middle)[0], f"{lower} to {upper}"


class TypedLabel(Question, kw_only=True, tag="phrases"):
    """For a label that no question anywhere offers."""

    title = "Typed label"

    most: int = 1

    def parse(self, value: Any) -> str:
        label = value[0] if isinstance(value, list) and len(value) == 1 else value
        if not isinstance(label, str) or "\0" in label or not 0 < len(label.strip()) <= LONGEST_PHRASE:
            raise InputError(f"type one label, of up to {LONGEST_PHRASE} characters")
        return label.strip()


class TypedRuling(Ruling):
    def _reply_for(self, gold: Any) -> dict[str, Any]:
        return {self.question.name: [self.question.parse(gold)]}


def rulings(task: Task, fields: Mapping[str, Any]) -> dict[str, Ruling]:
    """For each of an item's labels. One that nobody is asked for is put as the reference task puts it."""
    borrowed = configure(task.reference_task, {}).asked if task.reference_task else []
    listed = [question for question in task.questions() if isinstance(question, WithOptions)]
    questions = {question.name: question for question in (*borrowed, *listed, *task.ask(fields))}
    return {spec.name: _ruling(spec.name, questions.get(spec.name)) for spec in task.gold_specs()}


def _ruling(name: str, question: Question | None) -> Ruling:
    match question:
        case None:
            return TypedRuling(TypedLabel(name=name, prompt=f"What is its {name.replace('_', ' ')}?"))
        case Duration():
            return DurationRuling.of(question)
        case Judgement():
            return JudgementRuling(question)
        case Scale():
            return ScaleRuling(question)
    return Ruling(question)
