"""A study's front page: how far along it is, whether it can be trusted, and what to do next."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation_app.domain import background, proposals, results
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Results, Study
from annotation_app.views.access import SignedIn, study_leads

LABELS_SHOWN = 12


@study_leads
def overview(request: SignedIn, study: Study) -> HttpResponse:
    latest = Results.objects.defer("scores", "details").filter(study=study).first()
    report = results.report(study, latest) if latest else None
    jobs = [
        study.jobs.filter(kind=kind.name).order_by("id").last()
        for kind in (background.REFRESH, background.ACT)
    ]
    stale = not latest or latest.revision < study.queue.revision
    questions = []
    for question in task_of(study).questions():
        if found := report and report["questions"].get(question.name):
            labels = sorted(found["per_label"].items(), key=lambda pair: -pair[1]["count"])
            shown = {"labels": labels[:LABELS_SHOWN], "more_labels": len(labels[LABELS_SHOWN:])}
            questions.append({**found, **shown, "name": question.name})
    context = {
        "study": study,
        "report": report,
        "questions": questions,
        "computed": latest and latest.computed,
        "stale": stale,
        "failed": next((job for job in jobs if job and job.state == Job.State.FAILED), None),
        "has_proposals": proposals.waiting(study).exists(),
        "has_invited": study.annotator_set.exclude(nonce="").exists(),
    }
    return render(request, "studies/overview.html", context)


@study_leads
@require_POST
def retry(request: SignedIn, study: Study, job_id: int) -> HttpResponse:
    job = get_object_or_404(study.jobs, id=job_id)
    background.retry(job)
    pages = {background.IMPORT.lane: "items", background.ACT.lane: "actions"}
    return redirect(pages.get(job.lane, "study"), study.slug)
