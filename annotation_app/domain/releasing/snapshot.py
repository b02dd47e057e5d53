"""A study at one moment: read in one transaction that holds nobody up, and set aside on disk."""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db import connection

from annotation_app.domain import answers as stored_answers
from annotation_app.domain import exporting, results
from annotation_app.domain.background import Run
from annotation_app.domain.database import published
from annotation_app.domain.gold import Cells, gold_cells
from annotation_app.domain.releasing import facts
from annotation_app.domain.releasing.options import Options
from annotation_app.domain.releasing.progress import Progress
from annotation_app.domain.releasing.votes import Votes
from annotation_app.domain.tasks import task_of
from annotation_app.domain.workshop import StudyWorkshop
from annotation_app.models import Annotator, Results, Study
from proxy_tasks.analysis import GoldRow
from proxy_tasks.answers import UNRESOLVED
from proxy_tasks.corpora.spool import Spool, spooled
from proxy_tasks.errors import InputError
from proxy_tasks.learning.splits import Member, assign_splits, member
from proxy_tasks.scoring import Scored

_M_MMAP_THRESHOLD = -3
SplitLoader = Callable[[], Mapping[str, str]]
"""Gives splits by item id. It is called after scoring, which needs the memory."""


class Kept(NamedTuple):
    columns: list[str]
    rows: Spool


@dataclass
class Snapshot:
    study: Study
    gold: Kept
    unresolved: Kept
    answers: Kept
    items: Kept
    layouts: dict[str, Kept]
    treebank: Spool | None
    """Chunks of the labelled file."""
    annotators: dict[int, str]
    """The pseudonyms of those whose answers it holds."""
    facts: dict[str, Any]


class _ReadingWorkshop(StudyWorkshop):
    """Takes other studies' results as they stand, since nothing can be written inside a snapshot."""

    def gold(self) -> Iterator[GoldRow]:
        scores = results.score_table(Results.objects.get(study=self.study))
        return map(GoldRow._make, gold_cells(self.study, scores))

    def _beside(self, study: Study | None) -> "StudyWorkshop | None":
        return _ReadingWorkshop(study, self._run) if study else None


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query inside sees the same data. `atomic` would take SQLite's write lock."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _free_large_arrays_at_once() -> None:
    """Left to itself, glibc keeps what scoring has freed: some 200 MB at a million answers."""
    with suppress(AttributeError):  # Other C libraries lack it.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)


def take(run: Run, options: Options, earlier_splits: SplitLoader, files: ExitStack) -> Snapshot:
    """Its rows can be read for as long as `files` is open."""
    if task_of(run.study).has_rounds or run.study.reference_id or run.study.derived.exists():
        results.settled(run.study)  # For the rounds that are due, and the studies that its labels rest on.
    _free_large_arrays_at_once()
    with _one_moment():
        study = Study.objects.select_related("queue").get(id=run.study.id)
        return _Reader(run, study, options, files).read(earlier_splits)


class _Reader:
    def __init__(self, run: Run, study: Study, options: Options, files: ExitStack) -> None:
        self.run, self.study, self.options, self.files = run, study, options, files
        self.task, self.progress = task_of(study), Progress(run)
        self.imported_splits = 0

    def read(self, earlier_splits: SplitLoader) -> Snapshot:
        study, task = self.study, self.task
        scored, votes, annotators = self._score()
        columns, entries = self._entries(scored, votes, earlier_splits())
        resolved = (one for _, one, _ in entries if one)
        splits = assign_splits(resolved, self.options.shares, self.options.seed)
        if not splits:
            raise InputError("No item has a label yet, so there is nothing to release.")
        labelled = zip(splits, (row for _, one, row in entries if one), strict=True)
        gold = Kept(columns, self._keep({**row, "split": split} for split, row in labelled))
        unresolved = Kept(columns, self._keep(row for _, one, row in entries if not one))
        answer_count = int(scored.table["answers"].to_numpy().sum())
        answers = self._keep_table(exporting.answer_table(study), "answers", answer_count)
        items = self._keep_table(exporting.item_table(study), "items", study.queue.item_count)
        layouts = {}
        for name, layout in task.layouts().items():
            by_item = dict(zip((item_id for item_id, one, _ in entries if one), splits, strict=True))
            table = exporting.layout_table(study, layout, scored.table, by_item)
            layouts[name] = Kept(list(table.columns), self._keep(table.rows))
        treebank = None
        if task.treebank_extension and exporting.treebanks(study):
            treebank = self._keep(exporting.labelled_treebanks(study, scored.table))
        found = facts.of_study(study, scored, annotators) | facts.of_rows(study, gold.rows, unresolved.rows)
        found["imported_splits"] = self.imported_splits
        return Snapshot(study, gold, unresolved, answers, items, layouts, treebank, annotators, found)

    def _score(self) -> tuple[Scored, dict[str, Votes], dict[int, str]]:
        """Scored afresh, because stored results never catch up while answers keep arriving."""
        study, task = self.study, self.task
        answers = stored_answers.counted(study)
        self.progress.reach("reading")
        everyone = published(Annotator, study.id)
        scored, _ = results.score_study(study, _ReadingWorkshop(study, self.run), answers)
        votes: dict[str, Votes] = {}
        taken = {column for spec in task.gold_specs() for column in spec.gold_columns}
        for question in task.questions():
            column = f"{question.name}_votes"
            while column in taken:  # Another question may have that name.
                column += "_"
            votes[column] = Votes(question.ratings(answers.to(question.columns)))
        pseudonyms = dict(everyone.values_list("id", "pseudonym"))
        self.progress.reach("scoring")
        return scored, votes, {one: pseudonyms[one] for one in np.unique(answers.annotators).tolist()}

    def _entries(
        self, scored: Scored, votes: Mapping[str, Votes], earlier_splits: Mapping[str, str]
    ) -> tuple[list[str], Spool]:
        """For each item: its database id, what splitting needs of it unless it is unresolved, and its row."""
        columns, found = exporting.gold_rows(self.study, scored.table, list(votes))
        specs, group_by = self.task.gold_specs(), self.options.grouping(self.study)
        balanced = [spec.name for spec in specs if spec.required] or [spec.name for spec in specs]

        def entry(item_id: int, cells: Cells, row: Cells) -> tuple[int, Member | None, Cells]:
            row |= {column: counts.of(item_id) for column, counts in votes.items()}
            # A task may have a word for an open vote, which is no label.
            row |= {spec.name: None for spec in specs if row[f"{spec.name}_source"] == UNRESOLVED}
            if row["source"] == UNRESOLVED:
                return item_id, None, row
            one = member(cells, {name: row.get(name) for name in balanced}, group_by)
            self.imported_splits += bool(one.fixed)
            return item_id, one._replace(fixed=one.fixed or earlier_splits.get(cells["id"], "")), row

        tracked = self.progress.through(found, "gold", self.study.queue.item_count)
        columns = [*columns[:2], "split", *(column for column in columns[2:] if column != "split")]
        return columns, self._keep(entry(*one) for one in tracked)

    def _keep_table(self, table: exporting.Table, stage: str, count: int) -> Kept:
        return Kept(list(table.columns), self._keep(self.progress.through(table.rows, stage, count)))

    def _keep(self, rows: Iterable[Any]) -> Spool:
        return self.files.enter_context(spooled(rows))
