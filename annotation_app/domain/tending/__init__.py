"""The job that keeps a study's batches and their marketplaces in step.

A step stores what it means to do, calls the marketplace outside any transaction, and stores what it learnt.
So the job can die at any point, and the next run takes up whatever is left.
"""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotation_app.domain import background, holds, markets, payments
from annotation_app.domain.database import writing
from annotation_app.domain.tending import bonuses, collecting, offering, reconciling
from annotation_app.domain.tending.visit import Visit
from annotation_app.models import Assignment, Batch, Bonus, Job, Study
from annotation_app.recruiters.base import MarketError

SOON, USUALLY, RARELY = timedelta(seconds=3), timedelta(seconds=15), timedelta(minutes=10)
STEPS = (
    collecting.poll,
    collecting.decide,
    bonuses.pay,
    offering.plan,
    offering.offer,
    offering.end_listings,
)


def tend_due() -> None:
    now = timezone.now()
    jobs = Job.objects.filter(kind=background.RECRUIT.name)
    busy = jobs.filter(
        Q(state__in=background.UNFINISHED) | Q(state=Job.State.FAILED, touched__gt=now - USUALLY)
    )
    due = Batch.objects.filter(due__lte=now).values("study")
    for study in Study.objects.filter(id__in=due).exclude(id__in=busy.values("study")):
        with writing():
            jobs.filter(study=study).exclude(state__in=background.UNFINISHED).delete()
        background.enqueue(study, background.RECRUIT)


def tend_study(run: background.Run) -> None:
    for batch in run.study.batches.filter(due__lte=timezone.now()).order_by("due"):
        _tend(run, batch)


def _tend(run: background.Run, batch: Batch) -> None:
    was_due, wait = batch.due, None
    problems: list[str] = []
    try:
        visit = Visit(run, batch, markets.marketplace(batch), markets.terms(batch), problems)
        for step in [reconciling.read] if holds.of(batch) else STEPS:
            with visit.step():
                step(visit)
        wait = timedelta(0) if visit.cut_short else None
    except MarketError as error:
        problems.append(str(error))
    except Exception:
        problems.append("Sluice met an error of its own, which its log shows. It will try again.")
        raise
    finally:
        with run.writing():
            batch.refresh_from_db()
            batch.problem, batch.checked = " ".join(dict.fromkeys(problems))[:2000], timezone.now()
            if batch.due == was_due:  # Otherwise someone has asked for another run meanwhile.
                wait = wait if wait is not None else USUALLY if problems else _wait(batch)
                batch.due = None if wait is None else batch.checked + wait
            batch.save(update_fields=["problem", "checked", "due"])


def _wait(batch: Batch) -> timedelta | None:
    bonuses_in = set(batch.bonuses.values_list("state", flat=True).distinct())
    if batch.assignments.filter(
        state=Assignment.State.FINISHED, finished__gt=timezone.now() - RARELY
    ).exists():
        return SOON
    if batch.state != Batch.State.CLOSED or bonuses_in & {Bonus.State.WAITING, Bonus.State.SENT}:
        return USUALLY
    if batch.listings.filter(ended=False).exists() or holds.is_reading(batch):
        return USUALLY
    return RARELY if Bonus.State.UNKNOWN in bonuses_in or payments.stranded(batch).exists() else None
