"""A study's queue: which items still want answers, and in what order.

Each item counts its free slots, and each annotator has a cursor into the order. A full item that gains a
slot moves to the tail, ahead of every cursor again. One lock for each study keeps all this exact.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from annotation_app.domain.database import BATCH, writing
from annotation_app.models import Answer, Item, Lease, Study

# An import numbers its items in a range of its own, far past the tail, where no lease reaches them.
_EPOCH_BITS, _ROW_BITS, SHUFFLE_BITS = 44, 24, 19
MOST_NEW_ITEMS = 2**_ROW_BITS - 1
_WANTED = """CASE WHEN study.redundancy + item.further_answers <= study.most_answers
                  THEN study.redundancy + item.further_answers
                  ELSE coalesce(study.most_answers, study.redundancy) END"""


def staged_seq(epoch: int, shuffle: int, row: int) -> int:
    return (epoch << _EPOCH_BITS) + (shuffle << _ROW_BITS) + row


def tail_after_import(epoch: int) -> int:
    return staged_seq(epoch, 2**SHUFFLE_BITS, 0)


@dataclass(slots=True)
class LockedQueue:
    study_id: int
    cursor: Any
    epoch: int
    tail: int
    item_count: int

    def run(self, sql: str, *parameters: Any) -> Any:
        self.cursor.execute(sql, parameters)
        return self.cursor

    def mark_changed(self) -> None:
        self.run("UPDATE queue SET revision = revision + 1 WHERE study_id = %s", self.study_id)

    def recount(self, item_ids: Collection[int], *, even_if_closed: bool = False) -> None:
        """Set these items' free slots from their answers and leases. Takes up to `BATCH` items."""
        rows = self.run(
            f"""SELECT item.id, item.free, item.epoch, study.state,
                       CASE WHEN item.status = 'active' AND item.gold = '{{}}'
                            THEN {_WANTED} ELSE 0 END
                       - (SELECT count(*) FROM answer WHERE item_id = item.id AND NOT surplus AND aside = ''
                          AND (answer.epoch <= %s OR answer.epoch = item.epoch)),
                       (SELECT count(*) FROM lease WHERE item_id = item.id AND lease.state = 'held'),
                       EXISTS (SELECT 1 FROM answer WHERE item_id = item.id AND surplus AND aside = '')
                FROM item JOIN study ON study.id = item.study_id
                WHERE item.id IN ({",".join(["%s"] * len(item_ids))})
                AND item.status NOT IN ('practice', 'test', 'check') ORDER BY item.seq""",
            self.epoch,
            *item_ids,
        ).fetchall()
        reopened, in_place = [], []
        for item_id, was_free, epoch, state, wanted, held, has_surplus in rows:
            free = wanted - held
            if free > 0 and has_surplus and (even_if_closed or state != Study.State.CLOSED):
                free -= self._count_surplus(item_id, free)
            if free < 0 and held:  # Fewer answers are wanted than when these leases were given.
                leases = Lease.objects.filter(item_id=item_id, state="held").order_by("-id")
                Lease.objects.filter(id__in=leases.values("id")[:-free]).update(state="expired")
            if free > 0 and not was_free and epoch <= self.epoch:
                self.tail += 1
                reopened.append((free, self.tail, item_id))
            elif max(free, 0) != was_free:
                in_place.append((max(free, 0), item_id))
        self.cursor.executemany("UPDATE item SET free = %s WHERE id = %s", in_place)
        if reopened:
            self.cursor.executemany("UPDATE item SET free = %s, seq = %s WHERE id = %s", reopened)
            self.run("UPDATE queue SET tail = %s WHERE study_id = %s", self.tail, self.study_id)

    def release(self, leases: QuerySet[Lease]) -> None:
        """Offer to others whichever of these are still held."""
        held = leases.filter(state="held")
        if item_ids := list(held.values_list("item_id", flat=True)):
            held.update(state="expired")
            self.recount(item_ids)

    def _count_surplus(self, item_id: int, slots: int) -> int:
        """A slot goes to an answer already given before anyone is asked for another."""
        waiting = Answer.objects.filter(item_id=item_id, surplus=True, aside="", epoch__lte=self.epoch)
        self.mark_changed()
        return Answer.objects.filter(id__in=waiting.order_by("id").values("id")[:slots]).update(
            surplus=False, moved=timezone.now()
        )


@contextmanager
def locked(study_id: int, *, changes: bool = False) -> Iterator[LockedQueue]:
    """A transaction that has the study's queue to itself. With `changes`, its results go stale."""
    with writing(), connection.cursor() as cursor:
        cursor.execute(
            "UPDATE queue SET revision = revision + %s WHERE study_id = %s RETURNING epoch, tail, item_count",
            (int(changes), study_id),
        )
        row = cursor.fetchone()
        if row is None:
            raise Study.DoesNotExist
        yield LockedQueue(study_id, cursor, *row)


def recount(study_id: int, item_ids: list[int]) -> None:
    """Recount any number of items, a short transaction at a time."""
    for start in range(0, len(item_ids), BATCH):
        with locked(study_id) as queue:
            queue.recount(item_ids[start : start + BATCH])


def recount_study(run: Any) -> None:
    """The job that recounts a study's items, or those in a range of `ids`."""
    items = Item.objects.filter(study=run.study, id__range=run.job.arguments.get("ids", (0, 2**63 - 1)))
    recount(run.study.id, list(items.order_by("seq").values_list("id", flat=True)))
