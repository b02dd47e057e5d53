"""Each release's backup of its demo, with a dataset release, a model and drawn pages, opens today."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command

from annotation_app.domain import analysis
from annotation_app.domain.backups import tables
from annotation_app.domain.backups.restoring import restore
from annotation_app.models import Job, Release, Results, Study
from tests.app.builders import rows
from tests.app.bundles import content, lines
from tests.app.results_pages import address_of

BACKUPS = sorted(Path(__file__).with_name("released").glob("*.zip"))


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_released_version_s_data_opens_whole(backup, settings, tmp_path, signed_in):
    settings.MEDIA_ROOT, settings.HOME = tmp_path / "stored", tmp_path
    restore(backup)
    stored = json.loads(zipfile.ZipFile(backup).read("manifest.json"))["tables"]
    kept = {name: model.objects.count() for name, model in tables.models_in(apps).items()}
    assert stored["answer"]["rows"] and all(kept[name] >= table["rows"] for name, table in stored.items())

    admin = signed_in("newcomer", admin=True)
    for study in Study.objects.all():
        for page in ("", "items/", "people/"):
            assert admin.get(f"/studies/{study.slug}/{page}").status_code == 200
    possession = Study.objects.get(task="possession")
    for name in analysis.offered(possession):
        assert "<img" in admin.get(address_of(possession, name)).text

    release = Release.objects.get()
    sums = [line.split() for line in content(release, "SHA256SUMS").decode().splitlines()]
    assert sums and all(hashlib.sha256(content(release, name)).hexdigest() == one for one, name in sums)

    slug, trainings = release.study.slug, Job.objects.filter(kind="train").count()
    call_command("predict", slug, "--from", slug, "--model", "words", "-o", tmp_path / "labels.jsonl")
    assert Job.objects.filter(kind="train").count() == trainings
    assert len((tmp_path / "labels.jsonl").read_text().splitlines()) == release.study.queue.item_count

    assert Results.objects.get(study=possession).revision < possession.queue.revision
    gold = {row["id"]: row["situation_type"] for row in rows(release.study, "gold")}
    released = lines(release, "gold")
    assert released and all(gold[row["id"]] == row["situation_type"] for row in released)
