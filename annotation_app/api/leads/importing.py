"""Importing items, guides, answers and corpora."""

from typing import Annotated

from msgspec import Struct

from annotation_app import models
from annotation_app.api.leads.jobs import Job
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Form, Object, Uploads, about
from annotation_app.domain import importing
from annotation_app.domain.importing import previewing, uploads
from annotation_app.domain.importing.reading import Reading
from proxy_tasks.corpora.mapping import KEEP

call = Topic("Importing")
ColumnMapping = Annotated[
    dict[str, str],
    about(
        f"Columns of the files, each with the name to read it under, `{KEEP}`, or nothing to leave it out."
    ),
]


class Import(Form):
    files: Uploads
    what: uploads.What = "items"
    mapping: ColumnMapping = {}
    with_rejected: Annotated[bool, about("Take a batch's rejected assignments too.")] = False


class ImportPreview(Struct):
    columns: Annotated[dict[str, list[str]], about("Each column's first values.")]
    mapping: ColumnMapping
    offers: Annotated[list[Object], about("The first items, as annotators would get them.")]
    answers: list[Object]
    problems: list[str]


@call("POST", "/imports", Job, 202)
def start_import(study: models.Study, body: Import) -> models.Job:
    """Import files, wholly or not at all.

    Practice, test and check items are items with the column `use_as`.
    """
    upload = uploads.receive(body.what, body.files)
    return importing.import_upload(study, upload, Reading(body.mapping, body.with_rejected))


@call("POST", "/imports/preview", ImportPreview)
def preview_import(study: models.Study, body: Import) -> previewing.Preview:
    """See how the first rows of some tables would be read. Without a mapping, one is guessed."""
    upload = uploads.receive(body.what, body.files)
    try:
        return previewing.preview(
            study, upload, Reading(body.mapping, body.with_rejected) if body.mapping else None
        )
    finally:
        uploads.discard(upload)
