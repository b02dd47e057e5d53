"""Exports and releases."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated

import msgspec
from msgspec import Struct

from annotation_app import models
from annotation_app.api.leads.jobs import Job
from annotation_app.api.leads.payments import Reason
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Given, Object, Page, Paging, Rows, about, page_of, some_of
from annotation_app.domain import downloads, exporting, releasing
from annotation_app.domain.analysis_files import File
from annotation_app.domain.releasing.options import Options
from proxy_tasks.corpora.writing import FORMATS

call = Topic("Exports and releases")
RELEASE = "/releases/<int:number>"
ReleaseOptions = Annotated[
    Object,
    some_of(
        {one.name: one.type for one in msgspec.structs.fields(Options)},
        "Any that are left out are the last release's.",
    ),
]


class Export(Struct):
    what: str
    title: str
    extensions: list[str]


class ExportOptions(Given):
    with_surplus: Annotated[bool, about("Answers that came too late to count, too.")] = False


class ReleaseFile(Struct):
    name: str
    bytes: int
    sha256: str


class Release(Struct):
    number: int
    created: datetime
    options: Object
    summary: Annotated[Object, about("The figures that its dataset card states.")]
    files: Annotated[list[ReleaseFile], about("The bundle, and then each file in it.")]
    withdrawn: datetime | None
    withdrawal_reason: str


@call("GET", "/exports", list[Export])
def list_exports(study: models.Study) -> list[Export]:
    """What the study exports, and in which formats."""
    return [
        Export(what, title, [suffix[1:] for suffix in exporting.formats(study, what)])
        for what, title in exporting.available(study).items()
    ]


@call("GET", "/exports/<slug:what>.<slug:extension>", File)
def export(by: models.User, study: models.Study, what: str, extension: str, query: ExportOptions) -> File:
    """An export, such as `gold.jsonl`, that covers every answer so far."""
    return downloads.export(by, study, what, extension, with_surplus=query.with_surplus)


@call("GET", "/releases", Page[Release])
def list_releases(study: models.Study, query: Paging) -> Rows:
    """A study's releases."""
    return page_of(study.releases.all(), query)


@call("POST", "/releases", Job, 202)
def start_release(by: models.User, study: models.Study, body: ReleaseOptions) -> models.Job:
    """Freeze a release. The job's outcome has its `number`."""
    return releasing.start_release(by, study, body)


@call("GET", RELEASE, Release)
def get_release(release: models.Release) -> models.Release:
    """A release, with its figures and checksums."""
    return release


@call("GET", f"{RELEASE}/files/<path:file>", File)
def download_release_file(by: models.User, release: models.Release, file: str) -> File:
    """One of a release's `files`."""
    path = PurePosixPath(file)
    content_type = FORMATS.get(path.suffix, "application/octet-stream")
    return File(path.name, content_type, releasing.download(by, release, file))


@call("POST", f"{RELEASE}/withdraw", Release)
def withdraw_release(by: models.User, release: models.Release, body: Reason) -> models.Release:
    """Delete a release's files for good. Its number, figures and checksums stay."""
    releasing.withdraw(by, release, body.reason)
    return release
