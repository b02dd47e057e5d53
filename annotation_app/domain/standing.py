"""Setting answers aside and bringing them back. Nothing here deletes one."""

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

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
            # One that was given here comes back as surplus, and counts again if its slot is still free.
            surplus = F("surplus") if reason else Q(surplus=True) | Q(epoch=0)
            Answer.objects.filter(id__in=ids).update(aside=reason, surplus=surplus)
            queue.recount(set(item_ids))
    if by_reason:
        queue.mark_changed()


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
        Answer.Aside.UNPAID: Exists(unpaid),
    }
    return Case(*(When(test, Value(reason.value)) for reason, test in reasons.items()), default=Value(""))
