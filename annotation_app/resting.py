"""A worker that has had nothing to do for a while makes way for a fresh one, and so gives back its memory."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SETTING = "SLUICE_REST_AFTER"
"""In seconds. `sluice serve` sets it, since it starts whatever ends."""
_timer: threading.Timer | None = None
_lock, _working = threading.Lock(), 0


@contextmanager
def at_work() -> Iterator[None]:
    global _timer, _working
    with _lock:
        _working += 1
        if _timer:
            _timer.cancel()
    try:
        yield
    finally:
        with _lock:
            _working -= 1
            if not _working and (seconds := float(os.environ.get(SETTING) or 0)):
                # Celery's warm shutdown, which would let a job that has just begun finish.
                _timer = threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGTERM])
                _timer.daemon = True
                _timer.start()
