"""The Items and Adjudicate pages at a million simulated answers, on SQLite.

    python -m benchmarks.item_pages [--keep FOLDER]

Needs the `test` extra. For each request it prints the CPU time just after a refresh, when the scores must be
read again, the median of five more, and the number of queries.
"""

import os
import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import django

from benchmarks.private_site import private_site
from benchmarks.site_speed import LABELS, WORDS, write_csv
from tests.live import Site

ITEMS, ANSWERS_EACH, DECISIONS, SKIPS, WITHDRAWN = 333_334, 3, 20_000, 20_000, 2_000
PAGES = {
    "Items": "items/",
    "by disagreement": "items/?sort=disagreement",
    "the same, page 2,000": "items/?sort=disagreement&after=100000",
    "unresolved": "items/?show=unresolved",
    "one label, most uncertain": "items/?label=event&sort=doubt",
    "a common word": "items/?q=river&sort=disagreement",
    "a word that no item has": "items/?q=zebra",
    "the same, with an accent": "items/?q=z%C3%A8bre",
    "Skipped": "items/skipped/",
    "One item": "items/5/",
}


def build(site: Site) -> None:
    chance = random.Random(0)
    items = ((n, " ".join(chance.choices(WORDS, k=18))) for n in range(ITEMS))
    answers = (
        (n, f"w{(4 * n + k) % 500}", LABELS[n % 4] if chance.random() < 0.8 else chance.choice(LABELS))
        for n in range(ITEMS)
        for k in range(ANSWERS_EACH)
    )
    site.run("create_study", "large", "--task", "choice", "--labels", ",".join(LABELS))
    site.run("import_items", "large", write_csv(site.folder / "items.csv", "id text", items))
    site.run("import_answers", "large", write_csv(site.folder / "given.csv", "item annotator label", answers))
    site.run("report", "large")


def add_leads_work() -> Any:
    """Write decisions, skips and withdrawals straight into the tables, and return the lead."""
    from django.utils import timezone

    from annotation_app.domain import accounts
    from annotation_app.models import Decision, Item, Lease, Study

    study, lead, now = Study.objects.get(), accounts.create_account("lead", admin=True), timezone.now()
    some = partial(random.Random(0).sample, range(10, ITEMS))
    Decision.objects.bulk_create(
        Decision(study=study, item_id=one, question="label", value="event", by=lead)
        for one in some(DECISIONS)
    )
    skip = {"annotator": study.annotator_set.first(), "state": "skipped", "started": now, "expires": now}
    Lease.objects.bulk_create(Lease(study=study, item_id=one, **skip) for one in some(SKIPS))
    Item.objects.filter(id__in=some(WITHDRAWN)).update(status=Item.Status.WITHDRAWN)
    return lead


def measure(title: str, request: Callable[[], Any]) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from annotation_app.domain import ranking

    ranking.kept_scores.cache_clear()
    times = []
    for _ in range(6):
        began = time.process_time()
        request()
        times.append(1000 * (time.process_time() - began))
    with CaptureQueriesContext(connection) as queries:
        request()
    print(f"{title:32}{times[0]:8.0f} ms{median(times[1:]):8.0f} ms{len(queries):6} queries")


def main() -> None:
    with private_site(__doc__) as site:
        if not site.home.exists():
            build(site)
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="annotation_app.settings")
        django.setup()
        from django.test import Client

        from annotation_app.domain import adjudication
        from annotation_app.models import Study, User

        web = Client(headers={"Host": "localhost"})
        web.force_login(User.objects.first() or add_leads_work(), "django.contrib.auth.backends.ModelBackend")

        def visit(path: str) -> None:
            assert web.get(f"/studies/large/{path}").status_code == 200

        def step(body: dict[str, Any]) -> Any:
            return web.post("/studies/large/adjudicate/step", body, "application/json").json()["case"]

        shown = step({})  # Which also loads the libraries.

        def decide() -> None:
            decision = {"item": shown["id"], "version": shown["version"], "reply": {"label": "state"}}
            shown.update(step({"do": "decide", **decision}))

        visit("items/")
        for title, path in PAGES.items():
            measure(title, partial(visit, path))
        measure("Decide, and get the next item", decide)
        measure("The queue's length", partial(adjudication.waiting, Study.objects.get()))


if __name__ == "__main__":
    main()
