"""Staging items and their published gold."""

import hashlib
import random
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from annotation_app.domain import people, slots
from annotation_app.domain.database import BATCH, insert_new, json_sql
from annotation_app.domain.importing.images import ImageSources
from annotation_app.domain.importing.staging import Staging
from annotation_app.models import Item, Study
from proxy_tasks import expectations
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.questions import Question
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.task import Preparer, Record

LONGEST_ID = 500
MOST_COLUMNS = 1000
USE_AS, EXPLANATION = GUIDE_COLUMNS = "use_as", "explanation"
SPLITS = {"training": "train", "development": "dev", "val": "dev", "valid": "dev", "validation": "dev"}
SPLITS |= {"devel": "dev", "testing": "test"}
_WORKER_COLUMN = re.compile(r"(mturk|amt|turk)?workerid|worker|prolific(p|participant)?id|participantid")


@lru_cache(maxsize=2 * MOST_COLUMNS)
def _names_workers(column: str) -> bool:
    return bool(_WORKER_COLUMN.fullmatch(re.sub("[^a-z]", "", column.lower())))


def _scalar_text(cells: dict[str, Any], column: str) -> str:
    if is_blank(cells.get(column)):
        lacking = f"there is no column called {column}; rename or map one of {', '.join(cells):.200}"
        raise InputError(f"{column} is empty" if column in cells else lacking)
    if isinstance(cells[column], list | dict):
        raise InputError(f"{column} should be text, not a list or an object")
    return str(cells[column])


@dataclass(slots=True)
class Draft:
    row: Row
    status: str
    key: str
    text: str
    fields: dict[str, Any]
    extra: dict[str, Any]
    gold: dict[str, Any]


