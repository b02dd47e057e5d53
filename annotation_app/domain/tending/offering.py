"""Offering as many places as the study needs and the budget holds, and taking back the rest."""

import secrets
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from annotation_app.domain import background, demand, ledger
from annotation_app.domain.tending.collecting import UNCONFIRMED
from annotation_app.domain.tending.visit import Visit
from annotation_app.models import Assignment, Batch, Lease, Listing, Study
from annotation_app.recruiters.base import OURS, Offering

State = Assignment.State
MOST_OPEN_PLACES = 500
RENEW_EVERY = timedelta(days=1)
# A call that timed out, or someone who accepted at the last moment, shows within this.
QUIET = timedelta(seconds=45)
FULL = Q(used__gte=F("places"))


def _with_use(visit: Visit) -> QuerySet[Any]:
    """The listings that have not ended, with the places used for good and the assignments still open."""
    used = [State.SUBMITTED, State.APPROVED, *[State.REJECTED] * (not visit.market.rejection_frees_place)]
    undecided = Q(assignments__state__in=[*UNCONFIRMED, State.SUBMITTED]) | Q(assignments__verdict__gt="")
    return visit.batch.listings.filter(ended=False).annotate(
        used=Count("assignments", filter=Q(assignments__state__in=used)),
        undecided=Count("assignments", filter=undecided),
    )


def end_listings(visit: Visit) -> None:
    """Money goes back to the budget only when nobody can claim it any more."""
    batch = visit.batch
    with visit.writing():
        quiet, never_made = Q(in_progress=0, polled__gt=F("adjusted") + QUIET), Q(external_id="")
        for listing in _with_use(visit).filter(
            quiet | never_made | FULL, offering=Offering.CLOSED, undecided=0
        ):
            ledger.release(batch, listing.reserved, "Places that nobody used")
            Listing.objects.filter(id=listing.id).update(ended=True, reserved=0)
        if batch.state == Batch.State.CLOSING and not batch.listings.filter(ended=False).exists():
            batch.state = Batch.State.CLOSED
            batch.save(update_fields=["state"])


def _places_wanted(batch: Batch) -> int:
    wanted = demand.of_study(batch.study_id, MOST_OPEN_PLACES * batch.items)
    return demand.assignments(wanted, demand.real_items(batch, newcomer=False), demand.at_work(batch.id))


def plan(visit: Visit) -> None:
    batch = visit.batch
    with visit.writing():
        if batch.state not in (Batch.State.OPEN, Batch.State.PAUSED):
            return
        listings = list(_with_use(visit).order_by("id"))
        unused = sum(max(listing.places - listing.used, 0) for listing in listings)
        affordable = ledger.available(batch) // batch.place_cost
        # Until work is approved, its answers may yet be set aside.
        pending = batch.assignments.filter(
            Q(state__in=UNCONFIRMED, answered__gt=0) | Q(state=State.SUBMITTED)
        )
        is_over = (not unused and batch.budget - batch.spent < batch.place_cost) or _is_complete(batch.study)
        if batch.study.state == Study.State.CLOSED or (is_over and not pending.exists()):
            batch.state = Batch.State.CLOSING
            batch.save(update_fields=["state"])
        elif _is_running(batch):
            taken = len(demand.at_work(batch.id)) + batch.assignments.filter(state=State.FINISHED).count()
            short = min(_places_wanted(batch), MOST_OPEN_PLACES) - max(unused - taken, 0)
            _add_places(visit, listings, min(short, affordable))


def _is_running(batch: Batch) -> bool:
    return batch.state == Batch.State.OPEN and batch.study.state == Study.State.OPEN


def _is_complete(study: Study) -> bool:
    held = Lease.objects.filter(study=study, state="held")
    return not (demand.of_study(study.id, 1).answers or held.exists() or background.may_add_work(study.id))


def _add_places(visit: Visit, listings: list[Listing], places: int) -> None:
    if places <= 0:
        return
    batch, largest = visit.batch, visit.market.largest_listing
    ledger.reserve(batch, places * batch.place_cost, f"Places offered: {places:,}")
    # Nobody takes two places on one HIT, so any crowd that can finish the study can fill HITs of this size.
    size = largest and min(largest, batch.study.redundancy)
    listing = listings[-1] if listings and listings[-1].offering != Offering.CLOSED else None
    while places:
        if not listing or (size and listing.places >= size):
            listing = Listing(batch=batch, reference=OURS + secrets.token_hex(12), places=0)
        added = min(places, size - listing.places) if size else places
        listing.places, listing.reserved = listing.places + added, listing.reserved + added * batch.place_cost
        listing.save()
        places -= added


def offer(visit: Visit) -> None:
    batch = visit.batch
    batch.refresh_from_db()
    if batch.state in (Batch.State.CLOSING, Batch.State.CLOSED):
        offering = Offering.CLOSED
    elif _is_running(batch) and _places_wanted(batch):
        offering = Offering.OPEN
    else:
        offering = Offering.PAUSED
    behind = ~Q(offering=offering)
    if offering is Offering.OPEN:
        behind |= Q(offered_places__lt=F("places"))
        if visit.market.listings_expire:
            behind |= Q(adjusted__lt=timezone.now() - RENEW_EVERY)
    # A HIT that is full is closed, so that nothing can reopen it. A batch's only listing may yet grow.
    spent = FULL if visit.market.largest_listing else Q(id=0)
    listings = _with_use(visit).order_by("id")
    moves = [(listing, offering) for listing in listings.filter(behind).exclude(spent)]
    moves += [
        (listing, Offering.CLOSED) for listing in listings.filter(spent).exclude(offering=Offering.CLOSED)
    ]
    for listing, goal in visit.in_time(moves):
        with visit.going_on():
            _bring_in_step(visit, listing, goal)


def _bring_in_step(visit: Visit, listing: Listing, offering: Offering) -> None:
    def store(**fields: object) -> None:
        with visit.writing():
            Listing.objects.filter(id=listing.id).update(**fields)
        vars(listing).update(fields)

    market, terms = visit.market, visit.terms
    if not listing.external_id and listing.attempted:
        asked = timezone.now()
        if found := market.find(terms, listing.reference):
            store(external_id=found)
        elif offering is not Offering.OPEN and listing.adjusted and asked < listing.adjusted + QUIET:
            return
    if not listing.external_id:
        if offering is not Offering.OPEN:
            store(offering=offering)
            return
        store(attempted=True, offering="", adjusted=timezone.now())
        store(
            external_id=market.create(terms, listing.reference, listing.places), offered_places=listing.places
        )
    # Sluice also pauses a listing that needs nobody, and would later take the pause for its own.
    if listing.offering == Offering.OPEN and offering is not Offering.CLOSED and _is_running(visit.batch):
        market.refuse_if_paused(listing.external_id)
    places = listing.places if offering is Offering.OPEN else listing.offered_places
    store(offering="")
    market.adjust(terms, listing.external_id, places, offering)
    store(offering=offering, offered_places=places, adjusted=timezone.now())
