"""What an annotator can do besides the work loop: read the study, look back, and correct."""

from typing import IO, Any

from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from annotation_app.domain import guides, leasing, people
from annotation_app.domain.answers import replace_values
from annotation_app.domain.markdown import render
from annotation_app.domain.tasks import task_of
from annotation_app.models import Annotator, Answer, Assignment, Item, Lease, StoredFile, Study
from proxy_tasks.errors import InputError

RECENT = 10
MOST_COUNTED_AHEAD = 1000


class TooLate(InputError):
    """A correction that the study no longer takes."""


def describe_study(study: Study, annotator: str, done: int, left: int) -> dict[str, Any]:
    return {
        "title": study.title,
        "annotator": annotator,
        "instructions": render(study.instructions),
        "questions": task_of(study).widgets(),
        "progress": {"done": done, "left": min(left, MOST_COUNTED_AHEAD), "more": left > MOST_COUNTED_AHEAD},
    }


def welcome(credential: people.Credential) -> dict[str, Any]:
    annotator = people.holder(credential)
    study, theirs = annotator.study, {"annotator": annotator, "item": OuterRef("id")}
    if credential.assignment_id:
        share = Assignment.objects.select_related("batch").get(id=credential.assignment_id)
        return describe_study(study, "", share.answered, max(share.batch.items - share.answered, 0))
    ahead = Item.objects.filter(
        ~Exists(Lease.objects.filter(**theirs)),
        ~Exists(Answer.objects.filter(**theirs)),
        study=study,
        free__gt=0,
        seq__gt=annotator.cursor_seq,
        seq__lte=study.queue.tail,
    ).order_by("seq")
    in_hand = Lease.objects.filter(id=annotator.last_lease or 0, state__in=["held", "expired"])
    left = guides.turns_for(study, annotator.id, annotator.turns, ahead[: MOST_COUNTED_AHEAD + 1].count())
    if annotator.turns:
        left += in_hand.count()
    elif left:
        left += guides.ahead(study.id, annotator.id, *guides.TRAINING).count()
    return describe_study(study, annotator.name, annotator.answer_set.filter(epoch=0).count(), left)


def consent(credential: people.Credential, agrees: bool) -> dict[str, Any]:
    """Someone who declines can come back and agree."""

    def act(mine: leasing.Turn) -> leasing.Reply:
        if not mine.needs_consent:
            return mine.next()
        row = Annotator.objects.filter(id=mine.annotator_id)
        if not agrees:
            row.filter(stopped="").update(stopped=Annotator.Stop.DECLINED)
            return mine.leave("declined")
        row.filter(stopped=Annotator.Stop.DECLINED).update(stopped="")
        row.update(consented=timezone.now())
        mine.needs_consent = False
        return mine.next()

    return leasing.take_turn(credential, act)


def _recent_answers(credential: people.Credential) -> Any:
    """Checks are among them, like any item. Practice and the test are marked once."""
    theirs = Answer.objects.filter(annotator_id=credential.annotator_id, epoch=0)
    if credential.assignment_id:
        theirs = theirs.filter(assignment_id=credential.assignment_id)
    return theirs.exclude(item__status__in=guides.TRAINING).order_by("-id")


def recent(credential: people.Credential) -> list[dict[str, Any]]:
    annotator = people.holder(credential)
    task = task_of(annotator.study)
    lease = Lease.objects.filter(annotator=annotator, item=OuterRef("item")).values("id")
    rows = _recent_answers(credential).values_list(Subquery(lease), "item__text", "item__fields", "value")
    return [
        {"lease": str(lease_id), "item": task.offer(text, fields), "answer": task.as_given(value)}
        for lease_id, text, fields, value in rows[:RECENT]
    ]


def correct(credential: people.Credential, lease_id: int, answer: Any) -> dict[str, Any]:
    def act(mine: leasing.Turn) -> leasing.Reply:
        lease = mine.own_lease(lease_id)
        value = mine.task.clean_submitted(answer, lease.fields)
        if mine.study_state == Study.State.CLOSED:
            raise TooLate("This study has closed, so its answers can no longer change.")
        if mine.stopped or mine.excluded or (mine.share and mine.share.state not in ("working", "finished")):
            raise TooLate("Your answers can no longer be changed.")
        if lease.item_id not in _recent_answers(credential).values_list("item_id", flat=True)[:RECENT]:
            raise TooLate(f"Only your last {RECENT} answers can be changed.")
        stored = mine.answer_to(lease)
        if stored.value != value:
            replace_values({stored.id: value})
            Answer.objects.filter(id=stored.id).update(passed=mine.mark(lease, value))
            if lease.item_status == Item.Status.CHECK:
                mine.judge_checks()
        return {"saved": "surplus" if stored.surplus else "counted"}

    return leasing.take_turn(credential, act, changes=True)


def open_image(item: Item) -> IO[bytes]:
    images = StoredFile.objects.filter(study_id=item.study_id, kind=StoredFile.Kind.IMAGE)
    return images.get(name=item.fields.get("image", "")).file.open("rb")


def leased_item(credential: people.Credential, lease_id: int) -> Item:
    annotator = people.holder(credential)
    return Item.objects.get(lease__id=lease_id, lease__annotator=annotator)
