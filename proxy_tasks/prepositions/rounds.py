"""A target's way to a label: a first vote, a second with other neighbours, and then an expert."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from sys import intern

import msgspec
import numpy as np

from proxy_tasks.answers import Answers, Gold
from proxy_tasks.learning.samples import Cells
from proxy_tasks.prepositions.base_task import KNOWN
from proxy_tasks.prepositions.questions import NONE
from proxy_tasks.prepositions.votes import Outcome, Votes, combine, four_cases, leaders
from proxy_tasks.workshop import Workshop

FOLLOWS = "second_round_of"
GOLD_COLUMNS = ("supersense", "supersense_stage", "supersense_combined", "supersense_probability")
FIRST, SECOND, BY_EXPERT = "first round", "second round", "expert"
VOTING, NEEDS_SECOND, NEEDS_EXPERT = "still voting", "awaits a second round", "awaits an expert"
EXPERTS_TASK, SECOND_ROUND_ACTION = "supersense", "second-round"
LEAST_COMBINED_PROBABILITY = 0.5


class Round(msgspec.Struct, gc=False):
    shown: tuple[str, ...]
    chosen: tuple[str | None, ...]
    is_complete: bool
    winner: str | None


class Target(msgspec.Struct, gc=False):
    """Without its sentences, since a large study's targets are all held at once."""

    item: int
    first: Round
    has_reserve: bool
    packed_tagger: bytes
    """The tagger's probabilities as MessagePack, which takes a fifth of a dictionary's memory."""
    known: str | None
    expert_label: str | None
    second: Round | None = None

    def outcome(self) -> tuple[str | None, str]:
        """Its label, if it has one, and the stage that gave it or that it waits for."""
        if self.expert_label:
            return self.expert_label, BY_EXPERT
        if self.first.winner:
            return self.first.winner, FIRST
        latest = self.second or self.first
        if not latest.is_complete:
            return None, VOTING
        if latest.winner:
            return latest.winner, SECOND
        return None, NEEDS_SECOND if self.has_reserve and not self.second else NEEDS_EXPERT

    @property
    def tagger(self) -> dict[str, float]:
        return msgspec.msgpack.decode(self.packed_tagger)

    def combined(self) -> tuple[str, float]:
        return combine(
            self.tagger, [Votes(one.shown, one.chosen) for one in (self.first, self.second) if one]
        )


def targets(
    workshop: Workshop, items: Iterable[tuple[int, Cells]], lent: dict[int, list[str]]
) -> list[Target]:
    """Those among `items` that have a vote. `lent` has each item's votes, and is used up."""
    experts = workshop.derived(EXPERTS_TASK)
    decided = {row.cells["id"]: row.labels.get("supersense") for row in experts.gold()} if experts else {}
    found, seconds = {}, {}
    for item, cells in items:
        if FOLLOWS in cells:
            seconds[cells[FOLLOWS]] = _round(cells, lent.pop(item, []), workshop.redundancy)
        elif item in lent:
            found[cells["id"]] = Target(
                item,
                _round(cells, lent.pop(item), workshop.redundancy),
                bool(cells.get("reserve")),
                msgspec.msgpack.encode(cells.get("tagger", {})),
                intern(cells[KNOWN]) if KNOWN in cells else None,
                decided.get(cells["id"]),
            )
    for key in seconds.keys() & found.keys():
        found[key].second = seconds[key]
    return list(found.values())


def winner(lent: Sequence[str]) -> str | None:
    ahead = leaders(lent)
    return ahead[0] if len(ahead) == 1 and ahead[0] != NONE else None


def _round(cells: Cells, lent: list[str], redundancy: int) -> Round:
    shown = tuple([intern(neighbor["supersense"]) for neighbor in cells["neighbors"]])
    chosen = tuple([None if label == NONE else label for label in lent])
    return Round(shown, chosen, len(chosen) >= redundancy, winner(lent))


def conclude(workshop: Workshop, answers: Answers, *, combined: bool) -> dict[str, Gold]:
    found = targets(workshop, workshop.items(), answers.values_by_item("supersense"))
    if not found:
        return {}
    rows, unanimous = [], []
    for target in found:
        (label, stage), (likeliest, probability) = target.outcome(), target.combined()
        if combined and stage != BY_EXPERT:
            label = likeliest if probability >= LEAST_COMBINED_PROBABILITY else None
        rows.append((label and intern(label), stage, intern(likeliest), probability))
        unanimous.append(set(target.first.chosen) == {label})
    columns = dict(zip(GOLD_COLUMNS, zip(*rows, strict=True), strict=True))
    stages = columns["supersense_stage"]
    figures = {
        "stages": dict(Counter(stages)),
        "four_cases": [case._asdict() for case in four_cases(_outcomes(found))],
    }
    gold = Gold(
        np.array([target.item for target in found]),
        columns,
        np.array(unanimous),
        "votes combined with the tagger" if combined else "the majority's neighbour",
        figures=figures,
        adjudicated=np.array(stages, dtype=object) == BY_EXPERT,
        due=SECOND_ROUND_ACTION if NEEDS_SECOND in stages else "",
    )
    return {"supersense": gold}


def _outcomes(found: list[Target]) -> Iterator[Outcome]:
    for target in found:
        if target.first.is_complete and target.known and (tagger := target.tagger):
            predicted = max(sorted(tagger), key=tagger.__getitem__)
            yield Outcome(target.known, predicted, target.first.shown, target.first.chosen)
