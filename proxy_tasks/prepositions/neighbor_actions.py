"""Passing on the targets that a vote left open: to a second round, or to an expert."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from proxy_tasks.analysis import counted
from proxy_tasks.prepositions.base_task import instance_of
from proxy_tasks.prepositions.rounds import (
    EXPERTS_TASK,
    FOLLOWS,
    NEEDS_EXPERT,
    NEEDS_SECOND,
    SECOND_ROUND_ACTION,
    Round,
    Target,
    targets,
)
from proxy_tasks.prepositions.votes import leaders
from proxy_tasks.workshop import Action, Workshop


def _at_stage(workshop: Workshop, stage: str) -> dict[int, Target]:
    decided, every = workshop.decided(), targets(workshop, workshop.answers())
    return {one.item: one for one in every if one.outcome()[1] == stage and one.item not in decided}


def _second_round_row(cells: Mapping[str, Any], first: Round, taken_ids: set[str]) -> dict[str, Any]:
    """The neighbours that tied stay on offer, and the next likeliest labels take the other places."""
    ahead = leaders(first.chosen)
    tied = {one["supersense"]: one for one in reversed(cells["neighbors"]) if one["supersense"] in ahead}
    fresh = cells["reserve"][: max(len(cells["neighbors"]) - len(tied), 1)]
    ids = (f"{cells['id']:.480}#{number}" for number in count(2))
    follower = {"id": next(one for one in ids if one not in taken_ids), FOLLOWS: cells["id"]}
    taken_ids.add(follower["id"])
    return instance_of(cells) | follower | {"neighbors": [*reversed(tied.values()), *fresh]}


class SecondRound(Action, kw_only=True):
    name = SECOND_ROUND_ACTION
    title = "Start second rounds"
    summary = "This happens by itself, whenever a first round ends in a tie or in “None”."

    def run(self, workshop: Workshop) -> str:
        waiting, ids = _at_stage(workshop, NEEDS_SECOND), {cells["id"] for _, cells in workshop.items()}
        added = workshop.add_items(
            _second_round_row(cells, waiting[item].first, ids)
            for item, cells in workshop.items()
            if item in waiting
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
        added = experts.add_items(instance_of(cells) for item, cells in workshop.items() if item in waiting)
        return f"Sent {counted(added, 'target')} to the experts' study. Invite an expert there."
