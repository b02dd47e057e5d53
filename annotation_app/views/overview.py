"""A study's front page: how far along it is, whether it can be trusted, and what to do next."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation_app.domain import background
from annotation_app.domain import overview as overviews
from annotation_app.models import Job, Study
from annotation_app.views.access import SignedIn, study_leads


@study_leads
def overview(request: SignedIn, study: Study) -> HttpResponse:
    found = overviews.of_study(study)
    refresh, action, copy = (
        study.jobs.filter(kind=kind.name).order_by("id").last()
        for kind in (background.REFRESH, background.ACT, background.COPY)
    )
    is_copying = bool(copy and copy.state in background.UNFINISHED)
    wanted = found.report["answers_wanted"] if found.report and study.state == Study.State.OPEN else 0
    context = found._asdict() | {
        "study": study,
        "failed": next((job for job in (refresh, action) if job and job.state == Job.State.FAILED), None),
        "copy": copy,
        "steps": [] if is_copying else found.steps,
        "seconds_left": found.pace and found.pace.seconds_for(wanted),
        "funded": [one for one in found.batches if one.batch.budget],
    }
    return render(request, "studies/overview.html", context)


@study_leads
@require_POST
def retry(request: SignedIn, study: Study, job_id: int) -> HttpResponse:
    job = get_object_or_404(study.jobs, id=job_id)
    background.retry(job)
    pages = {
        background.IMPORT.name: "import",
        background.ACT.name: "actions",
        background.RELEASE.name: "releases",
        background.TRAIN.name: "models",
        background.PREDICT.name: "models",
        background.PRIORITIZE.name: "models",
    }
    return redirect(pages.get(job.kind, "study"), study.slug)
