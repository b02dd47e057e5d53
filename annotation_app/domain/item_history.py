"""What has happened to an item, besides its answers as they now stand."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from annotation_app.domain import wording
from annotation_app.domain.cases import Case
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer, EarlierAnswer, ItemEvent, Lease, Study

DEEDS = {
    ItemEvent.Kind.FIXED: "fixed it, and kept its answers",
    ItemEvent.Kind.REPLACED: "withdrew it in favour of another version",
    ItemEvent.Kind.COPIED: "made it as a new version, for fresh answers",
    ItemEvent.Kind.WITHDRAWN: "withdrew it",
    ItemEvent.Kind.RESTORED: "restored it",
}


class Entry(NamedTuple):
    when: datetime
    who: str
    deed: str
    note: str = ""
    earlier: dict[str, Any] | None = None
    """The item as it was shown until then."""
    other_id: int | None = None


def why_not_counted(answer: Answer) -> str:
    if answer.aside:
        return str(Answer.Aside(answer.aside).label)
    return "surplus: the item had no slot for it" if answer.surplus else ""


def before_last_fix(case: Case) -> set[int]:
    """The ids of the answers that were given to an earlier wording."""
    fix = case.item.events.filter(kind=ItemEvent.Kind.FIXED).order_by("id").last()
    offered = {one.id: one.created - timedelta(seconds=one.seconds or 0) for one in case.answers}
    return {answer_id for answer_id, moment in offered.items() if fix and moment < fix.created}


def history(study: Study, case: Case) -> list[Entry]:
    """Corrections, skips, decisions and leads' changes, latest first."""
    return sorted(_entries(study, case), key=lambda entry: entry.when, reverse=True)


def _entries(study: Study, case: Case) -> Iterator[Entry]:
    item, task = case.item, task_of(study)
    for earlier in EarlierAnswer.objects.filter(answer__item=item).select_related("answer__annotator"):
        values = wording.of_cells(task, item.fields, earlier.value, list(earlier.value))
        said = "; ".join(map(" ".join, zip(earlier.value, values, strict=True)))
        yield Entry(earlier.replaced, earlier.answer.annotator.name, f"corrected their answer, from {said}")
    for lease in item.lease_set.filter(state=Lease.State.SKIPPED).select_related("annotator"):
        yield Entry(lease.started, lease.annotator.name, "skipped it", lease.skip_reason)
    rulings = {label.spec.name: label.ruling for label in case.labels}
    for one in item.decision_set.filter(question__in=rulings).select_related("by", "undone_by"):
        ruled = f"{one.question} is {rulings[one.question].wording(one.value)}"
        yield Entry(one.created, one.by.username, f"decided that {ruled}", one.note)
        if one.undone and one.undone_by:
            yield Entry(one.undone, one.undone_by.username, f"undid the decision that {ruled}")
    for event in item.events.select_related("by"):
        shown = task.present(event.before["text"], event.before["fields"]) if "text" in event.before else None
        deed = DEEDS[ItemEvent.Kind(event.kind)]
        yield Entry(event.created, event.by.username, deed, event.note, shown, event.other_id)
