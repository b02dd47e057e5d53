"""A study's agreement, labels and scores, and keeping them fresh."""

import time
from datetime import timedelta
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import F, Q
from django.utils import timezone

from annotation_app.domain import (
    actions,
    adaptive,
    agreement_details,
    background,
    drawn_pages,
    quality,
    ranking,
    slots,
)
from annotation_app.domain import answers as stored_answers
from annotation_app.domain.collector import seldom_collecting
from annotation_app.domain.database import published, writing
from annotation_app.domain.gold import Imported, imported_ids
from annotation_app.domain.tasks import task_of
from annotation_app.models import Annotator, Answer, Job, Queue, Results, Study
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.workshop import Workshop

if TYPE_CHECKING:
    import pyarrow as pa

    from proxy_tasks.scoring import Scored

LONGEST_REST = 30
RETRY_FAILED_AFTER = timedelta(minutes=1)


@seldom_collecting()
def refresh(run: background.Run) -> None:
    from annotation_app.domain.workshop import StudyWorkshop  # Which needs other studies' results in turn.
    from proxy_tasks.scoring import to_parquet

    _refresh_inputs(run.study)
    began = time.monotonic()
    # The revision is read first, so an answer that arrives meanwhile leaves these results stale.
    queue = Queue.objects.select_related("study").get(study=run.study)
    study, task = queue.study, task_of(queue.study)
    if _fresh(study, queue.revision):
        return
    answers, seconds = stored_answers.timed(study)
    imported = imported_ids(study)
    scored, concluded = score_study(study, StudyWorkshop(study, run), answers, imported)
    ratings = {question.name: question.ratings(answers.to(question.columns)) for question in task.questions()}
    annotators = quality.measure(task, ratings, answers, seconds)
    further = adaptive.reopen_unsettled(run, study, ratings, answers)
    report = {
        **_progress(queue, answers, further, imported),
        "annotators": len(annotators),
        "suspect_annotators": sum(bool(figures["signs"]) for figures in annotators.values()),
        "simulated_answers": scored.simulated_answers,
        "questions": scored.questions,
        "inferred": scored.inferred,
    }
    results = Results(
        study=study,
        revision=queue.revision,
        report=report,
        details={
            "questions": scored.details,
            "agreement": agreement_details.of_study(study, answers, scored.questions),
            "annotators": annotators,
        },
        scores=to_parquet(scored.table),
        computed=timezone.now(),
        seconds=time.monotonic() - began,
    )
    with run.writing():
        results.details |= drawn_pages.still_valid(study.id)
        results.save()
        earlier = study.jobs.filter(kind=background.REFRESH.name, id__lt=run.job.id)
        earlier.filter(touched__lt=timezone.now() - RETRY_FAILED_AFTER).delete()
        for name in {gold.due for gold in concluded.values() if gold.due}:
            if not study.jobs.filter(state=Job.State.WAITING, arguments__name=name).exists():
                actions.start(study, name, {})
        for reader in _readers(study):
            with slots.locked(reader.id) as theirs:
                theirs.mark_changed()


def score_study(
    study: Study, workshop: Workshop, answers: Answers, imported: Imported | None = None
) -> tuple["Scored", dict[str, Gold]]:
    """The scores, and the gold that the task concluded by itself."""
    from proxy_tasks.scoring import score

    task, first = task_of(study), study.most_answers and study.redundancy
    concluded = task.conclude(workshop, answers) if len(answers) else {}
    simulated = list(published(Annotator, study.id).filter(simulated=True).values_list("id", flat=True))
    imported = imported_ids(study) if imported is None else imported
    return score(task, answers, simulated, concluded, imported=imported, agreement_on=first), concluded


