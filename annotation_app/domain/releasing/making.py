"""The job that makes a release."""

import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from annotation_app.domain import audit
from annotation_app.domain.background import Run
from annotation_app.domain.releasing import methods, snapshot, stored
from annotation_app.domain.releasing.bundle import write_bundle
from annotation_app.domain.releasing.options import Options
from annotation_app.domain.releasing.progress import Progress
from annotation_app.models import Release, Study, User
from proxy_tasks.analysis import counted


class _Placed(msgspec.Struct):
    id: str
    split: str


class _SomeoneErased(Exception):
    """Since the snapshot was taken, so it must not be published."""


def run_release(run: Run) -> dict[str, Any]:
    stored.sweep(run.study)
    # An earlier attempt may have died just after it succeeded.
    release = run.study.releases.filter(bundle__startswith=stored.bundle_prefix(run.job)).first()
    while not release:
        with suppress(_SomeoneErased):
            release = _make(run, msgspec.convert(run.job.arguments["options"], Options))
    return {"number": release.number}


def _make(run: Run, options: Options) -> Release:
    study, created = run.study, timezone.now()
    number = study.releases.count() + 1  # Its lane runs one job at a time, and no release is ever deleted.
    with ExitStack() as files:
        last = _split_alike(study, options)
        taken = snapshot.take(run, options, partial(_splits_of, last), files)
        summary = {
            "number": number,
            "created": created.isoformat(timespec="seconds"),
            "sluice": version("sluice-annotation"),
            "options": msgspec.to_builtins(options),
            **taken.facts,
            "grouped_by": options.grouping(taken.study),
            "documents_parted": options.parts_documents(taken.study),
            "splits_from": last and last.number,
            "omitted": [],
        }
        summary["methods"] = methods.paragraph(summary)
        folder = Path(files.enter_context(tempfile.TemporaryDirectory()), f"{study.slug}-v{number}")
        archive, listed = write_bundle(taken, summary, folder, Progress(run))
        with archive.open("rb") as content:
            name = f"{stored.bundle_prefix(run.job)}{run.job.attempt}-{archive.name}"
            path = default_storage.save(name, File(content))
    fields = {"options": summary["options"], "summary": summary, "files": listed, "bundle": path}
    release = Release(study=study, number=number, created=created, **fields)
    try:
        _publish(run, release, taken.annotators)
    except BaseException:
        if not Release.objects.filter(bundle=path).exists():
            default_storage.delete(path)
        raise
    return release


def _publish(run: Run, release: Release, annotators: dict[int, str]) -> None:
    with run.writing():  # Erasing holds the same lock.
        if not annotators.items() <= set(run.study.annotator_set.values_list("id", "pseudonym")):
            raise _SomeoneErased
        release.save()
        held = Release.annotators.through
        held.objects.bulk_create((held(release=release, annotator_id=one) for one in annotators), 1000)
        by = User.objects.filter(id=run.job.arguments["by"]).first()
        gold = counted(release.summary["gold"], "item")
        audit.record(by, run.study, "released", f"Release {release.number}, with gold for {gold}")


def _split_alike(study: Study, options: Options) -> Release | None:
    """The last release, if it was split the same way. Its splits stay, so no test item drifts to train."""
    last = study.releases.filter(withdrawn=None).order_by("number").last()
    if not last or not default_storage.exists(last.bundle):
        return None
    before, asked = (
        msgspec.convert(last.options, Options),
        (options.shares, options.seed, options.grouping(study)),
    )
    return last if (before.shares, before.seed, last.summary["grouped_by"]) == asked else None


def _splits_of(release: Release | None) -> dict[str, str]:
    if not release:
        return {}
    with stored.open_file(release, "gold.jsonl") as lines:
        return {row.id: sys.intern(row.split) for row in map(msgspec.json.Decoder(_Placed).decode, lines)}
