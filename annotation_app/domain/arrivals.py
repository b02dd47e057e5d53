"""Letting in someone who followed a batch's address."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation_app.domain import annotating, markets, payments, people, shared_commits, slots, standing
from annotation_app.domain.gold import active_items
from annotation_app.domain.tasks import task_of
from annotation_app.models import Assignment, Batch, Lease, Listing
from annotation_app.recruiters.base import Arrival, Busy, Refused
from proxy_tasks.errors import InputError

ENDED = "This batch has ended. If a marketplace sent you here, please return the assignment."


def _find_batch(key: str) -> Batch:
    published = Batch.objects.exclude(state=Batch.State.DRAFT)
    if batch := key.isascii() and key.isprintable() and published.filter(key=key).first():
        return batch
    raise InputError("There is no batch at this address.")


def join(key: str, query: Mapping[str, str]) -> dict[str, Any]:
    """A token for the assignment, the same each time they come, or a preview that reserves nothing."""
    batch = _find_batch(key)
    recruiter = markets.recruiter(batch.recruiter)
    arrival = recruiter.arrival(markets.terms(batch), query)
    if arrival is None:
        return {"preview": _preview(batch)}
    theirs = batch.assignments.filter(external_id=arrival.assignment, worker=arrival.worker)
    is_new = markets.pays(batch) and (not theirs.exists() or _retaken(theirs))
    listing = _listing(batch, arrival) if is_new else None
    if listing:
        try:
            markets.marketplace(batch).verify(arrival)
        except Refused:  # The cause is for the lead, whose page shows it.
            raise InputError(
                "The marketplace could not confirm your place. Please try again later."
            ) from None

    def enter(queue: slots.LockedQueue) -> str:
        if assignment := theirs.first():
            if listing and (lapsed := _retaken(theirs)):
                lapsed.state = Assignment.State.FINISHED if lapsed.finished else Assignment.State.WORKING
                lapsed.save()
                standing.review(queue, lapsed.answer_set.all())
            theirs.update(retaken=timezone.now())
        elif listing:
            _limit_unconfirmed(queue, listing)
        else:
            _check_room(queue, batch)
        credential = people.admit(queue, f"{batch.recruiter}:{arrival.worker}")
        assignment = assignment or theirs.create(
            batch=batch,
            listing=listing,
            annotator_id=credential.annotator_id,
            external_id=arrival.assignment,
            worker=arrival.worker,
            started=timezone.now(),
        )
        return people.signed(credential._replace(assignment_id=assignment.id))

    return {"token": shared_commits.run_locked(batch.study_id, enter)}


def _retaken(theirs: QuerySet[Assignment]) -> Assignment | None:
    """Mechanical Turk can give someone back the very assignment that they let lapse."""
    return theirs.filter(payments.UNCOMPENSATED, state=Assignment.State.LAPSED).first()


def _listing(batch: Batch, arrival: Arrival) -> Listing:
    listing = batch.listings.exclude(external_id="").filter(external_id=arrival.listing).first()
    if not listing and batch.listings.filter(attempted=True, external_id="").exists():
        raise Busy("This batch is still being published. Please wait a moment.")
    if not listing:
        raise InputError("This address does not belong to the batch. Please open it from the marketplace.")
    if listing.ended:
        raise InputError(ENDED)
    return listing


def _limit_unconfirmed(queue: slots.LockedQueue, listing: Listing) -> None:
    """Mechanical Turk's ids can be invented. Twice the places leaves room for those who return a HIT."""
    unconfirmed = listing.assignments.filter(state__in=[Assignment.State.WORKING, Assignment.State.FINISHED])
    if unconfirmed.count() < 2 * listing.places:
        return
    idle = unconfirmed.filter(answered=0).order_by("id").first()
    if not idle:
        raise InputError("Too many people have this assignment open. Please return it, or try again later.")
    unconfirmed.filter(id=idle.id).update(state=Assignment.State.LAPSED)
    queue.release(Lease.objects.filter(id=idle.last_lease or 0))


def _check_room(queue: slots.LockedQueue, batch: Batch) -> None:
    state, places, taken = queue.run(
        """SELECT state, most_arrivals, (SELECT count(*) FROM assignment WHERE batch_id = batch.id)
           FROM batch WHERE id = %s""",
        batch.id,
    ).fetchone()
    if state == Batch.State.PAUSED:
        raise InputError("This batch is paused. Please try again later.")
    if state != Batch.State.OPEN:
        raise InputError(ENDED)
    if taken >= (places or 0):
        raise InputError("All the places in this batch have been taken. Thank you for your interest.")


def _preview(batch: Batch) -> dict[str, Any]:
    """The instructions and, unless people must consent before they see one, an item."""
    study = batch.study
    example = None if study.consent else active_items(study).order_by("id").first()
    item = example and task_of(study).offer(example.text, example.fields)
    return {
        "study": annotating.describe_study(study, "", 0, batch.items),
        "item": item and {**item, "image": False},
    }
