"""What needs Django itself. It runs in a process of its own, since a driver measures several sites."""

import multiprocessing
import os
import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from tests.live import Site

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
SIGNED_IN_WITH = "django.contrib.auth.backends.ModelBackend"
# These take only POST, serve annotators, or send a file or a report, which are timed as commands.
NOT_PAGES = re.compile(
    r"annotate/|preview/.|/(change|retry|retire|state|step|upload|copy|settings/leads|image|report)$"
    r"|import/preview|batches/new|models/report|sign-|\.zip|\^"
)
SEARCHES = ["sort=disagreement", "show=unresolved", "sort=doubt", "q=river&sort=disagreement", "q=z%C3%A8bre"]


class Lead(NamedTuple):
    headers: dict[str, str]
    addresses: list[str]
    """Every page and API call that is a plain GET, and whose parameters the study can fill in."""


def call(site: Site, function: Callable[..., Any], *arguments: Any) -> Any:
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawning, _set_up, (site.environment,)) as pool:
        return pool.submit(function, *arguments).result()


def _set_up(environment: dict[str, str]) -> None:
    import django

    os.environ.update(environment, DJANGO_SETTINGS_MODULE="annotation_app.settings")
    django.setup()


def add_leads_work(slug: str, question: str, value: str) -> None:
    """Decide and skip 2% of the items and withdraw 0.2%, straight in the tables."""
    from django.utils import timezone

    from annotation_app.domain import accounts
    from annotation_app.models import Decision, Item, Lease, Study

    study, by, now = (
        Study.objects.get(slug=slug),
        accounts.create_account("judge", admin=True),
        timezone.now(),
    )
    ids, chance = list(study.item_set.order_by("id").values_list("id", flat=True))[1:], random.Random(0)
    ruling = {"study": study, "question": question, "value": value, "by": by}
    Decision.objects.bulk_create(
        Decision(item_id=one, **ruling) for one in chance.sample(ids, len(ids) // 50)
    )
    skip = {"annotator": study.annotator_set.last(), "state": "skipped", "started": now, "expires": now}
    Lease.objects.bulk_create(
        Lease(study=study, item_id=one, **skip) for one in chance.sample(ids, len(ids) // 50)
    )
    Item.objects.filter(id__in=chance.sample(ids, len(ids) // 500)).update(
        status=Item.Status.WITHDRAWN, free=0
    )


def publish_link(slug: str, people: int) -> str:
    """Open a batch that people join by its link, and return its key."""
    from django.test import override_settings

    from annotation_app.domain import batches
    from annotation_app.models import Study

    plan = batches.Plan(title="Rush", description="Rush", items=20, minutes=2, most_arrivals=people)
    batch = batches.save_draft(Study.objects.get(slug=slug), "link", plan)
    with override_settings(PUBLIC_URL="http://127.0.0.1"):
        batches.publish(None, batch)
    return str(batch.key)


def exports(slug: str) -> dict[str, str]:
    """Each export, with the suffix of its first format."""
    from annotation_app.domain import exporting
    from annotation_app.models import Study

    study = Study.objects.get(slug=slug)
    return {what: next(iter(exporting.formats(study, what))) for what in exporting.available(study)}


def sign_in(slug: str) -> Lead:
    from django.test import Client
    from django.urls import get_resolver

    from annotation_app.domain import accounts, tokens
    from annotation_app.domain.tasks import task_of
    from annotation_app.models import Study

    study, lead, web = Study.objects.get(slug=slug), accounts.create_account("lead", admin=True), Client()
    web.force_login(lead, SIGNED_IN_WITH)
    values = {
        "slug": slug,
        "item_id": study.item_set.filter(status="active").earliest("id").id,
        "annotator_id": study.answer_set.earliest("id").annotator_id,
        "job_id": study.jobs.filter(kind="import").earliest("id").id,
        "name": "{name}",
    }
    addresses = [f"/studies/{slug}/items/?{search}" for search in SEARCHES]
    for route in _routes(get_resolver().url_patterns, "/"):
        if not NOT_PAGES.search(route) and set(PARAMETER.findall(route)) <= values.keys():
            address = PARAMETER.sub(lambda found: str(values[found[1]]), route)
            if "{name}" not in address:
                addresses.append(address)
            elif "/results/" in address:
                addresses += [address.format(name=name) for name in task_of(study).analyses()]
    addresses.sort(key=lambda one: (one.startswith("/api/"), one))  # So that no call has warmed a page.
    token, session = tokens.create(None, lead, "benchmark"), web.cookies["sessionid"].value
    return Lead({"Authorization": f"Bearer {token}", "Cookie": f"sessionid={session}"}, addresses)


def _routes(patterns: Any, prefix: str) -> Iterator[str]:
    for one in patterns:
        if hasattr(one, "url_patterns"):
            yield from _routes(one.url_patterns, f"{prefix}{one.pattern}")
        elif not hasattr(one.callback, "cls") or hasattr(one.callback.cls, "get"):
            yield f"{prefix}{one.pattern}"


def count_queries(lead: Lead) -> dict[str, int]:
    """On a second view, since whether the first builds anything depends on the study's size."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    web, counts = Client(headers={"Host": "localhost", **lead.headers}), {}
    for address in lead.addresses:
        web.get(address)
        with CaptureQueriesContext(connection) as queries:
            web.get(address)
        counts[address] = len(queries)
    return counts


def wait_for_workers(slug: str) -> None:
    from annotation_app.domain import background, drawn_pages, results
    from annotation_app.models import Study

    study = Study.objects.get(slug=slug)
    results.settled(study, wait_for_worker=600)
    while study.jobs.filter(state__in=background.UNFINISHED).exists() or drawn_pages.due().exists():
        time.sleep(0.2)
