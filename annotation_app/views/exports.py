from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from annotation_app.domain import exporting
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.corpora.writing import FORMATS, encode_table

SECONDS_FOR_WORKER = 10
FORMAT_NAMES = {".jsonl": "JSON Lines"}
ABOUT = {
    "gold": "A row for each item, with its labels and where they came from. Unresolved items have no label.",
    "answers": "Each answer that counts, under pseudonyms. Sluice can import this file again.",
    "items": "The items as imported, with all their columns.",
}


@study_leads
def exports(request: SignedIn, study: Study) -> HttpResponse:
    offered = [(what, title, ABOUT.get(what, "")) for what, title in exporting.available(study).items()]
    formats = [(suffix[1:], FORMAT_NAMES.get(suffix, suffix[1:].upper())) for suffix in FORMATS]
    return render(request, "studies/exports.html", {"study": study, "exports": offered, "formats": formats})


@study_leads
def download(request: SignedIn, study: Study, what: str, extension: str) -> HttpResponseBase:
    suffix = f".{extension}"
    if suffix not in FORMATS or what not in exporting.available(study):
        raise Http404
    with showing_refusal(request):
        table = exporting.export(study, what, wait_for_worker=SECONDS_FOR_WORKER)
        disposition = content_disposition_header(True, f"{study.slug}-{what}{suffix}")
        headers = {"Content-Type": FORMATS[suffix], "Content-Disposition": disposition}
        return StreamingHttpResponse(encode_table(suffix, *table), headers=headers)
    return redirect("exports", study.slug)
