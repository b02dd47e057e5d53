"""Imports. Rows are checked and written a batch at a time, and become visible together or not at all."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from annotation_app.domain import background, slots
from annotation_app.domain.files import local_copies
from annotation_app.domain.importing import uploads
from annotation_app.domain.importing.images import ImageSources
from annotation_app.domain.importing.pipeline import import_records
from annotation_app.domain.importing.reading import AS_IT_IS, Reading, records
from annotation_app.domain.importing.renumbering import with_distinct_ids
from annotation_app.domain.importing.uploads import Upload, What
from annotation_app.domain.learning.apart import leave_worker
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study
from proxy_tasks.corpora.conllu_files import is_treebank
from proxy_tasks.errors import InputError

GONE = "The uploaded files are no longer kept. Upload them again."


def import_files(
    study: Study,
    what: What,
    paths: Sequence[Path],
    watcher: background.Watcher | None = None,
    reading: Reading = AS_IT_IS,
) -> dict[str, Any]:
    """Import files on this machine, now."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file.")
    arguments = {
        "what": what,
        "paths": [str(path.absolute()) for path in paths],
        "reading": reading._asdict(),
    }
    title = _title([path.name for path in paths])
    outcome = background.run_here(study, background.IMPORT, title, arguments, watcher)
    background.finish_lane(study.id, background.IMPORT.lane)
    return outcome


def import_upload(study: Study, upload: Upload, reading: Reading = AS_IT_IS) -> Job:
    """Have a worker import the files. Asking twice gives the same job."""
    arguments = {"what": upload.what, "uploads": upload.files, "id": upload.id, "reading": reading._asdict()}
    with slots.locked(study.id):
        asked = study.jobs.filter(kind=background.IMPORT.name, arguments__id=upload.id).first()
        return asked or background.enqueue(study, background.IMPORT, _title(upload.names), arguments)


def run_import(run: background.Run) -> dict[str, Any]:
    run.study.refresh_from_db()
    task, arguments = task_of(run.study), run.job.arguments
    upload, reading = uploads.of_job(arguments), Reading(**arguments.get("reading", {}))
    if task.prepares_with_model and upload.what != "answers":
        leave_worker(run)
    try:
        if not uploads.is_kept(upload):
            raise InputError(GONE)
        with local_copies(upload.files) as copies, ImageSources() as images, ExitStack() as more:
            paths = [*map(Path, arguments.get("paths", ())), *copies]
            if upload.what == "items" and "image" in task.item_columns:
                paths = images.take_from(paths)
            elif upload.what == "corpus":
                paths = list(task.corpus_files(paths))
            renumbered = 0
            if upload.what == "items":
                paths, renumbered = more.enter_context(with_distinct_ids(run.study, paths))
            treebanks = [path for path in paths if task.treebank_extension and is_treebank(path)]
            found = records(task, upload.what, paths, run.report, reading)
            outcome = import_records(run, found, images, treebanks) | {"renumbered": renumbered}
    except InputError:
        uploads.discard(upload)
        raise
    uploads.discard(upload)
    return outcome


def _title(names: Sequence[str]) -> str:
    return "Import " + ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
