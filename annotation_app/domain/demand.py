"""How many assignments a study's unanswered items come to."""

import math
from typing import NamedTuple

from django.db.models import Count, Max, Sum

from annotation_app.domain import guides
from annotation_app.models import Assignment, Batch, Item, Lease, Queue


class Demand(NamedTuple):
    answers: int
    items: int
    people: int
    """The most answers that one item wants, each of which must come from someone else."""


def of_study(study_id: int, most_items: int | None = None) -> Demand:
    """It leaves out items that person after person skips, or recruiting for them would never end."""
    tail, redundancy = Queue.objects.values_list("tail", "study__redundancy").get(study_id=study_id)
    skips = Lease.objects.filter(study_id=study_id, state="skipped").values("item_id").annotate(n=Count("id"))
    shunned = skips.filter(n__gte=redundancy + 2).values("item_id")
    wanting = Item.objects.filter(study_id=study_id, free__gt=0, seq__lte=tail).exclude(id__in=shunned)
    found = wanting.order_by("seq")[:most_items].aggregate(
        answers=Sum("free", default=0), items=Count("id"), people=Max("free", default=0)
    )
    return Demand(**found)


def real_items(batch: Batch, *, newcomer: bool) -> float:
    """How many of an assignment's answers are expected to be neither training nor checks."""
    counts = guides.counts(batch.study)
    turns = batch.items - newcomer * sum(counts[use] for use in guides.TRAINING)
    return turns - min(turns / batch.study.check_every, counts[Item.Status.CHECK])


def assignments(demand: Demand, each: float, at_work: tuple[int, ...] = ()) -> int:
    """How many more it takes, beside people at work who have these numbers of answers still to give."""
    if not demand.answers:
        return 0
    answers = demand.answers - sum(min(left, demand.items) for left in at_work)
    return max(math.ceil(answers / max(min(each, demand.items), 1)), demand.people - len(at_work), 0)


def is_covered(batch: Batch) -> bool:
    """Whether those at work will give every answer that is wanted, so that one more person would be waste."""
    working = at_work(batch)
    return bool(working) and not assignments(of_study(batch.study_id, sum(working) + 1), 1, working)


def at_work(batch: Batch) -> tuple[int, ...]:
    """For each person with an item open, the answers that their assignment holds after that one."""
    held = Lease.objects.filter(study_id=batch.study_id, state="held").values("id")
    working = batch.assignments.filter(state=Assignment.State.WORKING, last_lease__in=held)
    return tuple(
        max(batch.items - answered - 1, 0) for answered in working.values_list("answered", flat=True)
    )
