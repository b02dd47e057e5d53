"""A lead's decisions about pay. Each is stored, with its money reserved, and a job then carries it out."""

import secrets
from collections.abc import Mapping

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation_app.domain import audit, ledger, markets, money, wages
from annotation_app.models import Assignment, Batch, Bonus, Hold, Listing, User
from annotation_app.recruiters.base import Marketplace
from proxy_tasks.errors import InputError

State = Assignment.State
MAY_NOT_SPEND = "You may not spend money. An admin can allow it, on the Accounts page."
MOST_BONUS, LONGEST_REASON = 500_00, 450
DOUBTFUL = Bonus.State.UNKNOWN, Bonus.State.REFUSED
COMPENSATED = Exists(Bonus.objects.filter(in_place_of=OuterRef("id")).exclude(state=Bonus.State.CANCELLED))
UNCOMPENSATED = ~COMPENSATED
EARNED = Q(UNCOMPENSATED, state=State.SUBMITTED, finished__isnull=False, doubt="")
"""Work that was finished here, has been submitted, and has not been paid in another way."""


def may_spend(by: User | None, batch: Batch) -> bool:
    return not by or by.is_superuser or by.may_spend or batch.play_money or not markets.pays(batch)


def require_spender(by: User | None, batch: Batch) -> None:
    if not may_spend(by, batch):
        raise InputError(MAY_NOT_SPEND)


def hurry(batch: Batch) -> None:
    if markets.pays(batch) and batch.state != Batch.State.DRAFT:
        Batch.objects.filter(id=batch.id).update(due=timezone.now())


def to_review(batch: Batch) -> QuerySet[Assignment]:
    """Submitted work that no job will approve by itself."""
    submitted = batch.assignments.filter(state=State.SUBMITTED, verdict="")
    return submitted.exclude(EARNED) if batch.approves_finished else submitted


def unpaid(batch: Batch) -> QuerySet[Assignment]:
    return batch.assignments.filter(UNCOMPENSATED, state=State.LAPSED, answered__gt=0)


def is_compensated(assignment: Assignment) -> bool:
    return Assignment.objects.filter(COMPENSATED, id=assignment.id).exists()


def stranded(batch: Batch) -> QuerySet[Assignment]:
    """Work that was finished here, and that the marketplace will not pay for."""
    return unpaid(batch).filter(Q(finished__isnull=False) | Q(answered__gte=batch.items), dismissed=False)


def count_waiting(batch: Batch) -> int:
    waiting = (
        to_review(batch),
        stranded(batch),
        batch.bonuses.filter(state__in=DOUBTFUL),
        Hold.objects.filter(batch=batch),
    )
    return sum(rows.count() for rows in waiting)


def approve(by: User | None, assignment: Assignment) -> None:
    """Also overrides a rejection, where the marketplace allows that."""
    batch = assignment.batch
    require_spender(by, batch)
    with ledger.locked(batch):
        assignment.refresh_from_db()
        if assignment.state == State.APPROVED or assignment.verdict == Assignment.Verdict.APPROVE:
            return
        overrides = assignment.state == State.REJECTED and _market(batch).overrides_rejections
        if assignment.state != State.SUBMITTED and not overrides:
            raise InputError(f"This assignment is {assignment.state}, so it cannot be approved.")
        if is_compensated(assignment):
            raise InputError("Its reward went out as a bonus, so approving it would pay for this work twice.")
        listing = Listing.objects.get(assignments=assignment)
        owed = listing.assignments.filter(
            Q(id=assignment.id) | Q(state=State.SUBMITTED) | Q(verdict=Assignment.Verdict.APPROVE)
        )
        if (lacking := owed.count() * batch.place_cost - listing.reserved) > 0:  # The listing had ended.
            ledger.reserve(batch, lacking, "For work that had been rejected")
            listing.ended, listing.reserved = False, listing.reserved + lacking
            listing.save()
        _give_verdict(by, assignment, Assignment.Verdict.APPROVE, "")


