"""A target's way to a label: a first vote, a second with other neighbours, and then an expert."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from proxy_tasks.analysis import counted
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.prepositions.base_task import KNOWN, instance_of
from proxy_tasks.prepositions.questions import NONE
from proxy_tasks.prepositions.votes import Outcome, Vote, combine, four_cases, leaders
from proxy_tasks.workshop import Action, Workshop

FOLLOWS = "second_round_of"
GOLD_COLUMNS = ("supersense", "supersense_stage", "supersense_combined", "supersense_probability")
FIRST, SECOND, BY_EXPERT = "first round", "second round", "expert"
VOTING, NEEDS_SECOND, NEEDS_EXPERT = "still voting", "awaits a second round", "awaits an expert"
EXPERTS_TASK = "supersense"
LEAST_COMBINED_PROBABILITY = 0.5


@dataclass
class Round:
    cells: dict[str, Any]
    chosen: list[str | None]
    is_complete: bool

    @property
    def shown(self) -> list[str]:
        return [neighbor["supersense"] for neighbor in self.cells["neighbors"]]

    @property
    def winner(self) -> str | None:
        ahead = leaders(self.chosen)
        return ahead[0] if len(ahead) == 1 else None


@dataclass
class Target:
    item: int
    first: Round
    second: Round | None
    expert_label: str | None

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
        return None, NEEDS_SECOND if self.first.cells.get("reserve") and not self.second else NEEDS_EXPERT

    def combined(self) -> tuple[str, float]:
        votes = [Vote(r.shown, chosen) for r in (self.first, self.second) if r for chosen in r.chosen]
        return next(iter(combine(self.first.cells.get("tagger", {}), votes).items()))

    def second_round_row(self, taken_ids: set[str]) -> dict[str, Any]:
        """The neighbours that tied stay on offer, and the next likeliest labels take the other places."""
        cells, ahead = self.first.cells, leaders(self.first.chosen)
        tied = {one["supersense"]: one for one in reversed(cells["neighbors"]) if one["supersense"] in ahead}
        fresh = cells["reserve"][: max(len(cells["neighbors"]) - len(tied), 1)]
        ids = (f"{cells['id']:.480}#{number}" for number in count(2))
        follower = {"id": next(one for one in ids if one not in taken_ids), FOLLOWS: cells["id"]}
        taken_ids.add(follower["id"])
        return instance_of(cells) | follower | {"neighbors": [*reversed(tied.values()), *fresh]}


def targets(workshop: Workshop, answers: Answers) -> Iterator[Target]:
    """The targets that have a vote."""
    lent = answers.values_by_item("supersense")
    experts = workshop.derived(EXPERTS_TASK)
    decided = {row.cells["id"]: row.labels.get("supersense") for row in experts.gold()} if experts else {}
    firsts, seconds = {}, {}
    for item, cells in workshop.items():
        chosen = [None if label == NONE else label for label in lent.get(item, ())]
        vote = Round(cells, chosen, len(chosen) >= workshop.redundancy)
        if FOLLOWS in cells:
            seconds[cells[FOLLOWS]] = vote
        elif chosen:
            firsts[item] = vote
    for item, vote in firsts.items():
        yield Target(item, vote, seconds.get(vote.cells["id"]), decided.get(vote.cells["id"]))


def conclude(workshop: Workshop, answers: Answers, *, combined: bool) -> dict[str, Gold]:
    found = list(targets(workshop, answers))
    if not found:
        return {}
    rows, unanimous = [], []
    for target in found:
        (label, stage), (likeliest, probability) = target.outcome(), target.combined()
        if combined and stage != BY_EXPERT:
            label = likeliest if probability >= LEAST_COMBINED_PROBABILITY else None
        rows.append((label, stage, likeliest, probability))
        unanimous.append(set(target.first.chosen) == {label})
    columns = dict(zip(GOLD_COLUMNS, zip(*rows, strict=True), strict=True))
    stages = columns["supersense_stage"]
    figures = {
        "stages": {stage: stages.count(stage) for stage in set(stages)},
        "four_cases": [case._asdict() for case in four_cases(_outcomes(found))],
    }
    gold = Gold(
        np.array([target.item for target in found]),
        columns,
        np.array(unanimous),
        "votes combined with the tagger" if combined else "the majority's neighbour",
        figures=figures,
        adjudicated=np.array(stages) == BY_EXPERT,
        due=SecondRound.name if NEEDS_SECOND in stages else "",
    )
    return {"supersense": gold}


def _outcomes(found: list[Target]) -> Iterator[Outcome]:
    for first in (target.first for target in found):
        tagger: Mapping[str, float] = first.cells.get("tagger", {})
        if first.is_complete and tagger and KNOWN in first.cells:
            yield Outcome(
                first.cells[KNOWN], max(sorted(tagger), key=tagger.__getitem__), first.shown, first.chosen
            )


def _at_stage(workshop: Workshop, stage: str) -> list[Target]:
    decided, every = workshop.decided(), targets(workshop, workshop.answers())
    return [target for target in every if target.outcome()[1] == stage and target.item not in decided]


class SecondRound(Action, kw_only=True):
    name = "second-round"
    title = "Start second rounds"
    summary = "This happens by itself, whenever a first round ends in a tie or in “None”."

    def run(self, workshop: Workshop) -> str:
        ids = {cells["id"] for _, cells in workshop.items()}
        added = workshop.add_items(
            target.second_round_row(ids) for target in _at_stage(workshop, NEEDS_SECOND)
        )
        return f"{counted(added, 'target')} went to a second round."


class SendToExperts(Action, kw_only=True):
    name = "send-to-experts"
    title = "Send to experts"
    summary = (
        "Targets that the crowd could not settle go to a study of their own, where an expert picks the "
        "supersense. Those labels flow back into this study's gold."
    )
    leads_to = EXPERTS_TASK

    def run(self, workshop: Workshop) -> str:
        waiting = _at_stage(workshop, NEEDS_EXPERT)
        if not waiting:
            return "No target awaits an expert."
        experts = workshop.derive(EXPERTS_TASK, "experts", {"redundancy": 1})
        added = experts.add_items(instance_of(target.first.cells) for target in waiting)
        return f"Sent {counted(added, 'target')} to the experts' study. Invite an expert there."
