"""Finding the item that an answer is about, when its row has no id for it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from annotation_app.domain.database import BATCH, by_id, in_batches
from annotation_app.models import Item
from proxy_tasks.corpora.batch_results import ABOUT
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import is_blank
from proxy_tasks.task import Task


def _plain(value: Any) -> str:
    return " ".join(str("" if value is None else value).split())


class ItemFinder:
    def __init__(self, study_id: int, task: Task) -> None:
        self.study_id, self.task = study_id, task
        self.items = Item.objects.filter(study_id=study_id)

    def with_keys(self, rows: Sequence[Row], refuse: Callable[[Row, InputError], None]) -> list[Row]:
        """The rows, each with its item's id. Those whose item is unknown or in doubt are refused."""
        derived = {row.cells["item"] for row in rows if ABOUT in row.cells}
        lost = derived and derived - set(self.items.filter(key__in=derived).values_list("key", flat=True))
        sought = [row for row in rows if ABOUT in row.cells and row.cells["item"] in lost]
        if not sought:
            return list(rows)
        namesakes = self._with_texts({_plain(row.cells[ABOUT].get("text")) for row in sought})
        refused = set()
        for row in sought:
            about = row.cells[ABOUT]
            try:
                row.cells["item"] = self._choose(about, namesakes[_plain(about.get("text"))])
            except InputError as error:
                refuse(row, error)
                refused.add(id(row))
        return [row for row in rows if id(row) not in refused]

    @cached_property
    def _ids_by_hash(self) -> dict[int, list[int]]:
        """Texts have no index, so they are all read, once."""
        found = defaultdict(list)
        for batch in in_batches(self.items, "text"):
            for item_id, text in batch:
                found[hash(_plain(text))].append(item_id)
        return found

    def _with_texts(self, texts: set[str]) -> dict[str, list[Item]]:
        ids = [item_id for text in texts for item_id in self._ids_by_hash.get(hash(text), ())]
        found = defaultdict(list)
        for start in range(0, len(ids), BATCH):
            for item in by_id(Item, self.study_id, ids[start : start + BATCH]):
                found[_plain(item.text)].append(item)
        return found

    def _choose(self, about: Mapping[str, Any], namesakes: list[Item]) -> str:
        if "text" not in about:
            raise InputError(
                "no item has these inputs; import the file as items first, or map an input to item or text"
            )
        found = [item for item in namesakes if self._has_fields(item, about)]
        if len(found) > 1:
            found = [
                item
                for item in found
                if all(_plain(item.extra[name]) == _plain(about[name]) for name in item.extra.keys() & about)
            ] or found
        shown = f"“{about['text']!s:.60}”"
        if not found:
            marked = " marked in this way" * bool(namesakes)
            raise InputError(f"the study has no item with the text {shown}{marked}; import the items first")
        if len(found) > 1:
            raise InputError(f"{len(found)} items have the text {shown}; map the column of their ids to item")
        return found[0].key

    def _has_fields(self, item: Item, about: Mapping[str, Any]) -> bool:
        if all(is_blank(about.get(column)) for column in self.task.item_columns):
            return True
        fields = self.task.read_fields(item.text, about)
        return all(item.fields.get(name) == value for name, value in fields.items())
