"""Jobs. Each is a row, claimed in a transaction, kept alive by a heartbeat and safe to run again."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation_app.domain import slots
from annotation_app.domain.database import writing
from annotation_app.models import Job, Results, Study
from proxy_tasks.errors import InputError

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
STALLED_AFTER = timedelta(seconds=20)
RESEND_AFTER = timedelta(seconds=5)
MOST_ATTEMPTS = 5
INTERRUPTED = "The command that started it was stopped."
UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)
Watcher = Callable[[float], None]


class Kind(NamedTuple):
    name: str
    title: str
    lane: str
    handler: str
    """Called with a `Run`. Named rather than imported, so that a process loads only what it runs."""


REFRESH = Kind("refresh", "Refresh the results", "results", "results.refresh")
DRAW = Kind("draw", "Draw the results pages", "pages", "analysis.draw")
IMPORT = Kind("import", "Import", "items", "importing.run_import")
RECOUNT = Kind("recount", "Work out which items want answers", "items", "slots.recount_study")
ACT = Kind("act", "Action", "actions", "actions.run_action")
RECRUIT = Kind("recruit", "Bring the batches up to date", "money", "tending.tend_study")
COPY = Kind("copy", "Copy the items", "items", "copying.run_copy")
RELEASE = Kind("release", "Make a release", "releases", "releasing.making.run_release")
TRAIN = Kind("train", "Train a model", "models", "learning.training.run_training")
PREDICT = Kind("predict", "Label the items", "models", "learning.predicting.run_prediction")
PRIORITIZE = Kind("prioritize", "Put the items in order", "models", "learning.predicting.run_prioritizing")
KINDS = {
    kind.name: kind
    for kind in (REFRESH, DRAW, RECRUIT, IMPORT, RECOUNT, ACT, COPY, RELEASE, TRAIN, PREDICT, PRIORITIZE)
}


class Superseded(Exception):
    """The job was taken for dead and given to another process."""


@dataclass
class Run:
    """One attempt at a job."""

    job: Job
    watcher: Watcher | None = None
    progress: float = 0

    @property
    def study(self) -> Study:
        return self.job.study

    def report(self, progress: float) -> None:
        self.progress = progress
        if self.watcher:
            self.watcher(progress)

    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt owns it."""
        return Job.objects.filter(id=self.job.id, state=Job.State.RUNNING, attempt=self.job.attempt)

    @contextmanager
    def writing(self, *, changes: bool = False) -> Iterator[slots.LockedQueue]:
        """Lock the study's queue, unless the job has passed to another process."""
        with slots.locked(self.job.study_id, changes=changes) as queue:
            if not self.row().update(touched=timezone.now(), progress=self.progress):
                raise Superseded
            yield queue


def _create(study: Study, kind: Kind, title: str, arguments: dict[str, Any] | None, **fields: Any) -> Job:
    fields |= {"title": (title or kind.title)[:300], "arguments": arguments or {}, "touched": timezone.now()}
    return Job.objects.create(study=study, kind=kind.name, lane=kind.lane, **fields)


def enqueue(study: Study, kind: Kind, title: str = "", arguments: dict[str, Any] | None = None) -> Job:
    with writing():
        job = _create(study, kind, title, arguments)
    transaction.on_commit(lambda: _wake(study.id, kind.lane))
    return job


def leave_for_tick(study: Study, kind: Kind) -> Job:
    """As `enqueue`, but the next tick sends it, which spares a page the loading of Celery."""
    with writing():
        job = _create(study, kind, "", None)
        Job.objects.filter(id=job.id).update(touched=job.touched - RESEND_AFTER)
    return job


