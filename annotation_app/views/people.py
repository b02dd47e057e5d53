"""A study's annotators and their links."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation_app.domain import people
from annotation_app.domain.database import published
from annotation_app.forms.studies import InviteForm
from annotation_app.models import Annotator, Results, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal


@study_leads
def annotators(request: SignedIn, study: Study) -> HttpResponse:
    form = InviteForm(request.POST if request.method == "POST" else None)
    with showing_refusal(request):
        if form.is_valid():
            names, count = form.cleaned_data["names"].splitlines(), form.cleaned_data["count"]
            invited = people.invite(study, names, count or int(not names))
            messages.success(request, f"Invited {len(invited):,}. Send each person their own link.")
            return redirect("people", study.slug)
    everyone = published(Annotator, study.id).order_by(F("invited").desc(nulls_last=True), "id")
    page = Paginator(everyone, 100).get_page(request.GET.get("page"))
    counts = (
        Results.objects.filter(study=study).values_list("details__answers_by_annotator", flat=True).first()
    )
    rows = [(one, people.link(one) if one.nonce else "", (counts or {}).get(str(one.id), 0)) for one in page]
    return render(request, "studies/people.html", {"study": study, "form": form, "page": page, "rows": rows})


@study_leads
@require_POST
def change_link(request: SignedIn, study: Study, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(published(Annotator, study.id), id=annotator_id, simulated=False)
    if "revoke" in request.POST:
        people.revoke(annotator)
        messages.success(request, f"The link of {annotator.name} no longer works. Their answers stay.")
    else:
        people.renew_link(annotator)
        messages.success(request, f"{annotator.name} has a new link.")
    return redirect("people", study.slug)
