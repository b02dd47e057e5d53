"""Any model's rows as JSON Lines, the same from either database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import msgspec
from django.apps.registry import Apps
from django.db import connection, models
from django.db.models.functions import Cast

from annotation_app.domain.database import BATCH, values_sql

# Only this app's tables: sign-ins and their throttling need not outlive a restore.
APP = "annotation_app"
MOST_PARAMETERS = 30_000
AS_THEY_ARE = (
    models.BooleanField,
    models.CharField,
    models.FileField,
    models.FloatField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)
Model = type[models.Model]


def models_in(apps: Apps) -> dict[str, Model]:
    """By table. That leaves out only an account's groups and permissions, which Sluice does not use."""
    return {
        model._meta.db_table: model
        for model in apps.get_app_config(APP).get_models(include_auto_created=True)
        if all(field.related_model._meta.app_label == APP for field in _fields(model) if field.is_relation)
    }


def columns(model: Model) -> list[str]:
    return [field.column for field in _fields(model)]


def _fields(model: Model) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not getattr(field, "generated", False)]


def _rows_at_once(model: Model) -> int:
    is_bulky = any(isinstance(field, models.BinaryField) for field in _fields(model))
    return 1 if is_bulky else min(BATCH, MOST_PARAMETERS // len(_fields(model)))


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query sees one moment, and no writer waits. Django's own transactions lock SQLite."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # The first read fixes the moment.
            cursor.fetchall()
            yield
        finally:
            connection.connection.rollback()


def write(model: Model, out: IO[bytes]) -> int:
    """JSON travels as its text, which keeps SQL's null apart from JSON's."""
    selected = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in _fields(model)
    ]
    size, count, encoder = _rows_at_once(model), 0, msgspec.json.Encoder()
    rows = model._base_manager.order_by("pk").values_list(*selected).iterator(size)
    while batch := list(islice(rows, size)):
        out.write(encoder.encode_lines(batch))
        count += len(batch)
    return count


def load(model: Model, in_order: Sequence[str], lines: Iterable[bytes]) -> Iterator[int]:
    """Insert the rows, and yield how many went in at each step."""
    by_column = {field.column: field for field in _fields(model)}
    fields = [by_column[column] for column in in_order]
    converted = [
        (at, field)
        for at, field in enumerate(fields)
        if not isinstance(field.target_field if field.is_relation else field, AS_THEY_ARE)
    ]
    quote, rows = connection.ops.quote_name, map(msgspec.json.decode, lines)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, in_order))})"
    with connection.cursor() as cursor:
        database = cursor.db
        while batch := list(islice(rows, _rows_at_once(model))):
            for at, field in converted:
                for row in batch:
                    row[at] = field.get_db_prep_save(field.to_python(row[at]), database)
            values, parameters = values_sql(batch)
            cursor.execute(f"{insert} {values}", parameters)
            yield len(batch)


def skip_ids(model: Model, count: int) -> None:
    """New rows get ids at least this far past the highest."""
    table, last = model._meta.db_table, model._base_manager.aggregate(id=models.Max("pk", default=0))["id"]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last + count])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last + count])
