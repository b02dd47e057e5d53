"""Items as rows, and each one's labels with where they came from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from django.db.models import QuerySet

from annotation_app.domain.answers import as_text, decode_all
from annotation_app.domain.database import by_id, in_batches, published
from annotation_app.domain.tasks import task_of
from annotation_app.models import Decision, Item, Study
from proxy_tasks.answers import ADJUDICATED, IMPORTED, SOURCES, UNRESOLVED
from proxy_tasks.doubt import RANKING
from proxy_tasks.task import GoldSpec

if TYPE_CHECKING:
    import pyarrow as pa

Cells = dict[str, Any]
Imported = dict[str, list[int]]
"""The items that have published gold, for each label."""
PRECEDENCE = (UNRESOLVED, ADJUDICATED, *(one for one in SOURCES if one not in (UNRESOLVED, ADJUDICATED)))
"""An item's source is the first of these that any of its labels has."""


def active_items(study: Study) -> QuerySet[Item]:
    return published(Item, study.id).filter(status=Item.Status.ACTIVE)


def item_cells(study: Study, among: Sequence[int] | None = None) -> Iterator[tuple[int, Cells, Cells]]:
    """Each item's database id, its row of an item table, and its imported gold."""
    items = active_items(study) if among is None else by_id(Item, study.id, among)
    decode = msgspec.json.decode  # A row at a time, since a batch of nested cells keeps the collector busy.
    for batch in in_batches(items, "key", "text", *map(as_text, ("fields", "extra", "gold"))):
        for item_id, key, text, fields, extra, gold in batch:
            yield item_id, {"id": key, "text": text, **decode(fields), **decode(extra)}, decode(gold)


def imported_ids(study: Study) -> Imported:
    found: Imported = {}
    for batch in in_batches(active_items(study).exclude(gold={}), as_text("gold")):
        ids, texts = zip(*batch, strict=True)
        for item_id, gold in zip(ids, decode_all(texts), strict=True):
            for name in gold:
                found.setdefault(name, []).append(item_id)
    return found


def gold_cells(
    study: Study, scores: "pa.Table", among: Sequence[int] | None = None
) -> Iterator[tuple[int, Cells, Cells]]:
    """Each item's database id, its row of an item table, and its labels with where they came from."""
    questions, scored_ids = task_of(study).gold_specs(), scores["item"].to_numpy()
    scores = scores.select([name for name in scores.column_names if not name.startswith(RANKING)])
    items = item_cells(study, among)
    while batch := list(islice(items, 10_000)):
        ids = [item_id for item_id, _, _ in batch]
        first, end = np.searchsorted(scored_ids, [ids[0], ids[-1] + 1])
        nearby = scores.slice(first, end - first).filter(np.isin(scored_ids[first:end], ids))
        computed = {row["item"]: row for row in nearby.to_pylist()}
        which = {"item__id__range": (ids[0], ids[-1])} if among is None else {"item__in": ids}
        decided: dict[int, Cells] = {}
        standing = Decision.objects.filter(study=study, undone=None, **which)
        for item_id, name, value in standing.values_list("item", "question", "value"):
            decided.setdefault(item_id, {})[name] = value
        for item_id, cells, imported in batch:
            labels = computed.get(item_id) or {"answers": 0, "simulated": 0}
            yield item_id, cells, _with_sources(questions, labels, imported, decided.get(item_id, {}))


def _with_sources(questions: Sequence[GoldSpec], labels: Cells, imported: Cells, decided: Cells) -> Cells:
    sources = set()
    for question in questions:
        column = f"{question.name}_source"
        given, source = (decided, ADJUDICATED) if question.name in decided else (imported, IMPORTED)
        if question.name in given:  # The other columns describe the label that the answers gave.
            labels |= dict.fromkeys(question.gold_columns)
            labels |= {question.name: given[question.name], column: source}
        if not labels.get(column) or (
            given is imported and labels.get(question.name) in (None, question.no_label)
        ):
            labels[column] = UNRESOLVED
        if question.required or labels[column] != UNRESOLVED:
            sources.add(labels[column])
    labels["source"] = next((source for source in PRECEDENCE if source in sources), UNRESOLVED)
    return labels
