"""Handing items to annotators and storing their answers. This is the hot path, so it is plain SQL."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.utils import timezone

from annotation_app.domain import background, guides, slots
from annotation_app.domain.answers import replace_values
from annotation_app.domain.database import BATCH, json_sql, time_sql
from annotation_app.domain.markdown import render
from annotation_app.domain.people import Credential, LinkRefused
from annotation_app.domain.shared_commits import run_locked
from annotation_app.domain.shares import NO_WORK, Share
from annotation_app.domain.tasks import stored_task
from annotation_app.models import Annotator, Answer, Item, Study
from proxy_tasks import expectations
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.task import Task

Reply = dict[str, Any]
LONGEST_SKIP_REASON = 500

_UNANSWERED = """NOT EXISTS (SELECT 1 FROM answer
                             WHERE item_id = item.id AND annotator_id = %s AND answer.epoch <= %s)"""
_UNSEEN = f"NOT EXISTS (SELECT 1 FROM lease WHERE item_id = item.id AND annotator_id = %s) AND {_UNANSWERED}"
OPEN_AHEAD = f"""FROM item WHERE study_id = %s AND free > 0 AND seq > %s AND seq <= %s AND {_UNSEEN}
                 ORDER BY seq"""
NEXT_OPEN_ITEM = f"SELECT id, seq, text, fields {OPEN_AHEAD} LIMIT 1"
_TURN = """SELECT task, settings, cursor_seq, last_lease, turns, stopped, trusted, excluded,
                  consent != '' AND (consented IS NULL OR consented < consent_changed), state, lease_minutes,
                  CASE WHEN EXISTS (SELECT 1 FROM item WHERE study_id = study.id AND status = 'check')
                       THEN check_every ELSE 0 END,
                  pass_mark, most_answers IS NOT NULL
           FROM annotator JOIN study ON study.id = annotator.study_id
           WHERE annotator.id = %s AND nonce = %s"""


class UnknownLease(InputError):
    def __init__(self) -> None:
        super().__init__("You hold no such lease.")


class OwnLease(NamedTuple):
    id: int
    state: str
    started: datetime
    item_id: int
    item_status: str
    text: str
    fields: dict[str, Any]

    @property
    def is_guide(self) -> bool:
        """Nothing else that is dropped has ever been leased."""
        return self.item_status in (*Item.GUIDES, Item.Status.DROPPED)


@dataclass(slots=True)
class Turn:
    """One annotator's request, while it has the study's queue to itself."""

    queue: slots.LockedQueue
    annotator_id: int
    task: Task
    share: Share | None
    cursor_seq: int
    last_lease: int | None
    turns: int
    stopped: str
    trusted: bool
    excluded: bool
    needs_consent: bool
    study_state: str
    lease_minutes: float
    check_every: int
    """0 if the study has no checks."""
    pass_mark: int
    is_adaptive: bool
    missed_check: bool = False

    def own_lease(self, lease_id: int) -> OwnLease:
        sql = """SELECT state, started, item_id, status, text, fields
                 FROM lease JOIN item ON item.id = item_id WHERE lease.id = %s AND annotator_id = %s"""
        row = self.queue.run(sql, lease_id, self.annotator_id).fetchone()
        if row is None:
            raise UnknownLease
        state, started, item_id, status, text, fields = row
        started = started if started.tzinfo else started.replace(tzinfo=UTC)
        return OwnLease(lease_id, state, started, item_id, status, text, msgspec.json.decode(fields))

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
        aside, now = self._aside(lease), timezone.now()
        counts = self.study_state != Study.State.CLOSED and (
            lease.is_guide or (not aside and (lease.state == "held" or self.claim(lease.item_id)))
        )
        passed = self.mark(lease, value)
        inserted = self.queue.run(
            """INSERT INTO answer (study_id, epoch, item_id, annotator_id, assignment_id, value, surplus,
                                   aside, passed, seconds, created)
               VALUES (%s, 0, %s, %s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
            *(self.queue.study_id, lease.item_id, self.annotator_id, self.share and self.share.id),
            *(
                json_sql(value),
                not counts,
                aside,
                passed,
                (now - lease.started).total_seconds(),
                time_sql(now),
            ),
        ).rowcount
        self.end(lease, "answered")
        if self.share:
            self.share.count_answer(self.queue)
        if not inserted:  # An import brought an answer in their name while they worked on the item.
            imported = self.answer_to(lease).id
            replace_values({imported: value})
            Answer.objects.filter(id=imported).update(epoch=0, approved=None)
        if not (inserted and counts):
            self.queue.recount([lease.item_id])
        if passed is False and lease.item_status == Item.Status.CHECK:
            self.missed_check = True
            self.judge_checks()
        return "counted" if counts else "surplus"

    def _aside(self, lease: OwnLease) -> str:
        if lease.is_guide:
            return Answer.Aside.GUIDE
        if lease.item_status == Item.Status.WITHDRAWN:
            return Answer.Aside.WITHDRAWN
        if self.excluded:
            return Answer.Aside.EXCLUDED
        return Answer.Aside.UNPAID if self.share and self.share.is_unpaid else ""

    def mark(self, lease: OwnLease, value: dict[str, Any]) -> bool | None:
        """Whether an answer is the one that a guide expects. None for any other item."""
        if not lease.is_guide:
            return None
        expected = Item.objects.values_list("gold", flat=True).get(id=lease.item_id)
        return expectations.is_met(self.task, lease.fields, expected, value)

    def judge_checks(self) -> None:
        score = guides.check_scores(self.queue.study_id, [self.annotator_id])[self.annotator_id]
        if guides.fails_too_often(*score, self.pass_mark):
            self._stop(Annotator.Stop.FAILED_CHECKS)

    def _stop(self, reason: str) -> None:
        if not self.trusted:
            self.stopped = reason
            Annotator.objects.filter(id=self.annotator_id).update(stopped=reason)

    def claim(self, item_id: int) -> bool:
        return bool(
            self.queue.run("UPDATE item SET free = free - 1 WHERE id = %s AND free > 0", item_id).rowcount
        )

    def next(self) -> Reply:
        if self.share and not self.share.wants_more:
            return self.leave("complete")
        if self.study_state == Study.State.CLOSED:
            return self.leave("closed")
        if self.excluded or self.stopped in guides.FAILURES:
            return self.leave("failed_test" if self.stopped == Annotator.Stop.FAILED_TEST else "stopped")
        if offer := self._resume():
            return offer
        if self.study_state == Study.State.PAUSED and not (self.share and self.share.answered):
            return self.leave("paused")
        if self.share and self.share.is_needless(self.queue.study_id) and not _expire(self.queue):
            return self.leave("waiting")
        if offer := self._take() or (self._take() if _expire(self.queue) else None):
            return offer
        if not self.queue.item_count:
            return self.leave("empty")
        return self.leave("waiting" if self._others_hold_unseen() or self._more_may_follow() else "done")

    def leave(self, status: str) -> Reply:
        """There is no work, and why. Nobody on an assignment is kept waiting for more."""
        if self.share:
            return self.share.leave(self.queue, status)
        return {"lease": None, "status": status, "reason": NO_WORK[status]}

    def _resume(self) -> Reply | None:
        """The item that they had open, if it is still theirs or nobody has taken its slot."""
        if self.last_lease is None:
            return None
        lease = self.own_lease(self.last_lease)
        may_return = lease.state == "expired" and self.study_state == Study.State.OPEN
        if lease.state != "held" and not (
            may_return and (lease.item_status in Item.GUIDES or self.claim(lease.item_id))
        ):
            return None
        self.queue.run(
            "UPDATE lease SET state = 'held', expires = %s WHERE id = %s", self._expiry(), lease.id
        )
        return self._offer(lease.id, lease.text, lease.fields, lease.item_status)

    def _take(self) -> Reply | None:
        """Consent, training and checks are only ever put to someone for whom there is an item."""
        queue = self.queue
        row = queue.run(NEXT_OPEN_ITEM, queue.study_id, self.cursor_seq, queue.tail, *self._who()).fetchone()
        if row is None:
            queue.run("UPDATE annotator SET cursor_seq = %s WHERE id = %s", queue.tail, self.annotator_id)
            return None
        if self.needs_consent:
            consent = Study.objects.values_list("consent", flat=True).get(id=queue.study_id)
            return {"lease": None, "status": "consent", "reason": NO_WORK["consent"], "form": render(consent)}
        if not self.turns and (reply := self._train()):
            return reply
        item_id, seq, text, fields = row
        is_due = self.check_every and guides.is_check_turn(self.annotator_id, self.turns, self.check_every)
        # An assignment holds too few checks to judge by, unless a miss brings another.
        if (is_due or (self.missed_check and self.share)) and (
            check := guides.pick_check(queue, self.annotator_id)
        ):
            (item_id, text, fields), seq = check, self.cursor_seq
        else:
            self.claim(item_id)
        return self._offer(self._lease(item_id, seq, self.turns + 1), text, msgspec.json.decode(fields))

    def _train(self) -> Reply | None:
        if guide := guides.next_in_training(self.queue, self.annotator_id):
            item_id, text, fields, status = guide
            lease_id = self._lease(item_id, self.cursor_seq, 0)
            return self._offer(lease_id, text, msgspec.json.decode(fields), status)
        if self.trusted or guides.passes_test(self.queue.study_id, self.annotator_id, self.pass_mark):
            return None
        self._stop(Annotator.Stop.FAILED_TEST)
        return self.leave("failed_test")

    def _lease(self, item_id: int, cursor_seq: int, turns: int) -> int:
        """Only a guide can have been leased before: in another tab, or in an assignment that lapsed."""
        (lease_id,) = self.queue.run(
            """INSERT INTO lease (study_id, item_id, annotator_id, state, started, expires)
               VALUES (%s, %s, %s, 'held', %s, %s)
               ON CONFLICT (item_id, annotator_id) DO UPDATE SET state = 'held', expires = excluded.expires
               RETURNING id""",
            *(self.queue.study_id, item_id, self.annotator_id, time_sql(timezone.now()), self._expiry()),
        ).fetchone()
        sql = "UPDATE annotator SET cursor_seq = %s, last_lease = %s, turns = %s WHERE id = %s"
        self.queue.run(sql, cursor_seq, lease_id, turns, self.annotator_id)
        if self.share:
            self.queue.run("UPDATE assignment SET last_lease = %s WHERE id = %s", lease_id, self.share.id)
        return int(lease_id)

    def _others_hold_unseen(self) -> bool:
        sql = f"""SELECT 1 FROM lease AS theirs JOIN item ON item.id = theirs.item_id
                  WHERE theirs.study_id = %s AND theirs.state = 'held' AND item.status = 'active'
                  AND {_UNSEEN} LIMIT 1"""
        return self.queue.run(sql, self.queue.study_id, *self._who()).fetchone() is not None

    def _more_may_follow(self) -> bool:
        """Other people's votes, or the scoring of them, may yet add items for this person."""
        if not (self.task.has_rounds or self.is_adaptive):
            return False
        unfinished = """SELECT 1 WHERE EXISTS (SELECT 1 FROM item WHERE study_id = %s AND free > 0)
                        OR EXISTS (SELECT 1 FROM lease WHERE study_id = %s AND state = 'held')"""
        study_id = self.queue.study_id
        is_unfinished = self.queue.run(unfinished, study_id, study_id).fetchone() is not None
        return is_unfinished or background.may_add_work(study_id)

    def _who(self) -> tuple[int, int, int]:
        """The parameters of `_UNSEEN`."""
        return self.annotator_id, self.annotator_id, self.queue.epoch

    def _expiry(self) -> Any:
        return time_sql(timezone.now() + timedelta(minutes=self.lease_minutes))

    def _offer(self, lease_id: int, text: str, fields: dict[str, Any], status: str = "") -> Reply:
        offer = {"lease": str(lease_id), "item": self.task.offer(text, fields)}
        return {**offer, "stage": status} if status in guides.TRAINING else offer


