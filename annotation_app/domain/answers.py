"""Stored answers: reading them in bulk, and changing one without losing what it said."""

from collections.abc import Iterator, Mapping
from sys import intern
from typing import Any

import msgspec
import numpy as np
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from annotation_app.domain.database import in_batches, json_sql, published, time_sql
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer, Study
from proxy_tasks.answers import Answers


def as_text(field: str) -> Cast:
    """A JSON field left unparsed, for `decode_all`."""
    return Cast(field, TextField())


def decode_all(texts: Any) -> list[dict[str, Any]]:
    return msgspec.json.decode(f"[{','.join(texts)}]")


def stored(study: Study, *, with_surplus: bool = False) -> QuerySet[Answer]:
    answers = published(Answer, study.id).filter(aside="")
    return answers if with_surplus else answers.filter(surplus=False)


def batches(answers: QuerySet[Answer], *columns: str) -> Iterator[list[Any]]:
    """Batches in columns: item ids, annotator ids, values, and any others asked for."""
    for batch in in_batches(answers, "item_id", "annotator_id", as_text("value"), *columns):
        _, items, annotators, values, *others = zip(*batch, strict=True)
        yield [items, annotators, decode_all(values), *others]


def counted(study: Study) -> Answers:
    return timed(study)[0]


def timed(study: Study) -> tuple[Answers, NDArray[np.float64]]:
    """The answers that count, oldest first, and the seconds that each took, or NaN."""
    items, annotators, seconds = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0)]
    columns: dict[str, list[Any]] = {name: [] for name in task_of(study).answer_columns}
    for item_ids, annotator_ids, values, times in batches(stored(study), "seconds"):
        seconds.append(np.array(times, np.float64))
        items.append(np.array(item_ids, np.int64))
        annotators.append(np.array(annotator_ids, np.int64))
        for name, column in columns.items():
            cells = [value.get(name) for value in values]
            column.extend([intern(cell) if type(cell) is str else cell for cell in cells])  # Labels repeat.
    return Answers(np.concatenate(items), np.concatenate(annotators), columns), np.concatenate(seconds)


def replace_values(values: Mapping[int, dict[str, Any]]) -> None:
    """Change answers by id, keeping their history. The caller holds the study's queue."""
    now = time_sql(timezone.now())
    with connection.cursor() as cursor:
        cursor.executemany(
            """INSERT INTO earlier_answer (answer_id, value, replaced)
               SELECT id, value, %s FROM answer WHERE id = %s""",
            [(now, answer_id) for answer_id in values],
        )
        changes = [(json_sql(value), answer_id) for answer_id, value in values.items()]
        cursor.executemany("UPDATE answer SET value = %s WHERE id = %s", changes)
