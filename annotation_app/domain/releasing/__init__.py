"""Releases: a study's gold, frozen and numbered, with all that a paper needs to cite it."""

from collections.abc import Mapping
from typing import Any

import msgspec

from annotation_app.domain import background, slots
from annotation_app.domain.releasing.options import checked_options
from annotation_app.domain.releasing.stored import describe, download, find_release, withdraw
from annotation_app.models import Job, Release, Study, User

__all__ = ["describe", "download", "find_release", "latest_job", "release_now", "start_release", "withdraw"]


def start_release(by: User | None, study: Study, chosen: Mapping[str, Any]) -> Job:
    """Leave it to a worker. `chosen` has any `Options` that differ from the last release's."""
    arguments = _arguments(by, study, chosen)
    with slots.locked(study.id):
        job = latest_job(study)
        if job and job.state in background.UNFINISHED and job.arguments == arguments:
            return job  # The button was pressed twice.
        return background.enqueue(study, background.RELEASE, arguments=arguments)


def release_now(
    by: User | None, study: Study, chosen: Mapping[str, Any], watcher: background.Watcher | None = None
) -> Release:
    outcome = background.run_here(study, background.RELEASE, "", _arguments(by, study, chosen), watcher)
    return find_release(study, outcome["number"])


def latest_job(study: Study) -> Job | None:
    return study.jobs.filter(kind=background.RELEASE.name).order_by("id").last()


def _arguments(by: User | None, study: Study, chosen: Mapping[str, Any]) -> dict[str, Any]:
    options = msgspec.json.decode(msgspec.json.encode(checked_options(study, chosen)))
    return {"by": by.id if by else None, "options": options}
