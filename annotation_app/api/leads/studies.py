"""Studies, with their settings and leads."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from annotation_app import models
from annotation_app.api.leads.jobs import Job
from annotation_app.api.leads.site import AuditEntry, AuditSearch, audit_page
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import (
    Given,
    Object,
    Page,
    Paging,
    Rows,
    about,
    extended,
    one_of,
    page_of,
    some_of,
)
from annotation_app.domain import accounts, copying, studies
from annotation_app.domain.tasks import task_of
from proxy_tasks.errors import InputError

call_on_all, call = Topic("Studies", prefix=""), Topic("Studies")
Slug = Annotated[str, Meta(pattern=r"^[-\w]+$", max_length=60)]
State = Annotated[str, one_of(models.Study.State.values)]
Settings = Annotated[Object, some_of(studies.OPTIONS, "These, and the task's own, as in a settings file.")]


class StudyName(Struct):
    id: int
    slug: str
    title: str
    task: str
    state: State
    created: datetime


class Study(StudyName):
    items: int
    leads: list[str]
    reference: str | None
    settings: Settings
    questions: Annotated[list[Object], about("As the annotator's API gives them.")]


class NewStudy(Given):
    slug: Slug
    task: str
    settings: Settings = {}


class NewCopy(Given):
    slug: Slug
    settings: Settings = {}


class NewState(Given):
    state: State


class Leads(Given):
    leads: Annotated[list[str], Meta(max_length=1000, description="Usernames.")]


@call_on_all("GET", "studies", Page[StudyName])
def list_studies(by: models.User, query: Paging) -> Rows:
    """The studies that you lead. An admin sees all."""
    return page_of(studies.visible_to(by), query)


@call_on_all("POST", "studies", Study, 201)
def create_study(by: models.User, body: NewStudy) -> Object:
    """Create a study, which you lead.

    A task that learns from another of your studies takes its short name as the setting `reference`.
    """
    reference = body.settings.get("reference")
    if reference and not studies.visible_to(by).filter(slug=reference).exists():
        raise InputError("The reference is not one of your studies.")
    return get_study(studies.create_study(body.slug, body.task, body.settings, [by]))


@call("GET", "", Study)
def get_study(study: models.Study) -> Object:
    """A study, with its settings."""
    study.refresh_from_db()
    return extended(
        study,
        items=study.queue.item_count,
        leads=[lead.username for lead in study.leads.all()],
        reference=study.reference and study.reference.slug,
        settings=studies.configuration(study),
        questions=task_of(study).widgets(),
    )


@call("PATCH", "/settings", Study)
def change_settings(by: models.User, study: models.Study, body: Settings) -> Object:
    """Change some settings, those for consent and checks among them.

    A change to what existing answers mean is refused with 409. Make a copy instead.
    """
    studies.update_study(study, body, by=by)
    return get_study(study)


@call("PUT", "/state", Study)
def set_study_state(by: models.User, study: models.Study, body: NewState) -> Object:
    """Open, pause or close a study."""
    studies.set_state(study, body.state, by=by)
    return get_study(study)


@call("PUT", "/leads", Study)
def set_leads(by: models.User, study: models.Study, body: Leads) -> Object:
    """Say who leads a study. A lead cannot remove themselves."""
    studies.set_leads(by, study, [*map(accounts.find_account, body.leads)])
    return get_study(study)


@call("POST", "/copies", Job, 202)
def copy_study(by: models.User, study: models.Study, body: NewCopy) -> models.Job:
    """Copy the items and settings into a new study, with some settings changed. The job is the copy's."""
    return copying.start(by, study, body.slug, body.settings)


@call("GET", "/audit", Page[AuditEntry])
def audit_log(study: models.Study, query: AuditSearch) -> Rows:
    """Who published, paid, excluded, decided and exported."""
    return audit_page(study, query)
