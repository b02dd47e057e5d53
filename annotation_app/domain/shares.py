"""An assignment as the work loop sees it, and what people are told when there is no more work."""

from dataclasses import dataclass
from typing import Any, Self

from django.utils import timezone

from annotation_app.domain import demand, ledger, markets, slots
from annotation_app.domain.people import LinkRefused
from annotation_app.models import Assignment, Batch, Lease
from annotation_app.recruiters.base import Arrival

State = Assignment.State
NO_WORK = {
    "done": "There is nothing left for you in this study. Thank you!",
    "waiting": "There is nothing for you right now, but more may come shortly.",
    "empty": "This study has no items yet.",
    "paused": "This study is paused. Your answers so far are saved.",
    "closed": "This study has closed. Thank you!",
    "consent": "You can take part once you have agreed to this.",
    "declined": "You chose not to take part. If you change your mind, reload this page.",
    "failed_test": "Your answers to the entry test were too far from ours to go on. Thank you for trying.",
    "stopped": "There is no more work for you in this study. Thank you for what you have done.",
    "lapsed": "This assignment was returned or ran out of time. If you accepted it again, open it afresh.",
    "submitted": "This assignment has been handed in. Thank you!",
}
ENDINGS = {
    "complete": "That was the last item. Thank you!",
    "waiting": "The study has run out of items for you.",
    "done": "The study has run out of items for you.",
}
FEW_SKIPS = 3
SHORT = "This shorter assignment counts in full."


@dataclass(slots=True)
class Share:
    id: int
    state: str
    answered: int
    last_lease: int | None
    ending: str
    items: int
    batch_id: int
    reward: int

    @classmethod
    def load(cls, queue: slots.LockedQueue, assignment_id: int) -> Self:
        sql = """SELECT assignment.id, assignment.state, answered, last_lease, ending, items, batch_id, reward
                 FROM assignment JOIN batch ON batch.id = batch_id WHERE assignment.id = %s"""
        if row := queue.run(sql, assignment_id).fetchone():
            return cls(*row)
        raise LinkRefused

    @property
    def wants_more(self) -> bool:
        return self.state == State.WORKING and self.answered < self.items

    @property
    def is_unpaid(self) -> bool:
        return self.state in (State.LAPSED, State.REJECTED)

    def is_needless(self, study_id: int) -> bool:
        """Whether someone who has yet to begin would be paid for work that others have in hand."""
        has_begun = self.answered or self.last_lease
        return bool(self.reward) and not has_begun and demand.is_covered(study_id, self.batch_id)

    def count_answer(self, queue: slots.LockedQueue) -> None:
        self.answered += 1
        queue.run("UPDATE assignment SET answered = %s WHERE id = %s", self.answered, self.id)

    def _doubt(self) -> str:
        """A short assignment pays in full, and these are the ways of making one short on purpose."""
        own = Assignment.objects.get(id=self.id)
        skips = Lease.objects.filter(
            annotator_id=own.annotator_id or 0, state="skipped", started__gte=own.started
        )
        if skips.count() > max(self.answered, FEW_SKIPS):
            return "after skipping more items than they answered"
        theirs = Assignment.objects.filter(batch_id=own.batch_id, annotator_id=own.annotator_id or 0)
        return "a second short assignment" if theirs.exclude(ending__in=["", "complete"]).exists() else ""

    def leave(self, queue: slots.LockedQueue, cause: str) -> dict[str, Any]:
        """Any answer at all earns the way out that pays, and asking again shows it again."""
        if self.state == State.WORKING and self.answered:
            now, self.state, self.ending = timezone.now(), State.FINISHED, cause
            doubt = "" if cause == "complete" else self._doubt()
            Assignment.objects.filter(id=self.id).update(
                state=self.state, finished=now, ending=cause, doubt=doubt
            )
            Batch.objects.filter(assignments=self.id, due__gt=now).update(due=now)
            queue.release(Lease.objects.filter(id=self.last_lease or 0))
            if by_link := Assignment.objects.filter(id=self.id, listing=None).first():
                ledger.note_credit(by_link)
        if self.state not in (State.WORKING, State.FINISHED):
            status = "lapsed" if self.state == State.LAPSED else "submitted"
            return {"lease": None, "status": status, "reason": NO_WORK[status]}
        assignment = Assignment.objects.select_related("batch", "listing").get(id=self.id)
        listing = assignment.listing.external_id if assignment.listing else ""
        way_out = markets.recruiter(assignment.batch.recruiter).hand_off(
            markets.terms(assignment.batch),
            Arrival(listing, assignment.external_id, assignment.worker),
            worked=self.state == State.FINISHED,
        )
        if self.state == State.WORKING:
            return {"lease": None, "status": cause, "reason": NO_WORK[cause], "exit": way_out}
        reason = ENDINGS.get(self.ending) or NO_WORK[self.ending]
        reason = reason if self.ending == "complete" else f"{reason} {SHORT}"
        return {"lease": None, "status": "finished", "reason": reason, "exit": way_out}
