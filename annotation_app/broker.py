"""The Celery app. A message only wakes a worker: what there is to do is in the job table."""

import logging
import os
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation_app.settings")
log = logging.getLogger(__name__)

QUICK, LONG = "quick", "long"
EMBEDDED_FILE = settings.HOME / "broker.sqlite3"

app = Celery("sluice")
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{EMBEDDED_FILE}",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_queues=[Queue(QUICK), Queue(LONG)],
    task_default_queue=QUICK,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={"tick": {"task": "sluice.tick", "schedule": 1.0, "options": {"expires": 10}}},
)

if not settings.REDIS_URL:
    from kombu.transport import sqlalchemy as embedded

    # As a transport option this would be passed on to SQLAlchemy, which rejects it.
    embedded.Transport.polling_interval = 0.25


def reset_embedded() -> None:
    """Start an empty embedded broker. Processes that each made its tables and queues would race."""
    if settings.REDIS_URL:
        return
    for suffix in ("", "-wal", "-shm"):
        EMBEDDED_FILE.with_name(EMBEDDED_FILE.name + suffix).unlink(missing_ok=True)
    with closing(sqlite3.connect(EMBEDDED_FILE)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in app.conf.task_queues:
            queue(connection.default_channel).declare()


def purge_delivered() -> None:
    """The embedded broker keeps delivered messages for ever."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(EMBEDDED_FILE)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")


def wake(study_id: int, lane: str, queue: str) -> None:
    try:
        with app.connection_for_write(connect_timeout=1, transport_options={"max_retries": 0}) as connection:
            app.send_task("sluice.work", (study_id, lane), queue=queue, connection=connection, retry=False)
    except Exception as error:  # The job is stored, and a later tick sends it again.
        log.warning("The broker cannot be reached (%s). Background work waits for it.", type(error).__name__)
