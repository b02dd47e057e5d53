"""Putting a backup in place of this site, in one transaction."""

import hashlib
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotation_app import home
from annotation_app.domain import accounts, audit, background, holds, page_shelf
from annotation_app.domain.backups import archive, tables
from annotation_app.models import Assignment, Job, Lease, Study, User
from annotation_app.storage import every_name, explained
from proxy_tasks.errors import InputError

# Open pages hold the ids of these. One given out after the backup must never come to mean something else,
# so ids skip more than any site could have used in the time since.
MOST_IDS_A_SECOND = {Lease: 10_000, Assignment: 500}
STOP_FIRST = "Sluice is running on this data. Stop it, with its workers, and then restore."


class Restored(NamedTuple):
    manifest: archive.Manifest
    held_batches: int


def restore(
    path: Path, *, overwrite: bool = False, report: Callable[[float], None] = lambda share: None
) -> Restored:
    with archive.opened(path) as (source, manifest), home.to_itself(settings.HOME, STOP_FIRST), explained():
        key = source.read(archive.SECRET_KEY).decode()
        _check(path, source, manifest, key, overwrite)
        with _one_transaction():
            _load(source, manifest, report)
            held = _take_up(manifest)
            _put_files(source, manifest, overwrite)
        home.store_secret_key(settings.HOME, key)
        page_shelf.clear()
        for name in set(every_name()) - set(manifest.files) if overwrite else ():
            default_storage.delete(name)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    return Restored(manifest, held)


def _check(
    path: Path, source: zipfile.ZipFile, manifest: archive.Manifest, key: str, overwrite: bool
) -> None:
    if not overwrite and _has_data():
        raise InputError(
            "This site has studies or accounts already. Add --overwrite to replace them all, or restore "
            "into another SLUICE_HOME or database."
        )
    if connection.vendor == "postgresql" and _others_are_connected():
        raise InputError(STOP_FIRST)
    if os.environ.get("SLUICE_SECRET_KEY", "").strip() not in ("", key):
        raise InputError(
            "Links and pseudonyms depend on the backup's secret key, and SLUICE_SECRET_KEY is another. "
            f"Set it to what `unzip -p {path} {archive.SECRET_KEY}` prints, or unset it."
        )
    known = MigrationExecutor(connection).loader
    replaced = {old for migration in known.replacements.values() for old in migration.replaces}
    if set(manifest.migrations) - set(known.graph.nodes) - replaced:
        raise InputError(f"{path} was made by a newer Sluice. Upgrade this one first.")
    members = {*manifest.files.values(), *map(archive.table_member, manifest.tables)}
    if broken := min(members - set(source.namelist()), default=None) or source.testzip():
        raise InputError(f"{path} is damaged, at {broken}. Nothing was changed.")


def _has_data() -> bool:
    """A site that has only been started has one account, which is waiting for its password."""
    is_new = not User.objects.exists() or (User.objects.count() == 1 and accounts.admin_awaiting_password())
    return Study.objects.exists() or not is_new


def _others_are_connected() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
               AND application_name = 'sluice' AND pid != pg_backend_pid()"""
        )
        return cursor.fetchone() is not None


@contextmanager
def _one_transaction() -> Iterator[None]:
    """SQLite changes its schema only while foreign keys are off, and turns them off only outside of one."""
    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
    except (DataError, IntegrityError) as error:
        raise InputError(f"This database refused the backup, so nothing was changed: {error}") from None
    except OSError as error:
        raise InputError(f"The stored files cannot be written ({error.strerror}).") from None


def _load(source: zipfile.ZipFile, manifest: archive.Manifest, report: Callable[[float], None]) -> None:
    """Build the tables as they were when the backup was made, fill them, and migrate them to today's."""
    ours = {*connection.introspection.django_table_names(), "django_migrations"}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for name in ours & set(connection.introspection.table_names()):
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(name)}{cascade}")
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, set(manifest.migrations)
    latest = [node for node in sorted(applied & set(graph.nodes)) if _is_last(graph, node, applied)]
    models = tables.models_in(executor.migrate(latest).apps)
    shapes = {name: sorted(tables.columns(model)) for name, model in models.items()}
    if shapes != {name: sorted(table.columns) for name, table in manifest.tables.items()}:
        raise InputError("The backup's tables are not those of any version of Sluice that this one knows.")
    done, total = 0, sum(table.rows for table in manifest.tables.values())
    for name, table in manifest.tables.items():
        with source.open(archive.table_member(name)) as lines:
            for rows in tables.load(models[name], table.columns, lines):
                done += rows
                report(done / total)
    if done != total:
        raise InputError(f"The backup should hold {total:,} rows, and has {done:,}. Nothing was changed.")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    call_command("migrate", verbosity=0, skip_checks=True)


def _is_last(graph: Any, node: tuple[str, str], applied: set[tuple[str, str]]) -> bool:
    return not any(child.key in applied for child in graph.node_map[node].children)


def _take_up(manifest: archive.Manifest) -> int:
    """Allow for whatever has happened since the backup was made."""
    seconds = max(int((timezone.now() - manifest.made).total_seconds()), 0) + 60
    for model, rate in MOST_IDS_A_SECOND.items():
        tables.skip_ids(model, rate * seconds)
    Job.objects.filter(state=Job.State.RUNNING).update(touched=timezone.now() - 2 * background.STALLED_AFTER)
    background.revive_stalled()
    audit.record(None, None, "restored", f"From a backup of {manifest.made:%Y-%m-%d %H:%M} UTC")
    return holds.hold_all(manifest.made)


def _put_files(source: zipfile.ZipFile, manifest: archive.Manifest, overwrite: bool) -> None:
    """Files that take another's place go last, so that a failure before them harms nothing."""
    clashing = {}
    for name, member in manifest.files.items():
        if not default_storage.exists(name):
            _put_file(source, member, name)
        elif _digest(default_storage.open(name)) != _digest(source.open(member)):
            clashing[name] = member
    if clashing and not overwrite:
        raise InputError(
            f"The storage has another file called {min(clashing)}. Add --overwrite to replace it."
        )
    for name, member in clashing.items():
        default_storage.delete(name)
        _put_file(source, member, name)


def _put_file(source: zipfile.ZipFile, member: str, name: str) -> None:
    with source.open(member) as content:
        default_storage.save(name, File(content))


def _digest(file: Any) -> bytes:
    digest = hashlib.sha256()
    with file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.digest()
