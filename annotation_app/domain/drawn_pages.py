"""A large study's results pages take seconds to build, so a worker draws them ahead, into its `Results`."""

import zlib
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KeyTransform
from django.utils import timezone

from annotation_app.domain import background, slots
from annotation_app.models import Job, Results, Study

LARGE_FROM_ANSWERS = 10_000
UNWATCHED_REST = timedelta(minutes=5)
"""Between drawings that no visitor has asked for."""
LONGEST_WAIT = timedelta(seconds=30)
"""After this long without a worker, a visitor's own request builds the page."""
Stored = dict[str, Any]


def basis(study: Study) -> int:
    """Pages drawn before a change of settings would mislead, and before an erasure may name someone."""
    return zlib.crc32(repr((study.settings, study.retired_pseudonyms)).encode())


def find(study: Study, name: str) -> Stored | None:
    return _stored(study.id, KeyTransform(name, KeyTransform(_key(study), "details")))


def still_valid(study_id: int) -> dict[str, Stored]:
    """The part of `Results.details` that outlives a refresh."""
    key = _key(Study.objects.get(id=study_id))
    pages = _stored(study_id, KeyTransform(key, "details"))
    return {key: pages} if pages else {}


def keep(run: background.Run, study: Study, pages: dict[str, Stored]) -> None:
    with run.writing():
        if _key(Study.objects.get(id=study.id)) == _key(study):
            details = _stored(study.id, "details") | {_key(study): pages}
            Results.objects.filter(study=study).update(details=details)
        _jobs(study.id).filter(id__lt=run.job.id).delete()


def ask(study: Study) -> bool:
    """Have the pages drawn again. Says whether that can be expected soon."""
    with slots.locked(study.id):
        last = _jobs(study.id).order_by("id").last()
        if not last or last.state == Job.State.DONE:
            last = background.leave_for_tick(study, background.DRAW)
    is_stuck = last.state == Job.State.WAITING and last.created < timezone.now() - LONGEST_WAIT
    return not is_stuck and last.state != Job.State.FAILED


def due() -> QuerySet[Study]:
    covering = Q(created__gte=OuterRef("results__computed")) | Q(touched__gt=timezone.now() - UNWATCHED_REST)
    drawings = _jobs(OuterRef("id")).filter(covering | Q(state__in=background.UNFINISHED))
    return Study.objects.filter(~Exists(drawings), results__report__answers__gte=LARGE_FROM_ANSWERS)


def draw_due() -> None:
    for study in due():
        background.enqueue(study, background.DRAW)


def _key(study: Study) -> str:
    return f"pages-{basis(study)}"


def _stored(study_id: int, part: Any) -> Any:
    return Results.objects.filter(study_id=study_id).values_list(part, flat=True).first()


def _jobs(study_id: Any) -> QuerySet[Job]:
    return Job.objects.filter(study_id=study_id, kind=background.DRAW.name)
