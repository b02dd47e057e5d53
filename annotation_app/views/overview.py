"""A study's front page: how far along it is, whether it can be trusted, and what to do next."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation_app.domain import background, batches, next_steps, pace, results
from annotation_app.models import Job, Results, Study
from annotation_app.views.access import SignedIn, study_leads


@study_leads
def overview(request: SignedIn, study: Study) -> HttpResponse:
    latest = Results.objects.defer("scores", "details").filter(study=study).first()
    report = results.report(study, latest) if latest else None
    refresh, action, copy = (
        study.jobs.filter(kind=kind.name).order_by("id").last()
        for kind in (background.REFRESH, background.ACT, background.COPY)
    )
    outlook, lately = batches.outlook(study), pace.of_study(study)
    is_copying = bool(copy and copy.state in background.UNFINISHED)
    wanted = report["answers_wanted"] if report and study.state == Study.State.OPEN else 0
    context = {
        "study": study,
        "report": report,
        "computed": latest and latest.computed,
        "stale": not latest or latest.revision < study.queue.revision,
        "failed": next((job for job in (refresh, action) if job and job.state == Job.State.FAILED), None),
        "copy": copy,
        "steps": [] if is_copying else list(next_steps.of_study(study, report, outlook)),
        "pace": lately,
        "seconds_left": lately and lately.seconds_for(wanted),
        "funded": [one for one in outlook if one.batch.budget],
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
        **dict.fromkeys(("train", "predict", "prioritize"), "models"),
    }
    return redirect(pages.get(job.kind, "study"), study.slug)
