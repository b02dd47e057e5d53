"""Staging answers that were collected elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.utils import timezone

from annotation_app.domain import people
from annotation_app.domain.database import BATCH, by_id, insert_new, json_sql, time_sql, values_sql
from annotation_app.domain.importing.finding import ItemFinder
from annotation_app.domain.importing.naming import Roster
from annotation_app.domain.importing.staging import Staging
from annotation_app.models import Annotator, Answer, Study
from proxy_tasks.corpora.batch_results import APPROVED, REJECTED
from proxy_tasks.corpora.cells import parse_yes_no
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import is_blank, parse_cell

Pair = tuple[int, int]


def _flag(row: Row, column: str) -> bool:
    return not is_blank(row.cells.get(column)) and parse_cell(row.cells, column, parse_yes_no)


class Stored(NamedTuple):
    id: int
    epoch: int
    value: dict[str, Any]
    approved: bool | None


@dataclass(slots=True)
class Draft:
    row: Row
    item_id: int
    value: dict[str, Any]
    simulated: bool
    surplus: bool
    approved: bool

    def over(self, earlier: dict[str, Any], side_columns: set[str]) -> dict[str, Any]:
        """Its value in place of an earlier one, keeping the questions that its file has no column for."""
        kept = {name: value for name, value in earlier.items() if name not in self.row.cells}
        if kept | self.value != earlier:  # A confidence was about the answer that this replaces.
            kept = {name: value for name, value in kept.items() if name not in side_columns}
        return kept | self.value


class AnswerStager:
    def __init__(self, staging: Staging) -> None:
        self.staging, self.side_columns = staging, staging.task.side_columns
        self.roster = Roster(staging)
        self.earlier_answers_seen: set[int] = set()
        self.finder = ItemFinder(staging.study_id, staging.task)
        self.cleaned: dict[str, dict[str, Any]] = {}
        self.rejected: list[tuple[int, str, dict[str, Any]]] = []
        self.respelt: dict[Pair, str] = {}
        """The answers whose row had another spelling of the name than this import's first."""

    def add(self, rows: Sequence[Row]) -> None:
        if rows and self.staging.run.study.state == Study.State.CLOSED:
            raise InputError("This study is closed, so its answers cannot change. Reopen it first.")
        accepted = [row for row in rows if REJECTED not in row.cells]
        self._note_rejected([row for row in rows if REJECTED in row.cells])
        drafts = self._read_all(self.finder.with_keys(accepted, self.staging.refuse))
        if not drafts:
            return
        self.roster.meet({draft.row.cells["annotator"]: draft.simulated for draft in drafts})
        met = self.roster.met
        pairs = [(draft.item_id, met[draft.row.cells["annotator"]].id) for draft in drafts]
        stored = self._find_answers(pairs)
        new: dict[Pair, Draft] = {}
        restaged: dict[int, dict[str, Any]] = {}
        for pair, draft in zip(pairs, drafts, strict=True):
            name = draft.row.cells["annotator"]
            if draft.simulated and not met[name].simulated:
                self.staging.refuse(draft.row, "this answer is simulated, but its annotator's others are not")
            elif pair in new:
                self._count_repeat(draft, pair)
                draft.value = draft.over(new[pair].value, self.side_columns)
                draft.approved |= new[pair].approved and draft.value == new[pair].value
                new[pair] = draft
            elif pair not in stored:
                new[pair] = draft
            elif (answer := stored[pair]).epoch == self.staging.epoch:
                self._count_repeat(draft, pair)
                before = restaged.get(answer.id, answer.value)
                restaged[answer.id] = draft.over(before, self.side_columns)
                self._note_verdict(draft, answer, is_changed=restaged[answer.id] != before)
            else:
                self._meet_earlier_answer(draft, pair, answer)
            if name != self.roster.first_spellings[pair[1]]:
                self.respelt[pair] = name
        self.staging.counts["answers"] += len(new)
        self._write(new, restaged)

    def _count_repeat(self, draft: Draft, pair: Pair) -> None:
        self.staging.counts["repeats"] += 1
        self._refuse_if_respelt(draft, self.respelt.get(pair, self.roster.first_spellings[pair[1]]))

    def _refuse_if_respelt(self, draft: Draft, before: str) -> None:
        name = draft.row.cells["annotator"]
        if name != before and name.casefold() == before.casefold():
            self.staging.refuse(
                draft.row,
                f"“{before}” and “{name}” differ only in letter case, and this item has two answers "
                "from them; spell the names alike if they are one person, or rename one if they are two",
            )

    def _note_verdict(self, draft: Draft, stored: Stored, *, is_changed: bool) -> None:
        """A verdict was about the value that it came with."""
        verdicts = self.staging.verdicts
        before = verdicts.get(stored.id, stored.approved)
        verdict = True if draft.approved else None if is_changed else before
        if verdict is not before:
            verdicts[stored.id] = verdict
            self.staging.counts["accepted_again"] += before is False

    def _note_rejected(self, rows: Sequence[Row]) -> None:
        self.staging.counts["rejected"] += len(rows)
        found = self.finder.with_keys(rows, lambda row, error: None)
        items = self.staging.find_items({row.cells["item"] for row in found}, "id, fields")
        for row in found:
            if item := items.get(row.cells["item"]):
                with suppress(InputError):  # What cannot be read was never imported.
                    value = self._clean(row.cells, msgspec.json.decode(item[1]))
                    self.rejected.append((item[0], row.cells["annotator"], value))

    def finish(self) -> None:
        """Set aside the stored answers that were rejected, in whatever order the rows came."""
        verdicts = self.staging.verdicts
        for start in range(0, len(self.rejected), BATCH):
            rejected = {
                (item_id, person.id): value
                for item_id, name, value in self.rejected[start : start + BATCH]
                if value and (person := self.roster.find(name))
            }
            for pair, answer in self._find_answers(list(rejected)).items():
                # One with another value, or that was approved, came from another of their assignments.
                value = self.staging.changed_answers.get(answer.id, answer.value)
                is_same = all(value.get(name) == given for name, given in rejected[pair].items())
                if answer.epoch and is_same and verdicts.get(answer.id, answer.approved) is None:
                    verdicts[answer.id] = False
                    self.staging.counts["rejected_known"] += 1

    def _read_all(self, rows: Sequence[Row]) -> list[Draft]:
        items = self.staging.find_items({row.cells["item"] for row in rows}, "id, epoch, status, fields")
        drafts = []
        for row in rows:
            try:
                item_id, fields = self._item_of(row, items)
                if value := self._clean(row.cells, fields):
                    flags = _flag(row, "simulated"), _flag(row, "surplus"), APPROVED in row.cells
                    drafts.append(Draft(row, item_id, value, *flags))
                else:
                    self.staging.counts["blank"] += 1
            except InputError as error:
                self.staging.refuse(row, error)
        return drafts

    def _clean(self, cells: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        """Most rows repeat another's answer, which is checked once unless its meaning depends on the item."""
        task = self.staging.task
        if task.inferred or task.ask(fields) is not task.asked:
            return task.clean_imported(cells, fields)
        typed = repr({**cells, "item": None, "annotator": None})
        if typed not in self.cleaned:
            if len(self.cleaned) > BATCH:
                self.cleaned.clear()
            self.cleaned[typed] = task.clean_imported(cells, fields)
        return self.cleaned[typed]

    def _item_of(self, row: Row, items: dict[str, tuple[Any, ...]]) -> tuple[int, dict[str, Any]]:
        key, annotator = row.cells["item"], row.cells["annotator"]
        if not key or not annotator:
            raise InputError(f"{'annotator' if key else 'item'} is empty")
        if len(annotator) > people.LONGEST_NAME:
            raise InputError(f"the annotator's name is longer than {people.LONGEST_NAME} characters")
        if key not in items:
            raise InputError(f"the study has no item “{key:.80}”; import the items first")
        item_id, epoch, status, fields = items[key]
        if status != "active":
            raise InputError(f"the item “{key}” is {status}, and takes no answers")
        self.staging.recount_later(item_id, epoch)
        return item_id, msgspec.json.decode(fields)

    def _find_answers(self, pairs: Sequence[Pair]) -> dict[Pair, Stored]:
        if not pairs:
            return {}
        values, parameters = values_sql(list(set(pairs)))
        with connection.cursor() as cursor:
            cursor.execute(
                f"""WITH wanted (item_id, annotator_id) AS ({values})
                    SELECT item_id, annotator_id, id, epoch, value, approved
                    FROM wanted JOIN answer USING (item_id, annotator_id)""",
                parameters,
            )
            return {
                row[:2]: Stored(
                    row[2], row[3], msgspec.json.decode(row[4]), None if row[5] is None else bool(row[5])
                )
                for row in cursor.fetchall()
            }

    def _meet_earlier_answer(self, draft: Draft, pair: Pair, earlier: Stored) -> None:
        changed, counts = self.staging.changed_answers, self.staging.counts
        answer_id, epoch, stored, _ = earlier
        if answer_id in self.earlier_answers_seen:
            self._count_repeat(draft, pair)
            counts["answers_known"] -= answer_id not in changed
        self.earlier_answers_seen.add(answer_id)
        before = changed.pop(answer_id, stored)
        value = draft.over(before, self.side_columns)
        if epoch:
            self._note_verdict(draft, earlier, is_changed=value != before)
        if value == stored:
            counts["answers_known"] += 1
        elif epoch == 0:
            name = draft.row.cells["annotator"]
            self.staging.refuse(
                draft.row,
                f"“{name}” gave another answer in the browser; if this is someone else, rename them",
            )
        else:
            self._refuse_if_respelt(draft, self.roster.met[draft.row.cells["annotator"]].name)
            changed[answer_id] = value

    def _write(self, new: dict[Pair, Draft], restaged: dict[int, dict[str, Any]]) -> None:
        study_id, epoch, now = self.staging.study_id, self.staging.epoch, time_sql(timezone.now())
        rows = [
            (study_id, epoch, *pair, json_sql(draft.value), draft.surplus, draft.approved or None, now)
            for pair, draft in new.items()
        ]
        with self.staging.run.writing() as queue:
            # Read under the lock, since someone may be excluded while the import runs.
            theirs = by_id(Annotator, study_id, {annotator_id for _, annotator_id in new})
            excluded = set(theirs.filter(excluded=True).values_list("id", flat=True))
            asides = [Answer.Aside.EXCLUDED.value if who in excluded else "" for _, who in new]
            insert_new(
                Answer,
                "study_id, epoch, item_id, annotator_id, value, surplus, approved, created, aside",
                [(*row, aside) for row, aside in zip(rows, asides, strict=True)],
            )
            queue.cursor.executemany(
                "UPDATE answer SET value = %s WHERE id = %s AND epoch = %s",
                [(json_sql(value), answer_id, epoch) for answer_id, value in restaged.items()],
            )
