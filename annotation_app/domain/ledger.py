"""A batch's money. Every change to it is made here, as a row, while the study's queue is locked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from annotation_app.domain import audit, money, slots, standing
from annotation_app.models import Assignment, Batch, Bonus, LedgerEntry, Study, User
from proxy_tasks.errors import InputError

Kind = LedgerEntry.Kind
AMOUNTS = ("budget", "reserved", "paid", "fee")
COLUMNS = (
    "time",
    "batch",
    "marketplace",
    "kind",
    *AMOUNTS,
    "currency",
    "play_money",
    "worker",
    "assignment",
    "note",
)


@contextmanager
def locked(batch: Batch) -> Iterator[slots.LockedQueue]:
    """A transaction in which `batch` is up to date, and nobody else changes it."""
    with slots.locked(batch.study_id) as queue:
        batch.refresh_from_db()
        yield queue


def available(batch: Batch) -> int:
    return max(batch.budget - batch.spent - batch.reserved, 0)


def set_budget(batch: Batch, budget: int, note: str) -> None:
    if budget < batch.spent + batch.reserved:
        committed = money.show(batch.spent + batch.reserved, batch.currency)
        raise InputError(f"The budget cannot go below the {committed} that is already spent or promised.")
    if budget != batch.budget:
        _enter(batch, Kind.BUDGET, note, budget=budget - batch.budget)


def reserve(batch: Batch, amount: int, note: str) -> None:
    if amount > available(batch):
        cost, left = (money.show(cents, batch.currency) for cents in (amount, available(batch)))
        raise InputError(
            f"That costs {cost} with fees, and the budget has {left} free. Raise the budget first."
        )
    _enter(batch, Kind.RESERVE, note, reserved=amount)


def release(batch: Batch, amount: int, note: str) -> None:
    if amount:
        _enter(batch, Kind.RELEASE, note, reserved=-amount)


def pay(
    batch: Batch, kind: str, once: str, to: Assignment, amount: int, cost: int, held: int, note: str = ""
) -> None:
    """Record what the marketplace has paid, of which `held` was reserved."""
    payment = {"once": once, "worker": to.worker, "assignment": to.external_id}
    _enter(batch, kind, note, reserved=-held, paid=amount, fee=cost - amount, **payment)


def note_credit(assignment: Assignment) -> None:
    who = {"worker": assignment.worker, "assignment": assignment.external_id}
    _enter(assignment.batch, Kind.CREDIT, f"Finished, with {assignment.answered:,} answers", **who)


def settle_bonus(queue: slots.LockedQueue, batch: Batch, bonus: Bonus) -> None:
    bonus.state, bonus.problem = Bonus.State.PAID, ""
    bonus.save()
    pay(
        batch,
        Kind.BONUS,
        f"bonus {bonus.id}",
        bonus.assignment,
        bonus.amount,
        bonus.cost,
        bonus.cost,
        bonus.reason,
    )
    if bonus.in_place_of:
        standing.review(queue, bonus.in_place_of.answer_set.all())


def cancel_bonus(batch: Batch, bonus: Bonus) -> None:
    bonus.state = Bonus.State.CANCELLED
    bonus.save()
    release(batch, bonus.cost, "A bonus was cancelled")


def _enter(batch: Batch, kind: str, note: str, **fields: Any) -> None:
    entry = LedgerEntry.objects.create(batch=batch, kind=kind, note=note, **fields)
    batch.budget += entry.budget
    batch.reserved += entry.reserved
    batch.spent += entry.paid + entry.fee
    batch.save(update_fields=["budget", "reserved", "spent"])


def of_study(study: Study) -> QuerySet[LedgerEntry]:
    return LedgerEntry.objects.filter(batch__study=study).select_related("batch").order_by("id")


def export(by: User | None, study: Study) -> tuple[Sequence[str], Iterator[dict[str, Any]]]:
    """The only export that holds marketplace ids."""
    audit.record(by, study, "exported", "The ledger")
    return COLUMNS, map(as_row, of_study(study).iterator())


def as_row(entry: LedgerEntry) -> dict[str, Any]:
    """Amounts are decimal text, which no reader rounds."""
    return {
        "time": entry.created.isoformat(timespec="seconds"),
        "batch": entry.batch_id,
        "marketplace": entry.batch.recruiter,
        "currency": entry.batch.currency,
        "play_money": entry.batch.play_money,
        **{name: getattr(entry, name) for name in ("kind", "worker", "assignment", "note")},
        **{name: str(money.to_decimal(getattr(entry, name))) for name in AMOUNTS},
    }
