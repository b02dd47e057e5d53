"""Bringing a restored batch's books in line with its marketplace, which is only read. See `holds`."""

import secrets
from collections import Counter

from django.db.models import Q
from django.utils import timezone

from annotation_app.domain import holds, ledger, money, payments, slots
from annotation_app.domain.tending import collecting
from annotation_app.domain.tending.visit import Visit
from annotation_app.models import Assignment, Batch, Bonus, Hold, Listing
from annotation_app.recruiters.base import Listed, Marketplace, Offering, PaidBonus, Refused, Status

UNNAMED = "found-"
FOUND = "Found on the marketplace after a restore"
PAID_SINCE = "The marketplace shows a bonus to this person that the backup did not have. It may be this one."


def read(visit: Visit) -> None:
    """Go on with a reading: first the listings, then their submissions, then each one's bonuses."""
    batch, hold = visit.batch, Hold.objects.get(batch=visit.batch)
    due = holds.last_reading_due(hold)
    if hold.reached is None:
        if hold.read and not (due and due <= timezone.now()):
            collecting.poll(visit)
            return
        _begin(visit)
    unread = batch.listings.exclude(external_id="").filter(polled=None)
    if unread.exists():
        collecting.poll(visit)
    if unread.exists() or visit.cut_short:
        return
    may_have_bonuses = Q() if visit.market.pays_lapsed else ~Q(state=Assignment.State.LAPSED)
    assignments = batch.assignments.filter(may_have_bonuses).exclude(state__in=collecting.UNCONFIRMED)
    left = list(assignments.filter(id__gt=hold.reached or 0).order_by("id").values_list("id", flat=True))
    for _, assignment_id in zip(visit.in_time(left), left, strict=False):
        _read_bonuses(visit, assignments.get(id=assignment_id))
    if not visit.cut_short:
        _end(visit)


def _begin(visit: Visit) -> None:
    batch = visit.batch
    of_others = set(Listing.objects.exclude(batch=batch).values_list("reference", flat=True))
    listed = visit.market.listings(visit.terms, of_others)
    # Polling passes over people who left without submitting, whom some marketplaces can pay all the same.
    reports = {one.id: visit.market.report(one.id) for one in listed if visit.market.pays_lapsed}
    with visit.writing():
        for one in listed:
            listing = _take_listing(batch, one)
            for external_id, worker, status in reports[one.id].submissions if reports else ():
                if status is Status.LAPSED:
                    row = {"listing": listing, "state": status, "started": timezone.now()}
                    batch.assignments.get_or_create(external_id=external_id, worker=worker, defaults=row)
        # A marketplace deletes old listings in the end.
        batch.listings.filter(Q(ended=False) | Q(external_id__in=[one.id for one in listed])).update(
            polled=None
        )
        Hold.objects.filter(batch=batch).update(reached=0)


def _take_listing(batch: Batch, found: Listed) -> Listing:
    listing = batch.listings.filter(external_id=found.id).first()
    if not listing:
        _note(batch, listings=1)
        listing = batch.listings.filter(reference=found.reference, external_id="").first()
    if not listing:  # A copy made on the marketplace's own site repeats its original's reference.
        is_taken = Listing.objects.filter(reference=found.reference).exists() or len(found.reference) > 40
        listing = Listing(batch=batch, reference=_unnamed() if is_taken else found.reference, places=0)
    if found.places > listing.offered_places:
        _note(batch, places=found.places - listing.offered_places)
    if (cost := (found.places - listing.places) * batch.place_cost) > 0:
        _reserve(batch, cost)
        listing.places, listing.reserved, listing.ended = found.places, listing.reserved + cost, False
    if listing.offering != Offering.CLOSED:  # It may have been opened or stopped since.
        listing.offering, listing.adjusted = "", timezone.now()
    listing.external_id, listing.attempted, listing.offered_places = found.id, True, found.places
    listing.save()
    return listing


