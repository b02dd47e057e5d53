"""Sending each bonus once. Only a person ever has one sent again."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotation_app.domain import ledger
from annotation_app.domain.tending.visit import Visit
from annotation_app.models import Bonus
from annotation_app.recruiters.base import Busy, Payment, Refused, Unclear
from proxy_tasks.errors import InputError

State = Bonus.State
UNCONFIRMED = State.SENT, State.UNKNOWN
CONFIRMED_WITHIN = timedelta(minutes=30)


def pay(visit: Visit) -> None:
    bonuses = visit.batch.bonuses.select_related("assignment__listing").order_by("id")
    for bonus in visit.in_time(bonuses.filter(state=State.WAITING)):
        try:
            _send(visit, bonus)
        except Refused as refusal:
            _move(visit, bonus, State.WAITING, State.REFUSED, problem=str(refusal))
    for bonus in visit.in_time(bonuses.filter(state__in=UNCONFIRMED)):
        with visit.going_on():
            if not _confirm(visit, bonus) and bonus.sent and bonus.sent < timezone.now() - CONFIRMED_WITHIN:
                _move(visit, bonus, State.SENT, State.UNKNOWN)


def _payment(bonus: Bonus) -> Payment:
    to = bonus.assignment
    listing = to.listing.external_id if to.listing else ""
    return Payment(listing, to.external_id, to.worker, bonus.amount, bonus.reason, bonus.reference)


def _send(visit: Visit, bonus: Bonus) -> None:
    # Two unconfirmed bonuses of one amount could each take the other's proof for its own.
    alike = bonus.assignment.bonuses.filter(amount=bonus.amount).exclude(id=bonus.id)
    if alike.filter(Q(state__in=UNCONFIRMED) | Q(state=State.WAITING, sent__isnull=False)).exists():
        return
    # Lapsed work may have been approved on the marketplace's own site since it was last read.
    if bonus.in_place_of and Bonus.objects.filter(id=bonus.id, in_place_of__listing__polled=None).exists():
        return
    if bonus.sent and _confirm(visit, bonus):
        return
    payment = _payment(bonus)
    seen = visit.market.count_bonuses(payment)
    ticket = visit.market.prepare_bonus(payment)
    _hold(visit, bonus, ticket.cost)
    sent_before, seen = bonus.sent, seen if bonus.seen_before is None else bonus.seen_before
    if not _move(visit, bonus, State.WAITING, State.SENT, sent=timezone.now(), seen_before=seen):
        return
    try:
        visit.market.send_bonus(payment, ticket)
    except (Busy, Refused):
        unsent = {"sent": sent_before, "seen_before": seen if sent_before else None}
        _move(visit, bonus, State.SENT, State.WAITING, **unsent)
        raise
    except Unclear as error:
        _move(visit, bonus, State.SENT, State.SENT, problem=str(error))
        raise


def _hold(visit: Visit, bonus: Bonus, cost: int) -> None:
    """Reserve exactly what the marketplace says that it will charge."""
    if cost == bonus.cost:
        return
    with visit.writing():
        if not Bonus.objects.filter(id=bonus.id, state=State.WAITING, cost=bonus.cost).update(cost=cost):
            return
        try:
            if cost > bonus.cost:
                ledger.reserve(visit.batch, cost - bonus.cost, "A bonus's fee was more than quoted")
            else:
                ledger.release(visit.batch, bonus.cost - cost, "A bonus's fee was less than quoted")
        except InputError as error:
            raise Refused(str(error)) from None


def _confirm(visit: Visit, bonus: Bonus) -> bool:
    if visit.market.count_bonuses(_payment(bonus)) <= (bonus.seen_before or 0):
        return False
    with visit.writing() as queue:
        bonus.refresh_from_db()
        if bonus.state not in (State.PAID, State.CANCELLED):
            ledger.settle_bonus(queue, visit.batch, bonus)
    return True


def _move(visit: Visit, bonus: Bonus, before: str, after: str, **fields: object) -> bool:
    with visit.writing():
        return bool(Bonus.objects.filter(id=bonus.id, state=before).update(state=after, **fields))
