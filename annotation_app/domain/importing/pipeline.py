"""Staging an import's rows, then publishing or discarding them."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import DatabaseError

from annotation_app.domain import background, slots, standing
from annotation_app.domain.answers import replace_values
from annotation_app.domain.background import Run, Superseded
from annotation_app.domain.collector import seldom_collecting
from annotation_app.domain.database import BATCH, by_id, in_batches, without_waiting_for_disk
from annotation_app.domain.importing.answers import AnswerStager
from annotation_app.domain.importing.images import ImageSources
from annotation_app.domain.importing.items import ItemStager
from annotation_app.domain.importing.staging import MOST_PROBLEMS, Staging
from annotation_app.domain.tasks import task_of
from annotation_app.models import Annotator, Answer, Item, Queue, StoredFile, Study
from proxy_tasks.errors import InputError
from proxy_tasks.task import Record

# Each count of an outcome, and what to say of one or of several.
PHRASES = {
    "items": "{n} item{s} added",
    "proposed": "{n} candidate{s} proposed for review",
    "practice": "{n} practice item{s} added",
    "test": "{n} test item{s} added",
    "check": "{n} check{s} added",
    "renumbered": "{n} file{s} given new sentence ids, since other sentences had theirs",
    "images": "{n} image{s} added",
    "items_updated": "{n} item{s} given new values in other columns",
    "items_known": "{n} item{s} already there",
    "answers": "{n} answer{s} added",
    "answers_changed": "{n} earlier answer{s} replaced",
    "answers_known": "{n} answer{s} already there",
    "repeats": "{n} repeated answer{s} by the same annotator to the same item (the last row counts)",
    "blank": "{n} row{s} with no answer left out",
    "rejected": "{n} rejected assignment{s} left out",
    "rejected_known": "{n} answer{s} set aside, having been rejected since",
    "accepted_again": "{n} rejected answer{s} counted again",
    "respelt": "{n} name{s} read as that of an annotator in another letter case",
    "gold": "{n} gold label{s} read",
}


def describe(outcome: dict[str, Any]) -> str:
    counted = [(phrase, outcome[name]) for name, phrase in PHRASES.items() if outcome.get(name)]
    said = [phrase.format(n=f"{count:,}", s="" if count == 1 else "s") for phrase, count in counted]
    return f"{'; '.join(said) or 'Nothing to import'}."


def import_records(
    run: Run, records: Iterable[Record], images: ImageSources, treebanks: Iterable[Path]
) -> dict[str, Any]:
    study = run.study
    epoch = Queue.objects.get(study=study).epoch + 1
    staging = Staging(run, task_of(study), epoch, dict.fromkeys(study.item_columns))
    _discard(staging)  # Whatever an attempt that died left behind.
    try:
        with without_waiting_for_disk(), seldom_collecting():
            _stage(staging, records, images)
            for path in treebanks:
                _keep_treebank(staging, path)
            slots.recount(study.id, sorted(staging.new_to_recount))
        _publish(staging)
    except Superseded:
        raise
    except BaseException:
        with suppress(DatabaseError):  # The next import clears up in any case.
            _discard(staging)
        raise
    return {name: staging.counts[name] for name in PHRASES}


def _stage(staging: Staging, records: Iterable[Record], images: ImageSources) -> None:
    items, answers = ItemStager(staging, images), AnswerStager(staging)
    remaining = iter(records)
    while len(staging.problems) < MOST_PROBLEMS:
        batch: list[Record] = []
        unreadable = None
        try:
            batch.extend(islice(remaining, BATCH))
        except InputError as error:
            unreadable = str(error)
        items.add([(kind, row) for kind, row in batch if kind in ("item", "proposal")])
        answers.add([row for kind, row in batch if kind == "answer"])
        items.add_gold([row for kind, row in batch if kind == "gold"])
        if unreadable:
            staging.problems.append(unreadable)
        if len(batch) < BATCH:
            break
    answers.finish()
    if staging.problems:
        shown = staging.problems[:MOST_PROBLEMS]
        more = [f"Checking stopped after {MOST_PROBLEMS} problems."] * (len(shown) == MOST_PROBLEMS)
        raise InputError(("\n" if shown[1:] else " ").join(["Nothing was imported.", *shown, *more]))


def _keep_treebank(staging: Staging, path: Path) -> None:
    with path.open("rb") as content:
        kept = {"kind": StoredFile.Kind.TREEBANK, "name": path.name}
        kept["digest"] = hashlib.file_digest(content, "sha256").hexdigest()
        earlier = StoredFile.objects.filter(study_id=staging.study_id, kind=kept["kind"])
        if not (earlier.filter(**kept) if staging.counts["items"] else earlier).exists():
            staging.store(**kept, content=File(content))


def _publish(staging: Staging) -> None:
    study_id = staging.study_id
    with staging.run.writing(changes=True) as queue:
        if Study.objects.get(id=study_id).settings != staging.run.study.settings:
            raise InputError("The study's settings changed during the import. Import the files again.")
        for item_id, changes in staging.changed_items.items():
            Item.objects.filter(id=item_id).update(**changes)
        replace_values(staging.changed_answers)
        Study.objects.filter(id=study_id).update(item_columns=list(staging.columns))
        queue.epoch, queue.tail = staging.epoch, slots.tail_after_import(staging.epoch)
        Queue.objects.filter(study_id=study_id).update(
            epoch=queue.epoch, tail=queue.tail, item_count=queue.item_count + staging.counts["items"]
        )
        standing.follow_verdicts(queue, staging.verdicts)
        earlier = staging.earlier_to_recount
        if len(earlier) > BATCH:
            background.enqueue(
                staging.run.study, background.RECOUNT, arguments={"ids": [min(earlier), max(earlier)]}
            )
        elif earlier:
            queue.recount(earlier)
    staging.counts["answers_changed"] = len(staging.changed_answers)


def _discard(staging: Staging) -> None:
    if Queue.objects.get(study_id=staging.study_id).epoch >= staging.epoch:
        return
    for stored in StoredFile.objects.filter(study_id=staging.study_id, epoch=staging.epoch):
        stored.file.delete(save=False)
    for model in (Answer, Annotator, Item, StoredFile):
        staged = model._default_manager.filter(study_id=staging.study_id, epoch=staging.epoch)
        for batch in in_batches(staged, size=BATCH):
            with staging.run.writing():
                by_id(model, staging.study_id, [row_id for (row_id,) in batch]).delete()
