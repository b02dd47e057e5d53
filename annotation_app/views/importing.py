"""Importing items and answers."""

from typing import cast, get_args

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.domain import importing
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.errors import InputError


@study_leads
@require_POST
def upload(request: SignedIn, study: Study) -> HttpResponse:
    what, files = request.POST.get("what", "items"), request.FILES.getlist("files")
    with showing_refusal(request):
        if not files or what not in get_args(importing.What):
            raise InputError("Choose a file to import.")
        importing.import_uploads(study, cast(importing.What, what), files)
    return redirect("items", study.slug)


@study_leads
def import_page(request: SignedIn, study: Study) -> HttpResponse:
    return redirect("items", study.slug)


@study_leads
def batch_template(request: SignedIn, study: Study) -> HttpResponse:
    return redirect("items", study.slug)


routes = [
    path("items/upload", upload, name="upload"),
    path("import/", import_page, name="import"),
    path("batch.zip", batch_template, name="batch-template"),
]
