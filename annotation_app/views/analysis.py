"""A task's own results pages."""

import base64
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from annotation_app.domain import studies
from annotation_app.domain.analysis import StoredStudy
from annotation_app.domain.tasks import task_of
from annotation_app.models import Results, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.analysis import Block, Chart, Controls, ItemText, Link, Table


@study_leads
def analysis(request: SignedIn, study: Study, name: str) -> HttpResponse:
    chosen = task_of(study).analyses().get(name)
    if not chosen:
        raise Http404
    latest = Results.objects.filter(study=study).first()
    blocks: list[Block] = []
    with showing_refusal(request):
        if latest and latest.report["items"]:
            blocks.extend(chosen.build(StoredStudy(study, latest), request.GET.dict()))
        if request.method == "POST":
            offered = [block.settings for block in blocks if isinstance(block, Controls)]
            studies.update_study(study, {name: value for one in offered for name, value in one.items()})
            messages.success(request, "Saved.")
            return redirect("analysis", study.slug, name)
    context = {"study": study, "title": chosen.title, "report": latest and latest.report}
    return render(request, "studies/analysis.html", {**context, "blocks": [_drawn(study, b) for b in blocks]})


def _drawn(study: Study, block: Block) -> dict[str, Any]:
    drawn = {"kind": type(block).__name__.lower(), **vars(block)}
    if isinstance(block, Chart):
        from proxy_tasks.charts import to_svg

        drawn["source"] = "data:image/svg+xml;base64," + base64.b64encode(to_svg(block.figure)).decode()
    if isinstance(block, Table):
        named = [cell.item for row in block.rows for cell in row if isinstance(cell, ItemText)]
        task, items = task_of(study), study.item_set.filter(id__in=named)
        shown = {item.id: task.present(item.text, item.fields) for item in items}
        drawn["rows"] = [[_cell(value, shown) for value in row] for row in block.rows]
    return drawn


def _cell(value: Any, shown: dict[int, dict[str, Any]]) -> dict[str, Any]:
    if isinstance(value, ItemText):
        return {"item": shown[value.item]}
    if isinstance(value, Link):
        return {"value": value.text, "url": "?" + urlencode(value.parameters)}
    return {"value": value, "is_number": isinstance(value, int | float)}
