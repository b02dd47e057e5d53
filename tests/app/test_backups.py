import json
import shutil
import stat
import sys
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder

from annotation_app import home, migrations
from annotation_app.domain import background
from annotation_app.domain.backups import tables
from annotation_app.domain.backups.making import back_up
from annotation_app.domain.backups.restoring import restore
from annotation_app.models import AuditEntry, Job, Study
from annotation_app.storage import every_name
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows

RENAMING = """from django.db import migrations
class Migration(migrations.Migration):
    dependencies = [("annotation_app", {!r})]
    operations = [migrations.RenameField("study", {!r}, {!r})]
"""


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "site.zip"


def everything():
    models = set(tables.models_in(apps).values()) - {AuditEntry}
    stored = {name: Path(default_storage.path(name)).read_bytes() for name in every_name()}
    return stored, {model: list(model.objects.order_by("pk").values()) for model in models}


def altered(backup, name, change):
    copy = backup.with_name("altered.zip")
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(copy, "w") as out:
        for member in source.namelist():
            out.writestr(member, change(source.read(member)) if member == name else source.read(member))
    return copy


def with_manifest(backup, change):
    def edit(content):
        change(manifest := json.loads(content))
        return json.dumps(manifest)

    return altered(backup, "manifest.json", edit)


def test_a_backup_covers_every_model():
    assert set(apps.get_app_config("annotation_app").get_models()) < set(tables.models_in(apps).values())


def test_a_restore_brings_back_every_row_and_file_and_no_later_id_is_given_out_again(
    files, signed_in, backup
):
    study = files.study(0, leads=[signed_in("lead").user])
    files.load(study, "items", 'id,text,note\n007,"😀 é\n\\ ""%s""",null\n2,b,\n3,c,\n')
    files.load_with_image(files.study(0, "pictures", "possession"))
    person = Person(study)
    person.next(), person.answer("B")
    exports, before = [rows(study, what) for what in ("gold", "answers", "items")], everything()
    back_up(backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600 and before[0]
    person.answer()
    later_lease = person.offer["lease"]
    default_storage.delete(min(before[0]))
    default_storage.save("uploads/later", ContentFile(b"x"))

    with pytest.raises(InputError, match="--overwrite"):
        restore(backup)
    restore(backup, overwrite=True)
    assert everything() == before
    assert [rows(study, what) for what in ("gold", "answers", "items")] == exports
    assert person.finish() == ["b", "c"]
    assert person.post("answer", lease=later_lease, answer={"label": "A"}).status_code == 404
    assert files.study(1, "another").id > study.id


def test_a_backup_from_an_earlier_schema_is_migrated_and_its_running_jobs_wait_again(
    files, backup, tmp_path, settings, monkeypatch
):
    job = background.enqueue(files.study(title="Kept"), background.RECOUNT)
    Job.objects.filter(id=job.id).update(state="running")
    back_up(backup)
    history = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "longer_history")
    last = max(history.glob("0*.py")).stem
    (history / "9001_then.py").write_text(RENAMING.format(last, "title", "heading"))
    (history / "9002_now.py").write_text(RENAMING.format("9001_then", "heading", "title"))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])

    def make_older(manifest):
        manifest["migrations"].append(["annotation_app", "9001_then"])
        columns = manifest["tables"]["study"]["columns"]
        columns[columns.index("title")] = "heading"

    older = with_manifest(backup, make_older)
    with pytest.raises(InputError, match="newer Sluice"):
        restore(older, overwrite=True)
    settings.MIGRATION_MODULES = {"annotation_app": "longer_history"}
    restore(older, overwrite=True)
    assert MigrationRecorder.Migration.objects.filter(name__startswith="900").delete()[0] == 2
    assert (Study.objects.get().title, Job.objects.get(id=job.id).state) == ("Kept", "waiting")


def test_a_restore_that_fails_changes_nothing(files, backup, settings, monkeypatch):
    study = files.study()
    back_up(backup)
    Person(study).finish()
    before, content = everything(), backup.read_bytes()
    at = content.index(b"tables/item.jsonl") + 50
    refused = {
        "cannot be read": backup.with_name("absent.zip"),
        "not a Sluice backup": files.write("id,text\n"),
        "cut short": files.write(content[:-200], "short.zip"),
        "damaged": files.write(content[:at] + bytes(8) + content[at + 8 :], "damaged.zip"),
        "should hold": altered(backup, "tables/item.jsonl", lambda lines: lines.split(b"\n", 1)[1]),
    }
    for cause, path in refused.items():
        with pytest.raises(InputError, match=cause):
            restore(path, overwrite=True)
    with home.to_itself(settings.HOME, ""), pytest.raises(InputError, match="Stop it"):
        restore(backup, overwrite=True)
    monkeypatch.setenv("SLUICE_SECRET_KEY", "another")
    with pytest.raises(InputError, match="SLUICE_SECRET_KEY") as refusal:
        restore(backup, overwrite=True)
    assert settings.SECRET_KEY not in str(refusal.value)
    assert everything() == before


def test_a_backup_replaces_only_another_backup(files, backup):
    back_up(backup), back_up(backup)
    with pytest.raises(InputError, match="not a backup"):
        back_up(files.write("precious"))
    with pytest.raises(InputError, match="cannot be written"):
        back_up(backup.parent / "absent" / "site.zip")
    assert sorted(path.name for path in backup.parent.iterdir()) == ["site.zip", "table.csv"]
