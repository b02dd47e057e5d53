"""Stored answers: reading them in bulk, and changing one without losing what it said."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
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
    names = [name for question in task_of(study).recorded for name in question.scored_columns]
    fields = {f"field{number}": name for number, name in enumerate(names)}
    row = msgspec.defstruct("Row", [(field, Any, None) for field in fields], rename=fields, gc=False)
    decoder = msgspec.json.Decoder(list[row])  # type: ignore[valid-type]
    columns: dict[str, list[Any]] = {name: [] for name in names}
    for batch in in_batches(stored(study), "item_id", "annotator_id", as_text("value"), "seconds"):
        _, item_ids, annotator_ids, texts, times = zip(*batch, strict=True)
        seconds.append(np.array(times, np.float64))
        items.append(np.array(item_ids, np.int64))
        annotators.append(np.array(annotator_ids, np.int64))
        rows = decoder.decode(f"[{','.join(texts)}]")
        for field, name in fields.items():
            columns[name] += _shared(map(attrgetter(field), rows))
    return Answers(np.concatenate(items), np.concatenate(annotators), columns), np.concatenate(seconds)


def _shared(cells: Iterable[Any]) -> list[Any]:
    """Labels repeat, and so do lists of them. Equal ones become one object."""
    lists: dict[tuple[str, ...], list[str]] = {}

    def share(members: list[Any]) -> list[Any]:
        try:
            return lists.get(key := tuple(members)) or lists.setdefault(key, [*map(intern, members)])
        except TypeError:  # Not all are labels.
            return members

    return [intern(c) if type(c) is str else share(c) if type(c) is list else c for c in cells]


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
