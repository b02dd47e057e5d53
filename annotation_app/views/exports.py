from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header

from annotation_app.domain import exporting
from annotation_app.domain.tasks import task_of
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.corpora.writing import FORMATS, encode_table

SECONDS_FOR_WORKER = 10
FORMAT_NAMES = {".jsonl": "JSON Lines", ".conllulex": "CoNLL-U-Lex"}
ABOUT = {
    "gold": "A row for each item, with its labels and where they came from. Unresolved items have no label.",
    "answers": "Each answer that counts, under pseudonyms. Sluice can import this file again.",
    "items": "The items as imported, with all their columns.",
}


def _formats(study: Study, what: str) -> dict[str, str]:
    """Each extension on offer, with its content type."""
    treebank = task_of(study).treebank_extension
    if what == "gold" and treebank and exporting.treebanks(study):
        return {**FORMATS, treebank: "text/plain; charset=utf-8"}
    return FORMATS


@study_leads
def exports(request: SignedIn, study: Study) -> HttpResponse:
    offered = []
    for what, title in exporting.available(study).items():
        formats = [
            (suffix[1:], FORMAT_NAMES.get(suffix, suffix[1:].upper())) for suffix in _formats(study, what)
        ]
        offered.append((what, title, ABOUT.get(what, ""), formats))
    return render(request, "studies/exports.html", {"study": study, "exports": offered})


@study_leads
def download(request: SignedIn, study: Study, what: str, extension: str) -> HttpResponseBase:
    suffix, formats = f".{extension}", _formats(study, what)
    if suffix not in formats or what not in exporting.available(study):
        raise Http404
    with showing_refusal(request):
        if suffix in FORMATS:
            chunks = encode_table(suffix, *exporting.export(study, what, wait_for_worker=SECONDS_FOR_WORKER))
        else:
            chunks = exporting.labelled_treebanks(study, wait_for_worker=SECONDS_FOR_WORKER)
        disposition = content_disposition_header(True, f"{study.slug}-{what}{suffix}")
        return StreamingHttpResponse(
            chunks, headers={"Content-Type": formats[suffix], "Content-Disposition": disposition}
        )
    return redirect("exports", study.slug)


routes = [
    path("export/", exports, name="exports"),
    path("export/<slug:what>.<slug:extension>", download, name="download"),
]
