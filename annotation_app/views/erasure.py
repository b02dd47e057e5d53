"""Erasing a person, on their request. Every step is a POST, which keeps their name out of addresses."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation_app.domain import erasure
from annotation_app.views.access import SignedIn, admins
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.errors import InputError


@admins
def erase(request: SignedIn) -> HttpResponse:
    who, scope = request.POST.get("who", ""), request.POST.get("scope")
    context: dict[str, Any] = {"who": who}
    if "erase" in request.POST:
        with showing_refusal(request):
            if scope not in ("identity", "answers") or "understood" not in request.POST:
                raise InputError("Choose what to erase, and tick that it cannot be undone.")
            slugs = request.POST.getlist("study")
            context = {"outcomes": erasure.erase(request.user, who, answers=scope == "answers", slugs=slugs)}
    if request.method == "POST" and "outcomes" not in context:
        with showing_refusal(request):
            context |= {"traces": erasure.find(who), "searched": True}
    return render(request, "accounts/erase.html", context)


site_routes = [path("erase/", erase, name="erase")]
