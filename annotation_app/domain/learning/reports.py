"""A trained model's report as a page, and its charts and tables as files."""

from collections.abc import Mapping
from functools import partial

from django.utils.text import slugify

from annotation_app.domain import analysis_files
from annotation_app.domain.analysis import Page
from annotation_app.domain.gold import active_items
from annotation_app.domain.learning import stored
from annotation_app.models import Study, TrainedModel, User
from proxy_tasks.learning.report_page import report_page


def page(model: TrainedModel, parameters: Mapping[str, str]) -> Page:
    blocks = report_page(stored.report(model), parameters, partial(_find_item, model.study))
    return Page(str(model.trained.timestamp()), list(blocks))


def _find_item(study: Study, key: str) -> int | None:
    return active_items(study).filter(key=key).values_list("id", flat=True).first()


def download(
    by: User | None, model: TrainedModel, parameters: Mapping[str, str], title: str, extension: str
) -> analysis_files.File:
    source = analysis_files.Source(
        model.study, lambda chosen: page(model, chosen).blocks, stored.report(model)["simulated_answers"]
    )
    stem = f"{model.study.slug}-{model.name}-{slugify(title)[:80]}"
    return source.download(by, parameters, title, extension, stem)
