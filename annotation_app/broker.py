"""The Celery app. A message only wakes a worker: what there is to do is in the job table."""

import logging.config
import os
import sqlite3
from contextlib import closing
from typing import Any

from celery import Celery, signals
from django.conf import settings
from kombu import Queue

from annotation_app import logs, pulses
from annotation_app.pulses import LONG, QUICK

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation_app.settings")

log = logging.getLogger(__name__)

EMBEDDED_FILE = settings.HOME / "broker.sqlite3"

# Celery's fix-up for Django would load every view into beat and the workers, and reconnect for each tick.
app = Celery("sluice", fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{EMBEDDED_FILE}",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_queues=[Queue(QUICK), Queue(LONG)],
    task_default_queue=QUICK,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # Only to spare the log a warning.
    worker_enable_remote_control=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={"tick": {"task": "sluice.tick", "schedule": 1.0, "options": {"expires": 10}}},
)

if not settings.REDIS_URL:
    from kombu.transport import sqlalchemy as embedded

    # As a transport option this would be passed on to SQLAlchemy, which rejects it.
    embedded.Transport.polling_interval = 0.25


@signals.beat_init.connect
def start_pulse(**_: Any) -> None:
    pulses.keep_giving(pulses.BEAT)


@signals.setup_logging.connect
def log_as_the_site_does(**_: Any) -> None:
    logging.config.dictConfig(settings.LOGGING)
    for handler in logging.getLogger().handlers:
        handler.addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    """While the broker is away, beat alone would log a long traceback every second."""
    error = record.exc_info[1] if record.exc_info else None
    if error and type(error).__module__.startswith(("celery.beat", "kombu.", "redis.")):
        logs.now_and_then(log, f"The broker cannot be used: {logs.first_line(error)}")
        return False
    return True


def reset_embedded() -> None:
    """Start an empty embedded broker. Processes that each made its tables and queues would race."""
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
        logs.now_and_then(log, f"The broker cannot be reached ({type(error).__name__}). Jobs wait for it.")
