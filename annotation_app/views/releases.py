from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads


@study_leads
def releases(request: SignedIn, study: Study) -> HttpResponse:
    return render(request, "releases/list.html", {"study": study})


routes = [path("releases/", releases, name="releases")]
