from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from annotation_app.domain import markets
from annotation_app.middleware import policy
from annotation_app.models import Batch, Study
from annotation_app.views.access import anyone


@anyone
def annotate(request: HttpRequest) -> HttpResponse:
    """An empty shell. Its script reads the token from the address and calls the API."""
    return render(request, "annotate.html", {"api": _api()})


@anyone
def join(request: HttpRequest, key: str) -> HttpResponse:
    """The same shell, whose script first trades the address for a token. Loading it reserves nothing."""
    response = render(request, "annotate.html", {"api": _api(), "batch": key})
    if recruiter := Batch.objects.filter(key=key).values_list("recruiter", flat=True).first():
        response["Content-Security-Policy"] = policy(markets.recruiter(recruiter).frames())
    return response


def _api() -> str:
    return reverse("annotate-next").removesuffix("next")


@anyone
def health(request: HttpRequest) -> HttpResponse:
    try:
        Study.objects.exists()
    except DatabaseError:
        return JsonResponse({"database": "unreachable"}, status=503)
    return JsonResponse({"database": "ok"})
