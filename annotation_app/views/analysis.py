"""A task's own results pages. A chart has its page's address, with `chart` added."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from agreement import Coefficient
from annotation_app.domain import analysis as analyses
from annotation_app.domain.database import by_id
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.analysis import Cell, Chart, Controls, Estimate, ItemText, Link, Share, Table, decimal
from proxy_tasks.charts import size_in_points

CHART_PARAMETERS = ("chart", "version", "phone")
# Matplotlib styles its shapes inline, and embeds a density as a picture. Nothing else may run or load.
CHART_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@study_leads
def analysis(request: SignedIn, study: Study, name: str) -> HttpResponse:
    chosen = task_of(study).analyses().get(name)
    if not chosen:
        raise Http404
    parameters = {key: str(request.GET[key]) for key in request.GET if key not in CHART_PARAMETERS}
    page = analyses.page(study, name, parameters, request.GET.get("version", ""))
    if request.method == "POST":
        with showing_refusal(request):
            analyses.save_settings(study, page)
            messages.success(request, "Saved.")
        return redirect("analysis", study.slug, name)
    if "chart" in request.GET:
        return _chart_file(study, page, request.GET["chart"], "phone" in request.GET)
    parts = [_part(study, page, position, parameters) for position in range(len(page.blocks))]
    context = {"study": study, "title": chosen.title, "page": page, "parts": parts}
    return render(request, "studies/analysis.html", context)


def _chart_file(study: Study, page: analyses.Page, asked: Any, for_phone: bool) -> HttpResponse:
    drawing = asked.isdecimal() and len(asked) < 9 and page.drawing(int(asked), for_phone=for_phone)
    if not drawing:
        raise Http404
    name = f"{study.slug}-{slugify(vars(page.blocks[int(asked)])['title'])}.svg"
    headers = {
        "Content-Security-Policy": CHART_POLICY,
        "Content-Disposition": content_disposition_header(True, name),
    }
    return HttpResponse(drawing, "image/svg+xml", headers=headers)


def _part(study: Study, page: analyses.Page, position: int, parameters: Mapping[str, str]) -> dict[str, Any]:
    """A block as its template takes it."""
    block = page.blocks[position]
    part = {"template": f"parts/analysis/{type(block).__name__.lower()}.html", **vars(block)}
    part["links"] = [_cell(link, {}) for link in part.get("links", ())]
    if isinstance(block, Chart):
        part["url"] = "?" + urlencode({**parameters, "chart": position, "version": page.version})
        part["size"] = size_in_points(block.figure)
        part["phone_size"] = size_in_points(block.figure, for_phone=True)
    if isinstance(block, Controls):
        replaced = ["page", *(control.name for control in block.controls)]
        part["kept"] = [(name, value) for name, value in parameters.items() if name not in replaced]
    if isinstance(block, Table):
        named = [cell.item for row in block.rows for cell in row if isinstance(cell, ItemText)]
        task, items = task_of(study), by_id(Item, study.id, named)
        shown = {item.id: task.present(item.text, item.fields) for item in items}
        part["rows"] = rows = [[_cell(value, shown) for value in row] for row in block.rows]
        numeric = {place for row in rows for place, cell in enumerate(row) if "number" in cell}
        for row in rows:
            for place in numeric:
                if row[place] == {"text": None}:
                    row[place] = {"number": "–"}
        part["columns"] = [(name, place in numeric) for place, name in enumerate(block.columns)]
    return part


def _cell(value: Cell, shown: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    match value:
        case ItemText(item):
            return {"item": shown[item]}
        case Link(text, parameters):
            return {"text": text, "url": "?" + urlencode(parameters)}
        case Share(fraction):
            return {"number": f"{fraction:.1%}"}
        case Estimate(number, error):
            return {"number": decimal(number), "aside": "" if error is None else f"± {decimal(error)}"}
        case Coefficient(float(number), float(low), float(high)):
            return {"number": decimal(number), "aside": f"{decimal(low)} to {decimal(high)}"}
        case Coefficient(number, reason=reason):
            return {"number": "–", "reason": reason} if number is None else _cell(number, shown)
        case int():
            return {"number": f"{value:,}"}
        case float():
            return {"number": decimal(value)}
    return {"text": value}


routes = [
    path("results/<slug:name>/", analysis, name="analysis"),
]
