"""Candidate items, which reach annotators only once a lead accepts them."""

from collections.abc import Sequence

from django.db.models import F, QuerySet

from annotation_app.domain import slots
from annotation_app.domain.database import BATCH, by_id, in_batches, published
from annotation_app.models import Item, Queue, Study


def waiting(study: Study) -> QuerySet[Item]:
    return published(Item, study.id).filter(status=Item.Status.PROPOSED).order_by("id")


def decide(study: Study, accepted: Sequence[int], dropped: Sequence[int] = ()) -> int:
    """Accept and drop candidates by id, and return how many were accepted."""
    with slots.locked(study.id, changes=True) as queue:
        still_waiting = {"status": Item.Status.PROPOSED, "epoch__lte": queue.epoch}
        ids = list(by_id(Item, study.id, accepted).filter(**still_waiting).values_list("id", flat=True))
        by_id(Item, study.id, ids).update(status=Item.Status.ACTIVE)
        by_id(Item, study.id, dropped).filter(**still_waiting).update(status=Item.Status.DROPPED)
        if ids:
            queue.recount(ids)
            Queue.objects.filter(study=study).update(item_count=F("item_count") + len(ids))
    return len(ids)


def accept_all(study: Study) -> int:
    batches = in_batches(waiting(study), size=BATCH)
    return sum(decide(study, [item_id for (item_id,) in batch]) for batch in batches)
