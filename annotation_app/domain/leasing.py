"""Handing items to annotators and storing their answers. This is the hot path, so it is plain SQL."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.db.models import F
from django.utils import timezone

from annotation_app.domain import background, slots
from annotation_app.domain.answers import replace_values
from annotation_app.domain.database import BATCH, json_sql, time_sql
from annotation_app.domain.people import Credential, LinkRefused
from annotation_app.domain.shared_commits import run_locked
from annotation_app.domain.tasks import stored_task
from annotation_app.models import Answer, Job, Results, Study
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.task import Task

Reply = dict[str, Any]
LONGEST_SKIP_REASON = 500
NO_WORK = {
    "done": "There is nothing left for you in this study. Thank you!",
    "waiting": "There is nothing for you right now, but more may come shortly.",
    "empty": "This study has no items yet.",
    "paused": "This study is paused. Your answers so far are saved.",
    "closed": "This study has closed. Thank you!",
}

_UNANSWERED = """NOT EXISTS (SELECT 1 FROM answer
                             WHERE item_id = item.id AND annotator_id = %s AND answer.epoch <= %s)"""
_UNSEEN = f"NOT EXISTS (SELECT 1 FROM lease WHERE item_id = item.id AND annotator_id = %s) AND {_UNANSWERED}"
NEXT_OPEN_ITEM = f"""SELECT id, seq, text, fields FROM item
                     WHERE study_id = %s AND free > 0 AND seq > %s AND seq <= %s AND {_UNSEEN}
                     ORDER BY seq LIMIT 1"""


class UnknownLease(InputError):
    def __init__(self) -> None:
        super().__init__("You hold no such lease.")


class OwnLease(NamedTuple):
    id: int
    state: str
    item_id: int
    text: str
    fields: dict[str, Any]


@dataclass(slots=True)
class Turn:
    """One annotator's request, while it has the study's queue to itself."""

    queue: slots.LockedQueue
    annotator_id: int
    cursor_seq: int
    last_lease: int | None
    study_state: str
    lease_minutes: float
    task: Task

    def own_lease(self, lease_id: int) -> OwnLease:
        sql = """SELECT state, item_id, text, fields FROM lease JOIN item ON item.id = item_id
                 WHERE lease.id = %s AND annotator_id = %s"""
        row = self.queue.run(sql, lease_id, self.annotator_id).fetchone()
        if row is None:
            raise UnknownLease
        state, item_id, text, fields = row
        return OwnLease(lease_id, state, item_id, text, msgspec.json.decode(fields))

    def answer_to(self, lease: OwnLease) -> Answer:
        return Answer.objects.get(item_id=lease.item_id, annotator_id=self.annotator_id)

    def end(self, lease: OwnLease, state: str, skip_reason: str = "") -> None:
        sql = "UPDATE lease SET state = %s, skip_reason = %s WHERE id = %s"
        self.queue.run(sql, state, skip_reason, lease.id)
        if lease.id == self.last_lease:
            self.last_lease = None

    def store(self, lease: OwnLease, value: dict[str, Any]) -> str:
        if lease.state == "answered":
            return "repeat" if self.answer_to(lease).value == value else "conflict"
        counts = self.study_state != Study.State.CLOSED and (
            lease.state == "held" or self.claim(lease.item_id)
        )
        inserted = self.queue.run(
            """INSERT INTO answer (study_id, epoch, item_id, annotator_id, value, surplus, created)
               VALUES (%s, 0, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
            *(self.queue.study_id, lease.item_id, self.annotator_id),
            *(json_sql(value), not counts, time_sql(timezone.now())),
        ).rowcount
        self.end(lease, "answered")
        if not inserted:  # An import brought an answer in their name while they worked on the item.
            imported = self.answer_to(lease).id
            replace_values({imported: value})
            Answer.objects.filter(id=imported).update(epoch=0)
        if not (inserted and counts):
            self.queue.recount([lease.item_id])
        return "counted" if counts else "surplus"

    def claim(self, item_id: int) -> bool:
        return bool(
            self.queue.run("UPDATE item SET free = free - 1 WHERE id = %s AND free > 0", item_id).rowcount
        )

    def next(self) -> dict[str, Any]:
        if self.study_state == Study.State.CLOSED:
            return _no_work("closed")
        if offer := self._resume():
            return offer
        if self.study_state == Study.State.PAUSED:
            return _no_work("paused")
        if offer := self._take() or (self._take() if _expire(self.queue) else None):
            return offer
        if not self.queue.item_count:
            return _no_work("empty")
        return _no_work("waiting" if self._others_hold_unseen() or self._round_may_follow() else "done")

    def _resume(self) -> dict[str, Any] | None:
        """The item that they had open, if it is still theirs or nobody has taken its slot."""
        if self.last_lease is None:
            return None
        lease = self.own_lease(self.last_lease)
        may_return = lease.state == "expired" and self.study_state == Study.State.OPEN
        if lease.state != "held" and not (may_return and self.claim(lease.item_id)):
            return None
        self.queue.run(
            "UPDATE lease SET state = 'held', expires = %s WHERE id = %s", self._expiry(), lease.id
        )
        return self._offer(lease.id, lease.text, lease.fields)

    def _take(self) -> dict[str, Any] | None:
        queue = self.queue
        row = queue.run(NEXT_OPEN_ITEM, queue.study_id, self.cursor_seq, queue.tail, *self._who()).fetchone()
        if row is None:
            queue.run("UPDATE annotator SET cursor_seq = %s WHERE id = %s", queue.tail, self.annotator_id)
            return None
        item_id, seq, text, fields = row
        self.claim(item_id)
        (lease_id,) = queue.run(
            """INSERT INTO lease (study_id, item_id, annotator_id, state, started, expires)
               VALUES (%s, %s, %s, 'held', %s, %s) RETURNING id""",
            *(queue.study_id, item_id, self.annotator_id, time_sql(timezone.now()), self._expiry()),
        ).fetchone()
        sql = "UPDATE annotator SET cursor_seq = %s, last_lease = %s WHERE id = %s"
        queue.run(sql, seq, lease_id, self.annotator_id)
        return self._offer(lease_id, text, msgspec.json.decode(fields))

    def _others_hold_unseen(self) -> bool:
        sql = f"""SELECT 1 FROM lease AS theirs JOIN item ON item.id = theirs.item_id
                  WHERE theirs.study_id = %s AND theirs.state = 'held' AND {_UNSEEN} LIMIT 1"""
        return self.queue.run(sql, self.queue.study_id, *self._who()).fetchone() is not None

    def _round_may_follow(self) -> bool:
        """Other people's votes, or the scoring of them, may yet add items for this person."""
        if not self.task.has_rounds:
            return False
        unfinished = """SELECT 1 WHERE EXISTS (SELECT 1 FROM item WHERE study_id = %s AND free > 0)
                        OR EXISTS (SELECT 1 FROM lease WHERE study_id = %s AND state = 'held')"""
        study_id = self.queue.study_id
        scored = Results.objects.filter(study_id=study_id, revision__gte=F("study__queue__revision"))
        adding = Job.objects.filter(
            study_id=study_id, lane=background.ACT.lane, state__in=background.UNFINISHED
        )
        return (
            bool(self.queue.run(unfinished, study_id, study_id).fetchone())
            or adding.exists()
            or not scored.exists()
        )

    def _who(self) -> tuple[int, int, int]:
        """The parameters of `_UNSEEN`."""
        return self.annotator_id, self.annotator_id, self.queue.epoch

    def _expiry(self) -> Any:
        return time_sql(timezone.now() + timedelta(minutes=self.lease_minutes))

    def _offer(self, lease_id: int, text: str, fields: dict[str, Any]) -> dict[str, Any]:
        return {"lease": str(lease_id), "item": self.task.offer(text, fields)}


