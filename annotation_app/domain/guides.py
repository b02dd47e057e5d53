"""Items with known answers: practice, the entry test, and the checks that hide among the work."""

import itertools
import math
from collections.abc import Collection
from hashlib import blake2b
from typing import Any

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation_app.domain import audit, slots
from annotation_app.domain.database import by_id, published
from annotation_app.models import Annotator, Answer, Item, Lease, Study, User
from proxy_tasks import expectations
from proxy_tasks.task import Task

# Someone is stopped once a person at the pass mark would do as badly less often than this.
UNLIKELY = 0.05
FAILURES = Annotator.Stop.FAILED_TEST, Annotator.Stop.FAILED_CHECKS
TRAINING = Item.Status.PRACTICE, Item.Status.TEST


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


def ahead(study_id: int, annotator_id: int, *uses: str) -> QuerySet[Item]:
    """The guides that someone has yet to answer or skip."""
    ended = Lease.objects.filter(
        item=OuterRef("id"), annotator_id=annotator_id, state__in=["answered", "skipped"]
    )
    return of_study(study_id, *uses).filter(~Exists(ended))


def next_in_training(study_id: int, annotator_id: int) -> Item | None:
    """Practice comes first, and then the test."""
    return ahead(study_id, annotator_id, *TRAINING).order_by("status", "id").first()


def passes_test(study_id: int, annotator_id: int, pass_mark: int) -> bool:
    test = of_study(study_id, Item.Status.TEST)
    right = Answer.objects.filter(item__in=test, annotator_id=annotator_id, passed=True)
    return not (length := test.count()) or 100 * right.count() >= pass_mark * length


def is_check_turn(annotator_id: int, turn: int, every: int) -> bool:
    """One turn in each run of `every`, at a place that nobody outside can foresee."""
    run, place = divmod(turn, every)
    return place == _place_of_check(annotator_id, run, every)


def _place_of_check(annotator_id: int, run: int, every: int) -> int:
    return _secret_number(f"{annotator_id} {run}") % every


def pick_check(queue: slots.LockedQueue, annotator_id: int) -> tuple[int, str, str] | None:
    """The id, text and fields of a check that they have not seen. Each person has their own order."""
    sql = """SELECT id, text, fields FROM item WHERE study_id = %s AND status = 'check' AND epoch <= %s
             AND NOT EXISTS (SELECT 1 FROM lease WHERE item_id = item.id AND annotator_id = %s)
             ORDER BY (id * %s) %% 65537 LIMIT 1"""
    factor = 1 + _secret_number(str(annotator_id)) % 65536
    return queue.run(sql, queue.study_id, queue.epoch, annotator_id, factor).fetchone()


def turns_for(study: Study, annotator_id: int, turn: int, items: int) -> int:
    """How many turns some items will take with their checks, so that the count left gives no check away."""
    unseen = ~Exists(Lease.objects.filter(item=OuterRef("id"), annotator_id=annotator_id))
    checks, every = of_study(study.id, Item.Status.CHECK).filter(unseen).count(), study.check_every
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
