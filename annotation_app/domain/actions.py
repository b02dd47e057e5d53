"""Running a task's actions: as jobs, or at once where they turn one file into another."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from django.core.files.uploadedfile import UploadedFile

from annotation_app.domain import background
from annotation_app.domain.learning.apart import leave_worker
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study, User
from proxy_tasks.corpora.files import plain_name
from proxy_tasks.errors import InputError
from proxy_tasks.registry import explain
from proxy_tasks.workshop import Action, FileAction


class Converted(NamedTuple):
    content: BinaryIO
    """A temporary file, which is gone once it is closed."""
    name: str
    message: str


def _configured(study: Study, name: str, options: Mapping[str, Any]) -> Action:
    offered = {action.name: action for action in task_of(study).actions()}
    if name not in offered:
        raise InputError(f"This study has no action “{name}”. It has: {', '.join(offered) or 'none'}.")
    try:
        return msgspec.convert(options, offered[name], strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The options of {name} are wrong: {explain(error)}.") from None


def _job_title(study: Study, name: str, options: Mapping[str, Any]) -> str:
    action = _configured(study, name, options)
    if isinstance(action, FileAction):
        raise InputError(f"{name} needs a file. Give it under Actions, or with --file and --output.")
    return action.title


def start(study: Study, name: str, options: Mapping[str, Any], *, by: User | None = None) -> Job:
    arguments = {"name": name, "options": options, "by": by and by.id}
    return background.enqueue(study, background.ACT, _job_title(study, name, options), arguments)


def run_now(
    study: Study, name: str, options: Mapping[str, Any], watcher: background.Watcher | None = None
) -> dict[str, Any]:
    title = _job_title(study, name, options)
    return background.run_here(study, background.ACT, title, {"name": name, "options": options}, watcher)


def run_action(run: background.Run) -> dict[str, Any]:
    from annotation_app.domain.workshop import StudyWorkshop  # Which needs results, and they start actions.

    run.study.refresh_from_db()
    action = _configured(run.study, run.job.arguments["name"], run.job.arguments["options"])
    if action.loads_model:
        leave_worker(run)
    message = action.run(StudyWorkshop(run.study, run))
    derived = run.study.derived.filter(task=action.leads_to).first()
    return {"message": message, "study": derived and derived.slug}


def convert(study: Study, name: str, options: Mapping[str, Any], source: Path) -> Converted:
    """The whole result is written first, so that a fault late in the file leaves nothing half done."""
    from annotation_app.domain.workshop import current_gold

    action = _configured(study, name, options)
    if not isinstance(action, FileAction):
        raise InputError(f"{name} takes no file.")
    with ExitStack() as on_failure:
        content = on_failure.enter_context(tempfile.TemporaryFile())
        message = action.convert(current_gold(study), source, content)
        on_failure.pop_all()
    content.seek(0)
    return Converted(content, f"{Path(plain_name(source)).stem}-{study.slug}{action.extension}", message)


def convert_upload(study: Study, name: str, options: Mapping[str, Any], upload: UploadedFile) -> Converted:
    with tempfile.TemporaryDirectory() as folder:
        # Under its own name, which messages use. Django has cut off any folders, and the rest may be long.
        source = Path(folder, str(upload.name)[-60:])
        with source.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        return convert(study, name, options, source)
