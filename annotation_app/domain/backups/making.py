"""Backing up a site while it runs."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation_app.domain import audit
from annotation_app.domain.backups import archive, tables
from annotation_app.storage import every_name, explained
from proxy_tasks.errors import InputError


class Copy(NamedTuple):
    member: str
    size: int


def back_up(path: Path, report: Callable[[float], None] = lambda share: None) -> archive.Manifest:
    """Only its owner can read the file. An earlier backup is replaced only by a whole one, on disk."""
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            with archive.opened(path):
                pass
        except InputError:
            raise InputError(f"{path} exists, and is not a backup. Choose another name.") from None
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise InputError(f"{path} would be among the stored files, which it holds. Choose another folder.")
    try:
        with explained(), tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
                    manifest = _write(out, report)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
    audit.record(None, None, "backed up", "The whole site")
    return manifest


def _write(out: zipfile.ZipFile, report: Callable[[float], None]) -> archive.Manifest:
    # A file is stored before the row that names it, and deleted after. Copying them on both sides of
    # the snapshot's moment finds all that it names, and keeps the snapshot short.
    copies: dict[str, Copy] = {}
    _copy_files(out, copies)
    with tables.snapshot():
        manifest = archive.Manifest(
            archive.FORMAT, timezone.now(), sorted(MigrationRecorder(connection).applied_migrations()), {}, {}
        )
        _copy_files(out, copies)
        models = tables.models_in(apps)
        for number, (table, model) in enumerate(models.items()):
            report(number / len(models))
            with out.open(archive.table_member(table), "w", force_zip64=True) as member:
                manifest.tables[table] = archive.Table(tables.columns(model), tables.write(model, member))
    manifest.files = {name: copy.member for name, copy in copies.items()}
    out.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
    out.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
    return manifest


def _copy_files(out: zipfile.ZipFile, copies: dict[str, Copy]) -> None:
    for name in every_name():
        with suppress(FileNotFoundError):  # It has just been deleted.
            if name in copies and copies[name].size == default_storage.size(name):
                continue
            member = zipfile.ZipInfo(f"files/{len(out.filelist)}")  # Most are packed already.
            with default_storage.open(name) as source, out.open(member, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target)
            copies[name] = Copy(member.filename, member.file_size)
