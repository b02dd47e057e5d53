"""A whole number between two ends."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta

from agreement import ridits, z_scores
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.cells import parse_integer, parse_number
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import Question


def parse_point(value: Any, minimum: int, maximum: int) -> int:
    point = parse_integer(value)
    if not minimum <= point <= maximum:
        raise InputError(f"{point} is outside {minimum} to {maximum}")
    return point


class Scale(Question, kw_only=True, tag="scale"):
    title = "Scale"
    level: ClassVar[str] = "interval"

    minimum: Annotated[int, Meta(ge=-100, le=100, title="Lowest number")] = 1
    maximum: Annotated[int, Meta(ge=-100, le=100, title="Highest number")] = 5
    low: Annotated[str, Meta(max_length=100, title="Words at the low end")] = ""
    high: Annotated[str, Meta(max_length=100, title="Words at the high end")] = ""

    def __post_init__(self) -> None:
        if self.minimum >= self.maximum:
            raise InputError("a scale's minimum must be below its maximum")

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_z", f"{self.name}_ridit"

    def parse(self, value: Any) -> int:
        return parse_point(value, self.minimum, self.maximum)

    def parse_gold(self, value: Any) -> float:
        return parse_number(value)

    def meets(self, expected: Mapping[str, Any], answer: Mapping[str, Any]) -> bool:
        """Within a quarter of the scale: one point of five."""
        return bool(4 * abs(answer[self.name] - expected[self.name]) <= self.maximum - self.minimum)

    def gold(self, answers: Answers) -> Gold:
        points = np.array(answers.columns[self.name], dtype=float)
        groups = answers.by_item()
        readings = points, z_scores(answers.annotators, points), ridits(answers.annotators, points)
        columns = dict(zip(self.gold_columns, map(groups.mean, readings), strict=True))
        return Gold(groups.items, columns, groups.all_alike(points), "mean")
