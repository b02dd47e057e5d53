"""Assignments, bonuses and the ledger. A job carries each decision to the marketplace."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from annotation_app import models
from annotation_app.api.leads.batches import BATCH
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import (
    Amount,
    Cents,
    Count,
    Given,
    Page,
    Paging,
    Rows,
    about,
    one_of,
    page_of,
)
from annotation_app.domain import audit, downloads, ledger, payments
from annotation_app.domain.analysis_files import File

call = Topic("Pay")
ASSIGNMENT = f"{BATCH}/assignments/<int:assignment_id>"
NEEDS = {"review": payments.to_review, "compensation": payments.stranded}


class Assignment(Struct):
    id: int
    annotator_id: int | None
    worker: Annotated[str, about("The marketplace's id for them.")]
    external_id: str
    state: Annotated[str, one_of(models.Assignment.State.values)]
    answered: int
    started: datetime
    finished: datetime | None
    verdict: Annotated[str, about("What a lead decided, until the marketplace has it.")]
    feedback: str
    problem: str
    doubt: Annotated[str, about("Why a short assignment waits for a lead, if it does.")]
    dismissed: bool


class Bonus(Struct):
    id: int
    assignment_id: int
    in_place_of_id: Annotated[int | None, about("The lapsed assignment whose reward it is.")]
    amount: Cents
    cost: Annotated[int, about("With fees, in cents.")]
    reason: str
    state: Annotated[str, one_of(models.Bonus.State.values)]
    problem: str


class WageQuote(Count):
    amount: Cents
    cost: Cents


class LedgerEntry(Struct):
    id: int
    batch_id: int
    kind: Annotated[str, one_of(models.LedgerEntry.Kind.values)]
    budget: Annotated[int, about("The change to the batch's budget, in cents.")]
    reserved: Annotated[int, about("The change to its reserve, in cents.")]
    paid: Cents
    fee: Cents
    worker: str
    assignment: str
    note: str
    created: datetime


class AssignmentSearch(Paging):
    needs: Annotated[Literal["", "review", "compensation"], about("Only those that wait for a lead.")] = ""


class Reason(Given):
    reason: str


class NewBonus(Reason):
    amount: Amount
    request_id: Annotated[
        str,
        Meta(pattern="^[A-Za-z0-9]{8,24}$", description="Yours to choose. The same one never pays twice."),
    ]


class Ruling(Given):
    ruling: Literal["resend", "paid", "cancel"]


class Wage(Given):
    hourly: Amount


class AgreedWage(Wage):
    cost: Annotated[Amount, about("The most that you agree to spend, in cents.")]


@call("GET", f"{BATCH}/assignments", Page[Assignment])
def list_assignments(batch: models.Batch, query: AssignmentSearch) -> Rows:
    """A batch's assignments."""
    return page_of(NEEDS[query.needs](batch) if query.needs else batch.assignments.all(), query)


@call("GET", ASSIGNMENT, Assignment)
def get_assignment(assignment: models.Assignment) -> models.Assignment:
    """One assignment."""
    return assignment


@call("POST", f"{BATCH}/approve-finished", Count)
def approve_finished(by: models.User, batch: models.Batch) -> Count:
    """Approve all that waits for review and was completed here."""
    return Count(payments.approve_finished(by, batch))


@call("POST", f"{ASSIGNMENT}/approve")
def approve(by: models.User, assignment: models.Assignment) -> None:
    """Approve and pay an assignment."""
    payments.approve(by, assignment)


@call("POST", f"{ASSIGNMENT}/reject")
def reject(by: models.User, assignment: models.Assignment, body: Reason) -> None:
    """Reject an assignment without pay. The worker reads the reason."""
    payments.reject(by, assignment, body.reason)


@call("POST", f"{ASSIGNMENT}/compensate")
def compensate(by: models.User, assignment: models.Assignment) -> None:
    """Pay a lapsed assignment's reward as a bonus."""
    payments.compensate(by, assignment)


@call("POST", f"{ASSIGNMENT}/dismiss")
def leave_unpaid(by: models.User, assignment: models.Assignment) -> None:
    """Leave a lapsed assignment unpaid."""
    payments.dismiss(by, assignment)


@call("POST", f"{ASSIGNMENT}/block")
def block(by: models.User, assignment: models.Assignment) -> None:
    """Keep its worker from all of the account's HITs."""
    payments.set_blocked(by, assignment, True)


@call("POST", f"{ASSIGNMENT}/unblock")
def unblock(by: models.User, assignment: models.Assignment) -> None:
    """Undo a block."""
    payments.set_blocked(by, assignment, False)


@call("POST", f"{ASSIGNMENT}/bonuses")
def give_bonus(by: models.User, assignment: models.Assignment, body: NewBonus) -> None:
    """Pay a bonus for an approved assignment."""
    payments.add_bonus(by, assignment, body.amount, body.reason, body.request_id)


@call("GET", f"{BATCH}/bonuses", Page[Bonus])
def list_bonuses(batch: models.Batch, query: Paging) -> Rows:
    """A batch's bonuses."""
    return page_of(batch.bonuses.all(), query)


@call("POST", f"{BATCH}/bonuses/<int:bonus_id>/resolve")
def resolve_bonus(by: models.User, bonus: models.Bonus, body: Ruling) -> None:
    """Rule on a bonus that was refused, or whose outcome is unknown.

    Look it up on the marketplace first: sending it again could pay twice.
    """
    payments.resolve(by, bonus, body.ruling)


@call("GET", f"{BATCH}/wage", WageQuote)
def quote_wage(batch: models.Batch, query: Wage) -> WageQuote:
    """The bonuses that would bring approved work up to an hourly wage."""
    bonuses = payments.wage_bonuses(batch, query.hourly)
    return WageQuote(len(bonuses), sum(one.amount for one in bonuses), sum(one.cost for one in bonuses))


@call("POST", f"{BATCH}/wage", Count)
def pay_wage(by: models.User, batch: models.Batch, body: AgreedWage) -> Count:
    """Pay those bonuses. Doing it again adds nothing."""
    return Count(payments.pay_wage(by, batch, body.hourly, body.cost))


@call("GET", "/ledger", Page[LedgerEntry])
def list_ledger(by: models.User, study: models.Study, query: Paging) -> Rows:
    """Every movement of money. It names workers, so the audit log records each reading."""
    audit.record(by, study, "exported", "A page of the ledger")
    return page_of(ledger.of_study(study), query)


@call("GET", "/ledger.<slug:extension>", File)
def download_ledger(by: models.User, study: models.Study, extension: str) -> File:
    """The ledger as a table for accountants, with amounts as decimal text."""
    return downloads.ledger_table(by, study, extension)
