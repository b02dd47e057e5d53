"""The adjudication queue."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads


@study_leads
def adjudicate(request: SignedIn, study: Study) -> HttpResponse:
    return redirect("items", study.slug)


routes = [path("adjudicate/", adjudicate, name="adjudicate")]
