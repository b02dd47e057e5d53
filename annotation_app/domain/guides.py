"""Items with known answers: practice, the entry test, and the checks that hide among the work."""

import itertools
import math
from collections.abc import Collection
from hashlib import blake2b
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, QuerySet

from annotation_app.domain import audit, slots
from annotation_app.domain.database import by_id, one_row, published
from annotation_app.models import Annotator, Answer, Item, Study, User
from proxy_tasks import expectations
from proxy_tasks.task import Task

# Someone is stopped once a person at the pass mark would do as badly less often than this.
UNLIKELY = 0.05
FAILURES = Annotator.Stop.FAILED_TEST, Annotator.Stop.FAILED_CHECKS
TRAINING = Item.Status.PRACTICE, Item.Status.TEST

# A crowd's arrival is a hot path too, so its queries are plain SQL. These take a study, epoch and annotator.
_INACTIVE = "NOT (status = 'active')"  # As the index has it.
_THEIR_LEASE = "SELECT 1 FROM lease WHERE item_id = item.id AND annotator_id = %s"
TRAINING_AHEAD = f"""FROM item WHERE study_id = %s AND {_INACTIVE} AND status IN ('practice', 'test')
                     AND epoch <= %s AND NOT EXISTS ({_THEIR_LEASE} AND state IN ('answered', 'skipped'))"""
UNSEEN_CHECKS = f"""FROM item WHERE study_id = %s AND status = 'check'
                    AND epoch <= %s AND NOT EXISTS ({_THEIR_LEASE})"""


def of_study(study_id: int, *uses: str) -> QuerySet[Item]:
    # The first condition lets the index of inactive items serve.
    return published(Item, study_id).exclude(status="active").filter(status__in=uses or Item.GUIDES)


def counts(study: Study) -> dict[str, int]:
    found = of_study(study.id).values_list("status").annotate(Count("id"))
    return dict.fromkeys(Item.GUIDES, 0) | dict(found)


def with_scores(study: Study) -> QuerySet[Item]:
    scores = {"answered": Count("answer"), "right": Count("answer", filter=Q(answer__passed=True))}
    # Asked for in order of id, SQLite would walk through all the study's items to find them.
    found = by_id(Item, study.id, of_study(study.id).values_list("id", flat=True))
    return found.annotate(**scores).order_by("id")


def retire(by: User | None, item: Item) -> None:
    """Stop using a guide, and stop holding it against those who missed it."""
    with slots.locked(item.study_id):
        if of_study(item.study_id).filter(id=item.id).update(status=Item.Status.DROPPED):
            item.lease_set.filter(state="held").update(state="expired")
            judge_again(item.study)
            audit.record(by, item.study, "retired", f"The {item.status} item {item.key}")


def judge_again(study: Study) -> None:
    """Let go on whoever would not be stopped by the guides and the pass mark as they now are."""
    stopped = dict(study.annotator_set.filter(stopped__in=FAILURES).values_list("id", "stopped"))
    scores = check_scores(study.id, stopped)
    for person, reason in stopped.items():
        if reason == Annotator.Stop.FAILED_TEST:
            passes = passes_test(study.id, person, study.pass_mark)
        else:
            passes = not fails_too_often(*scores.get(person, (0, 0)), study.pass_mark)
        if passes:
            Annotator.objects.filter(id=person).update(stopped="")


def next_in_training(queue: slots.LockedQueue, annotator_id: int) -> tuple[int, str, str, str] | None:
    """An id, text, fields and status. Practice comes first, and then the test."""
    sql = f"SELECT id, text, fields, status {TRAINING_AHEAD} ORDER BY status, id LIMIT 1"
    return queue.run(sql, queue.study_id, queue.epoch, annotator_id).fetchone()


def passes_test(study_id: int, annotator_id: int, pass_mark: int) -> bool:
    length, right = one_row(
        f"""SELECT count(*), count(answer.id) FROM item
            LEFT JOIN answer ON item_id = item.id AND annotator_id = %s AND passed
            WHERE item.study_id = %s AND {_INACTIVE} AND status = 'test'
            AND item.epoch <= (SELECT epoch FROM queue WHERE queue.study_id = item.study_id)""",
        annotator_id,
        study_id,
    )
    return bool(100 * right >= pass_mark * length)


def is_check_turn(annotator_id: int, turn: int, every: int) -> bool:
    """One turn in each run of `every`, at a place that nobody outside can foresee."""
    run, place = divmod(turn, every)
    return place == _place_of_check(annotator_id, run, every)


def _place_of_check(annotator_id: int, run: int, every: int) -> int:
    return _secret_number(f"{annotator_id} {run}") % every


def pick_check(queue: slots.LockedQueue, annotator_id: int) -> tuple[int, str, str] | None:
    """The id, text and fields of a check that they have not seen. Each person has their own order."""
    sql = f"SELECT id, text, fields {UNSEEN_CHECKS} ORDER BY (id * %s) %% 65537 LIMIT 1"
    factor = 1 + _secret_number(str(annotator_id)) % 65536
    return queue.run(sql, queue.study_id, queue.epoch, annotator_id, factor).fetchone()


def turns_for(annotator_id: int, turn: int, items: int, checks: int, every: int) -> int:
    """How many turns some items will take with their checks, so that the count left gives no check away."""
    end = turn + items
    for run in itertools.count(turn // every):
        due = run * every + _place_of_check(annotator_id, run, every)
        if not checks or due >= end:
            break
        if due >= turn:
            end, checks = end + 1, checks - 1
    return end - turn


def check_scores(study_id: int, annotator_ids: Collection[int]) -> dict[int, tuple[int, int]]:
    """The checks that each of these people has passed, and how many they have answered."""
    checks = Answer.objects.filter(
        study_id=study_id, passed__isnull=False, annotator__in=annotator_ids, item__status=Item.Status.CHECK
    )
    rows = checks.values_list("annotator").annotate(right=Count("id", filter=Q(passed=True)), all=Count("id"))
    return {person: (right, answered) for person, right, answered in rows}


def fails_too_often(right: int, answered: int, pass_mark: int) -> bool:
    if pass_mark in (0, 100):
        return bool(pass_mark) and right < answered
    hit, miss = math.log(pass_mark / 100), math.log(1 - pass_mark / 100)
    as_few = sum(
        math.exp(math.log(math.comb(answered, k)) + k * hit + (answered - k) * miss) for k in range(right + 1)
    )
    return as_few < UNLIKELY


def feedback(task: Task, answer: Answer) -> dict[str, Any]:
    item = answer.item
    return {
        "passed": answer.passed,
        "expected": expectations.in_words(task, item.fields, item.gold),
        "explanation": item.extra.get("explanation", ""),
    }


def _secret_number(text: str) -> int:
    return int.from_bytes(blake2b(f"{settings.SECRET_KEY} {text}".encode(), digest_size=6).digest())
