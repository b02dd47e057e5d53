"""How many assignments a study's unanswered items come to."""

import math
from typing import NamedTuple

from django.db import connection

from annotation_app.domain import guides
from annotation_app.domain.database import one_row
from annotation_app.models import Batch, Item

_QUEUE = "SELECT tail, redundancy + 2 FROM queue JOIN study ON study.id = study_id WHERE study_id = %s"
_OPEN = "FROM item WHERE study_id = %s AND free > 0 AND seq <= %s"
_SKIPS = "FROM lease WHERE study_id = %s AND state = 'skipped'"


class Demand(NamedTuple):
    answers: int
    items: int
    people: int
    """The most answers that one item wants, each of which must come from someone else."""


def of_study(study_id: int, most_items: int | None = None) -> Demand:
    """It leaves out items that person after person skips, or recruiting for them would never end."""
    tail, shunned_from = one_row(_QUEUE, study_id)
    shunned = f"SELECT item_id {_SKIPS} GROUP BY item_id HAVING count(*) >= %s"
    sql = f"""SELECT coalesce(sum(free), 0), count(*), coalesce(max(free), 0)
              FROM (SELECT free {_OPEN} AND id NOT IN ({shunned}) ORDER BY seq LIMIT %s) AS wanting"""
    return Demand(*one_row(sql, study_id, tail, study_id, shunned_from, most_items or 2**62))


def real_items(batch: Batch, *, newcomer: bool) -> float:
    """How many of an assignment's answers are expected to be neither training nor checks."""
    counts = guides.counts(batch.study)
    turns = batch.items - newcomer * sum(counts[use] for use in guides.TRAINING)
    return turns - min(turns / batch.study.check_every, counts[Item.Status.CHECK])


def assignments(demand: Demand, each: float, at_work: tuple[int, ...] = ()) -> int:
    """How many more it takes, beside people at work who have these numbers of answers still to give."""
    if not demand.answers:
        return 0
    answers = demand.answers - sum(min(left, demand.items) for left in at_work)
    return max(math.ceil(answers / max(min(each, demand.items), 1)), demand.people - len(at_work), 0)


def is_covered(study_id: int, batch_id: int) -> bool:
    """Whether those at work will give every answer that is wanted, so that one more person would be waste."""
    working = at_work(batch_id)
    if not working or _surely_has_more_items(study_id, sum(working)):
        return False
    return not assignments(of_study(study_id, sum(working) + 1), 1, working)


def _surely_has_more_items(study_id: int, count: int) -> bool:
    """Every newcomer asks, and this reads nothing but indexes."""
    tail, shunned_from = one_row(_QUEUE, study_id)
    most_shunned = one_row(f"SELECT count(*) {_SKIPS}", study_id)[0] // shunned_from
    sql = f"SELECT 1 {_OPEN} ORDER BY seq LIMIT 1 OFFSET %s"
    return one_row(sql, study_id, tail, count + most_shunned) is not None


def at_work(batch_id: int) -> tuple[int, ...]:
    """For each person with an item open, the answers that their assignment holds after that one."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT items - answered - 1
               FROM assignment JOIN batch ON batch.id = batch_id JOIN lease ON lease.id = last_lease
               WHERE batch_id = %s AND assignment.state = 'working' AND lease.state = 'held'""",
            [batch_id],
        )
        return tuple(max(left, 0) for (left,) in cursor.fetchall())