def _read_bonuses(visit: Visit, assignment: Assignment) -> None:
    try:
        paid = visit.market.bonuses(assignment.external_id, assignment.worker)
    except Refused:
        if not (assignment.listing and assignment.listing.ended):
            raise
        paid = []
    costs = {amount: visit.market.bonus_cost(amount) for amount in {one.amount for one in paid}}
    with visit.writing() as queue:
        # One that was promised during the hold, and so never sent, is none of these.
        sent = assignment.bonuses.filter(Q(sent__isnull=False) | Q(state=Bonus.State.PAID))
        ours = sorted(sent.exclude(state=Bonus.State.CANCELLED), key=holds.turn)
        for one in paid:
            if bonus := next((bonus for bonus in ours if _is_same(visit.market, bonus, one)), None):
                ours.remove(bonus)
            else:
                bonus = _take_bonus(assignment, one, costs[one.amount])
            if bonus.state != Bonus.State.PAID:
                _settle(visit, queue, bonus)
        Hold.objects.filter(batch=visit.batch).update(reached=assignment.id)


def _is_same(market: Marketplace, bonus: Bonus, paid: PaidBonus) -> bool:
    if paid.reference and bonus.reference == paid.reference:
        return True
    return bonus.amount == paid.amount and (not market.names_bonuses or bonus.reference.startswith(UNNAMED))


def _take_bonus(carrier: Assignment, paid: PaidBonus, cost: int) -> Bonus:
    """A bonus of exactly the reward, to someone whose work had lapsed unpaid, is taken to be that reward."""
    theirs = Assignment.objects.filter(batch__study=carrier.batch.study_id, worker=carrier.worker)
    Bonus.objects.filter(assignment__in=theirs, state=Bonus.State.WAITING, sent=None).update(
        state=Bonus.State.REFUSED, problem=PAID_SINCE
    )
    unpaid = theirs.filter(payments.UNCOMPENSATED, state=Assignment.State.LAPSED, answered__gt=0)
    lapsed = unpaid.filter(batch__reward=paid.amount).order_by("id").first()
    batch = Batch.objects.get(id=(lapsed or carrier).batch_id)
    _reserve(batch, cost)
    is_named = paid.reference and not Bonus.objects.filter(reference=paid.reference).exists()
    return batch.bonuses.create(
        assignment=carrier,
        in_place_of=lapsed,
        reference=paid.reference if is_named else _unnamed(),
        amount=paid.amount,
        cost=cost,
        reason=FOUND,
    )


def _settle(visit: Visit, queue: slots.LockedQueue, bonus: Bonus) -> None:
    """Its money is in another batch's books if it makes up for work that lapsed there."""
    ledger.settle_bonus(queue, Batch.objects.get(id=bonus.batch_id), bonus)
    _note(visit.batch, bonuses=1)


def _end(visit: Visit) -> None:
    batch = visit.batch
    with visit.writing():
        _reserve(batch, 0)
        hold = Hold.objects.get(batch=batch)
        if hold.confirmed:
            hold.delete()
            visit.cut_short = True  # So that the ordinary steps follow at once.
        else:
            hold.read, hold.reached = timezone.now(), None
            hold.save()


def _reserve(batch: Batch, amount: int) -> None:
    """The money is committed already, so a budget that lacks it must have been raised."""
    if (short := batch.spent + batch.reserved + amount - batch.budget) > 0:
        ledger.set_budget(batch, batch.budget + short, f"{FOUND}: {money.show(short, batch.currency)} more")
        _note(batch, budget=short)
    if amount:
        ledger.reserve(batch, amount, FOUND)


def _note(batch: Batch, **found: int) -> None:
    """Anything new since a person confirmed means that they confirmed something else."""
    if hold := holds.of(batch):
        hold.findings = dict(Counter(hold.findings) + Counter(found))
        if hold.confirmed:
            hold.confirmed, hold.read, hold.contested = None, None, True
        hold.save()


def _unnamed() -> str:
    return UNNAMED + secrets.token_hex(12)
