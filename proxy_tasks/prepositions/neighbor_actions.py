"""Passing on the targets that a vote left open: to a second round, or to an expert."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import msgspec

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
    winner,
)
from proxy_tasks.prepositions.votes import leaders
from proxy_tasks.workshop import Action, Workshop


class _OpenTargets:
    """The targets that a first round has not settled and a lead has not decided, from one reading."""

    def __init__(self, workshop: Workshop) -> None:
        lent, decided = workshop.answers().values_by_item("supersense"), workshop.decided()
        self.ids: set[str] = set()
        """Those of all the study's items."""
        self._packed: dict[int, bytes] = {}
        for item, cells in workshop.items():
            self.ids.add(cells["id"])
            if FOLLOWS in cells or (item in lent and item not in decided and not winner(lent[item])):
                self._packed[item] = msgspec.json.encode(cells)
        self._targets = targets(workshop, ((item, self.cells(item)) for item in self._packed), lent)

    def at_stage(self, stage: str) -> list[Target]:
        return [target for target in self._targets if target.outcome()[1] == stage]

    def cells(self, item: int) -> dict[str, Any]:
        return msgspec.json.decode(self._packed[item])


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
        found = _OpenTargets(workshop)
        added = workshop.add_items(
            _second_round_row(found.cells(one.item), one.first, found.ids)
            for one in found.at_stage(NEEDS_SECOND)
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
        found = _OpenTargets(workshop)
        if not (waiting := found.at_stage(NEEDS_EXPERT)):
            return "No target awaits an expert."
        experts = workshop.derive(EXPERTS_TASK, "experts", {"redundancy": 1})
        added = experts.add_items(instance_of(found.cells(one.item)) for one in waiting)
        return f"Sent {counted(added, 'target')} to the experts' study. Invite an expert there."
