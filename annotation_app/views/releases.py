from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation_app.api.attachments import attachment
from annotation_app.domain import adjudication, background, releasing
from annotation_app.domain.analysis_files import File
from annotation_app.domain.releasing import methods
from annotation_app.domain.releasing.card import MEANINGS
from annotation_app.forms.releases import ReleaseForm
from annotation_app.models import Release, Results, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.exports import format_name
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.corpora.writing import FORMATS


@study_leads
def releases(request: SignedIn, study: Study) -> HttpResponse:
    again = "again" in request.POST
    form = ReleaseForm(study, request.POST if request.method == "POST" and not again else None)
    with showing_refusal(request):
        if again or form.is_valid():
            releasing.start_release(request.user, study, {} if again else form.chosen())
            return redirect("releases", study.slug)
    imported = Results.objects.filter(study=study, report__items_with_imported_gold__gt=0).exists()
    form.fields["credit"].required = imported
    # Read first, so that a finished job is never shown without its release.
    job = releasing.latest_job(study)
    working = bool(job and job.state in background.UNFINISHED)
    made = list(study.releases.order_by("-number"))
    context = {
        "study": study,
        "form": form,
        "needs_credit": imported and not form["credit"].value(),
        "job": job,
        "working": working,
        "unresolved": 0 if working else adjudication.backlog(study).unresolved,
        "releases": [(release, _gold_files(release)) for release in made],
        "withdrawn": made[0] if made and made[0].withdrawn else None,
    }
    return render(request, "releases/list.html", context)


def _gold_files(release: Release) -> list[tuple[str, str]]:
    names = {one["name"] for one in release.files}
    return [(f"gold{suffix}", format_name(suffix)) for suffix in FORMATS if f"gold{suffix}" in names]


@study_leads
def release_page(request: SignedIn, study: Study, number: int) -> HttpResponse:
    release = get_object_or_404(study.releases, number=number)
    if request.method == "POST":
        with showing_refusal(request):
            releasing.withdraw(request.user, release, request.POST.get("reason", ""))
            messages.success(request, f"Release {number} is withdrawn, and its files are deleted.")
        return redirect(release)
    summary = release.summary
    context: dict[str, Any] = {
        "study": study,
        "release": release,
        "summary": summary,
        "gold_files": _gold_files(release),
        "sources": [(name, summary["sources"][name], meaning) for name, meaning in MEANINGS.items()],
        "declarations": list(methods.declarations(summary)),
        "cautions": [*methods.cautions(summary), *summary["omitted"]],
    }
    return render(request, "releases/release.html", context)


@study_leads
def release_file(request: SignedIn, study: Study, number: int, file: str) -> HttpResponseBase:
    release = get_object_or_404(study.releases, number=number)
    sizes = {one["name"]: one["bytes"] for one in release.files}
    if file not in sizes:
        raise Http404
    with showing_refusal(request):
        bundle = release.files[0]["name"]
        name = file if file == bundle else f"{bundle.removesuffix('.zip')}-{file.replace('/', '-')}"
        content_type = FORMATS.get(PurePosixPath(file).suffix, "application/octet-stream")
        response = attachment(File(name, content_type, releasing.download(request.user, release, file)))
        response["Content-Length"] = sizes[file]
        return response
    return redirect(release)


routes = [
    path("releases/", releases, name="releases"),
    path("releases/<int:number>/", release_page, name="release"),
    path("releases/<int:number>/<path:file>", release_file, name="release-file"),
]
