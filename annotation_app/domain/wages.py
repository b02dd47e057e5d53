"""What people earned an hour, measured from the time between arriving and finishing."""

import math
from collections.abc import Sequence
from statistics import median_high, median_low
from typing import NamedTuple

from django.db.models import F, Q, QuerySet, Sum

from annotation_app.models import Assignment, Batch, Bonus, LedgerEntry, Study


class Earning(NamedTuple):
    assignment_id: int
    answered: int
    seconds: float
    cents: int


class Pay(NamedTuple):
    currency: str
    paid: int
    assignments: int
    hourly: int | None


def earnings(assignments: QuerySet[Assignment], *, with_promised: bool = False) -> list[Earning]:
    """Of those that were finished and approved, with their bonuses."""
    counted = (
        ~Q(bonuses__state=Bonus.State.CANCELLED) if with_promised else Q(bonuses__state=Bonus.State.PAID)
    )
    rows = assignments.filter(state=Assignment.State.APPROVED, answered__gt=0).annotate(
        cents=F("batch__reward")
        + Sum("bonuses__amount", filter=counted & Q(bonuses__in_place_of=None), default=0)
    )
    return [
        Earning(assignment_id, answered, max((finished - started).total_seconds(), 1), cents)
        for assignment_id, answered, started, finished, cents in rows.values_list(
            "id", "answered", "started", "finished", "cents"
        )
        if finished
    ]


def hourly(earned: Sequence[Earning]) -> int | None:
    return median_low(round(3600 * one.cents / one.seconds) for one in earned) if earned else None


def shortfalls(batch: Batch, target: int) -> dict[int, int]:
    """What each assignment lacks of an hourly wage. At the median pace, so that idling earns nothing."""
    earned = earnings(batch.assignments.all(), with_promised=True)
    if not earned:
        return {}
    pace = median_high(one.seconds / one.answered for one in earned)
    owed = {one.assignment_id: math.ceil(target * pace * one.answered / 3600) - one.cents for one in earned}
    return {assignment_id: cents for assignment_id, cents in owed.items() if cents > 0}


def study_pay(study: Study) -> list[Pay]:
    """The real money paid for a study's answers, without fees."""
    payments = LedgerEntry.objects.filter(batch__study=study, batch__play_money=False, paid__gt=0)
    found = []
    for currency, paid in (
        payments.values_list("batch__currency").annotate(Sum("paid")).order_by("batch__currency")
    ):
        real = Assignment.objects.filter(
            batch__study=study, batch__play_money=False, batch__currency=currency
        )
        approved = real.filter(state=Assignment.State.APPROVED).count()
        found.append(Pay(currency, paid, approved, hourly(earnings(real))))
    return found
