"""Finished releases: finding, reading and withdrawing them."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotation_app.domain import audit, background
from annotation_app.domain.database import writing
from annotation_app.models import Job, Release, Study, User
from proxy_tasks.corpora.files import BLOCK_BYTES
from proxy_tasks.errors import InputError

LONGEST_REASON = 500


def find_release(study: Study, number: int) -> Release:
    try:
        return study.releases.get(number=number)
    except Release.DoesNotExist:
        raise InputError(f"“{study.slug}” has no release {number}.") from None


def describe(release: Release) -> dict[str, Any]:
    withdrawn = release.withdrawn and release.withdrawn.isoformat(timespec="seconds")
    state = {"withdrawn": withdrawn, "withdrawal_reason": release.withdrawal_reason}
    return {**release.summary, **state, "files": release.files}


def bundle_prefix(job: Job) -> str:
    """What the stored name of a job's bundle starts with."""
    return f"releases/{job.study_id}/{job.id}-"


@contextmanager
def open_file(release: Release, name: str) -> Iterator[IO[bytes]]:
    """The bundle, or one of the files in it."""
    if release.withdrawn:
        raise InputError(f"Release {release.number} was withdrawn, and its files are gone.")
    if not default_storage.exists(release.bundle):
        raise InputError(f"The file of release {release.number} is missing. Restore it from a backup.")
    bundle_name = release.files[0]["name"]
    with default_storage.open(release.bundle) as bundle:
        if name == bundle_name:
            yield bundle
        else:
            with zipfile.ZipFile(bundle) as archive:
                yield archive.open(f"{bundle_name.removesuffix('.zip')}/{name}")


def download(by: User | None, release: Release, name: str) -> Iterator[bytes]:
    """The content of one of `release.files`. The audit log records it."""
    if all(name != one["name"] for one in release.files):
        raise InputError(f"Release {release.number} has no file “{name:.80}”.")

    def content() -> Iterator[bytes]:
        with open_file(release, name) as file:
            yield b""
            yield from iter(partial(file.read, BLOCK_BYTES), b"")

    started = content()
    next(started)  # So that a refusal comes before the download starts.
    audit.record(by, release.study, "exported", f"{name} of release {release.number}")
    return started


def withdraw(by: User | None, release: Release, reason: str) -> None:
    """Delete its files for good. Its number, figures and checksums stay."""
    reason = " ".join(reason.replace("\0", "").split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"Give a reason for the withdrawal, of at most {LONGEST_REASON} characters.")
    with writing():
        standing = Release.objects.filter(id=release.id, withdrawn=None)
        if standing.update(withdrawn=timezone.now(), withdrawal_reason=reason):
            release.annotators.clear()
            audit.record(by, release.study, "withdrew release", f"Release {release.number}: {reason}")
        transaction.on_commit(partial(sweep, release.study))
    release.refresh_from_db()


def sweep(study: Study) -> None:
    """Delete the bundles of withdrawn releases, and any that a job stored just before it died."""
    folder, names = f"releases/{study.id}", []
    with suppress(FileNotFoundError):
        names = default_storage.listdir(folder)[1]
    # Read in this order, a bundle that is being published is either a running job's or a release's.
    running = study.jobs.filter(kind=background.RELEASE.name, state=Job.State.RUNNING)
    on_the_way = tuple(f"{bundle_prefix(job)}{job.attempt}-" for job in running)
    withdrawn = dict(study.releases.values_list("bundle", "withdrawn"))
    for path in (f"{folder}/{name}" for name in names):
        if withdrawn[path] if path in withdrawn else not path.startswith(on_the_way):
            default_storage.delete(path)
