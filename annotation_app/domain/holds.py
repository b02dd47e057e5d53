"""After a restore, no paid batch writes to its marketplace until a person has lifted its hold.

The site that was backed up may have spent more since, and may be running still. `tending.reconciling` reads
what it did, before that person confirms and once more afterwards.
"""

from collections import Counter
from datetime import datetime
from typing import cast

from django.db.models import Q
from django.utils import timezone

from annotation_app.domain import audit, ledger, markets, payments
from annotation_app.models import Batch, Bonus, Hold, User
from annotation_app.recruiters import RECRUITERS
from annotation_app.recruiters.base import Marketplace
from proxy_tasks.errors import InputError

MAYBE_SENT = "It was waiting when the backup was made, and may have been sent since."


def of(batch: Batch) -> Hold | None:
    return Hold.objects.filter(batch=batch).first()


def is_reading(batch: Batch) -> bool:
    """Whether the marketplace has yet to be read, for a person to confirm or for the hold to end."""
    return Hold.objects.filter(Q(read=None) | Q(confirmed__isnull=False), batch=batch).exists()


def _market_kind(batch: Batch) -> type[Marketplace]:
    return cast(type[Marketplace], RECRUITERS[batch.recruiter])


def hold_all(backup_made: datetime) -> int:
    """Drafts too, which may have been published since, and closed batches, which may have paid bonuses."""
    paid = [batch for batch in Batch.objects.all() if markets.pays(batch)]
    for batch in paid:
        # A backup of a site that was itself on hold knows no more than the backup before it.
        since = earlier.backup_made if (earlier := of(batch)) else backup_made
        Hold(batch=batch, backup_made=since, findings=earlier.findings if earlier else {}).save()
        if batch.state == Batch.State.OPEN:  # It may have been paused or closed since.
            Batch.objects.filter(id=batch.id).update(state=Batch.State.PAUSED)
        if batch.due:
            payments.hurry(batch)
        batch.listings.filter(external_id="").update(attempted=True)
    _doubt_bonuses()
    return len(paid)


def _doubt_bonuses() -> None:
    """Each unfinished bonus now waits for proof that it was paid, or for a person."""
    ahead: Counter[tuple[int, int]] = Counter()
    bonuses = Bonus.objects.exclude(state=Bonus.State.CANCELLED).select_related("batch")
    for bonus in sorted(bonuses, key=turn):
        alike = bonus.assignment_id, bonus.amount
        if bonus.state != Bonus.State.PAID:
            if bonus.seen_before is None:
                bonus.seen_before = 0 if _market_kind(bonus.batch).names_bonuses else ahead[alike]
            if bonus.state == Bonus.State.WAITING:
                bonus.state, bonus.problem = Bonus.State.UNKNOWN, MAYBE_SENT
            bonus.sent = bonus.sent or timezone.now()
            bonus.save()
        ahead[alike] += 1


def turn(bonus: Bonus) -> tuple[bool, bool, int]:
    """The order in which bonuses of one amount claim the payments on record."""
    return bonus.state != Bonus.State.PAID, bonus.state == Bonus.State.REFUSED, bonus.id


def confirm(by: User | None, batch: Batch) -> None:
    """A person's word that the old site has stopped for good, and that this one may spend."""
    payments.require_spender(by, batch)
    with ledger.locked(batch):
        hold = of(batch)
        if not hold or hold.confirmed:
            return
        if not hold.read:
            raise InputError("The batch has not been compared with the marketplace yet.")
        hold.confirmed, hold.contested = timezone.now(), False
        hold.save()
        payments.hurry(batch)
        audit.record(by, batch.study, "spending allowed", f"Batch {batch.id}, after a restore")


def last_reading_due(hold: Hold) -> datetime | None:
    """By then, whatever the old site did before it stopped is on record."""
    return hold.confirmed and hold.confirmed + _market_kind(hold.batch).record_delay