class ItemStager:
    def __init__(self, staging: Staging, images: ImageSources) -> None:
        self.staging, self.images = staging, images
        self.study = staging.run.study
        self.understood = {"id", "text", *staging.task.item_columns, *staging.task.gold_in_items}
        self.shuffler = random.Random(f"{self.study.slug} {staging.epoch}")
        self.prepared = frozenset(staging.task.prepared_columns)
        self.labelled = [q for q in staging.task.questions() if q.name in staging.task.gold_in_items]
        self.added = 0
        self.last_prepared: list[Draft] = []

    def add(self, records: Sequence[Record]) -> None:
        drafts = []
        for kind, row in records:
            try:
                drafts.append(self._read(row, "proposed" if kind == "proposal" else "active"))
            except InputError as error:
                self.staging.refuse(row, error)
        keys = {draft.key for draft in drafts}
        stored = self.staging.find_items(keys, "id, epoch, status, text, fields, extra, gold")
        new: dict[str, Draft] = {}
        for draft in drafts:
            if draft.key in stored:
                item_id, epoch, status, text, *documents = stored[draft.key]
                known = Draft(draft.row, status, draft.key, text, *map(msgspec.json.decode, documents))
                self._repeat(draft, known, item_id if epoch < self.staging.epoch else None)
            elif draft.key in new:
                self._repeat(draft, new[draft.key], None)
            else:
                new[draft.key] = draft
        if new and not self.staging.problems:
            self._prepare([draft for draft in new.values() if not draft.fields.keys() & self.prepared])
        if rows := [self._database_row(draft) for draft in new.values()]:
            with self.staging.run.writing():
                insert_new(Item, "study_id, epoch, key, text, fields, extra, gold, status, seq, free", rows)

    def add_gold(self, rows: Sequence[Row]) -> None:
        stored = self.staging.find_items({row.cells["item"] for row in rows}, "id, epoch")
        staged = []
        for row in rows:
            try:
                if row.cells["item"] not in stored:
                    raise InputError(f"the study has no item “{row.cells['item']}”")
                gold = self._read_gold(row.cells, self.staging.task.questions())
            except InputError as error:
                self.staging.refuse(row, error)
                continue
            item_id, epoch = stored[row.cells["item"]]
            self.staging.counts["gold"] += 1
            self.staging.recount_later(item_id, epoch)
            if epoch == self.staging.epoch:
                staged.append((json_sql(gold), item_id))
            else:
                self.staging.changed_items.setdefault(item_id, {})["gold"] = gold
        if staged:
            with self.staging.run.writing() as queue:
                queue.cursor.executemany("UPDATE item SET gold = %s WHERE id = %s", staged)

    @staticmethod
    def _read_gold(cells: dict[str, Any], questions: Sequence[Question]) -> dict[str, Any]:
        given = [question for question in questions if not is_blank(cells.get(question.name))]
        return {question.name: parse_cell(cells, question.name, question.parse_gold) for question in given}

    @cached_property
    def _preparer(self) -> Preparer | None:
        from annotation_app.domain.workshop import StudyWorkshop  # Which imports items in its turn.

        return self.staging.task.preparer(StudyWorkshop(self.study, self.staging.run))

    def _prepare(self, drafts: Sequence[Draft]) -> None:
        if drafts and self.prepared and self._preparer:
            rows = [{"id": draft.key, "text": draft.text, **draft.fields} for draft in drafts]
            prepared = self._preparer(rows)
            earlier = self.last_prepared[len(self.last_prepared) + len(rows) - len(prepared) :]
            before = [dict(draft.fields) for draft in earlier]
            for draft, fields in zip([*earlier, *drafts], prepared, strict=True):
                draft.fields |= fields
                self.staging.columns |= dict.fromkeys(fields)
            self._restage([draft for draft, old in zip(earlier, before, strict=True) if draft.fields != old])
            self.last_prepared = [*self.last_prepared, *drafts][-BATCH:]

    def _restage(self, drafts: Sequence[Draft]) -> None:
        if rows := [(json_sql(draft.fields), self.study.id, draft.key) for draft in drafts]:
            with self.staging.run.writing() as queue:
                queue.cursor.executemany("UPDATE item SET fields = %s WHERE study_id = %s AND key = %s", rows)

    def _read(self, row: Row, status: str) -> Draft:
        cells, columns = row.cells, self.staging.columns
        if USE_AS in cells:
            if not is_blank(cells[USE_AS]):
                return self._read_guide(row)
            for_guides = {*GUIDE_COLUMNS, *self.staging.task.answer_columns}
            cells = {
                name: cell for name, cell in cells.items() if name not in for_guides or not is_blank(cell)
            }
        text = _scalar_text(cells, "text")
        fields = self.staging.task.read_fields(text, cells)
        others = {name: value for name, value in cells.items() if name not in self.understood}
        gold = self._read_gold(cells, self.labelled) if self.labelled else {}
        for name in (*fields, *gold, *others):
            columns[name] = None
        if len(columns) > MOST_COLUMNS:
            raise InputError(f"a study's items have at most {MOST_COLUMNS:,} columns between them")
        extra = {name: self._keep(name, value) for name, value in others.items() if value not in (None, "")}
        return self._draft(row, status, text, fields, extra, gold)

    def _read_guide(self, row: Row) -> Draft:
        cells, task = row.cells, self.staging.task
        use = str(cells[USE_AS]).strip().lower()
        if use not in Item.GUIDES:
            raise InputError(f"{USE_AS} is “{use:.60}”; it can be {', '.join(Item.GUIDES)} or empty")
        text = _scalar_text(cells, "text")
        fields = task.read_fields(text, cells)
        extra = {} if is_blank(cells.get(EXPLANATION)) else {EXPLANATION: _scalar_text(cells, EXPLANATION)}
        return self._draft(row, use, text, fields, extra, expectations.read(task, cells, fields))

    def _draft(
        self,
        row: Row,
        status: str,
        text: str,
        fields: dict[str, Any],
        extra: dict[str, Any],
        gold: dict[str, Any],
    ) -> Draft:
        if "id" in row.cells:
            key = _scalar_text(row.cells, "id").strip()
        else:  # Derived from the content, so that importing the file again adds nothing.
            key = hashlib.sha256(json_sql([text, fields, extra]).encode()).hexdigest()[:12]
        if len(key) > LONGEST_ID:
            raise InputError(f"the id is longer than {LONGEST_ID} characters")
        if "image" in fields:
            self.images.attach(self.staging, fields["image"])
        return Draft(row, status, key, text, fields, extra, gold)

    def _keep(self, column: str, value: Any) -> Any:
        if column == "split":
            split = str(value).strip().lower()
            return SPLITS.get(split, split)
        return people.pseudonym(self.study, str(value).strip()) if _names_workers(column) else value

    def _repeat(self, draft: Draft, known: Draft, earlier_id: int | None) -> None:
        """An id seen before: in an earlier import if `earlier_id` is given, and otherwise in this one."""
        columns = (draft.fields.keys() | known.fields.keys()) - self.prepared
        differing = [name for name in sorted(columns) if draft.fields.get(name) != known.fields.get(name)]
        differing = ["text"] if draft.text != known.text else differing
        before = known.extra | known.gold
        same_rest = all(
            _same_cell(before.get(name), value) for name, value in (draft.extra | draft.gold).items()
        )
        was_guide = known.status in Item.GUIDES or (known.status == Item.Status.DROPPED and bool(known.gold))
        if was_guide != (draft.status in Item.GUIDES):
            differing = differing or [USE_AS]
        elif was_guide:
            same_rest = same_rest and draft.status == known.status
        if same_rest and not differing:
            self.staging.counts["items_known"] += 1
        elif not earlier_id:
            self.staging.refuse(draft.row, f"an earlier row has the id “{draft.key}” too, with other content")
        elif differing:
            self.staging.refuse(
                draft.row, f"the study already has an item “{draft.key}”, with another {differing[0]}"
            )
        else:
            self.staging.changed_items[earlier_id] = {
                "extra": known.extra | draft.extra,
                "gold": draft.gold if was_guide else known.gold | draft.gold,
                **({"status": draft.status} if was_guide else {}),
            }
            self.staging.counts["items_updated"] += 1
        if earlier_id and draft.gold:
            self.staging.earlier_to_recount.add(earlier_id)

    def _database_row(self, draft: Draft) -> tuple[Any, ...]:
        self.added += 1
        if self.added > slots.MOST_NEW_ITEMS:
            raise InputError(f"One import adds at most {slots.MOST_NEW_ITEMS:,} items.")
        is_active = draft.status == "active"
        self.staging.counts["items" if is_active else draft.status] += 1
        shuffled = self.study.order == Study.Order.SHUFFLED
        shuffle = self.shuffler.getrandbits(slots.SHUFFLE_BITS) if shuffled else 0
        seq = slots.staged_seq(self.staging.epoch, shuffle, self.added)
        content = draft.key, draft.text, json_sql(draft.fields), json_sql(draft.extra), json_sql(draft.gold)
        free = self.study.redundancy if is_active and not draft.gold else 0
        return self.study.id, self.staging.epoch, *content, draft.status, seq, free


def _same_cell(stored: Any, given: Any) -> bool:
    """A CSV export spells a JSON value as text, and importing it again must change nothing."""
    if stored == given or stored is None or isinstance(stored, str) or not isinstance(given, str):
        return bool(stored == given)
    with suppress(msgspec.DecodeError, RecursionError):
        return bool(msgspec.json.decode(given) == stored)
    return False
