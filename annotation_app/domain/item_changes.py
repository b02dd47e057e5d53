"""Fixing, withdrawing and restoring an item. Each change is kept, with what the item was before."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

from django.db.models import F

from annotation_app.domain import audit, background, slots, standing
from annotation_app.domain.adjudication import Conflict, clean_note, own_items, require_version
from annotation_app.domain.tasks import task_of
from annotation_app.models import Claim, Item, ItemEvent, Queue, Study, User
from proxy_tasks.errors import InputError
from proxy_tasks.fixing import fixed_fields

Kind = ItemEvent.Kind


def fix(
    study: Study,
    by: User,
    item_id: int,
    text: str,
    edits: Mapping[str, Any],
    note: str = "",
    *,
    fresh_answers: bool,
    version: int,
) -> Item:
    """Change an item's text, and its columns as `fixed_fields` describes, and return the fixed item.

    With `fresh_answers` that is a copy, which takes over the id. The answers, decisions and published gold
    stay with the wording that they were given for, and so everyone may answer again.
    """
    note = clean_note(note)
    if not text.strip() or "\0" in text + "".join(map(str, edits.values())):
        raise InputError("An item needs some text, and it cannot hold a NUL character.")
    with _changing(study, item_id) as (queue, item):
        if item.status != Item.Status.ACTIVE:
            raise Conflict("This item has been withdrawn. Restore it before you fix it.")
        require_version(item, version)
        fields = fixed_fields(task_of(study), item.text, item.fields, text, edits)
        if (text, fields) == (item.text, item.fields) and not fresh_answers:
            raise InputError("Nothing was changed.")
        before = {"text": item.text, "fields": item.fields}
        if fresh_answers:
            fixed = Item(study=study, epoch=queue.epoch, key=item.key, extra=item.extra, seq=0, free=0)
            fixed.text, fixed.fields = text, fields
            _replace(queue, item, fixed, by, note)
            _count_items(queue, 1)
            queue.recount([fixed.id])
            fixed.events.create(kind=Kind.COPIED, before=before, other=item, note=note, by=by)
        else:
            fixed, item.text, item.fields = item, text, fields
            item.save(update_fields=["text", "fields"])
            item.events.create(kind=Kind.FIXED, before=before, note=note, by=by)
        columns = Study.objects.values_list("item_columns", flat=True).get(id=study.id)
        Study.objects.filter(id=study.id).update(item_columns=list(dict.fromkeys([*columns, *fields])))
        audit.record(by, study, "fixed item", f"Item {fixed.key}" + ", for fresh answers" * fresh_answers)
    return fixed


def withdraw(study: Study, by: User, item_id: int, note: str = "") -> None:
    """Nobody is offered it, its answers do not count, and it is in no export."""
    note = clean_note(note)
    with _changing(study, item_id) as (queue, item):
        if item.status == Item.Status.ACTIVE:
            item.events.create(kind=Kind.WITHDRAWN, before=_take_out(queue, item), note=note, by=by)
            audit.record(by, study, "withdrew item", f"Item {item.key}")


def restore(study: Study, by: User, item_id: int) -> None:
    """Undo a withdrawal. An item that a fixed copy replaced takes its id back, and the copy is withdrawn."""
    with _changing(study, item_id) as (queue, item):
        if item.status == Item.Status.ACTIVE:
            return
        last = item.events.order_by("id").last()
        before = last.before if last else {}
        if "key" in before:
            _replace(queue, study.item_set.get(key=before["key"]), item, by)
        _set_status(queue, item, Item.Status.ACTIVE)
        # The same answers count as before, even if the study has closed or wants fewer by now.
        item.answer_set.filter(id__in=before.get("counted", ()), aside="").update(surplus=False)
        queue.recount([item.id])
        item.events.create(kind=Kind.RESTORED, by=by)
        audit.record(by, study, "restored item", f"Item {item.key}")


@contextmanager
def _changing(study: Study, item_id: int) -> Iterator[tuple[slots.LockedQueue, Item]]:
    with slots.locked(study.id, changes=True) as queue:
        if study.jobs.filter(kind=background.IMPORT.name, state__in=background.UNFINISHED).exists():
            raise Conflict("An import is under way, and may name this item. Try again when it has finished.")
        yield queue, own_items(study).get(id=item_id)


def _replace(queue: slots.LockedQueue, item: Item, heir: Item, by: User, note: str = "") -> None:
    """Withdraw an item, and pass its id on."""
    heir.key, others = item.key, Item.objects.filter(study_id=item.study_id)
    keys = (f"{heir.key:.480} (version {number})" for number in count(1))
    item.key = next(one for one in keys if not others.filter(key=one).exists())
    before = {**_take_out(queue, item), "key": heir.key}
    heir.save()
    item.events.create(kind=Kind.REPLACED, before=before, other=heir, note=note, by=by)


def _take_out(queue: slots.LockedQueue, item: Item) -> dict[str, Any]:
    """Withdraw an item, and return what restoring it needs."""
    counted = list(item.answer_set.filter(surplus=False).values_list("id", flat=True))
    _set_status(queue, item, Item.Status.WITHDRAWN)
    Claim.objects.filter(item=item).delete()
    return {"counted": counted}


def _set_status(queue: slots.LockedQueue, item: Item, status: str) -> None:
    _count_items(queue, (status == Item.Status.ACTIVE) - (item.status == Item.Status.ACTIVE))
    item.status = status
    item.save(update_fields=["status", "key"])
    standing.review(queue, item.answer_set.all())
    queue.recount([item.id])


def _count_items(queue: slots.LockedQueue, change: int) -> None:
    Queue.objects.filter(study_id=queue.study_id).update(item_count=F("item_count") + change)
