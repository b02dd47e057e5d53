from collections.abc import Iterable

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header

from annotation_app.domain import exporting
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal

SECONDS_FOR_WORKER = 10
FORMAT_NAMES = {".jsonl": "JSON Lines", ".parquet": "Parquet", ".xlsx": "Excel", ".conllulex": "CoNLL-U-Lex"}
ABOUT = {
    "gold": "Each item's labels and their source. Unresolved items have none.",
    "answers": "Each answer that counts, under pseudonyms. Sluice can import this file again.",
    "items": "The items as imported, with all their columns.",
}


def format_name(suffix: str) -> str:
    return FORMAT_NAMES.get(suffix, suffix[1:].upper())


def attachment(content: Iterable[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    headers = {"Content-Type": content_type, "Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(content, headers=headers)


@study_leads
def exports(request: SignedIn, study: Study) -> HttpResponse:
    offered = []
    for what, title in exporting.available(study).items():
        formats = [(suffix[1:], format_name(suffix)) for suffix in exporting.formats(study, what)]
        offered.append((what, title, ABOUT.get(what, ""), formats))
    return render(request, "studies/exports.html", {"study": study, "exports": offered})


@study_leads
def download(request: SignedIn, study: Study, what: str, extension: str) -> HttpResponseBase:
    suffix, formats = f".{extension}", exporting.formats(study, what)
    if suffix not in formats or what not in exporting.available(study):
        raise Http404
    with showing_refusal(request):
        exported = exporting.export_file(
            request.user, study, what, suffix, wait_for_worker=SECONDS_FOR_WORKER
        )
        return attachment(exported.content, f"{study.slug}-{what}{suffix}", formats[suffix])
    return redirect("exports", study.slug)


routes = [
    path("export/", exports, name="exports"),
    path("export/<slug:what>.<slug:extension>", download, name="download"),
]
