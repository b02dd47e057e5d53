"""Planning, publishing and following batches."""

from datetime import datetime
from typing import Annotated, Literal

from django.db.models import Count
from msgspec import Struct

from annotation_app import models
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import (
    Amount,
    Cents,
    Given,
    Object,
    Page,
    Paging,
    Rows,
    about,
    extended,
    one_of,
    page_of,
)
from annotation_app.domain import batches, downloads, holds, ledger, payments, wages
from annotation_app.domain.analysis_files import File
from annotation_app.recruiters import RECRUITERS
from proxy_tasks.errors import InputError

call = Topic("Batches")
BATCH = "/batches/<int:batch_id>"


class BatchName(Struct):
    id: int
    recruiter: str
    title: str
    state: Annotated[str, one_of(models.Batch.State.values)]
    currency: str
    play_money: bool
    budget: Cents
    spent: Cents
    problem: str
    created: datetime


class Hold(Struct):
    backup_made: datetime
    read: Annotated[datetime | None, about("When it was compared with the marketplace.")]
    findings: Object
    contested: bool
    confirmed: datetime | None


class Batch(BatchName):
    description: str
    items: int
    minutes: int
    approves_finished: bool
    most_arrivals: int | None
    options: Object
    entry_url: str
    completion_code: str
    reward: Cents
    place_cost: Annotated[int, about("The reward with its fees, in cents.")]
    reserved: Cents
    available: Cents
    hourly: Annotated[int | None, about("The median pay an hour so far, in cents.")]
    assignments: Annotated[dict[str, int], about("How many are in each state.")]
    waiting: Annotated[int, about("How many assignments and bonuses need a lead.")]
    checked: datetime | None
    hold: Annotated[Hold | None, about("After a restore, it spends nothing until a lead confirms.")]


class Quote(Struct):
    answers: int
    assignments: int
    affordable: Annotated[int, about("How many of those assignments the budget covers.")]
    cost: Cents
    hourly: Cents
    balance: Cents | None
    obstacles: Annotated[list[str], about("All that stands in the way of publishing.")]


class NewBatch(Given):
    recruiter: Annotated[str, one_of(RECRUITERS)]
    plan: batches.Plan


class NewBatchState(Given):
    state: Literal["open", "paused", "closed"]


class NewBudget(Given):
    budget: Amount


class TemplateOptions(Given):
    only_open: Annotated[bool, about("Only the items that still want answers.")] = False


@call("GET", "/batches", Page[BatchName])
def list_batches(study: models.Study, query: Paging) -> Rows:
    """A study's batches."""
    return page_of(study.batches.all(), query)


@call("POST", "/batches", Batch, 201)
def draft_batch(study: models.Study, body: NewBatch) -> Object:
    """Save a draft. Nothing is offered until it is published."""
    return get_batch(batches.save_draft(study, body.recruiter, body.plan))


@call("GET", BATCH, Batch)
def get_batch(batch: models.Batch) -> Object:
    """A batch, with its money and progress."""
    return extended(
        batch,
        available=ledger.available(batch),
        hourly=wages.hourly(wages.earnings(batch.assignments.all())),
        assignments=dict(batch.assignments.values_list("state").annotate(Count("id"))),
        waiting=payments.count_waiting(batch),
        hold=holds.of(batch),
    )


@call("PUT", f"{BATCH}/plan", Batch)
def edit_draft(study: models.Study, batch: models.Batch, body: batches.Plan) -> Object:
    """Replace a draft's plan."""
    return get_batch(batches.save_draft(study, batch.recruiter, body, batch))


@call("DELETE", BATCH)
def discard_draft(batch: models.Batch) -> None:
    """Discard a draft."""
    batches.discard(batch)
    if models.Batch.objects.filter(id=batch.id).exists():
        raise InputError("This batch is published, so it can only be closed.")


@call("GET", f"{BATCH}/quote", Quote)
def quote_batch(by: models.User, batch: models.Batch) -> Object:
    """What publishing a draft would cost now."""
    quote = batches.quote(by, batch)
    return quote._asdict() | {"balance": quote.account and quote.account.balance}


@call("POST", f"{BATCH}/publish", Batch)
def publish_batch(by: models.User, batch: models.Batch) -> Object:
    """Publish a draft, which commits its budget. Publishing twice is publishing once."""
    batches.publish(by, batch)
    return get_batch(batch)


@call("PUT", f"{BATCH}/state", Batch)
def set_batch_state(by: models.User, batch: models.Batch, body: NewBatchState) -> Object:
    """Pause, resume or close a batch. Whoever is at work can finish, and is paid."""
    batches.set_state(by, batch, body.state)
    return get_batch(batch)


@call("PUT", f"{BATCH}/budget", Batch)
def set_budget(by: models.User, batch: models.Batch, body: NewBudget) -> Object:
    """Change a published batch's budget."""
    batches.set_budget(by, batch, body.budget)
    return get_batch(batch)


@call("POST", f"{BATCH}/check")
def check_batch(batch: models.Batch) -> None:
    """Have the marketplace read again now."""
    batches.check_now(batch)


@call("POST", f"{BATCH}/confirm", Batch)
def confirm_spending(by: models.User, batch: models.Batch) -> Object:
    """After a restore, say that the old site has stopped for good, and that this one may spend."""
    holds.confirm(by, batch)
    return get_batch(batch)


@call("GET", "/batch.zip", File)
def download_batch_template(by: models.User, study: models.Study, query: TemplateOptions) -> File:
    """The study as a template and an input table, for Turkle."""
    return downloads.batch_template(by, study, only_open=query.only_open)