def _no_work(status: str) -> dict[str, Any]:
    return {"lease": None, "status": status, "reason": NO_WORK[status]}


def take_turn(credential: Credential, act: Callable[[Turn], Reply], *, changes: bool = False) -> Reply:
    """Whatever `act` does is on disk when this returns. It must refuse, if at all, before it writes."""

    def work(queue: slots.LockedQueue) -> Reply:
        row = queue.run(
            """SELECT cursor_seq, last_lease, state, lease_minutes, task, settings
               FROM annotator JOIN study ON study.id = annotator.study_id
               WHERE annotator.id = %s AND nonce = %s""",
            credential.annotator_id,
            credential.nonce,
        ).fetchone()
        if row is None:
            raise LinkRefused
        cursor_seq, last_lease, state, lease_minutes, task, settings = row
        task = stored_task(task, settings)
        return act(Turn(queue, credential.annotator_id, cursor_seq, last_lease, state, lease_minutes, task))

    return run_locked(credential.study_id, work, changes=changes)


def next_item(credential: Credential) -> Reply:
    return take_turn(credential, Turn.next)


def submit(credential: Credential, lease_id: int, answer: Any) -> Reply:
    """Store an answer and lease the next item."""

    def act(mine: Turn) -> Reply:
        lease = mine.own_lease(lease_id)
        saved = mine.store(lease, mine.task.clean_submitted(answer, lease.fields))
        return {**mine.next(), "saved": saved}

    return take_turn(credential, act, changes=True)


def skip(credential: Credential, lease_id: int, reason: str) -> Reply:
    if not 0 < len(reason.strip()) <= LONGEST_SKIP_REASON or "\0" in reason:
        raise AnswerError("reason", f"say why you skip it, in up to {LONGEST_SKIP_REASON} characters")

    def act(mine: Turn) -> Reply:
        lease = mine.own_lease(lease_id)
        if lease.state in ("held", "expired"):
            mine.end(lease, "skipped", reason.strip())
            mine.queue.recount([lease.item_id])
        return mine.next()

    return take_turn(credential, act, changes=True)


def _expire(queue: slots.LockedQueue) -> bool:
    overdue = queue.run(
        f"""UPDATE lease SET state = 'expired' WHERE id IN (
                SELECT id FROM lease WHERE study_id = %s AND state = 'held' AND expires <= %s LIMIT {BATCH}
            ) RETURNING item_id""",
        queue.study_id,
        time_sql(timezone.now()),
    ).fetchall()
    if overdue:
        queue.recount({item_id for (item_id,) in overdue})
    return bool(overdue)


def expire_overdue() -> None:
    with connection.cursor() as cursor:
        sql = "SELECT DISTINCT study_id FROM lease WHERE state = 'held' AND expires <= %s"
        cursor.execute(sql, [time_sql(timezone.now())])
        studies = cursor.fetchall()
    for (study_id,) in studies:
        with slots.locked(study_id) as queue:
            _expire(queue)
