"""Running a task's actions as jobs."""

from collections.abc import Mapping
from typing import Any

import msgspec

from annotation_app.domain import background
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study
from proxy_tasks.errors import InputError
from proxy_tasks.registry import explain
from proxy_tasks.workshop import Action


def _configured(study: Study, name: str, options: Mapping[str, Any]) -> Action:
    offered = {action.name: action for action in task_of(study).actions()}
    if name not in offered:
        raise InputError(f"This study has no action “{name}”. It has: {', '.join(offered) or 'none'}.")
    try:
        return msgspec.convert(options, offered[name], strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The options of {name} are wrong: {explain(error)}.") from None


def start(study: Study, name: str, options: Mapping[str, Any]) -> Job:
    title = _configured(study, name, options).title
    return background.enqueue(study, background.ACT, title, {"name": name, "options": options})


def run_now(
    study: Study, name: str, options: Mapping[str, Any], watcher: background.Watcher | None = None
) -> dict[str, Any]:
    title = _configured(study, name, options).title
    return background.run_here(study, background.ACT, title, {"name": name, "options": options}, watcher)


def run_action(run: background.Run) -> dict[str, Any]:
    from annotation_app.domain.workshop import StudyWorkshop  # Which needs results, and they start actions.

    run.study.refresh_from_db()
    action = _configured(run.study, **run.job.arguments)
    message = action.run(StudyWorkshop(run.study, run))
    derived = run.study.derived.filter(task=action.leads_to).first()
    return {"message": message, "study": derived and derived.slug}
