from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from proxy_tasks.analysis import Analysis
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.errors import AnswerError
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.samples import Target
from proxy_tasks.questions import Question
from proxy_tasks.situations import clauses, scheme, sitent
from proxy_tasks.situations.agreement_page import agreement_page
from proxy_tasks.situations.questions import (
    ABSTRACT_ENTITY,
    FEATURES,
    PLAIN_QUESTIONS,
    SITUATION_TYPE,
    FollowUp,
)
from proxy_tasks.situations.splitting import split_sentences
from proxy_tasks.situations.types_page import types_page
from proxy_tasks.task import Preparer, Record, Task
from proxy_tasks.workshop import Workshop


class ClauseTask(Task, kw_only=True):
    item_help = (
        "Give one clause a row, in reading order, and name its `document`, so that annotators see what "
        "surrounds it. `genre` is optional."
    )
    corpus_help = "The SitEnt corpus's `annotated_corpus` folder, as a `.tar.gz` or `.zip` file."
    item_columns = clauses.COLUMNS
    prepared_columns = clauses.CONTEXT
    working_columns = clauses.CONTEXT

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        return clauses.read_clause_fields(text, cells)

    def preparer(self, workshop: Workshop) -> Preparer:
        return clauses.NeighbouringRows()

    def present(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        return clauses.glimpse(text, fields)

    def offer(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {**super().present(text, fields), "passage": clauses.passage(text, fields)}

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        return (("item", row) for row in clauses.clause_rows(split_sentences(sentences)))

    def conclude(self, workshop: Workshop, answers: Answers) -> dict[str, Gold]:
        """Where giving no answer is itself a view, everyone who answered the clause has a vote."""
        return {
            question.name: question.gold(answers)
            for question in self.questions()
            if (question is ABSTRACT_ENTITY or isinstance(question, FollowUp))
            and any(answers.columns[question.name])
        }

    def targets(self) -> list[Target]:
        return [Target(scheme.TYPE, labels=scheme.TYPES)]

    def models(self) -> list[Model]:
        from proxy_tasks.situations.models import MODELS

        return [*MODELS, *super().models()]

    def analyses(self) -> dict[str, Analysis]:
        return {
            "types": Analysis("Types", types_page),
            "agreement": Analysis("Type agreement", agreement_page),
        }


class Situations(ClauseTask, kw_only=True):
    name = "situations"
    title = "Situation entities"
    summary = "Is a clause a state, an event, a report, a generality, a question or a command?"

    ask_features: Annotated[
        bool,
        Meta(title="Offer the three features", description="Genericity, aspectual class and habituality."),
    ] = True

    def questions(self) -> Sequence[Question]:
        return [SITUATION_TYPE, ABSTRACT_ENTITY, *(FEATURES if self.ask_features else ())]

    def clean_imported(self, cells: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
        return super().clean_imported({**cells, **scheme.reduce_type(str(cells.get(scheme.TYPE)))}, fields)

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        return sitent.records(paths, sitent.direct_answer)


class SituationFeatures(ClauseTask, kw_only=True):
    name = "situation-features"
    title = "Situation entities, by plain questions"
    summary = "Up to four everyday questions about a clause, from which its situation type is inferred."
    inferred = (scheme.TYPE,)

    def questions(self) -> Sequence[Question]:
        return [SITUATION_TYPE, *PLAIN_QUESTIONS]

    def infer(self, answer: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
        found = scheme.infer_type(answer)
        return {scheme.TYPE: found} if found else {}

    def clean_submitted(self, answer: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
        cleaned = super().clean_submitted(answer, fields)
        for question in PLAIN_QUESTIONS:
            if isinstance(question, FollowUp) and question.applies(cleaned) != (question.name in cleaned):
                unasked = "this is asked only if {} is {}".format(*question.only_if)
                raise AnswerError(
                    question.name, unasked if question.name in cleaned else "this needs an answer"
                )
        return cleaned

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        return sitent.records(paths, sitent.plain_answer)
