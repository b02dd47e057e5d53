"""Celery's entry points: `celery -A annotation_app.jobs worker` and `beat`."""

import warnings

import django

from annotation_app.broker import app, purge_delivered

django.setup()
# Its advice, an option of Celery's, does not apply to `sluice serve`. Messages are JSON, never pickles.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

from annotation_app.domain import background, leasing, results, tending  # noqa: E402


@app.task(name="sluice.work")
def work(study_id: int, lane: str) -> None:
    background.drain(study_id, lane)


@app.task(name="sluice.tick")
def tick() -> None:
    leasing.expire_overdue()
    background.revive_stalled()
    results.refresh_changed()
    tending.tend_due()
    background.wake_waiting()
    purge_delivered()
