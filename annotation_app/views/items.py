"""Importing items and answers, browsing them, and reviewing candidates."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation_app.domain import background, proposals, results
from annotation_app.domain.gold import active_items, gold_cells
from annotation_app.domain.importing.pipeline import describe
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Job, Results, Study
from annotation_app.views.access import SignedIn, study_leads

PAGE = 50


def _ids(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]


def _page(request: SignedIn, items: QuerySet[Item]) -> tuple[list[Item], int | None]:
    """The items past the `after` in the address, and the `after` of the next page."""
    after = max(_ids(request.GET.getlist("after")), default=0)
    found = list(items.filter(id__gt=after).order_by("id")[: PAGE + 1])
    return found[:PAGE], found[PAGE - 1].id if found[PAGE:] else None


def _gold(study: Study, page: list[Item]) -> dict[int, dict[str, Any]]:
    latest = Results.objects.defer("report", "details").filter(study=study).first()
    if not latest or not page:
        return {}
    cells = gold_cells(study, results.score_table(latest), [item.id for item in page])
    return {item_id: labels for item_id, _, labels in cells}


@study_leads
def items(request: SignedIn, study: Study) -> HttpResponse:
    task = task_of(study)
    page, following = _page(request, active_items(study))
    gold, names = _gold(study, page), [question.name for question in task.gold_specs()]
    rows = [
        {
            "key": item.key,
            "shown": task.present(item.text, item.fields),
            "gold": gold.get(item.id, {}),
            "labels": [gold.get(item.id, {}).get(name) for name in names],
        }
        for item in page
    ]
    jobs = study.jobs.filter(lane=background.IMPORT.lane).order_by("-id")[:3]
    context = {
        "study": study,
        "task": task,
        "names": names,
        "rows": rows,
        "following": following,
        "jobs": [
            (job, describe(job.outcome) if job.kind == background.IMPORT.name else "Done.") for job in jobs
        ],
        "busy": any(job.state in (Job.State.WAITING, Job.State.RUNNING) for job in jobs),
        "has_invited": study.annotator_set.exclude(nonce="").exists(),
        "proposed": proposals.waiting(study).count(),
        "skips": study.lease_set.filter(state="skipped")
        .select_related("item", "annotator")
        .order_by("-id")[:PAGE],
    }
    return render(request, "studies/items.html", context)


@study_leads
def review(request: SignedIn, study: Study) -> HttpResponse:
    if request.method == "POST":
        if "all" in request.POST:
            accepted = proposals.accept_all(study)
        else:
            shown, ticked = (_ids(request.POST.getlist(name)) for name in ("shown", "keep"))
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
    path("items/review/", review, name="review"),
]
