"""Candidate items, which reach annotators only once a lead accepts them."""

from collections.abc import Sequence

from django.db.models import F, QuerySet

from annotation_app.domain import slots
from annotation_app.domain.database import BATCH, in_batches, published
from annotation_app.models import Item, Queue, Study


def waiting(study: Study) -> QuerySet[Item]:
    return published(Item, study.id).filter(status=Item.Status.PROPOSED).order_by("id")


def decide(study: Study, accepted: Sequence[int], dropped: Sequence[int] = ()) -> int:
    """Accept and drop candidates by id, and return how many were accepted."""
    with slots.locked(study.id, changes=True) as queue:
        count = waiting(study).filter(id__in=accepted).update(status=Item.Status.ACTIVE)
        waiting(study).filter(id__in=dropped).update(status=Item.Status.DROPPED)
        if count:
            own = Item.objects.filter(study=study, id__in=accepted).values_list("id", flat=True)
            queue.recount(list(own))
            Queue.objects.filter(study=study).update(item_count=F("item_count") + count)
    return count


def accept_all(study: Study) -> int:
    batches = in_batches(waiting(study), size=BATCH)
    return sum(decide(study, [item_id for (item_id,) in batch]) for batch in batches)
