"""Browsing items, one item's page, skipped items, and reviewing candidates."""

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.domain import (
    adjudication,
    background,
    cases,
    item_changes,
    item_history,
    item_search,
    proposals,
    wording,
)
from annotation_app.domain.item_search import PAGE, Search
from annotation_app.domain.ranking import withdrawn_items
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from annotation_app.views.parameters import number, numbers
from proxy_tasks import fixing
from proxy_tasks.errors import InputError
from proxy_tasks.questions.choice import Choice
from proxy_tasks.questions.duration import CLASSES, Duration
from proxy_tasks.task import Task

LABELS_LISTED = 3


def _labels(task: Task) -> dict[str, str]:
    """The gold labels that can be searched for, under their wording where that stands for only one."""
    pairs: dict[tuple[str, str], None] = {}
    for question in task.questions():
        if isinstance(question, Choice):
            pairs |= dict.fromkeys((option.label, option.value) for option in question.offered)
        elif isinstance(question, Duration):
            pairs |= dict.fromkeys(zip(CLASSES, CLASSES, strict=True))
    uses = Counter(word for pair in pairs for word in set(pair))
    return {label if uses[label] == 1 else value: value for label, value in pairs}


@study_leads
def items(request: SignedIn, study: Study) -> HttpResponse:
    task, specs = task_of(study), task_of(study).gold_specs()
    names = [spec.name for spec in [one for one in specs if one.required] or specs][:LABELS_LISTED]
    words, show, label, sort = (request.GET.get(name, "").strip() for name in ("q", "show", "label", "sort"))
    search, found = (
        Search(words, show, label, sort, number(request.GET, "after")),
        item_search.Found([], 0, None),
    )
    labels = _labels(task)
    with showing_refusal(request):
        found = item_search.find(study, search._replace(label=labels.get(label, label)))
    context = {
        "study": study,
        "names": names,
        "search": search,
        "is_narrowed": any((words, show, label, sort)),
        "shows": item_search.SHOW,
        "sorts": item_search.SORT,
        "labels": labels,
        "found": found,
        "rows": [
            (
                row,
                task.present(row.item.text, row.item.fields),
                wording.of_cells(task, row.item.fields, row.gold, names),
            )
            for row in found.rows
        ],
        "has_items": study.queue.item_count or withdrawn_items(study).exists(),
        "importing": study.jobs.filter(kind=background.IMPORT.name, state__in=background.UNFINISHED).exists(),
        "proposed": proposals.waiting(study).count(),
        "skipped": item_search.skipped_count(study),
    }
    return render(request, "studies/items.html", context)


@study_leads
def skipped(request: SignedIn, study: Study) -> HttpResponse:
    page, following = item_search.skipped(study, number(request.GET, "after"))
    rows = [(row, task_of(study).present(row.item.text, row.item.fields)) for row in page]
    return render(request, "studies/skipped.html", {"study": study, "rows": rows, "following": following})


def _own_item(study: Study, item_id: int) -> Item:
    return get_object_or_404(adjudication.own_items(study), id=item_id)


@study_leads
def item(request: SignedIn, study: Study, item_id: int) -> HttpResponse:
    task, case = task_of(study), cases.case(study, _own_item(study, item_id).id)
    cells, earlier = {**case.item.fields, **case.item.extra}, item_history.before_last_fix(case)
    columns = [name for name in task.answer_columns if any(name in one.value for one in case.answers)]
    context = {
        "study": study,
        "case": case,
        "item": case.item,
        "shown": task.present(case.item.text, case.item.fields),
        "is_auxiliary": task.is_auxiliary(cells),
        "cells": {name: value for name, value in cells.items() if name not in task.working_columns},
        "columns": columns,
        "answers": [
            (
                one,
                wording.of_cells(task, case.item.fields, one.value, columns),
                item_history.why_not_counted(one),
                one.id in earlier,
            )
            for one in case.answers
        ],
        "history": item_history.history(study, case),
    }
    return render(request, "studies/item.html", context)


@study_leads
@require_POST
def change(request: SignedIn, study: Study, item_id: int) -> HttpResponse:
    own, by = _own_item(study, item_id), request.user
    with showing_refusal(request):
        if "withdraw" in request.POST:
            item_changes.withdraw(study, by, own.id, request.POST.get("note", ""))
        elif "restore" in request.POST:
            item_changes.restore(study, by, own.id)
            messages.success(request, "The item is back, and its answers count again.")
        else:
            adjudication.undo(study, by, own.id, numbers(request.POST.getlist("undo")))
            messages.success(request, "The decision is undone.")
    return redirect("item", study.slug, own.id)


@study_leads
def fix(request: SignedIn, study: Study, item_id: int) -> HttpResponse:
    own, task, sent = _own_item(study, item_id), task_of(study), request.POST
    version, marks = cases.version(own), fixing.highlights(task)
    own.refresh_from_db()  # After the version, which a change in between then outdates.
    plain = fixing.plain_columns(task, own.fields)
    names = ["text", *plain, *(name for mark in marks for name in (mark.words, mark.occurrence))]
    stored = {"text": own.text, **own.fields}
    values = {name: _as_typed(sent.get(f"new-{name}"), stored.get(name, "")) for name in names}
    answers = own.answer_set.count()
    has_work = answers or own.gold or own.decision_set.exists()
    if request.method == "POST":
        with showing_refusal(request):
            if has_work and sent.get("answers") not in ("keep", "fresh"):
                raise InputError("Say whether its answers still hold.")
            fixed = item_changes.fix(
                *(study, request.user, own.id, values["text"], values, sent.get("note", "")),
                fresh_answers=sent.get("answers") == "fresh",
                version=number(sent, "version", default=-1),
            )
            messages.success(request, "The item is fixed." + " It awaits fresh answers." * (fixed != own))
            return redirect("item", study.slug, fixed.id)
    context = {
        "study": study,
        "item": own,
        "shown": task.present(own.text, own.fields),
        "version": version,
        "text": values["text"],
        "marks": [(mark, values[mark.words], values[mark.occurrence]) for mark in marks],
        "plain": [(name, values[name]) for name in plain],
        "answers": answers,
        "has_work": has_work,
    }
    return render(request, "studies/fix_item.html", context)


def _as_typed(sent: str | None, stored: str) -> str:
    """A browser sends every line break as CR LF, whatever the text had."""
    if sent is None or sent.splitlines() == stored.splitlines():
        return stored
    return sent if "\r\n" in stored else sent.replace("\r\n", "\n")


@study_leads
def review(request: SignedIn, study: Study) -> HttpResponse:
    if request.method == "POST":
        if "all" in request.POST:
            accepted = proposals.accept_all(study)
        else:
            shown, ticked = (numbers(request.POST.getlist(name)) for name in ("shown", "keep"))
            accepted = proposals.decide(
                study, ticked, [item_id for item_id in shown if item_id not in ticked]
            )
        messages.success(request, f"Accepted {accepted:,}.")
        return redirect("review" if proposals.waiting(study).exists() else "items", study.slug)
    task, waiting = task_of(study), proposals.waiting(study)
    rows = [(item.id, task.present(item.text, item.fields)) for item in waiting[:PAGE]]
    return render(request, "studies/review.html", {"study": study, "rows": rows, "count": waiting.count()})


routes = [
    path("items/", items, name="items"),
    path("items/skipped/", skipped, name="skipped"),
    path("items/review/", review, name="review"),
    path("items/<int:item_id>/", item, name="item"),
    path("items/<int:item_id>/change", change, name="change-item"),
    path("items/<int:item_id>/fix/", fix, name="fix-item"),
]