def run_here(
    study: Study,
    kind: Kind,
    title: str = "",
    arguments: dict[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> dict[str, Any]:
    """Do a job in this process, after those ahead of it, and return its outcome."""
    job = None
    while job is None:
        finish_lane(study.id, kind.lane)
        with slots.locked(study.id):
            if not _unfinished(study.id, kind.lane).exists():
                job = _create(
                    study, kind, title, arguments, state=Job.State.RUNNING, attempt=1, attended=True
                )
    execute(Run(job, watcher))
    finish_lane(study.id, kind.lane, up_to=job)
    job.refresh_from_db()
    if job.state == Job.State.FAILED:
        raise InputError(job.error)
    return job.outcome


def finish_lane(study_id: int, lane: str, up_to: Job | None = None) -> None:
    """Run or wait for a lane's jobs, so that a command is up to date with or without a worker."""
    pending = _unfinished(study_id, lane).filter(**({"id__lte": up_to.id} if up_to else {}))
    while pending.exists():
        revive_stalled()
        if not drain(study_id, lane):
            time.sleep(0.1)


def drain(study_id: int, lane: str) -> bool:
    """Run a lane's waiting jobs unless another process is at it. Says whether any ran."""
    ran = False
    while job := _claim(study_id, lane):
        execute(Run(job))
        ran = True
    return ran


def retry(job: Job) -> None:
    with writing():
        Job.objects.filter(id=job.id, state=Job.State.FAILED).update(
            state=Job.State.WAITING, error="", attended=False
        )
    _wake(job.study_id, job.lane)


def revive_stalled() -> None:
    """Put back the jobs whose process has died."""
    stalled = Job.objects.filter(state=Job.State.RUNNING, touched__lt=timezone.now() - STALLED_AFTER)
    if stalled.exists():
        with writing():
            stalled.filter(attended=True).update(state=Job.State.FAILED, error=INTERRUPTED)
            error = "Its process kept dying. The machine may be short of memory."
            stalled.filter(attempt__gte=MOST_ATTEMPTS).update(state=Job.State.FAILED, error=error)
            stalled.update(state=Job.State.WAITING)


def wake_waiting() -> None:
    """Send again the jobs whose message was lost."""
    overdue = Job.objects.filter(state=Job.State.WAITING, touched__lt=timezone.now() - RESEND_AFTER)
    if lanes := set(overdue.values_list("study_id", "lane")):
        with writing():
            overdue.update(touched=timezone.now())
        for study_id, lane in lanes:
            _wake(study_id, lane)


def is_running(study_id: int, kind: Kind) -> bool:
    alive = {"state": Job.State.RUNNING, "touched__gte": timezone.now() - STALLED_AFTER}
    return Job.objects.filter(study_id=study_id, lane=kind.lane, **alive).exists()


def may_add_work(study_id: int) -> bool:
    """Whether scoring, an action or an import has yet to say if the study wants more answers."""
    scored = Results.objects.filter(study_id=study_id, revision__gte=F("study__queue__revision"))
    adding = Job.objects.filter(study_id=study_id, lane__in=[ACT.lane, IMPORT.lane], state__in=UNFINISHED)
    return adding.exists() or not scored.exists()


def _wake(study_id: int, lane: str) -> None:
    from annotation_app import broker  # Celery is slow to import, and most commands never need it.

    broker.wake(study_id, lane, broker.QUICK if lane in (REFRESH.lane, RECRUIT.lane) else broker.LONG)


def _unfinished(study_id: int, lane: str) -> QuerySet[Job]:
    return Job.objects.filter(study_id=study_id, lane=lane, state__in=UNFINISHED)


def _claim(study_id: int, lane: str) -> Job | None:
    with slots.locked(study_id):
        jobs = list(_unfinished(study_id, lane).order_by("id"))
        if not jobs or any(job.state == Job.State.RUNNING for job in jobs):
            return None
        job = jobs[0]
        job.state, job.attempt, job.touched = Job.State.RUNNING, job.attempt + 1, timezone.now()
        job.save()
        return job


def execute(run: Run) -> None:
    def end(state: str, **fields: Any) -> None:
        with writing():
            run.row().update(state=state, touched=timezone.now(), **fields)

    try:
        with _heartbeat(run):
            outcome = import_string(f"annotation_app.domain.{KINDS[run.job.kind].handler}")(run)
    except Superseded:
        pass
    except InputError as error:
        end(Job.State.FAILED, error=str(error), outcome={"refused": True})
    except Exception as error:
        may_pass = isinstance(error, OperationalError | InterfaceError)  # Such as a restart of the database.
        if may_pass and not run.job.attended and run.job.attempt < MOST_ATTEMPTS:
            log.warning("Job %s lost the database (%s), and will run again.", run.job.id, error)
            return
        log.exception("Job %s failed", run.job.id)
        end(Job.State.FAILED, error=f"{type(error).__name__}: {error}")
    except KeyboardInterrupt:
        if run.job.attended:
            end(Job.State.FAILED, error=INTERRUPTED)
        else:
            end(Job.State.WAITING)
        raise
    else:
        end(Job.State.DONE, outcome=outcome or {}, progress=1)


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError), writing():  # The job itself reports a database that stays away.
                run.row().update(touched=timezone.now(), progress=run.progress)
            connection.close_if_unusable_or_obsolete()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
