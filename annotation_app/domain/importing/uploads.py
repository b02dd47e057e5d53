"""Uploaded files, which are kept from their preview until their import."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from annotation_app.domain import background
from annotation_app.models import Job
from proxy_tasks.errors import InputError

What = Literal["items", "answers", "corpus"]
FOLDER = "uploads"
ABANDONED_AFTER = timedelta(hours=12)


class Upload(NamedTuple):
    """Plain values, so that a session can hold it."""

    what: What
    files: Sequence[Sequence[str]]
    """Each file's name, and where it is stored."""

    @property
    def id(self) -> str:
        return self.files[0][1].rpartition("/")[2]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.files]


def receive(what: What, files: Sequence[UploadedFile]) -> Upload:
    names = [str(file.name) for file in files]
    if not names:
        raise InputError("Choose a file to import.")
    if len(set(names)) < len(names):
        raise InputError("Two of the files have the same name. Rename one.")
    discard_abandoned()
    stored = [default_storage.save(f"{FOLDER}/{uuid.uuid4().hex}", file) for file in files]
    return Upload(what, list(zip(names, stored, strict=True)))


def is_kept(upload: Upload) -> bool:
    return all(default_storage.exists(stored) for _, stored in upload.files)


def discard(upload: Upload) -> None:
    for _, stored in upload.files:
        default_storage.delete(stored)


def of_job(arguments: dict[str, Any]) -> Upload:
    return Upload(arguments["what"], arguments.get("uploads", ()))


def discard_abandoned() -> None:
    """Delete the old uploads that no import is waiting for."""
    old, limit = set(), timezone.now() - ABANDONED_AFTER
    for name in default_storage.listdir(FOLDER)[1] if default_storage.exists(FOLDER) else ():
        with suppress(FileNotFoundError):  # Its import has just ended.
            if default_storage.get_modified_time(f"{FOLDER}/{name}") < limit:
                old.add(f"{FOLDER}/{name}")
    if old:
        jobs = Job.objects.filter(kind=background.IMPORT.name, state__in=background.UNFINISHED)
        for stored in old - {stored for job in jobs for _, stored in of_job(job.arguments).files}:
            default_storage.delete(stored)
