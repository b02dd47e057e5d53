"""Imports. Rows are checked and written a batch at a time, and become visible together or not at all."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from annotation_app.domain import background
from annotation_app.domain.files import local_copies
from annotation_app.domain.importing.images import ImageSources
from annotation_app.domain.importing.pipeline import import_records
from annotation_app.domain.importing.reading import is_treebank, records
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study
from proxy_tasks.errors import InputError

What = Literal["items", "answers", "corpus"]


def import_files(
    study: Study, what: What, paths: Sequence[Path], watcher: background.Watcher | None = None
) -> dict[str, Any]:
    """Import files on this machine, now."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file.")
    arguments = {"what": what, "paths": [str(path.absolute()) for path in paths]}
    title = _title([path.name for path in paths])
    outcome = background.run_here(study, background.IMPORT, title, arguments, watcher)
    background.finish_lane(study.id, background.IMPORT.lane)
    return outcome


def import_uploads(study: Study, what: What, uploads: Sequence[UploadedFile]) -> Job:
    """Store uploaded files, for a worker to import."""
    names = [str(upload.name) for upload in uploads]
    if len(set(names)) < len(names):
        raise InputError("Two of the files have the same name. Rename one.")
    stored = {
        name: default_storage.save(f"uploads/{uuid.uuid4().hex}", upload)
        for name, upload in zip(names, uploads, strict=True)
    }
    return background.enqueue(
        study, background.IMPORT, _title(names), {"what": what, "uploads": [*stored.items()]}
    )


def run_import(run: background.Run) -> dict[str, Any]:
    run.study.refresh_from_db()
    task, arguments = task_of(run.study), run.job.arguments
    try:
        with local_copies(arguments.get("uploads", ())) as uploads, ImageSources() as images:
            paths = [*map(Path, arguments.get("paths", ())), *uploads]
            if arguments["what"] == "items" and "image" in task.item_columns:
                paths = images.take_from(paths)
            elif arguments["what"] == "corpus":
                paths = list(task.corpus_files(paths))
            treebanks = [path for path in paths if task.treebank_extension and is_treebank(path)]
            found = records(task, arguments["what"], paths, run.report)
            outcome = import_records(run, found, images, treebanks)
    except InputError:
        _delete_uploads(arguments)
        raise
    _delete_uploads(arguments)
    return outcome


def _title(names: Sequence[str]) -> str:
    return "Import " + ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def _delete_uploads(arguments: dict[str, Any]) -> None:
    for _, stored in arguments.get("uploads", ()):
        default_storage.delete(stored)
