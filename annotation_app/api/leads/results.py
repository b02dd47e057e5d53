"""Progress, agreement, and the results pages with their charts and tables."""

from typing import Annotated, Any

from msgspec import Struct
from rest_framework.exceptions import NotFound

from annotation_app import models
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Object, about
from annotation_app.domain import analysis, analysis_files, overview, results
from annotation_app.domain.analysis_files import File
from annotation_app.domain.downloads import SECONDS_FOR_WORKER

call = Topic("Results")
Report = Annotated[Object, about("As `sluice report --json` prints it.")]


class Step(Struct):
    text: str
    action: str
    url: Annotated[str, about("The page for it.")]


class Overview(Struct):
    report: Report | None
    stale: Annotated[bool, about("The study has changed since that report.")]
    pace: Annotated[Object | None, about("How fast answers have come lately.")]
    steps: Annotated[list[Step], about("What needs attention, the most pressing first.")]


class ResultsName(Struct):
    name: str
    title: str


class ResultsPage(Struct):
    revision: int
    has_simulated_answers: bool
    blocks: Annotated[
        list[Object], about("Each has a `kind`: finding, text, notice, controls, table or chart.")
    ]


def _known(study: models.Study, name: str) -> str:
    if name not in analysis.offered(study):
        raise NotFound("There is no such results page.")
    return name


def _plain(block: Any) -> Object:
    parts = {name: value for name, value in vars(block).items() if name not in ("figure", "half")}
    return {"kind": type(block).__name__.lower(), **parts}


@call("GET", "/overview", Overview)
def get_overview(study: models.Study) -> Object:
    """How far along a study is, and what to do next. It never waits for fresh results."""
    found = overview.of_study(study)
    steps = [step._asdict() for step in found.steps]
    return found._asdict() | {"pace": found.pace and found.pace._asdict(), "steps": steps}


@call("GET", "/report", Report)
def get_report(study: models.Study) -> Object:
    """Progress and agreement. It waits until the results cover every answer so far."""
    return results.report(study, results.settled(study, wait_for_worker=SECONDS_FOR_WORKER))


@call("GET", "/results", list[ResultsName])
def list_results_pages(study: models.Study) -> list[ResultsName]:
    """The study's results pages."""
    return [ResultsName(name, one.title) for name, one in analysis.offered(study).items()]


@call("GET", "/results/<str:name>", ResultsPage)
def get_results_page(study: models.Study, name: str, query: dict[str, str]) -> Object:
    """A results page as data. It takes the parameters that its `controls` and `links` name."""
    page = analysis.page(study, _known(study, name), query)
    return vars(page) | {"blocks": [*map(_plain, page.blocks)]}


@call("GET", "/results/<str:name>/file.<slug:extension>", File)
def download_result(
    by: models.User, study: models.Study, name: str, extension: str, query: dict[str, str]
) -> File:
    """A chart as svg or pdf, or a whole table as csv or tex.

    The parameter `title` says which. Any others are the page's.
    """
    title = query.pop("title", "")
    return analysis_files.download(by, study, _known(study, name), query, title, extension)
