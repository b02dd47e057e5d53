"""A trained model's report as a page, and its charts and tables as files."""

from collections.abc import Iterable, Mapping
from functools import partial

from django.utils.text import slugify

from annotation_app.domain import analysis_files, audit
from annotation_app.domain.analysis import Page
from annotation_app.domain.gold import active_items
from annotation_app.domain.learning import stored
from annotation_app.models import Study, TrainedModel, User
from proxy_tasks import charts
from proxy_tasks.analysis import Chart, Table, WholeTable
from proxy_tasks.learning.report_page import report_page
from proxy_tasks.table_files import to_csv, to_latex


def page(model: TrainedModel, parameters: Mapping[str, str]) -> Page:
    blocks = report_page(stored.report(model), parameters, partial(_find_item, model.study))
    return Page(str(model.trained.timestamp()), list(blocks))


def _find_item(study: Study, key: str) -> int | None:
    return active_items(study).filter(key=key).values_list("id", flat=True).first()


def download(
    by: User | None, model: TrainedModel, parameters: Mapping[str, str], title: str, extension: str
) -> analysis_files.File:
    """The chart or table with this title. No table of a report is longer than one part."""
    blocks = page(model, WholeTable(parameters, title, 1)).blocks
    chunks: Iterable[bytes]
    simulated = bool(stored.report(model)["simulated_answers"])
    if extension in analysis_files.CHART_FORMATS:
        figure = analysis_files.titled(blocks, Chart, title).figure
        chunks = [charts.to_svg(figure) if extension == "svg" else charts.to_pdf(figure)]
    else:
        table = analysis_files.titled(blocks, Table, title)
        rows, caption = (
            analysis_files.with_passages(model.study, table.rows),
            title + " (includes simulated answers)" * simulated,
        )
        chunks = to_csv(table.columns, rows) if extension == "csv" else to_latex(caption, table.columns, rows)
    name = f"{model.study.slug}-{model.name}-{slugify(title)[:80]}{'-simulated' * simulated}.{extension}"
    audit.record(by, model.study, "exported", name)
    return analysis_files.File(name, analysis_files.FORMATS[extension], chunks)
