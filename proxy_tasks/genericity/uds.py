"""The columns of the UDS-Genericity release (Govindarajan, Van Durme and White 2019)."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["arguments", "predicates"]

LEADING_COLUMNS = ("Split", "Annotator.ID", "Sentence.ID")


@dataclass(frozen=True)
class Property:
    name: str
    abbreviation: str

    @property
    def answer_column(self) -> str:
        return f"Is.{self.name.title()}"

    @property
    def confidence_column(self) -> str:
        return f"{self.abbreviation}.Confidence"

    @property
    def score_column(self) -> str:
        return f"{self.answer_column}.Norm"


@dataclass(frozen=True)
class Layout:
    prefix: str
    item_columns: tuple[str, ...]
    # In the order of the release's columns. The last one belongs to this unit alone.
    properties: tuple[Property, ...]

    @property
    def raw_columns(self) -> list[str]:
        answers = [name for each in self.properties for name in (each.answer_column, each.confidence_column)]
        return [*LEADING_COLUMNS, *self.item_columns, *answers]

    @property
    def normalized_columns(self) -> list[str]:
        scores = [each.score_column for each in self.properties]
        return [*LEADING_COLUMNS, f"{self.prefix}.Token", f"{self.prefix}.Span", *scores]


LAYOUTS = {
    "arguments": Layout(
        "Arg",
        ("Arg.Token", "Arg.Span", "Pred.Token", "Pred.Span", "Arg.Word", "Arg.Lemma"),
        (Property("particular", "Part"), Property("kind", "Kind"), Property("abstract", "Abs")),
    ),
    "predicates": Layout(
        "Pred",
        ("Pred.Token", "Ann.Token", "Pred.Span", "Arg.Token", "Arg.Span", "Pred.Word", "Pred.Lemma"),
        (Property("particular", "Part"), Property("dynamic", "Dyn"), Property("hypothetical", "Hyp")),
    ),
}
