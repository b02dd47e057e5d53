"""The questions that only the preposition tasks ask."""

from collections.abc import Mapping
from typing import Any

from agreement import summarize
from proxy_tasks.answers import Answers
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.hierarchy import SUPERSENSES, pair_hierarchy, parse_supersense
from proxy_tasks.questions import Phrases, Question
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.questions.choice import Labelled, fold
from proxy_tasks.questions.sets import parse_phrases

NONE = "None"


class Supersense(Labelled, kw_only=True, tag="supersense"):
    """A scene role and a function, picked by an expert."""

    title = "Supersense"

    def widget(self) -> dict[str, Any]:
        options = [
            {"value": name, "hint": one.gloss, "parent": one.parent} for name, one in SUPERSENSES.items()
        ]
        return {**super().widget(), "options": options}

    def parse(self, value: Any) -> str:
        return parse_supersense(value)

    def agreement(self, answers: Answers) -> dict[str, Any]:
        hierarchy = pair_hierarchy(set(answers.columns[self.name]))
        return summarize(self.ratings(answers), "hierarchy", hierarchy=hierarchy).as_dict()


class LentLabel(Labelled, kw_only=True, tag="lent_label"):
    """The label of the neighbour that someone picked. Nobody is asked for it."""

    title = "Lent label"

    def parse(self, value: Any) -> str:
        return NONE if fold(str(value)) == "none" else parse_supersense(value)


class Neighbor(Question, kw_only=True, tag="choice"):
    """One of an item's neighbours, by its rank from 1, or none."""

    title = "Neighbour"

    examples: list[dict[str, Any]] = []
    """Each neighbour's `value`, `label` and `marks`, best first. The page shuffles them."""

    def widget(self) -> dict[str, Any]:
        widget = super().widget()
        options = [*widget.pop("examples"), {"value": "none", "label": "None of these"}]
        return {**widget, "options": options}

    def parse(self, value: Any) -> str:
        choice = fold(str(value))
        if choice != "none" and all(choice != example["value"] for example in self.examples):
            raise InputError(f"“{value!s:.60}” is neither none nor a number from 1 to {len(self.examples)}")
        return choice


class Substitutes(Phrases, kw_only=True, tag="phrases"):
    """Typed replacements for a word. The page shows the sentence with each in its place."""

    replaces: str = ""

    def parse(self, value: Any) -> list[str]:
        typed = [part for phrase in parse_phrases(value) for part in phrase.split(",") if part.strip()]
        phrases = super().parse(typed)
        if self.replaces in phrases:
            raise InputError(f"“{self.replaces}” is the word itself; give something that could replace it")
        return phrases


class TickedSubstitutes(Substitutes, kw_only=True, tag="substitutes"):
    """Options to tick, and room to write in others. The page shuffles them, and sends the order it showed."""

    options: list[str] = []

    @property
    def columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_shown"

    @property
    def scored_columns(self) -> tuple[str, ...]:
        return (self.name,)

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        column = self.columns[1]
        shown = {} if is_blank(cells.get(column)) else {column: parse_cell(cells, column, parse_phrases)}
        return super().clean(cells) | shown
