"""Planning, publishing and following batches."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.api.attachments import attachment
from annotation_app.domain import batches, downloads, guides, holds, ledger, markets, payments, wages
from annotation_app.forms.batches import PlanForm, cents
from annotation_app.models import Assignment, Batch, Study
from annotation_app.recruiters import RECRUITERS
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal

MOST_SHOWN = 50


def batch_of(study: Study, batch_id: int) -> Batch:
    return get_object_or_404(study.batches, id=batch_id)


@study_leads
def index(request: SignedIn, study: Study) -> HttpResponse:
    context = {
        "study": study,
        "batches": [(batch, payments.count_waiting(batch)) for batch in study.batches.order_by("-id")],
        "recruiters": [markets.recruiter(name) for name in RECRUITERS],
        "has_ledger": ledger.of_study(study).exists(),
    }
    return render(request, "batches/index.html", context)


@study_leads
def edit(request: SignedIn, study: Study, batch_id: int | None = None) -> HttpResponse:
    draft = batch_of(study, batch_id) if batch_id else None
    if draft and draft.state != Batch.State.DRAFT:
        return redirect(draft)
    name = draft.recruiter if draft else request.GET.get("recruiter", "")
    if name not in RECRUITERS:
        return redirect("batches", study.slug)
    usual = {"title": study.title[:128], "items": 20, "minutes": 5, "approves_finished": True}
    recruiter = markets.recruiter(name)
    form = PlanForm(recruiter, request.POST or None, dict(batches.plan_of(draft)) if draft else usual)
    with showing_refusal(request):
        if plan := form.plan():
            return redirect(batches.save_draft(study, name, plan, draft))
    return render(request, "batches/edit.html", {"study": study, "recruiter": recruiter, "form": form})


@study_leads
def show(request: SignedIn, study: Study, batch_id: int) -> HttpResponse:
    batch = batch_of(study, batch_id)
    context: dict[str, Any] = {"study": study, "batch": batch, "pays": markets.pays(batch)}
    context["recruiter"] = markets.recruiter(batch.recruiter)
    if batch.state == Batch.State.DRAFT:
        with showing_refusal(request):
            context["quote"] = batches.quote(request.user, batch)
        context |= {"guides": guides.counts(study), "fee": batch.place_cost - batch.reward}
        return render(request, "batches/draft.html", context)
    assignments = batch.assignments.select_related("annotator").order_by("-id")
    states = dict(batch.assignments.values_list("state").annotate(Count("id")))
    listing = batch.listings.exclude(external_id="").order_by("ended", "id").first()
    to_review = payments.to_review(batch)
    context |= {
        "states": [(state, states[state]) for state in Assignment.State.values if state in states],
        "arrivals": sum(states.values()),
        "places": batch.listings.aggregate(
            all=Sum("places", default=0), offered=Sum("offered_places", default=0)
        ),
        "offering": listing and listing.offering,
        "listing_url": listing and context["recruiter"].listing_url(listing.external_id),
        "available": ledger.available(batch),
        "hourly": wages.hourly(wages.earnings(batch.assignments.all())),
        "to_review": to_review.annotate(is_compensated=payments.COMPENSATED).order_by("id")[:MOST_SHOWN],
        "can_approve_all": to_review.filter(payments.EARNED).count(),
        "stranded": payments.stranded(batch).order_by("id")[:MOST_SHOWN],
        "doubtful": batch.bonuses.filter(state__in=payments.DOUBTFUL).select_related("assignment")[
            :MOST_SHOWN
        ],
        "page": Paginator(assignments, MOST_SHOWN).get_page(request.GET.get("page")),
    }
    if hold := holds.of(batch):
        context |= {"hold": hold, "hold_ends": holds.last_reading_due(hold)}
    return render(request, "batches/batch.html", context)


@study_leads
@require_POST
def act(request: SignedIn, study: Study, batch_id: int) -> HttpResponse:
    batch, by = batch_of(study, batch_id), request.user
    with showing_refusal(request):
        match request.POST.get("action"):
            case "publish":
                batches.publish(by, batch)
            case "discard":
                batches.discard(batch)
                return redirect("batches", study.slug)
            case "budget":
                batches.set_budget(by, batch, cents(request.POST.get("amount"), "Budget"))
            case "check":
                batches.check_now(batch)
            case "confirm":
                holds.confirm(by, batch)
            case "approve":
                payments.approve_finished(by, batch)
            case state:
                batches.set_state(by, batch, str(state))
    return redirect(batch)


@study_leads
def download_ledger(request: SignedIn, study: Study, extension: str) -> HttpResponseBase:
    with showing_refusal(request):
        return attachment(downloads.ledger_table(request.user, study, extension))
    return redirect("batches", study.slug)


routes = [
    path("batches/", index, name="batches"),
    path("batches/new", edit, name="new-batch"),
    path("batches/ledger.<slug:extension>", download_ledger, name="ledger"),
    path("batches/<int:batch_id>/", show, name="batch"),
    path("batches/<int:batch_id>/edit", edit, name="edit-batch"),
    path("batches/<int:batch_id>/act", act, name="batch-act"),
]
