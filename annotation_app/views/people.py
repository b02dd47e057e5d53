"""A study's annotators: their links, their figures and their answers."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.domain import people, quality, wording
from annotation_app.domain.database import published
from annotation_app.domain.tasks import task_of
from annotation_app.forms.studies import InviteForm
from annotation_app.models import Annotator, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from annotation_app.views.parameters import number

ANSWERS_SHOWN = 50


@study_leads
def annotators(request: SignedIn, study: Study) -> HttpResponse:
    form = InviteForm(request.POST if request.method == "POST" else None)
    with showing_refusal(request):
        if form.is_valid():
            names, count = form.cleaned_data["names"].splitlines(), form.cleaned_data["count"]
            invited = people.invite(study, names, count or int(not names))
            messages.success(request, f"Invited {len(invited):,}. Send each person their own link.")
            return redirect("people", study.slug)
    figures, order = quality.latest(study), request.GET.get("order", "")
    page = Paginator(quality.ranked(study, figures, order), 100).get_page(request.GET.get("page"))
    rows = quality.records(study, list(page), figures)
    return render(request, "people/index.html", {"study": study, "form": form, "page": page, "rows": rows})


@study_leads
def person(request: SignedIn, study: Study, annotator_id: int) -> HttpResponse:
    annotator, task = get_object_or_404(published(Annotator, study.id), id=annotator_id), task_of(study)
    (record,) = quality.records(study, [annotator.id], quality.latest(study))
    answers = annotator.answer_set.filter(epoch__lte=study.queue.epoch).select_related("item").order_by("-id")
    if before := number(request.GET, "before"):
        answers = answers.filter(id__lt=before)
    found = list(answers[: ANSWERS_SHOWN + 1])
    columns = [name for name in task.answer_columns if any(name in answer.value for answer in found)]
    context = {
        "study": study,
        "row": record,
        "signs": [quality.SIGNS[sign] for sign in record.figures.get("signs", ())],
        "assignments": annotator.assignments.order_by("-id")[:ANSWERS_SHOWN],
        "columns": [column.replace("_", " ") for column in columns],
        "answers": [
            (
                answer,
                task.present(answer.item.text, answer.item.fields),
                wording.of_cells(task, answer.item.fields, answer.value, columns),
            )
            for answer in found[:ANSWERS_SHOWN]
        ],
        "older": found[ANSWERS_SHOWN - 1].id if found[ANSWERS_SHOWN:] else None,
    }
    return render(request, "people/person.html", context)


@study_leads
@require_POST
def change(request: SignedIn, study: Study, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(published(Annotator, study.id), id=annotator_id)
    with showing_refusal(request):
        match request.POST.get("action"):
            case "exclude" | "include" as action:
                quality.set_excluded(request.user, annotator, action == "exclude")
            case "continue":
                quality.let_continue(request.user, annotator)
            case "revoke":
                people.revoke(annotator)
                messages.success(
                    request, f"The link of {annotator.name} no longer works. Their answers stay."
                )
            case "renew":
                people.renew_link(annotator)
                messages.success(request, f"{annotator.name} has a new link.")
    return redirect("person", study.slug, annotator.id)


routes = [
    path("people/", annotators, name="people"),
    path("people/<int:annotator_id>/", person, name="person"),
    path("people/<int:annotator_id>/change", change, name="change-person"),
]
