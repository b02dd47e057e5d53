"""A crowd against real servers: no item ends with too many answers or too few."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import pytest

from tests import faults
from tests.compose import Stack
from tests.live import Site

ITEMS, ANNOTATORS, ABANDONED_SHARE, LEASE_SECONDS = 2000, 16, 0.05, 1.5


@pytest.fixture(params=["sqlite", "postgres"])
def own_site(request, tmp_path):
    """`sluice serve`, or the production set-up with two web servers and a worker for each queue."""
    if request.param == "sqlite":
        with Site(tmp_path).serving() as site:
            site.urls = [site.url]
            yield site
        return
    database, redis = request.getfixturevalue("postgres")(), request.getfixturevalue("redis_url")
    with Stack(tmp_path, DATABASE_URL=database, REDIS_URL=redis).up(web=2) as site:
        yield site


def take_turns(site, invitations, seed):
    """Annotate until nothing is left. Whoever abandons a lease is replaced by a newcomer."""
    chance, acknowledged, deadline = random.Random(seed), [], time.monotonic() + 400
    tabs_left_open = []
    with site.annotator(invitations.pop()) as api:

        def call(action, body=None, **options):
            assert time.monotonic() < deadline
            url = f"{chance.choice(site.urls)}/api/v1/annotate/{action}"
            return api.post(url, json=body, **options).raise_for_status().json()

        def answer(offer, **options):
            acknowledged.append((offer["item"]["text"], chance.choice("AB")))
            return call(
                "answer", {"lease": offer["lease"], "answer": {"label": acknowledged[-1][1]}}, **options
            )

        offer, seen = call("next"), {}
        while offer.get("status") != "done":
            if not offer["lease"]:
                time.sleep(0.2)
                offer = call("next")
            elif seen.setdefault(offer["item"]["text"], offer["lease"]) != offer["lease"]:
                pytest.fail("someone got an item twice")
            elif chance.random() < ABANDONED_SHARE:
                tabs_left_open.append((offer, {"Authorization": api.headers["Authorization"]}))
                api.headers["Authorization"] = f"Bearer {invitations.pop()['token']}"
                offer, seen = call("next"), {}
            else:
                offer = answer(offer)
                if tabs_left_open and chance.random() < 0.005:  # One sends its answer after all.
                    old_offer, headers = tabs_left_open.pop(0)
                    answer(old_offer, headers=headers)
    return acknowledged


@pytest.mark.long
def test_sixteen_annotators_leave_every_item_with_exactly_three_answers(own_site):
    items = [{"id": n, "text": str(n)} for n in range(ITEMS)]
    config = f"lease_minutes = {LEASE_SECONDS / 60}"
    invitations = own_site.study("drain", "choice", items, "--labels", "A,B", config=config, annotators=600)
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        work = pool.map(partial(take_turns, own_site, invitations), range(ANNOTATORS))
        acknowledged = Counter(chain.from_iterable(work))
    faults.jobs_finish(own_site)
    faults.becomes(own_site, quick_worker="ok", long_worker="ok", beat="ok", jobs="ok")

    stored = own_site.export("drain", "answers", "--with-surplus")
    assert Counter(row["item"] for row in stored if not row["surplus"]) == {str(n): 3 for n in range(ITEMS)}
    assert Counter((row["item"], row["label"]) for row in stored) == acknowledged
    assert 600 - len(invitations) - ANNOTATORS > 250, "about 300 leases should have been abandoned"
    assert own_site.run("report", "drain")["answers"] == 6000
