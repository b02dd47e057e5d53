"""What every kind of question provides."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta

from agreement import Ratings, summarize
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.errors import AnswerError, InputError

T = TypeVar("T")

Name = Annotated[
    str,
    Meta(
        pattern=r"^[a-z][a-z0-9_]{0,39}\Z",
        title="Column name",
        description="Names the question in exports: lower-case letters, digits and underscores.",
    ),
]
Prompt = Annotated[str, Meta(min_length=1, max_length=500, title="Question")]
Hint = Annotated[str, Meta(max_length=1000, title="Hint", description="A line shown under the question.")]


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def parse_cell(cells: Mapping[str, Any], column: str, parse: Callable[[Any], T]) -> T:
    """Parse a cell that must be filled, naming its column in any error."""
    value = cells.get(column)
    if is_blank(value):
        raise AnswerError(column, "this needs an answer")
    try:
        return parse(value)
    except InputError as error:
        raise AnswerError(column, str(error)) from None


class Question(msgspec.Struct, kw_only=True, dict=True, forbid_unknown_fields=True, tag_field="kind"):
    """One field of a task. An answer is a flat mapping from its questions' columns to values."""

    title: ClassVar[str]
    level: ClassVar[str] = "nominal"
    no_label: ClassVar[str | None] = None
    """A word that its gold has in place of an empty cell, where an item is unresolved."""

    name: Name
    prompt: Prompt
    hint: Hint = ""
    required: Annotated[bool, Meta(title="Must be answered")] = True

    @property
    def is_one_label(self) -> bool:
        """Whether a model of who is right can judge its answers, unlike numbers and sets."""
        return self.level not in ("interval", "masi")

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def scored_columns(self) -> tuple[str, ...]:
        """Those of its columns that scores and results pages read. Exports have them all."""
        return self.columns

    @property
    def gold_columns(self) -> tuple[str, ...]:
        """The label or score, under the question's name, and then whatever qualifies it."""
        return (self.name,)

    def widget(self) -> dict[str, Any]:
        """What the browser needs to ask it."""
        return {**msgspec.to_builtins(self), "columns": self.columns}

    def parse(self, value: Any) -> Any:
        """The stored form of a value, as a browser sends it or as a person types it."""
        raise NotImplementedError

    def is_answered(self, cells: Mapping[str, Any]) -> bool:
        return not all(is_blank(cells.get(column)) for column in self.columns)

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return {self.name: parse_cell(cells, self.name, self.parse)}

    def parse_gold(self, value: Any) -> Any:
        """The stored form of a published label or score."""
        return self.parse(value)

    def read_expected(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """The answer that a practice or check item should get."""
        return {self.name: parse_cell(cells, self.name, self.parse)}

    def meets(self, expected: Mapping[str, Any], answer: Mapping[str, Any]) -> bool:
        """Whether an answer to this question is near enough to the expected one."""
        return bool(answer[self.name] == expected[self.name])

    def in_words(self, answer: Mapping[str, Any]) -> str:
        """An answer as an annotator would know it."""
        wording = {
            o["value"]: o.get("label") for o in self.widget().get("options", ()) if isinstance(o, dict)
        }
        value = answer[self.name]
        values = value if isinstance(value, list) else [value]
        return ", ".join(wording.get(one) or str(one) for one in values) or "none"

    def ratings(self, answers: Answers) -> Ratings:
        return answers.ratings_once(self.name, repr(self), self.build_ratings)

    def build_ratings(self, answers: Answers) -> Ratings:
        return Ratings.from_columns(answers.items, answers.annotators, answers.columns[self.name])

    def agreement(self, answers: Answers) -> dict[str, Any]:
        return summarize(self.ratings(answers), level=self.level).as_dict()

    def gold(self, answers: Answers) -> Gold:
        """Aggregate at least one answer."""
        raise NotImplementedError
