"""What an annotator can do besides the work loop: read the study, look back, and correct."""

from typing import IO, Any

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotation_app.domain import guides, leasing, people
from annotation_app.domain.answers import replace_values
from annotation_app.domain.database import one_row
from annotation_app.domain.markdown import render
from annotation_app.domain.tasks import task_of
from annotation_app.models import Annotator, Answer, Item, Lease, StoredFile, Study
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
    study, queue = annotator.study, annotator.study.queue
    if credential.assignment_id:
        answered, items = one_row(
            """SELECT answered, items FROM assignment JOIN batch ON batch.id = batch_id
               WHERE assignment.id = %s""",
            credential.assignment_id,
        )
        return describe_study(study, "", answered, max(items - answered, 0))
    left, checks, training, in_hand, done = one_row(
        f"""SELECT (SELECT count(*) FROM (SELECT 1 {leasing.OPEN_AHEAD} LIMIT %s) AS ahead),
                   (SELECT count(*) {guides.UNSEEN_CHECKS}),
                   (SELECT count(*) {guides.TRAINING_AHEAD}),
                   (SELECT count(*) FROM lease WHERE id = %s AND state IN ('held', 'expired')),
                   (SELECT count(*) FROM answer WHERE annotator_id = %s AND epoch = 0)""",
        *(study.id, annotator.cursor_seq, queue.tail, annotator.id, annotator.id, queue.epoch),
        MOST_COUNTED_AHEAD + 1,
        *(study.id, queue.epoch, annotator.id) * 2,
        *(annotator.last_lease or 0, annotator.id),
    )
    if left <= MOST_COUNTED_AHEAD:
        left = guides.turns_for(annotator.id, annotator.turns, left, checks, study.check_every)
    if annotator.turns:
        left += in_hand
    elif left:
        left += training
    return describe_study(study, annotator.name, done, left)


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
