from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from annotation_app.models import Study
from annotation_app.views.access import anyone


@anyone
def annotate(request: HttpRequest) -> HttpResponse:
    """An empty shell. Its script reads the token from the address and calls the API."""
    return render(request, "annotate.html", {"api": reverse("annotate-next").removesuffix("next")})


@anyone
def health(request: HttpRequest) -> HttpResponse:
    try:
        Study.objects.exists()
    except DatabaseError:
        return JsonResponse({"database": "unreachable"}, status=503)
    return JsonResponse({"database": "ok"})
