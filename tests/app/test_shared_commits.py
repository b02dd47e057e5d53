import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection, transaction

from annotation_app.domain import arrivals, batches, shared_commits, slots
from annotation_app.models import Queue
from proxy_tasks.errors import InputError
from tests.app.marketplaces import PLAN
from tests.services import wait_until


def add_to_tail(queue):
    queue.run("UPDATE queue SET tail = tail + 1 WHERE study_id = %s", queue.study_id)
    return queue


def refuse(queue):
    raise InputError("no")


def crash(queue):
    add_to_tail(queue)
    raise ZeroDivisionError


def call_in_line(study, calls):
    """Queue the calls, in order, behind a request that holds the lock, then let them go."""
    holding, release = threading.Event(), threading.Event()

    def request(call, *arguments):
        try:
            return call(*arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls) + 1) as pool:
        pool.submit(request, shared_commits.run_locked, study.id, lambda _: (holding.set(), release.wait(30)))
        holding.wait(30)
        futures = []
        for call in calls:
            futures.append(pool.submit(request, call))
            wait_until(lambda: len(shared_commits._lines[study.id]) == len(futures) + 1, "the line")
        release.set()
    return futures


def run_in_line(study, *works):
    return call_in_line(study, [partial(shared_commits.run_locked, study.id, work) for work in works])


def test_waiting_requests_share_a_transaction_and_a_refusal_stays_with_its_own(files):
    first, refused, last = run_in_line(files.study(0), add_to_tail, refuse, add_to_tail)
    assert first.result() is last.result()
    with pytest.raises(InputError):
        refused.result()
    assert Queue.objects.get().tail == 2


def test_a_request_that_crashes_leaves_no_trace_and_takes_no_other_with_it(files):
    first, crashed, last = run_in_line(files.study(0), add_to_tail, crash, add_to_tail)
    assert first.result() and last.result()
    with pytest.raises(ZeroDivisionError):
        crashed.result()
    assert (Queue.objects.get().tail, shared_commits._lines) == (2, {})


def test_people_who_join_in_one_commit_take_a_place_each_up_to_the_cap(files, settings):
    study, settings.PUBLIC_URL = files.study(6), "https://sluice.example.org"
    plan = batches.Plan(**PLAN, most_arrivals=2, options={"id_parameter": "id"})
    batch = batches.save_draft(study, "link", plan)
    batches.publish(None, batch)
    joins = [partial(arrivals.join, batch.key, {"id": name}) for name in ("p1", "p1", "p2", "p3")]
    first, again, second, late = call_in_line(study, joins)
    assert first.result() == again.result() != second.result()
    with pytest.raises(InputError, match="places"):
        late.result()
    assert sorted(study.annotator_set.values_list("name", flat=True)) == ["link:p1", "link:p2"]


def test_what_follows_a_commit_holds_up_no_other_writer(files):
    study, tails = files.study(0), []

    def write():
        with slots.locked(study.id) as queue:
            tails.append(queue.tail)
        connection.close()

    def let_another_write():
        (other := threading.Thread(target=write)).start()
        other.join(10)
        assert tails

    with slots.locked(study.id):
        transaction.on_commit(let_another_write)
