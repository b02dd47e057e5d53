from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation_app.domain import health as site_health
from annotation_app.domain import markets
from annotation_app.middleware import policy
from annotation_app.models import Batch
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
        response.xframe_options_exempt = True  # That header cannot name origins.
    return response


def _api() -> str:
    return reverse("annotate-next").removesuffix("next")


@anyone
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """503 if answers cannot be stored or, with `?all`, if anything is wrong."""
    found = site_health.check()
    fails = found["status"] != site_health.OK if "all" in request.GET else found["status"] == "down"
    return JsonResponse(found, status=503 if fails else 200)
