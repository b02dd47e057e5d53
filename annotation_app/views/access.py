"""Who may see a page. Every route states its rule with one of these, and a test walks them all."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from annotation_app.domain import studies
from annotation_app.models import User

View = Callable[..., Any]


class SignedIn(HttpRequest):
    user: User


def _stating(rule: str, view: View) -> View:
    view.access = rule  # type: ignore[attr-defined]
    return view


def anyone(view: View) -> View:
    return _stating("anyone", view)


def leads_and_admins(view: View) -> View:
    return _stating("leads and admins", never_cache(login_required(view)))


def admins(view: View) -> View:
    @wraps(view)
    def checked(request: SignedIn, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **arguments)

    return _stating("admins", leads_and_admins(checked))


def study_leads(view: View) -> View:
    """Pass the view its study. To another study's lead, it does not exist."""

    @wraps(view)
    def checked(request: SignedIn, slug: str, **arguments: Any) -> HttpResponseBase:
        study = get_object_or_404(studies.visible_to(request.user).select_related("queue"), slug=slug)
        return view(request, study, **arguments)

    return _stating("the study's leads", leads_and_admins(checked))
