"""The Models page, and each trained model's report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotation_app.api.attachments import attachment
from annotation_app.domain import analysis_files, background, downloads, studies, wording
from annotation_app.domain.learning import predicting, reports, stored, training
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study, TrainedModel
from annotation_app.views import analysis
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.exports import format_name
from annotation_app.views.feedback import showing_refusal
from annotation_app.views.parameters import number
from proxy_tasks.analysis import Table, choose
from proxy_tasks.corpora.writing import FORMATS
from proxy_tasks.learning.report_page import BY_LABEL, CONFUSION, DOUBTS, summary

USES = {kind.name: kind for kind in (background.PREDICT, background.PRIORITIZE)}


@study_leads
def models(request: SignedIn, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        with showing_refusal(request):
            _start(request, study)
        return redirect("models", study.slug)
    # Read first, so that a finished job is never shown without its model.
    jobs = study.jobs.filter(lane=background.TRAIN.lane).order_by("id")
    pending = list(jobs.filter(state__in=background.UNFINISHED))
    last, offered = None if pending else jobs.last(), stored.offered(study)
    context = {
        "study": study,
        "pending": pending,
        "last": last,
        "trained": [_listed(one) for one in stored.trained(study)],
        "offered": [(model, stored.is_installed(model)) for model in offered.values()],
        "usual": offered and stored.choose(study),
        "has_answers": studies.has_answers(study),
        "has_split": "split" in study.item_columns,
        "usable": [_listed(one) for one in predicting.usable_by(request.user, study)],
        "predictions": predicting.latest_predictions(study),
        "formats": [(suffix[1:], format_name(suffix)) for suffix in FORMATS],
    }
    return render(request, "studies/models.html", context)


def _listed(model: TrainedModel) -> dict[str, Any]:
    report = stored.report(model)
    scores = [(name, summary(found)) for name, found in report["test"].items()]
    return {"model": model, "report": report, "scores": scores}


def _start(request: SignedIn, study: Study) -> Job:
    given = request.POST
    if kind := USES.get(given.get("use", "")):
        usable = {str(one.id): one for one in predicting.usable_by(request.user, study)}
        if given.get("trained") not in usable:
            raise Http404
        return predicting.start(request.user, study, kind, usable[given["trained"]])
    model = stored.choose(study, given.get("model", ""))
    files: Any = {name: file for name in model.files if (file := request.FILES.get(f"{model.name}-{name}"))}
    plan = training.Plan(model.name, quick="thorough" not in given, doubts="doubts" in given)
    return training.start(study, plan, files)


@study_leads
def report(request: SignedIn, study: Study) -> HttpResponseBase:
    parameters = {key: str(request.GET[key]) for key in request.GET if key not in analysis.FILE_PARAMETERS}
    if item_id := number(request.GET, "item"):
        return redirect("item", study.slug, item_id)
    model = stored.find_trained(study, parameters.get("model", ""))
    if not model:
        messages.error(request, "That model has not been trained yet.")
        return redirect("models", study.slug)
    for extension in analysis_files.FORMATS.keys() & request.GET.keys():
        with showing_refusal(request):
            file = reports.download(request.user, model, parameters, str(request.GET[extension]), extension)
            response = attachment(file)
            response["Content-Security-Policy"] = analysis.CHART_POLICY
            return response
        return redirect(model)
    page = reports.page(model, parameters)
    if "chart" in request.GET:
        return analysis.chart_picture(page, request.GET["chart"], "phone" in request.GET)
    tested = stored.report(model)["test"]
    words = wording.by_column(task_of(study)).get(choose(parameters, "question", "", list(tested)).value, {})
    page.blocks = [_reworded(block, words) if isinstance(block, Table) else block for block in page.blocks]
    parts = [analysis.as_part(study, page, position, parameters) for position in range(len(page.blocks))]
    return render(request, "studies/model.html", {"study": study, "parts": parts, **_listed(model)})


def _reworded(table: Table, words: Mapping[Any, str]) -> Table:
    """With labels as annotators read them. Its downloads keep the stored values."""

    def reworded(cells: Iterable[Any]) -> list[Any]:
        return [words.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]

    if table.title == CONFUSION:
        table = replace(table, columns=[table.columns[0], *reworded(table.columns[1:])])
    return (
        replace(table, rows=[*map(reworded, table.rows)])
        if table.title in (BY_LABEL, CONFUSION, DOUBTS)
        else table
    )


@study_leads
def predictions(request: SignedIn, study: Study, extension: str) -> HttpResponseBase:
    with showing_refusal(request):
        return attachment(downloads.predictions(request.user, study, extension))
    return redirect("models", study.slug)


routes = [
    path("models/", models, name="models"),
    path("models/report/", report, name="model"),
    path("models/predictions.<slug:extension>", predictions, name="predictions"),
]
