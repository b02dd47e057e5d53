"""A study as a template and an input table in Mechanical Turk's batch format, which Turkle runs."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from annotation_app.domain import annotating, audit
from annotation_app.domain.batch_files import assets
from annotation_app.domain.database import BATCH, in_batches
from annotation_app.domain.gold import active_items
from annotation_app.domain.importing.images import embedded
from annotation_app.domain.markdown import render
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Study, User
from proxy_tasks.corpora.batch_results import OFFER
from proxy_tasks.corpora.writing import encode_table
from proxy_tasks.errors import InputError

TEMPLATE, INPUT = "template.html", "input.csv"
STYLES = ("theme.css", "annotate/page.css", "annotate/widgets.css", "batch/page.css")
Files = dict[str, Iterator[bytes]]


def items_of(study: Study, *, only_open: bool = False) -> QuerySet[Item]:
    return active_items(study).filter(free__gt=0) if only_open else active_items(study)


def batch_files(study: Study, items: QuerySet[Item], by: User | None = None) -> Files:
    """The content of the template and of the input, by file name."""
    if not items.exists():
        raise InputError("There are no items to put in a batch.")
    audit.record(by, study, "exported", "a batch for Turkle")
    rows = encode_table(".csv", ["id", OFFER], _rows(study, items))
    return {TEMPLATE: iter([template(study).encode()]), INPUT: rows}


def zipped(files: Files) -> Iterator[bytes]:
    stream = _Unseekable()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield stream.take()
    yield stream.take()


def template(study: Study) -> str:
    task = task_of(study)
    described = {"instructions": render(study.instructions), "questions": task.widgets()}
    widgets = {"choice", *(question.widget()["kind"] for question in task.asked)}
    modules = assets.import_map("batch/assignment.js", *(f"annotate/widgets/{kind}.js" for kind in widgets))
    parts = {
        "styles": assets.styles(*STYLES),
        "modules": _inert_json(modules),
        "described": _inert_json({"title": study.title, **described}),
        "placeholder": f"${{{OFFER}}}",
    }
    return render_to_string("batch/template.html", {name: mark_safe(part) for name, part in parts.items()})


def _inert_json(value: Any) -> str:
    """Turkle pastes a cell into the page as it is, and then looks for more placeholders in it."""
    text = json.dumps(value, separators=(",", ":"))
    return re.sub("[<>&$]", lambda mark: f"\\u{ord(mark[0]):04x}", text)


def _rows(study: Study, items: QuerySet[Item]) -> Iterator[dict[str, str]]:
    task = task_of(study)
    for batch in in_batches(items, "key", "text", "fields", size=BATCH):
        for _, key, text, fields in batch:
            offer = task.offer(text, fields)
            if offer.get("image"):
                with annotating.open_image(Item(study_id=study.id, fields=fields)) as picture:
                    offer["image"] = embedded(picture.read())
            yield {"id": key, OFFER: _inert_json(offer)}


class _Unseekable(io.RawIOBase):
    """Makes `zipfile` write straight through, so that an archive can be sent as it is made."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, content: Any) -> int:
        self._written += content
        return len(content)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken
