"""The workers' entry point: `celery -A annotation_app.jobs worker`."""

import logging
import sqlite3
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import django
from celery import signals
from django.db import InterfaceError, OperationalError, close_old_connections

from annotation_app import logs, pulses, resting, storage
from annotation_app.broker import app, purge_delivered
from annotation_app.giving_way import giving_way, lower_priority

django.setup()
# Its advice, an option of Celery's, does not apply to `sluice serve`. Messages are JSON, never pickles.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

from annotation_app.domain import background  # noqa: E402

log = logging.getLogger(__name__)

SECONDS_BETWEEN_CLEARINGS = 3600
_next_clearing = 0.0
# Large studies refresh here, one at a time, so that they hold up no tick, payment or small study.
_beside = ThreadPoolExecutor(1, initializer=lower_priority)


@signals.celeryd_after_setup.connect
def start_pulses(**_: Any) -> None:
    for queue in app.amqp.queues.consume_from:
        pulses.keep_giving(queue)


@contextmanager
def _with_database() -> Iterator[None]:
    """A database that is away or full is one line in the log. What was cut short is taken up later."""
    close_old_connections()
    try:
        yield
    except (InterfaceError, OperationalError, sqlite3.OperationalError) as error:
        logs.database_failed(log, error)


@app.task(name="sluice.work")
def work(study_id: int, lane: str) -> None:
    with _with_database():
        if lane == background.REFRESH.lane:
            from annotation_app.domain import results

            if results.is_slow_to_refresh(study_id):
                _beside.submit(_drain, study_id, lane)
                return
        _drain(study_id, lane)


def _drain(study_id: int, lane: str) -> None:
    with _with_database(), resting.at_work(), giving_way():
        background.drain(study_id, lane)


@app.task(name="sluice.tick")
def tick() -> None:
    from annotation_app.domain import drawn_pages, leasing, results, tending  # The long worker never ticks.

    pulses.give(pulses.TICK)
    with _with_database():
        leasing.expire_overdue()
        background.revive_stalled()
        results.refresh_changed()
        drawn_pages.draw_due()
        tending.tend_due()
        background.wake_waiting()
        purge_delivered()
        _clear_uploads()


def _clear_uploads() -> None:
    global _next_clearing
    if time.monotonic() >= _next_clearing:
        from annotation_app.domain.importing import uploads

        _next_clearing = time.monotonic() + SECONDS_BETWEEN_CLEARINGS
        with storage.explained():
            uploads.discard_abandoned()
