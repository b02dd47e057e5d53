from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotation_app.api.attachments import attachment
from annotation_app.domain import downloads, exporting
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal

FORMAT_NAMES = {".jsonl": "JSON Lines", ".parquet": "Parquet", ".xlsx": "Excel", ".conllulex": "CoNLL-U-Lex"}
ABOUT = {
    "gold": "Each item's labels and their source. Unresolved items have none.",
    "answers": "Each answer that counts, under pseudonyms. Sluice can import this file again.",
    "items": "The items as imported, with all their columns.",
}


def format_name(suffix: str) -> str:
    return FORMAT_NAMES.get(suffix, suffix[1:].upper())


@study_leads
def exports(request: SignedIn, study: Study) -> HttpResponse:
    offered = []
    for what, title in exporting.available(study).items():
        formats = [(suffix[1:], format_name(suffix)) for suffix in exporting.formats(study, what)]
        offered.append((what, title, ABOUT.get(what, ""), formats))
    return render(request, "studies/exports.html", {"study": study, "exports": offered})


@study_leads
def download(request: SignedIn, study: Study, what: str, extension: str) -> HttpResponseBase:
    if f".{extension}" not in exporting.formats(study, what) or what not in exporting.available(study):
        raise Http404
    with showing_refusal(request):
        return attachment(downloads.export(request.user, study, what, extension))
    return redirect("exports", study.slug)


routes = [
    path("export/", exports, name="exports"),
    path("export/<slug:what>.<slug:extension>", download, name="download"),
]
