"""The audit log, for one study and for the whole site."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation_app.domain import audit
from annotation_app.models import AuditEntry, Study
from annotation_app.views.access import SignedIn, admins, study_leads

PAGE_SIZE = 100


def _listing(request: SignedIn, entries: QuerySet[AuditEntry]) -> dict[str, object]:
    actions = sorted(entries.order_by().values_list("action", flat=True).distinct())
    chosen = request.GET.get("action") if request.GET.get("action") in actions else ""
    shown = entries.filter(action=chosen) if chosen else entries
    page = Paginator(shown, PAGE_SIZE).get_page(request.GET.get("page"))
    return {"page": page, "actions": actions, "chosen": chosen}


@study_leads
def study_log(request: SignedIn, study: Study) -> HttpResponse:
    return render(request, "audit/study.html", {"study": study, **_listing(request, audit.entries(study))})


@admins
def site_log(request: SignedIn) -> HttpResponse:
    return render(request, "audit/site.html", _listing(request, audit.entries()))


routes = [path("audit/", study_log, name="audit")]
site_routes = [path("audit/", site_log, name="site-audit")]