def reject(by: User | None, assignment: Assignment, reason: str) -> None:
    shortest = _market(assignment.batch).shortest_rejection
    reason = _reason(reason, shortest, longest=1000)
    with ledger.locked(assignment.batch):
        assignment.refresh_from_db()
        if not to_review(assignment.batch).filter(id=assignment.id).exists():
            raise InputError("Only work that waits for your review can be rejected.")
        _give_verdict(by, assignment, Assignment.Verdict.REJECT, reason)


def approve_finished(by: User | None, batch: Batch) -> int:
    """Approve all that waits for review and was completed here."""
    require_spender(by, batch)
    with ledger.locked(batch):
        count = to_review(batch).filter(EARNED).update(verdict=Assignment.Verdict.APPROVE)
        hurry(batch)
        audit.record(by, batch.study, "approve", f"{count:,} assignments of batch {batch.id}")
    return count


def _give_verdict(by: User | None, assignment: Assignment, verdict: str, feedback: str) -> None:
    assignment.verdict, assignment.feedback, assignment.problem = verdict, feedback, ""
    assignment.save()
    hurry(assignment.batch)
    audit.record(by, assignment.batch.study, verdict, _about(assignment))


def add_bonus(by: User | None, assignment: Assignment, amount: int, reason: str, request_id: str) -> None:
    """The same `request_id` never adds a second bonus, so a form can be sent twice."""
    batch, reason = assignment.batch, _reason(reason)
    require_spender(by, batch)
    if not (request_id.isascii() and request_id.isalnum() and 8 <= len(request_id) <= 24):
        raise InputError("A bonus needs a request id of 8 to 24 letters and digits.")
    cost, reference = _costs(batch, {amount})[amount], f"{batch.key[:12]}-{request_id}"
    with ledger.locked(batch):
        if earlier := Bonus.objects.filter(reference=reference).first():
            if (earlier.assignment_id, earlier.amount) != (assignment.id, amount):
                raise InputError("This request id was used for another bonus. Reload the page.")
            return
        if not batch.assignments.filter(id=assignment.id, state=State.APPROVED).exists():
            raise InputError("A bonus can be paid once the assignment is approved.")
        _promise(
            by, batch, [Bonus(assignment=assignment, amount=amount, cost=cost, reference=reference)], reason
        )


def wage_bonuses(batch: Batch, target: int) -> list[Bonus]:
    """The unsaved bonuses that would bring approved work up to an hourly wage."""
    owed = wages.shortfalls(batch, target)
    costs = _costs(batch, set(owed.values()))
    return [Bonus(assignment_id=to, amount=cents, cost=costs[cents]) for to, cents in owed.items()]


def pay_wage(by: User | None, batch: Batch, target: int, agreed_cost: int) -> int:
    """Pay those bonuses, if they cost no more than the lead was shown. Doing it again adds nothing."""
    require_spender(by, batch)
    bonuses = wage_bonuses(batch, target)
    with ledger.locked(batch):
        unchanged = wages.shortfalls(batch, target) == {
            bonus.assignment_id: bonus.amount for bonus in bonuses
        }
        if not unchanged or sum(bonus.cost for bonus in bonuses) > agreed_cost:
            raise InputError("The figures have changed since you saw them. Look again.")
        if bonuses:
            _promise(
                by, batch, bonuses, f"To bring your pay up to {money.show(target, batch.currency)} an hour."
            )
    return len(bonuses)


def compensate(by: User | None, lapsed: Assignment) -> None:
    """Pay a lapsed assignment's reward as a bonus."""
    batch, carrier = lapsed.batch, carrier_for(lapsed)
    require_spender(by, batch)
    if not carrier:
        raise InputError(
            "The marketplace can pay this person only after they have had an assignment approved."
        )
    cost = _costs(batch, {batch.reward})[batch.reward]
    with ledger.locked(batch):
        if not unpaid(batch).filter(id=lapsed.id).exists():
            raise InputError("This assignment is not waiting to be paid.")
        Listing.objects.filter(assignments=lapsed).update(polled=None)
        bonus = Bonus(assignment=carrier, in_place_of=lapsed, amount=batch.reward, cost=cost)
        _promise(by, batch, [bonus], "For work that you did for us, but that could not be submitted.")


