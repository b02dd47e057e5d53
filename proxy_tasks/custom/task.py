from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from proxy_tasks.questions import AnyQuestion, Choice, Question, Scale
from proxy_tasks.questions.base import Prompt
from proxy_tasks.questions.choice import Options
from proxy_tasks.task import Task

CONFIDENCE = Scale(
    name="confidence",
    prompt="How sure are you?",
    required=False,
    minimum=0,
    maximum=4,
    low="not at all",
    high="totally",
)


class ChoiceTask(Task, kw_only=True):
    name = "choice"
    title = "Choose a label"
    summary = "Annotators pick one of your labels for each item."
    adjustable = ("prompt", "ask_confidence")

    labels: Annotated[Options, Meta(title="Labels")]
    prompt: Prompt = "Which fits best?"
    ask_confidence: Annotated[bool, Meta(title="Also ask how sure they are")] = False

    def questions(self) -> Sequence[Question]:
        return [Choice(name="label", prompt=self.prompt, options=self.labels)]

    def side_questions(self) -> Sequence[Question]:
        return [CONFIDENCE]

    def widgets(self) -> list[dict[str, Any]]:
        return super().widgets()[: 2 if self.ask_confidence else 1]


class CustomTask(Task, kw_only=True):
    name = "custom"
    title = "Your own questions"
    summary = "Any mix of choices, tick boxes, scales, confidence sliders, durations and typed phrases."

    own_questions: Annotated[list[AnyQuestion], Meta(min_length=1, max_length=30, title="Questions")] = (
        msgspec.field(name="questions")
    )

    def questions(self) -> Sequence[Question]:
        return self.own_questions
