"""What an upload would bring into a study, shown before anything is stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from annotation_app.domain.files import local_copies
from annotation_app.domain.importing import GONE, guessing, uploads
from annotation_app.domain.importing.finding import ItemFinder
from annotation_app.domain.importing.images import ImageSources, embedded
from annotation_app.domain.importing.reading import Reading, is_table, records, sample
from annotation_app.domain.tasks import task_of
from annotation_app.models import Study
from proxy_tasks.corpora.batch_results import REJECTED
from proxy_tasks.corpora.conllu_files import is_treebank
from proxy_tasks.corpora.headers import is_batch_results
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import is_blank
from proxy_tasks.task import Task

SHOWN_ROWS = 5
MOST_COLUMNS = 400
"""A wider table is imported under its own names."""


@dataclass
class Preview:
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The first values of each column that can be mapped."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    is_batch: bool = False
    offers: list[dict[str, Any]] = field(default_factory=list)
    """The first items, as an annotator's browser would get them."""
    answers: list[dict[str, Any]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def refuse(self, row: Row, error: InputError) -> None:
        self.problems.append(f"{row.place}: {error}")


def preview(study: Study, upload: uploads.Upload, reading: Reading | None = None) -> Preview:
    """Without a `reading`, the columns are guessed. Unparsed text is too slow to sample."""
    if not uploads.is_kept(upload):
        raise InputError(GONE)
    task, found, what = task_of(study), Preview(), upload.what
    with local_copies(upload.files) as paths, ImageSources() as images:
        try:
            if what == "items" and "image" in task.item_columns:
                paths = images.take_from(paths)
            tables = [path for path in paths if is_table(task, path, what)]
            _find_columns(found, task, what, tables)
            reading = reading or Reading(found.mapping)
            found.mapping = reading.mapping
            quick = [path for path in paths if path in tables or is_treebank(path)]
            if quick or not paths:
                rows = (row for _, row in records(task, what, quick, lambda _: None, reading))
                if what == "items":
                    _show_items(found, task, rows, images)
                else:
                    _show_answers(found, study, rows)
        except InputError as error:
            found.problems.append(str(error))
    return found


def _find_columns(found: Preview, task: Task, what: str, tables: Sequence[Path]) -> None:
    rows = [row.cells for path in tables for row in sample(path, guessing.header_hints(task, what))]
    names = dict.fromkeys(column for cells in rows for column in cells)
    found.is_batch = is_batch_results(names)
    if len(names) <= MOST_COLUMNS:
        columns = {name: [_typed(cells.get(name)) for cells in rows] for name in names}
        found.mapping = guessing.guess(task, what, columns)
        found.columns = {name: columns[name] for name in found.mapping}


def _typed(value: Any) -> str:
    return "" if is_blank(value) else str(value)


def _show_items(found: Preview, task: Task, rows: Iterator[Row], images: ImageSources) -> None:
    for row in islice(rows, SHOWN_ROWS):
        if "text" not in row.cells:
            raise InputError("Choose the column that holds the text.")
        try:
            if is_blank(row.cells["text"]):
                raise InputError("text is empty")
            text = str(row.cells["text"])
            fields = task.read_fields(text, row.cells)
            is_ready = not task.prepared_columns or fields.keys() & task.prepared_columns
            offer = task.offer(text, fields) if is_ready else task.present(text, fields) | {"questions": []}
            found.offers.append(offer | {"image": _picture(images, fields.get("image"))})
        except InputError as error:
            found.refuse(row, error)


def _picture(images: ImageSources, name: str | None) -> str | None:
    try:
        content = images.read(name) if name else None
        return embedded(content) if content else None
    except InputError as error:
        raise InputError(f"the image “{name:.80}” {error}") from None


def _show_answers(found: Preview, study: Study, rows: Iterator[Row]) -> None:
    task = task_of(study)
    finder = ItemFinder(study.id, task)
    first = list(islice((row for row in rows if REJECTED not in row.cells), SHOWN_ROWS))
    for row in finder.with_keys(first, found.refuse):
        try:
            item = finder.items.filter(key=row.cells["item"]).first()
            if not item:
                raise InputError(f"the study has no item “{row.cells['item']:.80}”; import the items first")
            if not row.cells["annotator"]:
                raise InputError("annotator is empty")
            value = task.clean_imported(row.cells, item.fields)
        except InputError as error:
            found.refuse(row, error)
        else:
            shown = task.present(item.text, item.fields)
            found.answers.append({"shown": shown, "annotator": row.cells["annotator"], "value": value})
