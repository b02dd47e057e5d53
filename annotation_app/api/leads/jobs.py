"""Background jobs, and the actions that a task offers."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from annotation_app import models
from annotation_app.api.leads.site import Offered, offered
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Form, Object, Page, Paging, Rows, Uploads, about, one_of, page_of
from annotation_app.domain import actions, background
from annotation_app.domain.analysis_files import File
from annotation_app.domain.tasks import task_of
from proxy_tasks.workshop import FileAction

call = Topic("Jobs and actions")


class Job(Struct):
    id: int
    kind: str
    title: str
    state: Annotated[str, one_of(models.Job.State.values)]
    progress: Annotated[float, about("From 0 to 1.")]
    outcome: Annotated[Object, about("Once it is done: an import's counts, or a release's `number`.")]
    error: str
    created: datetime


class Action(Offered):
    takes_file: bool


class Conversion(Form):
    files: Annotated[Uploads, Meta(max_length=1)]
    options: Object = {}


@call("GET", "/jobs", Page[Job])
def list_jobs(study: models.Study, query: Paging) -> Rows:
    """A study's jobs."""
    return page_of(study.jobs.all(), query)


@call("GET", "/jobs/<int:job_id>", Job)
def get_job(job: models.Job) -> models.Job:
    """A job. Ask again until it is done or has failed."""
    return job


@call("POST", "/jobs/<int:job_id>/retry")
def retry_job(job: models.Job) -> None:
    """Run a failed job again."""
    background.retry(job)


@call("GET", "/actions", list[Action])
def list_actions(study: models.Study) -> list[Object]:
    """The actions that the study's task offers, with their options."""
    return [
        offered(one, one) | {"takes_file": issubclass(one, FileAction)} for one in task_of(study).actions()
    ]


@call("POST", "/actions/<slug:action>", Job, 202)
def start_action(by: models.User, study: models.Study, action: str, body: Object) -> models.Job:
    """Start an action. The body holds its options."""
    return actions.start(study, action, body, by=by)


@call("POST", "/actions/<slug:action>/file", File)
def convert_file(study: models.Study, action: str, body: Conversion) -> File:
    """Run an action that takes a file and gives one back."""
    converted = actions.convert_upload(study, action, body.options, body.files[0])
    return File(converted.name, "text/plain; charset=utf-8", converted.content)
