"""Consent, practice, the entry test and checks."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.domain import guides, studies
from annotation_app.domain.tasks import task_of
from annotation_app.forms.studies import QualityForm
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks import expectations


@study_leads
def quality(request: SignedIn, study: Study) -> HttpResponse:
    form, task = QualityForm(request.POST or None, study), task_of(study)
    with showing_refusal(request):
        if form.is_valid():
            studies.update_study(study, form.cleaned_data, by=request.user)
            messages.success(request, "Saved.")
            return redirect("quality", study.slug)
    page = Paginator(guides.with_scores(study), 100).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "form": form,
        "counts": guides.counts(study),
        "columns": [question.columns[0] for question in task.questions()],
        "page": page,
        "rows": [
            (item, task.present(item.text, item.fields), expectations.in_words(task, item.fields, item.gold))
            for item in page
        ],
    }
    return render(request, "people/quality.html", context)


@study_leads
@require_POST
def retire(request: SignedIn, study: Study, guide_id: int) -> HttpResponse:
    guides.retire(request.user, get_object_or_404(guides.of_study(study.id), id=guide_id))
    messages.success(request, "It is no longer used. Importing it again brings it back.")
    return redirect("quality", study.slug)


routes = [
    path("quality/", quality, name="quality"),
    path("quality/<int:guide_id>/retire", retire, name="retire"),
]
