"""Erasing a person, on their request."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation_app.views.access import SignedIn, admins


@admins
def erase(request: SignedIn) -> HttpResponse:
    return render(request, "accounts/erase.html")


site_routes = [path("erase/", erase, name="erase")]
