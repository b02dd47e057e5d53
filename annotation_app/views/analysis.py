"""Results pages. A chart's picture has its page's address with `chart` added, and a file with its format."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotation_app.api.attachments import attachment
from annotation_app.domain import analysis as analyses
from annotation_app.domain import analysis_files, packed_blocks
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.analysis import Cell, Chart, Controls, ItemText, Link, Table
from proxy_tasks.table_files import printed_number

FILE_PARAMETERS = ("chart", "version", "phone", *analysis_files.FORMATS)
DOWNLOADS = {Chart: {"svg": "SVG", "pdf": "PDF"}, Table: {"csv": "CSV", "tex": "LaTeX"}}
# Matplotlib styles its shapes inline, and embeds a density as a picture. Nothing else may run or load.
CHART_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@study_leads
def analysis(request: SignedIn, study: Study, name: str) -> HttpResponseBase:
    chosen = analyses.offered(study).get(name)
    if not chosen:
        raise Http404
    parameters = {key: str(request.GET[key]) for key in request.GET if key not in FILE_PARAMETERS}
    for extension in analysis_files.FORMATS.keys() & request.GET.keys():
        return _download(request, study, name, parameters, extension)
    page = analyses.page(
        study, name, parameters, request.GET.get("version", ""), or_last=request.method != "POST"
    )
    if request.method == "POST":
        with showing_refusal(request):
            analyses.save_settings(request.user, study, page)
            messages.success(request, "Saved.")
        return redirect(request.path)
    if "chart" in request.GET:
        return chart_picture(page, request.GET["chart"], "phone" in request.GET)
    parts = [as_part(study, page, position, parameters) for position in range(len(page.blocks))]
    context = {"study": study, "title": chosen.title, "page": page, "parts": parts}
    return render(request, "studies/analysis.html", context)


def _download(
    request: SignedIn, study: Study, name: str, parameters: Mapping[str, str], extension: str
) -> HttpResponseBase:
    with showing_refusal(request):
        title = str(request.GET[extension])
        file = analysis_files.download(request.user, study, name, parameters, title, extension)
        response = attachment(file)
        response["Content-Security-Policy"] = CHART_POLICY
        return response
    return redirect(f"{request.path}?{urlencode(parameters)}")


def chart_picture(page: analyses.Page, asked: Any, for_phone: bool) -> HttpResponse:
    drawing = asked.isdecimal() and len(asked) < 9 and page.drawing(int(asked), for_phone=for_phone)
    if not drawing:
        raise Http404
    return HttpResponse(drawing, "image/svg+xml", headers={"Content-Security-Policy": CHART_POLICY})


def as_part(
    study: Study, page: analyses.Page, position: int, parameters: Mapping[str, str]
) -> dict[str, Any]:
    """A block as its template takes it."""
    block = page.blocks[position]
    part = {"template": f"parts/analysis/{type(block).__name__.lower()}.html", **vars(block)}
    part["links"] = [_cell(link, {}) for link in part.get("links", ())]
    part["downloads"] = [
        (label, "?" + urlencode({**parameters, extension: part["title"]}))
        for extension, label in DOWNLOADS.get(type(block), {}).items()
    ]
    if isinstance(block, Chart):
        part["url"] = "?" + urlencode({**parameters, "chart": position, "version": page.version})
        part["size"] = packed_blocks.size(block.figure, for_phone=False)
        part["phone_size"] = packed_blocks.size(block.figure, for_phone=True)
    if isinstance(block, Controls):
        replaced = ["page", *(control.name for control in block.controls)]
        part["kept"] = [(name, value) for name, value in parameters.items() if name not in replaced]
    if isinstance(block, Table):
        shown = analyses.shown_items(study, block.rows)
        part["rows"] = rows = [[_cell(value, shown) for value in row] for row in block.rows]
        numeric = {place for row in rows for place, cell in enumerate(row) if "number" in cell}
        for row in rows:
            for place in numeric:
                if row[place] == {"text": None}:
                    row[place] = {"number": "–"}
        part["columns"] = [(name, place in numeric) for place, name in enumerate(block.columns)]
    return part


def _cell(value: Cell, shown: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    if number := printed_number(value):
        return {"number": number[0], "aside": number[1], "reason": getattr(value, "reason", None)}
    match value:
        case ItemText(item):
            return {"item": shown[item]}
        case Link(text, parameters):
            return {"text": text, "url": "?" + urlencode(parameters)}
    return {"text": value}


routes = [
    path("results/<slug:name>/", analysis, name="analysis"),
]
