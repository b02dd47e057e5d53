"""Transactions and locks that behave alike on SQLite and PostgreSQL."""

import fcntl
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F, Model, QuerySet
from django.db.models.lookups import Exact

from annotation_app.models import Queue

M = TypeVar("M", bound=Model)
BATCH = 1000
_writing_thread = threading.Lock()


@cache
def _lock_file(name: str) -> int:
    return os.open(settings.HOME / f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o600)


@contextmanager
def _between_processes(name: str) -> Iterator[None]:
    fcntl.flock(_lock_file(name), fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(_lock_file(name), fcntl.LOCK_UN)


@contextmanager
def _turn_to_write() -> Iterator[None]:
    with _writing_thread, ExitStack() as held:
        # Whoever is next holds the gate, so a job that writes batch after batch cannot keep pushing in.
        with _between_processes("gate"):
            held.enter_context(_between_processes("write"))
        yield


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that writes. SQLite makes writers sleep and retry, so they queue here instead."""
    must_queue = connection.vendor == "sqlite" and not connection.in_atomic_block
    with ExitStack() as turn:
        if must_queue:
            turn.enter_context(_turn_to_write())
        with transaction.atomic():
            if must_queue:  # Before whatever else follows the commit, such as waking a worker.
                transaction.on_commit(turn.close)
            yield


@contextmanager
def without_waiting_for_disk() -> Iterator[None]:
    """For commits that mean nothing until a later one, which flushes them too."""
    is_sqlite = connection.vendor == "sqlite"
    relax = "PRAGMA synchronous=NORMAL" if is_sqlite else "SET synchronous_commit=off"
    restore = "PRAGMA synchronous=FULL" if is_sqlite else "RESET synchronous_commit"
    with connection.cursor() as cursor:
        cursor.execute(relax)
        try:
            yield
        finally:
            cursor.execute(restore)


def drop_old_pages() -> None:
    """SQLite's log keeps what a commit replaced. A slow reader, such as a backup, is not awaited."""
    if connection.vendor == "sqlite":
        with _turn_to_write(), connection.cursor() as cursor:
            (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout=1000")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout={usual:d}")


@contextmanager
def _between_machines() -> Iterator[None]:
    if connection.vendor == "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('sluice'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('sluice'))")


def migrate_if_needed() -> None:
    with _between_processes("migrate"), _between_machines():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def published(model: type[M], study_id: int) -> QuerySet[M]:
    """A study's rows so far. The epoch is fixed now, so an import that ends meanwhile is not half seen."""
    epoch = Queue.objects.values_list("epoch", flat=True).get(study_id=study_id)
    return model._default_manager.filter(study_id=study_id, epoch__lte=epoch)


def by_id(model: type[M], study_id: int, ids: Iterable[int]) -> QuerySet[M]:
    """These rows, if they are the study's. The sum keeps SQLite from scanning the study's index."""
    return model._default_manager.filter(Exact(F("study_id") + 0, study_id), id__in=ids)


def in_batches(rows: QuerySet[Any], *columns: Any, size: int = 10 * BATCH) -> Iterator[list[tuple[Any, ...]]]:
    """Tuples of (id, *columns) in id order. Each batch is its own query, so no cursor stays open."""
    last = 0
    while batch := list(rows.filter(id__gt=last).order_by("id").values_list("id", *columns)[:size]):
        yield batch
        if len(batch) < size:
            return
        last = batch[-1][0]


def one_row(sql: str, *parameters: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()


def values_sql(rows: Sequence[Sequence[Any]]) -> tuple[str, list[Any]]:
    """A VALUES list and its parameters."""
    row = f"({','.join(['%s'] * len(rows[0]))})"
    return "VALUES " + ",".join([row] * len(rows)), list(chain.from_iterable(rows))


def insert_new(model: type[Model], columns: str, rows: Sequence[Sequence[Any]]) -> None:
    """Insert rows already in database form, several times faster than `bulk_create`."""
    if rows:
        values, parameters = values_sql(rows)
        with connection.cursor() as cursor:
            table = model._meta.db_table
            cursor.execute(f"INSERT INTO {table} ({columns}) {values} ON CONFLICT DO NOTHING", parameters)


def json_sql(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def time_sql(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)