def _progress(
    queue: Queue, answers: Answers, further: adaptive.Further, imported: Imported
) -> dict[str, Any]:
    study, groups = queue.study, answers.by_item()
    labelled = np.unique(np.fromiter(chain(*imported.values()), np.int64))
    unlabelled = ~np.isin(groups.items, labelled)
    sizes, further = groups.sizes[unlabelled], further[unlabelled]
    each = study.redundancy + further
    wanted = (queue.item_count - len(labelled)) * study.redundancy + int(further.sum())
    filled = min(int(np.minimum(sizes, each).sum()), max(wanted, 0))
    return {
        **({"adaptive": adaptive.savings(study, sizes, each)} if study.most_answers else {}),
        "progress": filled / wanted if wanted > 0 else int(queue.item_count > 0),
        "items": queue.item_count,
        "items_answered": len(groups.items),
        "items_with_imported_gold": len(labelled),
        "items_complete": len(labelled) + int((sizes >= each).sum()),
        "answers": len(answers),
        "answers_wanted": max(wanted - filled, 0),
        "surplus_answers": stored_answers.stored(study, with_surplus=True).filter(surplus=True).count(),
        "skips": study.lease_set.filter(state="skipped").count(),
    }


def _refresh_inputs(study: Study) -> None:
    """A study's results may rest on its reference, and on the experts' study that was derived from it."""
    for other in [*filter(None, [study.reference]), *study.derived.filter(reference=None)]:
        up_to_date(other)


def _readers(study: Study) -> list[Study]:
    """The studies that `_refresh_inputs` finds this one from."""
    return [*study.learners.all(), *([study.source] if study.source and not study.reference_id else [])]


def is_slow_to_refresh(study_id: int) -> bool:
    return Answer.objects.filter(study_id=study_id)[drawn_pages.LARGE_FROM_ANSWERS :].exists()


def refresh_changed() -> None:
    """Queue a refresh for each study that has changed. One that is slow to score rests in between."""
    now = timezone.now()
    busy = Job.objects.filter(kind=background.REFRESH.name).filter(
        Q(state__in=background.UNFINISHED) | Q(state=Job.State.FAILED, touched__gt=now - RETRY_FAILED_AFTER)
    )
    changed = Study.objects.filter(Q(results=None) | Q(results__revision__lt=F("queue__revision")))
    idle = changed.exclude(id__in=busy.values("study"))
    for study in idle.annotate(computed=F("results__computed"), seconds=F("results__seconds")):
        rest = timedelta(seconds=min(2 * (study.seconds or 0), LONGEST_REST))
        if not study.computed or study.computed + rest <= now:
            with writing():
                study.jobs.filter(kind=background.REFRESH.name, state=Job.State.FAILED).delete()
            background.enqueue(study, background.REFRESH)


def up_to_date(study: Study, *, wait_for_worker: float = 0) -> Results:
    """Results that cover every answer so far. They are computed here if no worker does it in time."""
    _refresh_inputs(study)
    revision = Queue.objects.get(study=study).revision
    if wait_for_worker and not _fresh(study, revision):
        background.enqueue(study, background.REFRESH)
        deadline = time.monotonic() + wait_for_worker
        while time.monotonic() < deadline and not _fresh(study, revision):
            time.sleep(0.1)
            if background.is_running(study.id, background.REFRESH):  # A large study takes longer than that.
                deadline = time.monotonic() + wait_for_worker
    if not _fresh(study, revision):
        background.run_here(study, background.REFRESH)
    return Results.objects.get(study=study)


def settled(study: Study, *, wait_for_worker: float = 0) -> Results:
    """Up-to-date results, after any round that they set off has been added."""
    latest = up_to_date(study, wait_for_worker=wait_for_worker)
    if not task_of(study).has_rounds:
        return latest
    background.finish_lane(study.id, background.ACT.lane)
    study.refresh_from_db()
    return up_to_date(study)


def report(study: Study, results: Results) -> dict[str, Any]:
    """What `sluice report` prints. The questions keep their task's order, which PostgreSQL's JSON loses."""
    stored = ranking.with_decisions(study, results.report)
    by_name = stored["questions"]
    names = [question.name for question in task_of(study).questions() if question.name in by_name]
    return {
        "study": study.slug,
        "task": study.task,
        "state": study.state,
        "redundancy": study.redundancy,
        "computed": results.computed.isoformat(timespec="seconds"),
        "revision": results.revision,
        **stored,
        "questions": {name: by_name[name] for name in names},
    }


def score_table(results: Results) -> "pa.Table":
    from proxy_tasks.scoring import from_parquet

    return from_parquet(bytes(results.scores))


def _fresh(study: Study, revision: int) -> bool:
    return Results.objects.filter(study=study, revision__gte=revision).exists()
