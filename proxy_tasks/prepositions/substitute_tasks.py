"""Two crowds: one writes replacements for a preposition, and the next ticks those that keep the meaning."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import Meta

from proxy_tasks.analysis import Analysis
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.cells import parse_yes_no
from proxy_tasks.prepositions.base_task import INSTANCE_COLUMNS, KNOWN, ProxyTask
from proxy_tasks.prepositions.instances import cell, fold_words
from proxy_tasks.prepositions.questions import Substitutes, TickedSubstitutes
from proxy_tasks.prepositions.reference import gold_corpus
from proxy_tasks.prepositions.substitute_actions import FROM_REFERENCE, BuildSelection, MixInReference
from proxy_tasks.prepositions.substitutes import count_ticks
from proxy_tasks.prepositions.substitutes_page import substitutes_page
from proxy_tasks.questions import Question
from proxy_tasks.questions.base import parse_cell
from proxy_tasks.questions.sets import parse_phrases
from proxy_tasks.task import GoldSpec
from proxy_tasks.workshop import Action, Workshop

MOST_TICKED = 100
INFERRED = GoldSpec("supersense", ("supersense", "supersense_likeliest", "supersense_probability"))


class SubstituteTask(ProxyTask, kw_only=True):
    item_columns: ClassVar[tuple[str, ...]] = (*INSTANCE_COLUMNS, KNOWN, FROM_REFERENCE)
    working_columns = (FROM_REFERENCE, "options")
    adjustable: ClassVar[tuple[str, ...]] = ("least_probability",)

    least_probability: Annotated[
        float,
        Meta(
            ge=0,
            le=1,
            title="Least probability for an inferred label",
            description="A target whose likeliest supersense falls below this stays unresolved.",
        ),
    ] = 0.5

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        is_mixed_in = cell(cells, FROM_REFERENCE) and parse_cell(cells, FROM_REFERENCE, parse_yes_no)
        return super().read_fields(text, cells) | ({FROM_REFERENCE: "yes"} if is_mixed_in else {})

    def ask(self, fields: Mapping[str, Any]) -> Sequence[Question]:
        return [msgspec.structs.replace(self.asked[0], **self.for_word(fold_words(fields["target"]), fields))]

    def for_word(self, word: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        """What the question takes from the item."""
        return {"replaces": word}

    def is_auxiliary(self, cells: Mapping[str, Any]) -> bool:
        return FROM_REFERENCE in cells

    def gold_specs(self) -> list[GoldSpec]:
        return [INFERRED, *(spec._replace(required=False) for spec in super().gold_specs())]

    def conclude(self, workshop: Workshop, answers: Answers) -> dict[str, Gold]:
        from proxy_tasks.prepositions.substitute_inference import Evidence

        given, corpus = answers.values_by_item("substitutes"), gold_corpus(workshop.reference())
        evidence, items, known = Evidence(zip(*corpus, strict=True)), [], 0
        for item, cells in workshop.items():
            is_target = not self.is_auxiliary(cells)
            if item in given and (is_target or KNOWN in cells):
                evidence.add(cells, count_ticks(given.pop(item)), cells.get(KNOWN, ""), is_target=is_target)
                known += KNOWN in cells
                if is_target:
                    items.append(item)
        if not items or not (corpus.labels or known):
            return {}
        inference = evidence.infer()
        labels = [label if p >= self.least_probability else None for label, p in inference.likeliest()]
        found = labels, inference.labels, inference.probabilities
        columns = dict(zip(INFERRED.gold_columns, found, strict=True))
        figures = {"accuracy": inference.accuracy, "accuracy_reason": inference.reason, "known": known}
        method = "naive Bayes over the distribution of substitutes"
        return {
            "supersense": Gold(np.array(items), columns, np.zeros(len(items), bool), method, figures=figures)
        }

    def analyses(self) -> dict[str, Analysis]:
        return {"substitutes": Analysis("Substitutes", substitutes_page)}


class SubstituteGeneration(SubstituteTask, kw_only=True):
    name = "substitute-generation"
    title = "Preposition substitutes: write"
    summary = "Annotators type words that could replace a preposition. The first of two steps."

    def questions(self) -> Sequence[Question]:
        prompt = "What could replace {target} and keep the meaning?"
        return [Substitutes(name="substitutes", prompt=prompt)]

    def actions(self) -> list[type[Action]]:
        return [BuildSelection, MixInReference]


class SubstituteSelection(SubstituteTask, kw_only=True):
    name = "substitute-selection"
    title = "Preposition substitutes: tick"
    summary = (
        "Annotators tick the replacements that keep the meaning, and a supersense is inferred from them."
    )
    item_help = f"{SubstituteTask.item_help} `options` may list an item's own substitutes, with `|` between."
    item_columns = (*SubstituteTask.item_columns, "options")
    prepared_columns = ("options",)
    # Each answer records the options that it was shown, so the lists may change at any time.
    adjustable = (*SubstituteTask.adjustable, "substitutes", "left_out")

    substitutes: Annotated[
        dict[str, list[str]],
        Meta(
            title="Substitutes to offer",
            description="A line for each preposition, such as “for: during, to get”.",
        ),
    ] = {}
    left_out: Annotated[
        list[str],
        Meta(title="Never offer", description="One on each line. This also trims the items' own options."),
    ] = []

    def __post_init__(self) -> None:
        super().__post_init__()
        folded: dict[str, list[str]] = {}
        for word, listed in self.substitutes.items():
            folded.setdefault(parse_phrases([word])[0], []).extend(listed)
        self.substitutes = {word: parse_phrases(listed) for word, listed in folded.items()}
        self.left_out = parse_phrases(self.left_out)

    def questions(self) -> Sequence[Question]:
        prompt = "Which of these could replace {target} and keep the meaning?"
        return [TickedSubstitutes(name="substitutes", prompt=prompt, most=MOST_TICKED)]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        own = {"options": parse_cell(cells, "options", parse_phrases)} if cell(cells, "options") else {}
        return super().read_fields(text, cells) | own

    def for_word(self, word: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        # In alphabetical order, which says nothing of how often each was written.
        options = {*fields.get("options", ()), *self.substitutes.get(word, ())} - {*self.left_out, word}
        return {"replaces": word, "options": sorted(options)}

    def actions(self) -> list[type[Action]]:
        return [MixInReference]
