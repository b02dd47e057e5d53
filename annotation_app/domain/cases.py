"""One item as a lead weighs it: each label with its votes, the model's suggestion and any decision."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count

from annotation_app.domain.database import published
from annotation_app.domain.gold import Cells, gold_cells
from annotation_app.domain.ranking import Ranking
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer, Decision, Item, Study
from proxy_tasks.doubt import DOUBT
from proxy_tasks.rulings import Ruling, rulings
from proxy_tasks.task import GoldSpec

SUGGESTING = ("", "_likeliest", "_combined")
"""The endings of the gold columns that may hold the model's best guess, best first."""


class Vote(NamedTuple):
    label: str
    voters: list[str]


@dataclass(frozen=True)
class Label:
    spec: GoldSpec
    ruling: Ruling
    value: Any
    source: str
    in_doubt: bool
    votes: list[Vote]
    suggestion: Any
    decision: Decision | None

    @property
    def wording(self) -> str:
        return "" if self.value is None else self.ruling.wording(self.value)

    @property
    def suggestion_wording(self) -> str:
        return "" if self.suggestion is None else self.ruling.wording(self.suggestion)


@dataclass(frozen=True)
class Case:
    item: Item
    version: int
    """A decision names the version that it was made on, so that none overwrites another unseen."""
    labels: list[Label]
    answers: list[Answer]
    """Those that do not count too."""
    is_scored: bool
    """Whether the labels rest on as many answers as now count."""


def version(item: Item) -> int:
    """Rises with every decision, undoing, fix and withdrawal."""
    counts = item.decision_set.aggregate(made=Count("id"), taken_back=Count("undone_by"))
    return int(sum(counts.values()) + item.events.count())


def case(study: Study, item_id: int, ranking: Ranking | None = None) -> Case:
    task, ranking = task_of(study), ranking or Ranking(study)
    seen = version(Item(id=item_id))  # Read first, so that whatever happens meanwhile outdates it.
    item = published(Item, study.id).get(id=item_id)
    given = item.answer_set.filter(epoch__lte=study.queue.epoch)
    answers = list(given.select_related("annotator").order_by("id"))
    counted = [answer for answer in answers if not answer.surplus and not answer.aside]
    decisions = {one.question: one for one in item.decision_set.filter(undone=None).select_related("by")}
    ((_, _, gold),) = gold_cells(study, ranking.scores, [item.id])
    row = ranking.scores.slice(int(np.searchsorted(ranking.items, item.id)), 1).to_pylist()
    computed = row[0] if row and row[0]["item"] == item.id else {}
    labels: list[Label] = []
    for spec, ruling in zip(task.gold_specs(), rulings(task, item.fields).values(), strict=True):
        guesses = (computed.get(spec.name + ending) for ending in SUGGESTING)
        closed = spec.name in decisions if spec.required else bool(decisions)
        beside = sorted(task.side_columns) if not labels else []
        labels.append(
            Label(
                spec,
                ruling,
                gold.get(spec.name),
                gold[f"{spec.name}_source"],
                not closed and not np.isnan(computed.get(DOUBT + spec.name, np.nan)),
                _votes(ruling, counted, beside),
                next((guess for guess in guesses if ruling.reply_for(guess)), None),
                decisions.get(spec.name),
            )
        )
    return Case(item, seen, labels, answers, gold["answers"] == len(counted))


def _votes(ruling: Ruling, answers: list[Answer], side_columns: list[str]) -> list[Vote]:
    voters: dict[str, list[str]] = {}
    for answer in answers:
        value: Cells = answer.value
        if vote := ruling.vote(value):
            sides = (f"{column} {value[column]}" for column in side_columns if column in value)
            more = ", ".join(filter(None, [vote[1], *sides]))
            voters.setdefault(vote[0], []).append(answer.annotator.name + f" ({more})" * bool(more))
    return sorted(map(Vote._make, voters.items()), key=lambda vote: -len(vote.voters))
