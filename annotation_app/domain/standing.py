"""Setting answers aside and bringing them back. Nothing here deletes one."""

from collections.abc import Mapping

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from annotation_app.domain import slots
from annotation_app.domain.database import BATCH
from annotation_app.models import Annotator, Answer, Assignment, Bonus, Item


def review(queue: slots.LockedQueue, answers: QuerySet[Answer]) -> None:
    """Work out again whether these answers count, after a change to their item, annotator or assignment."""
    rows = answers.annotate(due=_reason()).exclude(aside=F("due")).values_list("id", "item_id", "due")
    by_reason: dict[str, list[tuple[int, int]]] = {}
    for answer_id, item_id, reason in rows:
        by_reason.setdefault(reason, []).append((answer_id, item_id))
    for reason, pairs in by_reason.items():
        for start in range(0, len(pairs), BATCH):
            ids, item_ids = zip(*pairs[start : start + BATCH], strict=True)
            changing = Answer.objects.filter(id__in=ids)
            if reason:
                changing.filter(aside="").update(moved=timezone.now())
                changing.update(aside=reason)
            else:
                _bring_back(changing)
            queue.recount(set(item_ids), even_if_closed=not reason)
    if by_reason:
        queue.mark_changed()


def follow_verdicts(queue: slots.LockedQueue, verdicts: Mapping[int, bool | None]) -> None:
    """For imported answers, by id, whose work was reviewed elsewhere."""
    for verdict in (True, False, None):
        ids = [answer_id for answer_id, given in verdicts.items() if given is verdict]
        for start in range(0, len(ids), BATCH):
            answers = Answer.objects.filter(id__in=ids[start : start + BATCH])
            answers.update(approved=verdict)
            review(queue, answers)


def _bring_back(answers: QuerySet[Answer]) -> None:
    """One that was given here returns as surplus if another has taken its place since."""
    since = Q(created__gt=OuterRef("moved")) | Q(moved__gt=OuterRef("moved"))
    successors = Answer.objects.filter(since, item_id=OuterRef("item_id"), aside="", surplus=False)
    replaced = list(answers.filter(Exists(successors), epoch=0).values_list("id", flat=True))
    Answer.objects.filter(id__in=replaced).update(surplus=True)
    answers.update(aside="", moved=None)


def _reason() -> Case:
    compensated = Bonus.objects.filter(in_place_of=OuterRef("id"), state=Bonus.State.PAID)
    unpaid = Assignment.objects.filter(
        ~Exists(compensated),
        id=OuterRef("assignment_id"),
        state__in=[Assignment.State.LAPSED, Assignment.State.REJECTED],
    )
    reasons = {
        Answer.Aside.GUIDE: Q(passed__isnull=False),
        Answer.Aside.WITHDRAWN: Exists(
            Item.objects.filter(id=OuterRef("item_id"), status=Item.Status.WITHDRAWN)
        ),
        Answer.Aside.EXCLUDED: Exists(Annotator.objects.filter(id=OuterRef("annotator_id"), excluded=True)),
        Answer.Aside.UNPAID: Exists(unpaid) | Q(approved=False),
    }
    return Case(*(When(test, Value(reason.value)) for reason, test in reasons.items()), default=Value(""))
