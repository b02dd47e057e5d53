"""Learning what became of each assignment, and approving the finished ones."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation_app.domain import ledger, markets, payments, slots, standing
from annotation_app.domain.tending.visit import Visit
from annotation_app.models import Assignment, Bonus, Lease, Listing
from annotation_app.recruiters.base import Offering, Refused, Report, Status

State = Assignment.State
UNCONFIRMED = State.WORKING, State.FINISHED
POLL_EVERY = timedelta(minutes=1)
# A marketplace may be this slow to show a submission.
GRACE = timedelta(minutes=10)


def poll(visit: Visit) -> None:
    batch, now = visit.batch, timezone.now()
    finished = Assignment.objects.filter(
        listing=OuterRef("id"), state=State.FINISHED, finished__gt=now - GRACE
    )
    stranded = payments.stranded(batch).filter(listing=OuterRef("id"))
    due = batch.listings.exclude(external_id="").filter(
        Q(polled=None)
        | Exists(finished)
        | Q(ended=False, polled__lt=now - POLL_EVERY)
        | Q(Exists(stranded), polled__lt=now - GRACE)
    )
    for listing in visit.in_time(due.order_by("id")):
        with visit.going_on():
            began = timezone.now()
            report = visit.market.report(listing.external_id)
            with visit.writing() as queue:
                _take_in(visit, queue, listing, report, began)
                Listing.objects.filter(id=listing.id).update(polled=began, in_progress=report.in_progress)
                is_settled = not report.in_progress and all(
                    s.status is not Status.SUBMITTED for s in report.submissions
                )
                if visit.market.rejection_frees_place and not is_settled:
                    # A place that was freed may have reopened it, so it is stopped again.
                    Listing.objects.filter(id=listing.id).exclude(offering=Offering.OPEN).update(offering="")


def _take_in(
    visit: Visit, queue: slots.LockedQueue, listing: Listing, report: Report, began: datetime
) -> None:
    ours = {(one.external_id, one.worker): one for one in listing.assignments.all()}
    for external_id, worker, status in report.submissions:
        assignment = ours.pop((external_id, worker), None)
        if not assignment and status not in (Status.WORKING, Status.LAPSED):
            who = {"external_id": external_id, "worker": worker}
            assignment, _ = visit.batch.assignments.update_or_create(
                **who, defaults={"listing": listing}, create_defaults={"listing": listing, "started": began}
            )
        if assignment:
            record(visit, queue, assignment, status)
    # Mechanical Turk says nothing of work that was returned or abandoned.
    submitted = {one.assignment for one in report.submissions}
    too_old = began - timedelta(minutes=markets.minutes_allowed(visit.batch)) - GRACE
    for assignment in ours.values():
        accepted = assignment.retaken or assignment.started
        is_over = accepted < too_old or assignment.external_id in submitted
        nobody_at_work = not report.in_progress and accepted < began - GRACE
        if assignment.state in UNCONFIRMED and (is_over or nobody_at_work):
            record(visit, queue, assignment, Status.LAPSED)


def record(visit: Visit, queue: slots.LockedQueue, assignment: Assignment, status: Status) -> None:
    """Store the marketplace's word. An approval is final, and is the only thing that spends a reward."""
    state = State.FINISHED if status is Status.WORKING and assignment.finished else State(status)
    if assignment.state in (state, State.APPROVED):
        return
    assignment.state, assignment.problem = state, ""
    if state != State.SUBMITTED:
        assignment.verdict = ""
    assignment.save()
    batch, listing = visit.batch, Listing.objects.get(assignments=assignment)
    if state in (State.SUBMITTED, State.APPROVED):
        for bonus in assignment.compensations.filter(state=Bonus.State.WAITING, sent=None):
            ledger.cancel_bonus(batch, bonus)
    if state == State.APPROVED:
        held = min(listing.reserved, batch.place_cost)
        ledger.pay(
            batch,
            ledger.Kind.REWARD,
            f"reward {assignment.id}",
            assignment,
            batch.reward,
            batch.place_cost,
            held,
        )
        listing.reserved -= held
    elif (
        state in (State.LAPSED, State.REJECTED)
        and visit.market.rejection_frees_place
        and listing.offering != Offering.OPEN
    ):
        listing.offering = ""  # The freed place may have reopened a listing that was full.
    elif state == State.SUBMITTED and listing.ended:
        held = min(ledger.available(batch), batch.place_cost)
        ledger.reserve(batch, held, "For work that was submitted late")
        listing.ended, listing.reserved = False, held
    listing.save()
    if state not in UNCONFIRMED:
        queue.release(Lease.objects.filter(id=assignment.last_lease or 0))
    standing.review(queue, assignment.answer_set.all())


def decide(visit: Visit) -> None:
    """Nothing is rejected without a lead's verdict."""
    automatic = payments.EARNED if visit.batch.approves_finished else Q(id=0)
    for assignment in visit.in_time(
        visit.batch.assignments.filter(automatic | ~Q(verdict="")).order_by("id")
    ):
        try:
            if assignment.verdict == Assignment.Verdict.REJECT:
                status = visit.market.reject(assignment.external_id, assignment.feedback)
            else:
                overrides = assignment.state == State.REJECTED
                status = visit.market.approve(assignment.external_id, override=overrides)
        except Refused as refusal:
            visit.problems.append(str(refusal))
            with visit.writing():  # A verdict goes back to the lead. Finished work is tried again.
                Assignment.objects.filter(id=assignment.id, verdict=assignment.verdict).update(
                    problem=str(refusal), verdict=""
                )
        else:
            with visit.writing() as queue:
                assignment.refresh_from_db()
                record(visit, queue, assignment, status)
