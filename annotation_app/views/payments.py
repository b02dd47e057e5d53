"""One assignment's pay, and bonuses up to a wage."""

import secrets
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation_app.domain import ledger, markets, payments
from annotation_app.forms.batches import cents
from annotation_app.models import Assignment, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.batches import batch_of
from annotation_app.views.feedback import showing_refusal
from annotation_app.views.parameters import number
from proxy_tasks.errors import InputError


@study_leads
def assignment(request: SignedIn, study: Study, batch_id: int, assignment_id: int) -> HttpResponse:
    batch = batch_of(study, batch_id)
    shown = get_object_or_404(batch.assignments, id=assignment_id)
    if request.method == "POST":
        with showing_refusal(request):
            _act(request, shown)
            messages.success(request, "Noted. The marketplace gets it within seconds.")
            return redirect(request.path)
    pays = markets.pays(batch)
    unpaid = pays and payments.unpaid(batch).filter(id=shown.id).exists()
    context = {
        "study": study,
        "batch": batch,
        "assignment": shown,
        "market": markets.recruiter(batch.recruiter) if pays else None,
        "to_review": payments.to_review(batch).filter(id=shown.id).exists(),
        "unpaid": unpaid,
        "is_compensated": payments.is_compensated(shown),
        "can_compensate": unpaid and payments.carrier_for(shown),
        "bonuses": (shown.bonuses.filter(in_place_of=None) | shown.compensations.all()).order_by("id"),
        "request_id": request.POST.get("request_id") or secrets.token_hex(8),
    }
    return render(request, "batches/assignment.html", context)


def _act(request: SignedIn, shown: Assignment) -> None:
    by, given = request.user, request.POST
    match given.get("action"):
        case "approve":
            payments.approve(by, shown)
        case "reject":
            payments.reject(by, shown, given.get("reason", ""))
        case "bonus":
            amount = cents(given.get("amount"), "Bonus")
            payments.add_bonus(by, shown, amount, given.get("reason", ""), given.get("request_id", ""))
        case "compensate":
            payments.compensate(by, shown)
        case "dismiss":
            payments.dismiss(by, shown)
        case "block" | "unblock" as action:
            payments.set_blocked(by, shown, action == "block")
        case "resend" | "paid" | "cancel" as ruling:
            reference = given.get("bonus", "").replace("\0", "")
            payments.resolve(by, get_object_or_404(shown.batch.bonuses, reference=reference), ruling)
        case _:
            raise InputError("Choose what to do.")


@study_leads
def wage(request: SignedIn, study: Study, batch_id: int) -> HttpResponse:
    batch = batch_of(study, batch_id)
    with showing_refusal(request):
        target = cents(request.GET.get("target"), "Hourly wage")
        if request.method == "POST":
            count = payments.pay_wage(request.user, batch, target, number(request.POST, "cost"))
            messages.success(request, f"Bonuses on their way: {count:,}.")
            return redirect(batch)
        bonuses = payments.wage_bonuses(batch, target)
        context: dict[str, Any] = {"study": study, "batch": batch, "target": target, "count": len(bonuses)}
        context |= {
            "amount": sum(bonus.amount for bonus in bonuses),
            "cost": sum(bonus.cost for bonus in bonuses),
            "available": ledger.available(batch),
        }
        return render(request, "batches/wage.html", context)
    return redirect(batch)


routes = [
    path("batches/<int:batch_id>/wage", wage, name="wage"),
    path("batches/<int:batch_id>/assignments/<int:assignment_id>/", assignment, name="assignment"),
]
