"""A worker hands each model's job to a process of its own.

The worker is then free for imports, and the memory that the libraries took is given back at the end.
"""

import fcntl
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings

from annotation_app import resting
from annotation_app.domain import background
from annotation_app.models import Job

Handler = Callable[[background.Run], dict[str, Any]]
PROCESS = "annotation_app.management.model_process"


def in_own_process(handler: Handler) -> Handler:
    @wraps(handler)
    def handle(run: background.Run) -> dict[str, Any]:
        if run.job.attended:
            return handler(run)
        leave_worker(run)
        with (settings.HOME / "models.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # One at a time on a machine, since each may take gigabytes.
            return handler(run)

    return handle


def leave_worker(run: background.Run) -> None:
    """In a worker, start the job again in a process of its own. Anywhere else, carry on."""
    if not run.job.attended and _is_in_worker():
        _spawn(run.job)
        raise background.Superseded


def advance(run: background.Run, share: float) -> None:
    """Report progress. An attempt that was taken for dead ends here, so that the next need not wait."""
    if not run.row().exists():
        raise background.Superseded
    run.report(min(max(share, run.progress), 1))


def take_over(job_id: int, attempt: int) -> None:
    """What that process does. If it dies, the job stalls and is run again like any other."""
    os.dup2(2, 1)  # Which ends the pipe that the worker waits on.
    if job := Job.objects.filter(id=job_id, attempt=attempt, state=Job.State.RUNNING).first():
        background.execute(background.Run(job))


def _is_in_worker() -> bool:
    from celery import current_task

    return bool(current_task)


def _spawn(job: Job) -> None:
    """It has the worker's low priority. A lower one would starve its heartbeat on a busy machine."""
    cores = os.cpu_count() or 1
    threads = str(cores - 1 if cores > 2 else cores)  # Leaving one of two to annotators would halve the pace.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", PROCESS, str(job.id), str(job.attempt)],
        env=os.environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )
    # A worker that went to rest would take the process with it.
    threading.Thread(target=resting.at_work()(process.wait), daemon=True).start()
    if process.stdout:
        with process.stdout as started:
            started.read()  # The worker keeps up the heartbeat until then.
