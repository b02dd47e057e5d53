"""A task: what an item holds, which questions are asked, and how answers become labels."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec

from proxy_tasks.analysis import Analysis
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.highlights import locate
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.samples import Target
from proxy_tasks.learning.shared_models import shared_models
from proxy_tasks.questions import Duration, Judgement, Question, Scale
from proxy_tasks.questions.choice import Labelled
from proxy_tasks.workshop import Action, Workshop

Record = tuple[Literal["item", "proposal", "answer", "gold"], Row]
"""A row on its way into a study. A proposal is an item that the lead has yet to accept."""

RESERVED_COLUMNS = (
    "id",
    "text",
    "split",
    "item",
    "annotator",
    "worker",
    "source",
    "answers",
    "simulated",
    "surplus",
)


class GoldSpec(NamedTuple):
    """A label or score in the gold. An item is unresolved while it lacks one that is `required`."""

    name: str
    gold_columns: tuple[str, ...]
    required: bool = True
    no_label: str | None = None


Preparer = Callable[[Sequence[dict[str, Any]]], Sequence[dict[str, Any]]]


class Layout(NamedTuple):
    """An export of a task's own. `arrange` gets one row for each answer, merged with its item's cells."""

    title: str
    arrange: Callable[[Iterable[dict[str, Any]]], tuple[Sequence[str], Iterator[dict[str, Any]]]]
    with_gold: bool = False


class Task(msgspec.Struct, kw_only=True, dict=True, forbid_unknown_fields=True):
    """A subclass is a protocol, and its fields are the settings that a study can give it."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    item_help: ClassVar[str] = "To highlight words, add `target`, or the offsets `start` and `end`."
    corpus_help: ClassVar[str] = ""
    """Which files `read_corpus` takes, if the task has a published corpus."""
    item_columns: ClassVar[tuple[str, ...]] = ("start", "end", "target")
    """The columns that `read_fields` understands. No other column can reach an annotator."""
    adjustable: ClassVar[tuple[str, ...]] = ()
    """Settings that leave stored answers' meaning alone, and so may change once there are answers."""
    inferred: ClassVar[tuple[str, ...]] = ()
    """The questions that nobody is asked, because `infer` works them out from the others."""
    renamed_columns: ClassVar[dict[str, str]] = {}
    """Other headers that an item table may have for those columns."""
    text_columns: ClassVar[tuple[str, ...]] = ()
    """Item columns that, joined by spaces, are the text of a row that has none."""
    gold_in_items: ClassVar[tuple[str, ...]] = ()
    """The questions whose gold an item table may give, in columns of their names."""
    prepared_columns: ClassVar[tuple[str, ...]] = ()
    """Item columns that are worked out once. Importing an item again neither compares nor changes them."""
    prepares_with_model: ClassVar[bool] = False
    """Whether `preparer` loads a model, which a worker would then keep in memory."""
    working_columns: ClassVar[tuple[str, ...]] = ()
    """Item columns that only the task has use for, and that a gold export leaves out."""
    reference_task: ClassVar[str] = ""
    """The task of the study that this one may learn from."""
    needs_reference: ClassVar[bool] = False
    has_rounds: ClassVar[bool] = False
    """Whether scoring may add items, so that running out of them is not yet the end."""
    treebank_extension: ClassVar[str] = ""
    """If set, imported treebanks are kept, and `label_treebank` exports them in this format."""

    def __post_init__(self) -> None:
        names = Counter([*RESERVED_COLUMNS, *self.item_columns])
        for question in self.recorded:
            names.update({*question.columns, *question.gold_columns, f"{question.name}_source"})
        if taken := [name for name, count in names.items() if count > 1]:
            raise InputError(f"the column name “{taken[0]}” is already in use; name the question otherwise")

    @classmethod
    def folder(cls) -> Path:
        """Holds instructions.md and the demo study's demo.toml, items.csv and simulated_answers.csv."""
        return Path(inspect.getfile(cls)).parent / cls.name

    @classmethod
    def default_instructions(cls) -> str:
        return (cls.folder() / "instructions.md").read_text("utf-8")

    def questions(self) -> Sequence[Question]:
        """The questions that yield labels or scores."""
        raise NotImplementedError

    def side_questions(self) -> Sequence[Question]:
        """Questions whose answers are kept and exported, but yield no gold and no agreement."""
        return ()

    @cached_property
    def recorded(self) -> list[Question]:
        return [*self.questions(), *self.side_questions()]

    @cached_property
    def asked(self) -> list[Question]:
        return [question for question in self.recorded if question.name not in self.inferred]

    @cached_property
    def answer_columns(self) -> list[str]:
        return [column for question in self.recorded for column in question.columns]

    @cached_property
    def side_columns(self) -> set[str]:
        return {column for question in self.side_questions() for column in question.columns}

    def ask(self, fields: Mapping[str, Any]) -> Sequence[Question]:
        """The questions as put for one item. A task may give them the item's own wording or options."""
        return self.asked

    def infer(self, answer: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
        """The `inferred` columns that follow from an answer. They are stored with it, and never sent back."""
        return {}

    def widgets(self) -> list[dict[str, Any]]:
        return [question.widget() for question in self.asked]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        """Check an item's `item_columns`, and return them as they are stored and exported."""
        return locate(text, cells, "target", "start", "end")

    def present(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The item as it is shown."""
        if "start" not in fields:
            return {"text": text, "marks": []}
        mark = {"start": fields["start"], "end": fields["end"], "role": "target"}
        return {"text": text, "marks": [mark], "names": {"target": text[mark["start"] : mark["end"]]}}

    def offer(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        """All that an annotator's browser learns of an item."""
        shown, asked = self.present(text, fields), self.ask(fields)
        return shown if asked is self.asked else {**shown, "questions": [one.widget() for one in asked]}

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        """The items in parsed text."""
        for sentence in sentences:
            cells = {"id": sentence.id, "text": sentence.text, "document": sentence.document}
            yield "item", Row(sentence.place, cells)

    def corpus_files(self, paths: Sequence[Path]) -> Sequence[Path]:
        """The paths for `read_corpus`, given those that the user named."""
        return paths

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        """A published corpus in its own layout. An item comes before its answers and its gold."""
        raise InputError(f"The {self.name} task has no published corpus. Import a table of items instead.")

    def preparer(self, workshop: Workshop) -> Preparer | None:
        """A function that gives `prepared_columns` for a batch of new item rows that lack them.

        Before those, it may give the last rows of the previous batch theirs again, now that it knows more.
        """
        return None

    def gold_specs(self) -> list[GoldSpec]:
        return [GoldSpec(q.name, q.gold_columns, q.required, q.no_label) for q in self.questions()]

    def conclude(self, workshop: Workshop, answers: Answers) -> dict[str, Gold]:
        """Gold that takes more than one question's answers to work out, by the name of its spec."""
        return {}

    def is_auxiliary(self, cells: Mapping[str, Any]) -> bool:
        """Whether an item only serves others, and so has no row in the gold."""
        return False

    def label_treebank(self, path: Path, gold: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
        """An imported treebank's lines, with the gold of these item ids written in."""
        raise NotImplementedError

    def targets(self) -> list[Target]:
        """The gold that models learn: by default, every single label and every score."""
        return [
            Target(
                question.name,
                isinstance(question, Judgement | Scale),
                is_log_odds=isinstance(question, Judgement),
            )
            for question in self.questions()
            if isinstance(question, Labelled | Duration | Judgement | Scale)
        ]

    def models(self) -> list[Model]:
        """Best first: the first that is installed is the default. Of two with one name, the first counts."""
        return shared_models()

    def chosen_encoder(self) -> str:
        """The encoder that its settings name, if they name one."""
        return ""

    def actions(self) -> list[type[Action]]:
        return []

    def layouts(self) -> dict[str, Layout]:
        return {}

    def analyses(self) -> dict[str, Analysis]:
        return {}

    def clean_submitted(self, answer: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Validate an annotator's answer to an item, which must be complete and hold nothing else."""
        asked = self.ask(fields)
        columns = [column for question in asked for column in question.columns]
        if not isinstance(answer, dict):
            raise AnswerError("answer", f"expected an object with {', '.join(columns)}")
        cleaned = _clean([q for q in asked if q.required or q.is_answered(answer)], answer)
        if unknown := answer.keys() - columns:
            raise AnswerError(f"{min(unknown):.60}", "the study asks no such question")
        if not cleaned:
            raise AnswerError(columns[0], "answer at least one question")
        return cleaned | self.infer(cleaned, fields)

    def clean_imported(self, cells: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
        """Validate a row of answers collected elsewhere, where a question may have gone unasked.

        A row that answers nothing but side questions comes back empty.
        """
        possible = [*self.ask(fields), *(q for q in self.recorded if q.name in self.inferred)]
        cleaned = _clean([question for question in possible if question.is_answered(cells)], cells)
        for column, value in self.infer(cleaned, fields).items():
            if cleaned.setdefault(column, value) != value:
                problem = (
                    f"the row says {cleaned[column]}, but for this study's item its answer means {value}"
                )
                raise AnswerError(column, problem)
        return cleaned if cleaned.keys() - self.side_columns else {}

    def as_given(self, answer: Mapping[str, Any]) -> dict[str, Any]:
        """A stored answer without what was inferred from it."""
        return {c: answer[c] for question in self.asked for c in question.columns if c in answer}


def _clean(questions: Iterable[Question], cells: Mapping[str, Any]) -> dict[str, Any]:
    cleaned: dict[str, Any] = {}
    for question in questions:
        cleaned |= question.clean(cells)
    return cleaned
