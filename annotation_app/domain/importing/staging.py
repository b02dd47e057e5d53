"""The state of an import in progress."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from annotation_app.domain.background import Run
from annotation_app.models import StoredFile
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.task import Task

MOST_PROBLEMS = 20


@dataclass
class Staging:
    run: Run
    task: Task
    epoch: int
    """The epoch of its new rows, one past the study's."""
    columns: dict[str, None]
    """The study's item columns, in order."""
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    # Changes to rows that are already visible wait for the transaction that publishes the import.
    changed_items: dict[int, dict[str, Any]] = field(default_factory=dict)
    changed_answers: dict[int, dict[str, Any]] = field(default_factory=dict)
    verdicts: dict[int, bool | None] = field(default_factory=dict)
    """The new `Answer.approved` of those whose review has changed."""
    new_to_recount: set[int] = field(default_factory=set)
    earlier_to_recount: set[int] = field(default_factory=set)

    @property
    def study_id(self) -> int:
        return self.run.job.study_id

    def refuse(self, row: Row, error: InputError | str) -> None:
        self.problems.append(f"{row.place}: {error}")

    def recount_later(self, item_id: int, epoch: int) -> None:
        (self.new_to_recount if epoch == self.epoch else self.earlier_to_recount).add(item_id)

    def store(self, kind: str, name: str, digest: str, content: File) -> None:
        path = default_storage.save(f"{kind}s/{self.study_id}/{digest}", content)
        with self.run.writing():
            row = {"study_id": self.study_id, "epoch": self.epoch, "kind": kind, "name": name}
            StoredFile.objects.create(**row, digest=digest, file=path)

    def find_items(self, keys: Collection[str], columns: str) -> dict[str, tuple[Any, ...]]:
        """Columns of the study's items by key, this import's included."""
        if not keys:
            return {}
        marks = ",".join(["%s"] * len(keys))
        with connection.cursor() as cursor:
            sql = f"SELECT key, {columns} FROM item WHERE study_id = %s AND key IN ({marks})"
            cursor.execute(sql, [self.study_id, *keys])
            return {row[0]: row[1:] for row in cursor.fetchall()}
