"""A study that has one of everything that an address can name."""

from django.utils import timezone

from annotation_app.domain import adjudication, batches, people, results
from annotation_app.domain.tasks import task_of
from annotation_app.models import Assignment, Bonus, Item
from tests.app.builders import Person
from tests.app.bundles import release

ANSWER = {"lower": "1 day", "upper": "2 days", "co_possession": "no"}


class Furnished:
    """`values` fills in the parameters of any route."""

    def __init__(self, files, slug, lead, releases=1):
        self.lead, self.study = lead, files.study(0, slug, "possession", [lead])
        study = self.study
        files.load_with_image(study)
        study.refresh_from_db()
        self.item = study.item_set.get()
        self.person = Person(study, f"Someone of {slug}")
        self.person.next()
        lease = self.person.offer["lease"]
        self.person.answer(ANSWER)
        (self.decision,) = adjudication.decide(study, lead, self.item.id, {"co_possession": "no"}, version=0)
        guide, self.candidate = self._copy_item(Item.Status.CHECK), self._copy_item(Item.Status.PROPOSED)
        plan = batches.Plan(title="Work", description="Easy.", items=1, minutes=1, most_arrivals=5)
        self.batch = batches.save_draft(study, "link", plan)
        study.batches.update(reserved=1)  # For the bonus.
        assignment = Assignment.objects.create(batch=self.batch, worker=slug, started=timezone.now())
        self.bonus = Bonus.objects.create(
            batch=self.batch, assignment=assignment, reference=slug, amount=1, cost=1, state="unknown"
        )
        made = [release(study) for _ in range(releases)]
        results.up_to_date(study)
        self.values = {
            "slug": slug,
            "account_id": lead.id,
            "item_id": self.item.id,
            "guide_id": guide.id,
            "job_id": study.jobs.earliest("id").id,
            "annotator_id": people.invite(study, unnamed=1)[0].id,
            "batch_id": self.batch.id,
            "assignment_id": assignment.id,
            "bonus_id": self.bonus.id,
            "number": made[-1].number,
            "lease": lease,
            "key": self.batch.key,
            "file": "gold.jsonl",
            "action": "none",
            "model": "words",
            "what": "items",
            "extension": "csv",
            "name": next(iter(task_of(study).analyses())),
            "uidb64": "x",
            "token": "x",
        }

    def _copy_item(self, status):
        alike = {name: getattr(self.item, name) for name in ("epoch", "text", "fields")}
        gold = {"co_possession": "no"} if status in Item.GUIDES else {}
        return self.study.item_set.create(key=status, status=status, gold=gold, seq=0, free=0, **alike)
