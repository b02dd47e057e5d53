"""Requests that wait for the same study share one transaction, and so one wait for the disk."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from annotation_app.domain import slots
from proxy_tasks.errors import InputError

T = TypeVar("T")


@dataclass(slots=True)
class _Request:
    work: Callable[[slots.LockedQueue], Any]
    changes: bool
    woken: threading.Event = field(default_factory=threading.Event)
    handled: bool = False
    committed: bool = False
    result: Any = None


_lines: dict[int, list[_Request]] = {}
_lines_lock = threading.Lock()


def run_locked(study_id: int, work: Callable[[slots.LockedQueue], T], *, changes: bool = False) -> T:
    """Run `work` with the study's queue locked, and return once it is committed.

    It may run in another request's thread. If it refuses with an InputError, it must not have written yet.
    """
    request = _Request(work, changes)
    with _lines_lock:
        line = _lines.setdefault(study_id, [])
        line.append(request)
        is_first = len(line) == 1
    if not is_first:
        request.woken.wait()
    if not request.handled:
        _lead(study_id, line)
    if not request.committed:  # The shared transaction failed. Alone, only the request at fault does.
        with slots.locked(study_id, changes=changes) as queue:
            return work(queue)
    if isinstance(request.result, InputError):
        raise request.result
    return request.result


def _lead(study_id: int, line: list[_Request]) -> None:
    """Do the work of everyone in line, then wake them, and whoever has come since to lead in turn."""
    batch, committed = line[:], False
    try:
        with slots.locked(study_id, changes=any(request.changes for request in batch)) as queue:
            for request in batch:
                try:
                    request.result = request.work(queue)
                except InputError as refusal:
                    request.result = refusal
        committed = True
    except Exception:
        if len(batch) == 1:
            raise
    finally:
        for request in batch:
            request.handled, request.committed = True, committed
        with _lines_lock:
            del line[: len(batch)]
            woken = line[:1] + batch[1:]
            if not line:
                del _lines[study_id]
        for request in woken:
            request.woken.set()
