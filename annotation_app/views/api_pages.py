"""API tokens, and the API's description with a page to browse it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation_app.domain import tokens
from annotation_app.domain.site import site_url
from annotation_app.views.access import SignedIn, anyone, leads_and_admins
from annotation_app.views.feedback import showing_refusal


@leads_and_admins
def manage_tokens(request: SignedIn) -> HttpResponse:
    made = None
    with showing_refusal(request):
        if "revoke" in request.POST:
            tokens.revoke(request.user, request.user, request.POST.get("revoke", ""))
            messages.success(request, "That token no longer works.")
            return redirect("tokens")
        if request.method == "POST":
            made = tokens.create(request.user, request.user, request.POST.get("name", ""))
    context = {"made": made, "tokens": request.user.tokens.order_by("-id"), "site": site_url()}
    return render(request, "api/tokens.html", context)


@anyone
def openapi(request: HttpRequest) -> HttpResponse:
    from annotation_app.api.description import description  # Workers import every view, and never need it.

    return JsonResponse(description())


@anyone
def reference(request: HttpRequest) -> HttpResponse:
    from annotation_app.api.description import description
    from annotation_app.api.reference import Reference

    return render(request, "api/reference.html", {"topics": Reference(description()).topics()})


site_routes = [
    path("tokens/", manage_tokens, name="tokens"),
    path("api/", reference, name="api-reference"),
    path("api/v1/openapi.json", openapi, name="openapi"),
]
