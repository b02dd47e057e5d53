"""Items as rows, and each one's labels with where they came from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import QuerySet

from annotation_app.domain.answers import as_text, decode_all
from annotation_app.domain.database import by_id, in_batches, published
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Study
from proxy_tasks.answers import IMPORTED, SOURCES, UNRESOLVED
from proxy_tasks.task import GoldSpec

if TYPE_CHECKING:
    import pyarrow as pa

Cells = dict[str, Any]


def active_items(study: Study) -> QuerySet[Item]:
    return published(Item, study.id).filter(status=Item.Status.ACTIVE)


def item_cells(study: Study, among: Sequence[int] | None = None) -> Iterator[tuple[int, Cells, Cells]]:
    """Each item's database id, its row of an item table, and its imported gold."""
    items = active_items(study) if among is None else by_id(Item, study.id, among)
    for batch in in_batches(items, "key", "text", *map(as_text, ("fields", "extra", "gold"))):
        ids, keys, texts, *documents = zip(*batch, strict=True)
        for item_id, key, text, fields, extra, gold in zip(
            ids, keys, texts, *map(decode_all, documents), strict=True
        ):
            yield item_id, {"id": key, "text": text, **fields, **extra}, gold


def gold_cells(
    study: Study, scores: "pa.Table", among: Sequence[int] | None = None
) -> Iterator[tuple[int, Cells, Cells]]:
    """Each item's database id, its row of an item table, and its labels with where they came from."""
    questions, scored_ids = task_of(study).gold_specs(), scores["item"].to_numpy()
    items = item_cells(study, among)
    while batch := list(islice(items, 10_000)):
        ids = [item_id for item_id, _, _ in batch]
        first, end = np.searchsorted(scored_ids, [ids[0], ids[-1] + 1])
        nearby = scores.slice(first, end - first).filter(np.isin(scored_ids[first:end], ids))
        computed = {row["item"]: row for row in nearby.to_pylist()}
        for item_id, cells, imported in batch:
            labels = computed.get(item_id) or {"answers": 0, "simulated": 0}
            yield item_id, cells, _with_sources(questions, labels, imported)


def _with_sources(questions: Sequence[GoldSpec], labels: Cells, imported: Cells) -> Cells:
    sources = set()
    for question in questions:
        column = f"{question.name}_source"
        if question.name in imported:
            labels |= dict.fromkeys(question.gold_columns)
            labels |= {question.name: imported[question.name], column: IMPORTED}
        labels[column] = labels.get(column) or UNRESOLVED
        if question.required or labels.get(question.name) is not None:
            sources.add(labels[column])
    labels["source"] = next((source for source in SOURCES if source in sources), UNRESOLVED)
    return labels
