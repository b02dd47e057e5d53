from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from proxy_tasks.analysis import Analysis
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.compounds import dataset, items
from proxy_tasks.compounds.actions import ExtractCandidates, LabelTreebank
from proxy_tasks.compounds.inventory import Frame, Name, frames_of
from proxy_tasks.compounds.questions import DROP, FRAME_ELEMENT, TYPE, CompoundType, FrameElement, Paraphrase
from proxy_tasks.compounds.statistics_page import statistics_page
from proxy_tasks.compounds.treebanks import compound_rows
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.errors import InputError
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.shared_models import shared_models
from proxy_tasks.questions import Option, Question
from proxy_tasks.task import GoldSpec, Layout, Preparer, Record, Task
from proxy_tasks.workshop import Action, Workshop

TYPES: list[str | Option] = [
    Option("PN", "The second word names the action, or its doer", "Nominalization, as in “bird migration”"),
    Option("PD", "A linking verb is left out", "Predicate deletion, as in “stone wall”: made of stone"),
]


def _element_question(frames: list[Frame] | None = None) -> FrameElement:
    return FrameElement(name=FRAME_ELEMENT, prompt="How does {modifier} relate to {head}?", frames=frames)


class Compounds(Task, kw_only=True):
    name = "compounds"
    title = "Noun compounds"
    summary = "Which FrameNet frame element links the two nouns of a compound, such as “student protest”?"
    item_help = (
        "The text is the compound, such as `student protest`, and `sentence` may show it in use. "
        "The frames that its head can evoke come from the FrameNet and WordNet that NLTK has installed."
    )
    corpus_help = (
        "Candidates from FrameNet. Give lists of attested compounds (modifier, head, label) to filter them, "
        "and `framenet_v17.zip` unless NLTK has installed it on the server."
    )
    item_columns = items.COLUMNS
    prepared_columns = items.CARRIED
    working_columns = ("inventory", "definition", "examples", "highlights")
    renamed_columns = {"compound": "text", "w1": "modifier", "w2": "head"}
    text_columns = ("modifier", "head")
    adjustable = ("generalize_to",)

    ask_paraphrase: Annotated[bool, Meta(title="Offer a field for a paraphrase")] = True
    generalize_to: Annotated[
        list[Name],
        Meta(
            title="Frames to generalize to",
            description="One on each line, such as Intentionally_act. With none, an element is generalized "
            "as far as it inherits.",
        ),
    ] = []

    def questions(self) -> Sequence[Question]:
        kind = CompoundType(name=TYPE, prompt="How is the compound formed?", options=TYPES)
        return [_element_question(), kind]

    def side_questions(self) -> Sequence[Question]:
        paraphrase = Paraphrase(name="paraphrase", prompt="Say it in other words.", required=False)
        return [paraphrase] if self.ask_paraphrase else []

    def ask(self, fields: Mapping[str, Any]) -> Sequence[Question]:
        return [_element_question(frames_of(fields)), *self.asked[1:]]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        return items.read_fields(text, cells)

    def present(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        return items.present(text, fields)

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        return (("item", row) for row in compound_rows(sentences))

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        from proxy_tasks.compounds.extraction import read_corpus

        return (("item", row) for row in read_corpus(paths))

    def preparer(self, workshop: Workshop) -> Preparer:
        from proxy_tasks.compounds.lexicon import Lexicon

        lexicon = Lexicon()

        def prepare(row: Mapping[str, Any]) -> dict[str, Any]:
            try:
                return lexicon.columns(row["head"], row.get("proposed", ""))
            except InputError as error:
                raise InputError(f"Nothing was imported. “{row['text']:.60}”: {error}") from None

        return lambda rows: [prepare(row) for row in rows]

    def gold_specs(self) -> list[GoldSpec]:
        element, kind = super().gold_specs()
        return [element, kind._replace(required=False)]

    def conclude(self, workshop: Workshop, answers: Answers) -> dict[str, Gold]:
        """A compound that is dropped gets no type from those who would have kept it."""
        given = [answers.to(question.columns) for question in self.questions()]
        if not all(given):
            return {}
        element, kind = (question.gold(own) for question, own in zip(self.questions(), given, strict=True))
        stays = ~np.isin(kind.items, element.items[element.columns[FRAME_ELEMENT] == DROP])
        columns = {name: list(compress(values, stays)) for name, values in kind.columns.items()}
        confidence = None if kind.confidence is None else kind.confidence[stays]
        kind = Gold(kind.items[stays], columns, kind.unanimous[stays], kind.method, confidence=confidence)
        return {FRAME_ELEMENT: element, TYPE: kind}

    def models(self) -> list[Model]:
        from proxy_tasks.compounds.models import ElementRanker, reading

        return [ElementRanker(), *shared_models(reading)]

    def actions(self) -> list[type[Action]]:
        return [LabelTreebank, ExtractCandidates]

    def layouts(self) -> dict[str, Layout]:
        generalized = partial(dataset.generalized_layout, self.generalize_to)
        return {
            "dataset": Layout("The kept compounds, in the paper's eight fields", dataset.papers_layout, True),
            "generalized": Layout("The kept compounds, with generalized elements", generalized, True),
        }

    def analyses(self) -> dict[str, Analysis]:
        return {"statistics": Analysis("Statistics", partial(statistics_page, self.generalize_to))}
