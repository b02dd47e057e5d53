"""Keeping work that computes from holding up annotators.

A thread gives up Python's lock for each query, and by default may wait 5 ms to get it back. With a study's
queue locked, that adds up to a pause for every annotator. A shorter wait costs time when nothing computes.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

USUAL_SECONDS, SHORT_SECONDS = sys.getswitchinterval(), 0.0002
LONG_JOB_NICENESS = 5
"""Much more than this starves a job on a busy machine."""
_lock, _computing = threading.Lock(), 0


def lower_priority(process_id: int = 0) -> None:
    """By default the caller's own, which on Linux is that of its thread alone."""
    os.setpriority(os.PRIO_PROCESS, process_id, max(LONG_JOB_NICENESS, os.nice(0)))


@contextmanager
def giving_way() -> Iterator[None]:
    _count(1)
    try:
        yield
    finally:
        _count(-1)


def _count(change: int) -> None:
    global _computing
    with _lock:
        _computing += change
        sys.setswitchinterval(SHORT_SECONDS if _computing else USUAL_SECONDS)
