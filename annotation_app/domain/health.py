"""What is wrong with the site, in words that give nothing away."""

import logging
import shutil
import time

from django.conf import settings
from django.db import Error

from annotation_app import logs, pulses
from annotation_app.models import Study

log = logging.getLogger(__name__)

OK = "ok"
FULL_BELOW, LOW_BELOW = 2**20, 500 * 2**20
SECONDS_FAILING = 15
PULSES = {"quick_worker": pulses.QUICK, "long_worker": pulses.LONG, "beat": pulses.BEAT, "jobs": pulses.TICK}
_failing_until = 0.0


def note_database_failure(error: Exception) -> None:
    """A database with a full disk still answers the check's query, so real failures are remembered."""
    global _failing_until
    _failing_until = time.monotonic() + SECONDS_FAILING
    logs.database_failed(log, error)


def check() -> dict[str, str]:
    """The `status` is down if answers certainly cannot be stored, and degraded if anything else is wrong."""
    parts = {"database": _database(), "disk": _disk(), **_background()}
    is_down = parts["database"] == "unreachable" or (parts["disk"] == "full" and not settings.DATABASE_URL)
    status = "down" if is_down else OK if set(parts.values()) == {OK} else "degraded"
    return {"status": status, **parts}


def _database() -> str:
    try:
        Study.objects.exists()
    except Error as error:
        logs.database_failed(log, error)
        return "unreachable"
    return "failing" if time.monotonic() < _failing_until else OK


def _disk() -> str:
    free = shutil.disk_usage(settings.HOME).free
    return "full" if free < FULL_BELOW else "low" if free < LOW_BELOW else OK


def _background() -> dict[str, str]:
    try:
        alive = pulses.recent()
    except pulses.BrokerUnreachable:
        logs.now_and_then(log, "Redis cannot be reached. Annotation goes on, and background work waits.")
        return {"broker": "unreachable", **dict.fromkeys(PULSES, "unknown")}
    return {"broker": OK, **{part: OK if pulse in alive else "silent" for part, pulse in PULSES.items()}}
