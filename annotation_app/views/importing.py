"""Importing in the browser: upload, preview and map the columns, confirm, and follow the job."""

from typing import Any, cast, get_args

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_POST

from annotation_app.api.attachments import attachment
from annotation_app.domain import background, downloads, importing, proposals
from annotation_app.domain.importing import previewing, uploads
from annotation_app.domain.importing.pipeline import describe
from annotation_app.domain.importing.reading import Reading, column_names
from annotation_app.domain.tasks import task_of
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.corpora.headers import ANSWER
from proxy_tasks.corpora.mapping import KEEP, LEAVE_OUT
from proxy_tasks.errors import InputError
from proxy_tasks.task import Task

SHOWN_VALUES = 4
MEANINGS = {
    "id": "the item's own name",
    "item": "the item's id",
    "text": "what annotators read",
    "target": "words to highlight",
    "start": "where the highlight starts",
    "end": "where the highlight ends",
    "split": "train, dev or test",
    "use_as": "practice, test or check",
    "explanation": "shown after practice",
    "annotator": "who answered",
}


def _slot(study: Study) -> str:
    """A lead has at most one upload waiting for each study."""
    return f"upload:{study.id}"


def _waiting(request: SignedIn, study: Study) -> uploads.Upload | None:
    kept = request.session.get(_slot(study))
    return uploads.Upload(*kept) if kept else None


def _cancel(request: SignedIn, study: Study) -> None:
    if upload := _waiting(request, study):
        uploads.discard(upload)
        del request.session[_slot(study)]


@study_leads
def import_page(request: SignedIn, study: Study) -> HttpResponse:
    jobs = list(study.jobs.filter(lane=background.IMPORT.lane).order_by("-id")[:20])
    unfinished = [job for job in jobs if job.state in background.UNFINISHED]
    latest = next((job for job in jobs if job.kind == background.IMPORT.name), None)
    context = {
        "study": study,
        "task": task_of(study),
        "waiting": _waiting(request, study),
        "unfinished": unfinished[::-1],
        "latest": None if latest in unfinished else latest,
        "outcome": describe(latest.outcome) if latest else "",
        "has_invited": study.annotator_set.exclude(nonce="").exists(),
        "proposed": proposals.waiting(study).count(),
    }
    return render(request, "importing/start.html", context)


@study_leads
@require_POST
def upload(request: SignedIn, study: Study) -> HttpResponse:
    what = request.POST.get("what", "items")
    with showing_refusal(request):
        if what not in get_args(uploads.What):
            raise InputError("Say whether the files hold items or answers.")
        received = uploads.receive(cast(uploads.What, what), request.FILES.getlist("files"))
        if what == "corpus":  # Its layout is fixed, so there is nothing to choose.
            importing.import_upload(study, received)
        else:
            _cancel(request, study)
            request.session[_slot(study)] = received
            return redirect("import-preview", study.slug)
    return redirect("import", study.slug)


@study_leads
def preview(request: SignedIn, study: Study) -> HttpResponse:
    waiting, posted = _waiting(request, study), request.POST
    if not waiting:
        return redirect("import", study.slug)
    reading = None
    if posted.get("upload") == waiting.id:  # Not so if another tab has uploaded something since.
        mapping = dict(zip(posted.getlist("column"), posted.getlist("name"), strict=False))
        reading = Reading(mapping, "with_rejected" in posted)
    with showing_refusal(request):
        if reading and "cancel" in posted:
            _cancel(request, study)
            return redirect("import", study.slug)
        found = previewing.preview(study, waiting, reading)
        if reading and "confirm" in posted and not found.problems:
            importing.import_upload(study, waiting, reading)
            del request.session[_slot(study)]
            return redirect("import", study.slug)
        context = {"study": study, "upload": waiting, "preview": found, "reading": reading}
        return render(
            request, "importing/preview.html", context | _shown(task_of(study), waiting.what, found)
        )
    _cancel(request, study)
    return redirect("import", study.slug)


def _shown(task: Task, what: str, found: previewing.Preview) -> dict[str, Any]:
    columns = [
        {
            "name": column,
            "values": list(dict.fromkeys(filter(None, values)))[:SHOWN_VALUES],
            "chosen": found.mapping.get(column, KEEP),
            "shares": found.is_batch and column.startswith(ANSWER),
            "choices": _choices(task, what, column, found),
        }
        for column, values in found.columns.items()
    ]
    answered = [name for name in task.answer_columns if any(name in row["value"] for row in found.answers)]
    sample = {"offers": found.offers, "questions": task.widgets()}
    return {
        "columns": columns,
        "answered": answered,
        "answers": [row | {"cells": [row["value"].get(name) for name in answered]} for row in found.answers],
        "frame": render_to_string("importing/sample.html", {"sample": sample}) if found.offers else "",
    }


def _choices(task: Task, what: str, column: str, found: previewing.Preview) -> list[tuple[str, str]]:
    names, others = column_names(task, what), {KEEP: "Keep, unseen by annotators", LEAVE_OUT: "Leave out"}
    meanings = MEANINGS | dict.fromkeys(task.answer_columns, "the answer")
    if what == "items":
        expected = (name for name in task.answer_columns if name not in task.gold_in_items)
        meanings |= dict.fromkeys(expected, "expected answer")
    elif not found.is_batch:
        others[KEEP] = "One person's answers"
    elif column.startswith(ANSWER):
        names, others = task.answer_columns, {LEAVE_OUT: "Leave out"}
    else:
        names, others = ["item", "text", *task.item_columns], {KEEP: "Other input", LEAVE_OUT: "Leave out"}
    rare = {*task.working_columns, "simulated", "surplus"} - {found.mapping.get(column)}
    offered = [(n, f"{n}: {meanings[n]}" if n in meanings else n) for n in names if n not in rare]
    return [*offered, *others.items()]


@study_leads
def batch_template(request: SignedIn, study: Study) -> HttpResponseBase:
    with showing_refusal(request):
        return attachment(downloads.batch_template(request.user, study, only_open="open" in request.GET))
    return redirect("import", study.slug)


routes = [
    path("import/", import_page, name="import"),
    path("import/upload", upload, name="upload"),
    path("import/preview/", preview, name="import-preview"),
    path("batch.zip", batch_template, name="batch-template"),
]