def take_turn(credential: Credential, act: Callable[[Turn], Reply], *, changes: bool = False) -> Reply:
    """Whatever `act` does is on disk when this returns. It must refuse, if at all, before it writes."""

    def work(queue: slots.LockedQueue) -> Reply:
        row = queue.run(_TURN, credential.annotator_id, credential.nonce).fetchone()
        if row is None:
            raise LinkRefused
        task, settings, *rest = row
        share = Share.load(queue, credential.assignment_id) if credential.assignment_id else None
        turn = Turn(queue, credential.annotator_id, stored_task(task, settings), share, *rest)
        if share:  # Each of someone's assignments has an item of its own open.
            turn.last_lease = share.last_lease
        return act(turn)

    return run_locked(credential.study_id, work, changes=changes)


def next_item(credential: Credential) -> Reply:
    return take_turn(credential, Turn.next)


def submit(credential: Credential, lease_id: int, answer: Any) -> Reply:
    """Store an answer and lease the next item."""

    def act(mine: Turn) -> Reply:
        lease = mine.own_lease(lease_id)
        saved = mine.store(lease, mine.task.clean_submitted(answer, lease.fields))
        reply = {**mine.next(), "saved": saved}
        if lease.item_status == Item.Status.PRACTICE:
            reply["feedback"] = guides.feedback(mine.task, mine.answer_to(lease))
        return reply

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
