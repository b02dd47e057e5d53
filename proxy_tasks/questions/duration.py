"""A lower and an upper bound on a length of time, which become a duration class."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from agreement import Ratings, bounds_kappa
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.questions.base import Name, Question, parse_cell
from proxy_tasks.questions.time_spans import MINUTES, canonical, to_minutes

CLASSES = ["short", "medium", "long"]
MediumFrom = Annotated[str, Meta(title="Medium from", description="Anything briefer is short.")]
LongFrom = Annotated[str, Meta(title="Long from", description="This and anything longer is long.")]


class Duration(Question, kw_only=True, tag="duration"):
    title = "Duration bounds"

    medium_from: MediumFrom = "6 hours"
    long_from: LongFrom = "10 months"
    bound_columns: tuple[Name, Name] | None = None

    def __post_init__(self) -> None:
        if to_minutes(self.medium_from) >= to_minutes(self.long_from):
            raise InputError(f"medium ({self.medium_from}) must start before long ({self.long_from})")

    @property
    def columns(self) -> tuple[str, ...]:
        return self.bound_columns or (f"{self.name}_lower", f"{self.name}_upper")

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_log_minutes"

    def widget(self) -> dict[str, Any]:
        units = [{"name": name, "minutes": minutes} for name, minutes in MINUTES.items()]
        # Annotators who knew the cut-offs would answer with them in mind.
        shown = {key: value for key, value in super().widget().items() if not key.endswith("_from")}
        return {**shown, "units": units}

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        lower, upper = (parse_cell(cells, column, canonical) for column in self.columns)
        if to_minutes(lower) > to_minutes(upper):
            problem = f"the lower bound, {lower}, is above the upper bound, {upper}"
            raise AnswerError(self.columns[0], problem)
        return dict(zip(self.columns, (lower, upper), strict=True))

    def parse_gold(self, value: Any) -> str:
        label = str(value).strip().lower()
        if label not in CLASSES:
            raise InputError(f"“{value!s:.60}” is not one of {', '.join(CLASSES)}")
        return label

    def read_expected(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return self.clean(cells)

    def meets(self, expected: Mapping[str, Any], answer: Mapping[str, Any]) -> bool:
        """The middle of the answer lies in the expected range, so the widest bounds are no way to pass."""
        lower, upper = (to_minutes(expected[column]) for column in self.columns)
        return lower <= sum(to_minutes(answer[column]) for column in self.columns) / 2 <= upper

    def in_words(self, answer: Mapping[str, Any]) -> str:
        return " to ".join(answer[column] for column in self.columns)

    def bounds(self, answers: Answers) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each answer's lower and upper bound, in minutes."""
        lower, upper = (answers.columns[column] for column in self.columns)
        minutes = {text: to_minutes(text) for text in {*lower, *upper}}
        return np.array([minutes[text] for text in lower]), np.array([minutes[text] for text in upper])

    def mean_minutes(self, answers: Answers) -> NDArray[np.float64]:
        lower, upper = self.bounds(answers)
        return (lower + upper) / 2

    def classify(self, minutes: NDArray[np.float64]) -> NDArray[Any]:
        cut_offs = [to_minutes(self.medium_from), to_minutes(self.long_from)]
        return np.array(CLASSES, dtype=object)[np.searchsorted(cut_offs, minutes, side="right")]

    def build_ratings(self, answers: Answers) -> Ratings:
        classes = self.classify(self.mean_minutes(answers)).tolist()
        return Ratings.from_columns(answers.items, answers.annotators, classes, order=CLASSES)

    def agreement(self, answers: Answers) -> dict[str, Any]:
        table = answers.items, answers.annotators, *self.bounds(answers)
        return {
            **super().agreement(answers),
            "bounds_kappa": bounds_kappa(*table, scale="log").as_dict(),
            "bounds_kappa_linear": bounds_kappa(*table, scale="linear").as_dict(),
        }

    def gold(self, answers: Answers) -> Gold:
        """The median answer's class: the majority's where there is one, and open on an even split."""
        minutes, groups = self.mean_minutes(answers), answers.by_item()
        ranks = 0, (groups.sizes - 1) // 2, groups.sizes // 2, groups.sizes - 1
        least, below, above, greatest = groups.ranked(minutes, *ranks)
        labels = self.classify(below)
        labels[labels != self.classify(above)] = None
        log_minutes = (np.log(below) + np.log(above)) / 2
        columns = dict(zip(self.gold_columns, (labels, log_minutes), strict=True))
        return Gold(groups.items, columns, self.classify(least) == self.classify(greatest), "median")
