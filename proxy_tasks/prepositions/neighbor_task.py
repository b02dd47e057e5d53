"""Annotators pick the gold sentence whose preposition means the same, and it lends its label."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from proxy_tasks.analysis import Analysis
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions import rounds
from proxy_tasks.prepositions.base_task import INSTANCE_COLUMNS, KNOWN, ProxyTask, instance_of
from proxy_tasks.prepositions.hierarchy import parse_supersense
from proxy_tasks.prepositions.instances import cell
from proxy_tasks.prepositions.neighbor_actions import SecondRound, SendToExperts
from proxy_tasks.prepositions.neighbors_page import neighbors_page
from proxy_tasks.prepositions.questions import NONE, LentLabel, Neighbor
from proxy_tasks.prepositions.reference import gold_corpus, trained_tagger
from proxy_tasks.questions import Question
from proxy_tasks.questions.base import parse_cell
from proxy_tasks.task import GoldSpec, Preparer
from proxy_tasks.workshop import Action, Workshop

TAGGER_LABELS_KEPT = 12
# Plain nearest neighbours repeat a label many times, so a new one may lie this far down.
NEAREST_SEARCHED = 100


class Example(msgspec.Struct, omit_defaults=True):
    text: str
    supersense: str
    start: Annotated[int, Meta(ge=0)] | None = None
    end: Annotated[int, Meta(ge=0)] | None = None
    id: str = ""

    def __post_init__(self) -> None:
        self.supersense = parse_supersense(self.supersense)


SHAPES: dict[str, Any] = {
    "neighbors": Annotated[list[Example], Meta(min_length=1, max_length=30)],
    "reserve": list[Example],
    "tagger": dict[str, Annotated[float, Meta(ge=0, le=1)]],
}


def _parse_json(value: Any, shape: Any) -> Any:
    """A nested value, or its JSON text as a CSV export has it."""
    try:
        return msgspec.to_builtins(
            msgspec.json.decode(value, type=shape)
            if isinstance(value, str)
            else msgspec.convert(value, shape)
        )
    except msgspec.DecodeError as error:
        raise InputError(f"it is not as an items export writes it ({error})") from None


class NeighborSelection(ProxyTask, kw_only=True):
    name = "neighbor-selection"
    title = "Preposition neighbours"
    summary = (
        "Annotators pick the sentence where a preposition is used the same way, which lends its supersense."
    )
    item_columns = (*INSTANCE_COLUMNS, KNOWN, *SHAPES, rounds.FOLLOWS)
    prepared_columns = tuple(SHAPES)
    working_columns = (*SHAPES, rounds.FOLLOWS)
    inferred = ("supersense",)
    needs_reference = has_rounds = prepares_with_model = True
    adjustable = ("shown", "ranking", "label_from")

    shown: Annotated[
        int,
        Meta(
            ge=1, le=8, title="Neighbours shown", description="Neighbours are chosen as items are imported."
        ),
    ] = 3
    ranking: Annotated[
        Literal["per-label", "nearest", "same-preposition"],
        Meta(
            title="Ranking", description="per-label shows one clear example of each of the likeliest labels."
        ),
    ] = "per-label"
    label_from: Annotated[
        Literal["majority", "combined"],
        Meta(
            title="Gold label",
            description="combined weighs the crowd's votes with the tagger's probabilities.",
        ),
    ] = "majority"

    def questions(self) -> Sequence[Question]:
        return [LentLabel(name="supersense", prompt="The label of the neighbour that was picked")]

    def side_questions(self) -> Sequence[Question]:
        prompt = "In which sentence does the marked word mean the same as {target} does here?"
        return [Neighbor(name="neighbor", prompt=prompt)]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        fields = super().read_fields(text, cells)
        if cell(cells, "neighbors"):
            for column in (name for name in SHAPES if cell(cells, name)):
                fields[column] = parse_cell(cells, column, partial(_parse_json, shape=SHAPES[column]))
        return fields | ({rounds.FOLLOWS: first} if (first := cell(cells, rounds.FOLLOWS)) else {})

    def preparer(self, workshop: Workshop) -> Preparer:
        from proxy_tasks.prepositions.neighbors import find_neighbors

        reference = workshop.reference()
        assert reference
        corpus = gold_corpus(reference)
        tagger = trained_tagger(reference, corpus)
        count = 2 * self.shown if self.ranking == "per-label" else NEAREST_SEARCHED

        def example(index: int) -> dict[str, Any]:
            instance = corpus.instances[index]
            marked = {column: instance[column] for column in ("start", "end", "id")}
            return {"text": instance["text"], "supersense": corpus.labels[index], **marked}

        def fields(target: Mapping[str, Any], ranked: list[int], probabilities: Any) -> dict[str, Any]:
            if not ranked:
                raise InputError(
                    f"The reference has no instance outside the sentence of item “{target['id']}”."
                )
            first = ranked[: self.shown]
            reserve: dict[str, int] = {}
            for index in ranked[self.shown :]:
                if all(corpus.labels[index] != corpus.labels[shown] for shown in first):
                    reserve.setdefault(corpus.labels[index], index)
            likeliest = (-probabilities).argsort(kind="stable")[:TAGGER_LABELS_KEPT]
            return {
                "neighbors": [example(index) for index in first],
                "reserve": [example(index) for index in list(reserve.values())[: self.shown]],
                "tagger": {tagger.labels[at]: round(float(probabilities[at]), 5) for at in likeliest},
            }

        def prepare(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
            targets = [instance_of(row) for row in rows]
            found = find_neighbors(tagger, corpus.instances, targets, count, self.ranking)
            return list(map(fields, targets, *found))

        return prepare

    def ask(self, fields: Mapping[str, Any]) -> Sequence[Question]:
        examples = []
        for rank, neighbor in enumerate(fields["neighbors"], 1):
            mark = {"start": neighbor.get("start"), "end": neighbor.get("end"), "role": "target"}
            marks = [] if None in mark.values() else [mark]
            examples.append({"value": str(rank), "label": neighbor["text"], "marks": marks})
        return [msgspec.structs.replace(self.asked[0], examples=examples)]

    def infer(self, answer: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
        if "neighbor" not in answer:
            return {}
        picked = answer["neighbor"]
        return {
            "supersense": NONE if picked == "none" else fields["neighbors"][int(picked) - 1]["supersense"]
        }

    def is_auxiliary(self, cells: Mapping[str, Any]) -> bool:
        return rounds.FOLLOWS in cells

    def gold_specs(self) -> list[GoldSpec]:
        return [GoldSpec("supersense", rounds.GOLD_COLUMNS)]

    def conclude(self, workshop: Workshop, answers: Answers) -> dict[str, Gold]:
        return rounds.conclude(workshop, answers, combined=self.label_from == "combined")

    def actions(self) -> list[type[Action]]:
        return [SendToExperts, SecondRound]

    def analyses(self) -> dict[str, Analysis]:
        return {"rounds": Analysis("Rounds", neighbors_page)}