def carrier_for(lapsed: Assignment) -> Assignment | None:
    """The assignment that a bonus for lapsed work can be sent with."""
    if _market(lapsed.batch).pays_lapsed:
        return lapsed
    same_market = Q(batch__recruiter=lapsed.batch.recruiter, batch__endpoint=lapsed.batch.endpoint)
    theirs = Assignment.objects.filter(same_market, annotator=lapsed.annotator, worker=lapsed.worker)
    return theirs.filter(state=State.APPROVED).order_by("id").last()


def dismiss(by: User | None, lapsed: Assignment) -> None:
    with ledger.locked(lapsed.batch):
        if stranded(lapsed.batch).filter(id=lapsed.id).update(dismissed=True):
            audit.record(by, lapsed.batch.study, "left unpaid", _about(lapsed))


def resolve(by: User | None, bonus: Bonus, ruling: str) -> None:
    """A person's word on a bonus that was refused, or whose outcome is unknown: resend, paid or cancel."""
    batch = bonus.batch
    require_spender(by, batch)
    with ledger.locked(batch) as queue:
        bonus.refresh_from_db()
        if bonus.state not in DOUBTFUL:
            raise InputError(f"This bonus is {bonus.state} already.")
        if ruling == "resend":
            if bonus.in_place_of and bonus.in_place_of.state == State.APPROVED:
                raise InputError("The work that it stood in for has been approved since. Cancel the bonus.")
            bonus.state, bonus.problem = Bonus.State.WAITING, ""
            bonus.save()
        elif ruling == "paid":
            ledger.settle_bonus(queue, batch, bonus)
        elif ruling == "cancel":
            ledger.cancel_bonus(batch, bonus)
        else:
            raise InputError("Choose resend, paid or cancel.")
        hurry(batch)
        audit.record(by, batch.study, f"bonus: {ruling}", _about(bonus.assignment))


def set_blocked(by: User | None, assignment: Assignment, blocked: bool) -> None:
    """Keep a worker from all of the account's HITs, or let them back."""
    require_spender(by, assignment.batch)
    market = markets.marketplace(assignment.batch) if markets.pays(assignment.batch) else None
    if not market or not market.blocks:
        raise InputError("This way of recruiting has no blocks. Exclude the person instead.")
    if blocked:
        market.block(assignment.worker, "Blocked by a project lead.")
    else:
        market.unblock(assignment.worker)
    audit.record(by, assignment.batch.study, "blocked" if blocked else "unblocked", _about(assignment))


def _market(batch: Batch) -> Marketplace:
    recruiter = markets.recruiter(batch.recruiter)
    if not isinstance(recruiter, Marketplace):
        raise InputError("Sluice pays nobody in this batch.")
    return recruiter


def _costs(batch: Batch, amounts: set[int]) -> Mapping[int, int]:
    if not all(1 <= amount <= MOST_BONUS for amount in amounts):
        raise InputError(f"A bonus is from 0.01 to {MOST_BONUS // 100}.")
    _market(batch)
    return {amount: markets.marketplace(batch).bonus_cost(amount) for amount in amounts}


def _promise(by: User | None, batch: Batch, bonuses: list[Bonus], reason: str) -> None:
    ledger.reserve(batch, sum(bonus.cost for bonus in bonuses), f"Bonuses: {len(bonuses):,}")
    for bonus in bonuses:
        bonus.batch, bonus.reason, bonus.reference = batch, reason, bonus.reference or secrets.token_hex(16)
    Bonus.objects.bulk_create(bonuses)
    hurry(batch)
    total = money.show(sum(bonus.amount for bonus in bonuses), batch.currency)
    audit.record(by, batch.study, "bonus", f"{total} over {len(bonuses):,} of batch {batch.id}'s assignments")


def _reason(text: str, shortest: int = 1, longest: int = LONGEST_REASON) -> str:
    text = " ".join(text.split())
    if not shortest <= len(text) <= longest or not text.isprintable():
        raise InputError(f"Give the worker a reason of {shortest} to {longest:,} characters.")
    return text


def _about(assignment: Assignment) -> str:
    who = assignment.annotator.pseudonym if assignment.annotator else "someone who never came"
    return f"Assignment {assignment.id} of batch {assignment.batch_id}, by {who}"
