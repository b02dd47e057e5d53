"""What is the same for every study."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from annotation_app import models
from annotation_app.api.routing import ADMINS, Topic
from annotation_app.api.shapes import Object, Page, Paging, Rows, about, extended, page_of
from annotation_app.domain import audit, markets
from annotation_app.recruiters import RECRUITERS
from proxy_tasks.registry import task_types

call = Topic("Site", prefix="")


class Offered(Struct):
    name: str
    title: str
    summary: str
    schema: Annotated[Object, about("Its settings or options, as a JSON Schema.")]


class Recruiter(Offered):
    missing: Annotated[str, about("What an admin has to set before it can be used.")]


class AuditEntry(Struct):
    id: int
    study: str | None
    actor: str
    action: str
    detail: str
    created: datetime


class AuditSearch(Paging):
    action: str = ""


def offered(kind: Any, options: type) -> Object:
    return {
        "name": kind.name,
        "title": kind.title,
        "summary": kind.summary,
        "schema": msgspec.json.schema(options),
    }


def audit_page(study: models.Study | None, query: AuditSearch) -> Rows:
    entries = audit.entries(study)
    page = page_of(entries.filter(action=query.action) if query.action else entries, query)
    return page._replace(rows=[extended(one, study=one.study and one.study.slug) for one in page.rows])


@call("GET", "tasks", list[Offered])
def list_tasks() -> list[Object]:
    """The tasks that a study can use, with their settings."""
    return [offered(task, task) for task in task_types().values()]


@call("GET", "recruiters", list[Recruiter])
def list_recruiters() -> list[Object]:
    """The ways to recruit, with the options of their batches."""
    found = map(markets.recruiter, RECRUITERS)
    return [offered(one, one.options_type) | {"missing": one.missing()} for one in found]


@call("GET", "audit", Page[AuditEntry], access=ADMINS)
def site_audit_log(query: AuditSearch) -> Rows:
    """The whole site's audit log, for admins."""
    return audit_page(None, query)
