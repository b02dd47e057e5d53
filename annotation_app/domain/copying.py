"""Copying a study's items, images and settings into a new study, without its answers or people."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from django.core.files.storage import default_storage

from annotation_app.domain import audit, background, meaning, studies
from annotation_app.domain.answers import as_text, decode_all
from annotation_app.domain.database import in_batches, published, writing
from annotation_app.domain.importing.images import ImageSources
from annotation_app.domain.importing.items import USE_AS
from annotation_app.domain.importing.pipeline import describe, import_records
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Job, StoredFile, Study, User
from proxy_tasks.analysis import counted
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.task import Record

LEFT_OUT = {
    "gold": ("item", "The imported gold of {} was left out, since it answered the old questions."),
    "guides": ("practice, test or check item", "{} had a changed question's answer, and stayed behind."),
}


def start(by: User | None, study: Study, slug: str, changes: Mapping[str, Any]) -> Job:
    """Create the copy with these settings changed, and queue the job that fills it."""
    with writing():
        copy = _create(by, study, slug, changes)
        return background.enqueue(copy, background.COPY, arguments={"original": study.id})


def copy_now(
    study: Study, slug: str, changes: Mapping[str, Any], watcher: background.Watcher | None = None
) -> dict[str, Any]:
    copy = _create(None, study, slug, changes)
    try:
        return background.run_here(copy, background.COPY, "", {"original": study.id}, watcher)
    except InputError as error:
        raise InputError(f"{slug} was created, but is empty. {error}") from None


def _create(by: User | None, study: Study, slug: str, changes: Mapping[str, Any]) -> Study:
    reference = study.reference and study.reference.slug
    if changes.get("reference", reference) != reference:
        raise InputError("A copy keeps the study's reference. Create a new study instead.")
    config = {**studies.configuration(study), **changes, "reference": reference}
    if config["title"] == study.title:
        config["title"] = f"{study.title[:190]} (copy)"
    with writing():
        copy = studies.create_study(slug, study.task, config, list(study.leads.all()))
        copy.item_columns = study.item_columns  # In their order, which PostgreSQL's JSON loses.
        copy.save(update_fields=["item_columns"])
        audit.record(by, study, "copied", f"To {copy.slug}")
        audit.record(by, copy, "copied", f"From {study.slug}")
    return copy


def run_copy(run: background.Run) -> dict[str, Any]:
    """The items go through an import, so they are checked against the new settings and appear together."""
    original, left_out = Study.objects.get(id=run.job.arguments["original"]), Counter[str]()
    with ImageSources() as no_images:
        outcome = import_records(run, _records(run, original, left_out), no_images, ())
    notes = [
        text.format(counted(left_out[key], noun)) for key, (noun, text) in LEFT_OUT.items() if left_out[key]
    ]
    return outcome | {"message": " ".join([f"Copied from {original.slug}: {describe(outcome)}", *notes])}


def _records(run: background.Run, original: Study, left_out: Counter[str]) -> Iterator[Record]:
    before, after = task_of(original), task_of(run.study)
    asks_the_same = not meaning.changed_settings(before, after)
    unchanged = meaning.unchanged_columns(before, after)
    items = published(Item, original.id).exclude(status__in=[Item.Status.DROPPED, Item.Status.WITHDRAWN])
    total, done = items.count(), 0
    _copy_files(run, original)
    for batch in in_batches(items, "key", "text", "status", *map(as_text, ("fields", "extra", "gold"))):
        _, keys, texts, statuses, *documents = zip(*batch, strict=True)
        for key, text, status, fields, extra, gold in zip(
            keys, texts, statuses, *map(decode_all, documents), strict=True
        ):
            place, cells = f"item “{key}”", {"id": key, "text": text, **fields, **extra}
            if status in Item.GUIDES:
                if gold.keys() <= unchanged:
                    yield "item", Row(place, cells | gold | {USE_AS: status})
                else:
                    left_out["guides"] += 1
            elif not before.is_auxiliary(cells):  # A second round follows from answers.
                keeps_gold = gold and asks_the_same
                given = {name: gold[name] for name in after.gold_in_items if name in gold and keeps_gold}
                yield "proposal" if status == Item.Status.PROPOSED else "item", Row(place, cells | given)
                if keeps_gold and given != gold:
                    yield "gold", Row(place, {**gold, "item": key})
                left_out["gold"] += bool(gold and not keeps_gold)
        done += len(batch)
        run.report(done / max(total, done))


def _copy_files(run: background.Run, original: Study) -> None:
    """Images, and the treebanks that gold is written into. They may be the ones that it derives from."""
    if original.source:
        _copy_files(run, original.source)
    for stored in published(StoredFile, original.id).exclude(kind=StoredFile.Kind.MODEL).order_by("id"):
        which = {"study": run.study, "kind": stored.kind, "name": stored.name, "digest": stored.digest}
        if not StoredFile.objects.filter(**which).exists():
            with stored.file.open("rb") as content:
                path = default_storage.save(f"{stored.kind}s/{run.study.id}/{stored.digest}", content)
            with run.writing():
                StoredFile.objects.create(**which, file=path)
