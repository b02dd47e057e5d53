"""Leads' decisions, and the queue of items that want one."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from annotation_app.domain import audit, cases, slots
from annotation_app.domain.database import by_id, published
from annotation_app.domain.ranking import Ranking
from annotation_app.domain.tasks import task_of
from annotation_app.models import Claim, Decision, Item, Study, User
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.rulings import Ruling, rulings

CLAIM_LASTS = timedelta(minutes=10)
LONGEST_NOTE = 2000
CANDIDATES = 200
"""How far down the queue to look for an item that no other lead has."""


class Conflict(InputError):
    """The item is no longer as the lead saw it."""


class Backlog(NamedTuple):
    waiting: int
    unresolved: int
    """Those of the waiting items that have no gold until someone decides."""
    unfinished: int
    """Those of the waiting items that still await answers."""
    decided: int


def backlog(study: Study, ranking: Ranking | None = None) -> Backlog:
    ranking = ranking or Ranking(study)
    decided = np.unique(np.concatenate(list(ranking.decided.values())))
    groups = ranking.queued, ranking.unresolved, ranking.queued & ranking.awaits_answers
    waiting, unresolved, unfinished = (int(group.sum()) for group in groups)
    return Backlog(waiting, unresolved, unfinished, len(decided))


def waiting(study: Study) -> int:
    """How many items the queue holds."""
    return int(Ranking(study).queued.sum())


def claim_next(
    study: Study, by: User, passed: Sequence[int] = (), ranking: Ranking | None = None
) -> int | None:
    """Reserve the most uncertain item that no other lead has, and give up any reserved before."""
    ranking = ranking or Ranking(study)
    wanted = ranking.queued & ~ranking.among(np.array(passed, np.int64))
    candidates = ranking.highest(ranking.urgency, wanted, CANDIDATES).tolist()
    with slots.locked(study.id):
        _release(study, by)
        # These two cover what other leads have done since the ranking was read.
        decided = Decision.objects.filter(item__in=candidates, undone=None, id__gt=ranking.last_decision)
        gone = by_id(Item, study.id, candidates).exclude(status=Item.Status.ACTIVE)
        taken = {
            *study.claim_set.values_list("item", flat=True),
            *decided.values_list("item", flat=True),
            *gone.values_list("id", flat=True),
        }
        item_id = next((one for one in candidates if one not in taken), None)
        if item_id:
            Claim.objects.create(study=study, item_id=item_id, by=by, expires=timezone.now() + CLAIM_LASTS)
    return item_id


def claim(study: Study, by: User, item_id: int) -> User | None:
    """Reserve an item of the lead's own choosing. If another lead has it, they keep it, and are returned."""
    with slots.locked(study.id):
        item = _decidable(study, item_id)
        _release(study, by)
        fresh = {"study": study, "by": by, "expires": timezone.now() + CLAIM_LASTS}
        holder = Claim.objects.get_or_create(item=item, defaults=fresh)[0].by
    return None if holder == by else holder


def decide(
    study: Study, by: User, item_id: int, reply: Mapping[str, Any], note: str = "", *, version: int
) -> list[Decision]:
    """Rule on the labels that `reply` answers, as of the item's `cases.version`. Repeating it is harmless."""
    note = clean_note(note)
    with slots.locked(study.id, changes=True):
        item = _decidable(study, item_id)
        forms = rulings(task_of(study), item.fields)
        values = _read(forms, reply)
        standing = {one.question: one for one in item.decision_set.filter(undone=None, question__in=values)}
        same = [
            one
            for one in standing.values()
            if (one.value, one.note, one.by_id) == (values[one.question], note, by.id)
        ]
        if len(same) == len(values):
            return same
        require_version(item, version)
        replaced = [one for one in standing.values() if one not in same]
        Decision.objects.filter(id__in=[one.id for one in replaced]).update(undone=timezone.now())
        made = Decision.objects.bulk_create(
            Decision(
                study=study,
                item=item,
                question=name,
                value=value,
                note=note,
                by=by,
                replaces=standing.get(name),
            )
            for name, value in values.items()
            if standing.get(name) not in same
        )
        Claim.objects.filter(item=item, by=by).delete()
        said = "; ".join(f"{one.question} is {forms[one.question].wording(one.value)}" for one in made)
        audit.record(by, study, "decided", f"Item {item.key}: {said}")
    return made


def undo(study: Study, by: User, item_id: int, decision_ids: Sequence[int]) -> None:
    """Take decisions back. Those that they replaced stand again. Repeating it is harmless."""
    with slots.locked(study.id, changes=True):
        named = Decision.objects.filter(study=study, item_id=item_id, id__in=decision_ids)
        found = list(named.select_related("item"))
        if not found or len(found) < len(set(decision_ids)):
            raise InputError("The item has no such decision.")
        if any(one.undone and not one.undone_by_id for one in found):
            raise Conflict("A later decision has taken the place of that one. Nothing was undone.")
        if standing := [one for one in found if not one.undone]:
            named.filter(undone=None).update(undone=timezone.now(), undone_by=by)
            Decision.objects.filter(id__in=[one.replaces_id or 0 for one in standing]).update(undone=None)
            names = ", ".join(one.question for one in standing)
            audit.record(by, study, "undid decision", f"Item {found[0].item.key}: {names}")


def require_version(item: Item, version: int) -> None:
    if version != cases.version(item):
        raise Conflict("Someone decided or changed this item while you had it open. Nothing was saved.")


def clean_note(note: str) -> str:
    if len(note.strip()) > LONGEST_NOTE or "\0" in note:
        raise AnswerError("note", f"a note is text of up to {LONGEST_NOTE:,} characters")
    return note.strip()


def own_items(study: Study) -> QuerySet[Item]:
    """The items that are, or were, to be labelled: no candidates, and no practice, test or check items."""
    return published(Item, study.id).filter(status__in=[Item.Status.ACTIVE, Item.Status.WITHDRAWN])


def _decidable(study: Study, item_id: int) -> Item:
    item = own_items(study).get(id=item_id)
    if item.status != Item.Status.ACTIVE:
        raise Conflict(f"Item {item.key} has been withdrawn, so it takes no decision.")
    if task_of(study).is_auxiliary({**item.fields, **item.extra}):
        raise InputError(f"Item {item.key} only serves other items, and has no gold of its own to decide.")
    return item


def _read(forms: Mapping[str, Ruling], reply: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := reply.keys() - {column for form in forms.values() for column in form.question.columns}:
        raise AnswerError(f"{min(unknown):.60}", "the study has no such label")
    values = {name: form.read(reply) for name, form in forms.items() if form.question.is_answered(reply)}
    if not values:
        raise AnswerError(next(iter(forms)), "decide at least one label")
    return values


def _release(study: Study, by: User) -> None:
    (study.claim_set.filter(by=by) | study.claim_set.filter(expires__lte=timezone.now())).delete()
