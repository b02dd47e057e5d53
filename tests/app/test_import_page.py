import io
import os
import time
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation_app.domain import background, demo, importing
from annotation_app.domain.importing import uploads
from annotation_app.models import Answer, Item, Job
from proxy_tasks.corpora.mapping import KEEP
from proxy_tasks.registry import task_types
from tests.app.builders import picture, rows
from tests.app.test_batch_results import results
from tests.app.test_importing import workbook

START, PREVIEW = "/studies/study/import/", "/studies/study/import/preview/"


@pytest.fixture
def lead(signed_in, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return signed_in("lead", admin=True)


def as_file(content, name="table.csv"):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def upload(lead, content, name="table.csv", what="items", also=()):
    return lead.post(START + "upload", {"what": what, "files": [as_file(content, name), *also]}, follow=True)


def send(lead, page, button, **changes):
    mapping = page.context["preview"].mapping | changes
    form = {
        "upload": page.context["upload"].id,
        "column": [*mapping],
        "name": [*mapping.values()],
        button: "",
    }
    return lead.post(PREVIEW, form, follow=True)


def stored(settings):
    return list(settings.MEDIA_ROOT.glob("uploads/*"))


@pytest.mark.parametrize(
    ("lines", "mapping"),
    [
        ([["My data"], [], ["No.", "Sentence", "Verb"], [1, "Cats nap", "nap"]], ["id", "text", "target"]),
        (
            [["Liste"], ["Quelle", "Beleg"], ["Zeitung", "Katzen schlafen"], ["Roman", "Es regnet"]],
            [KEEP, "text"],
        ),
        (
            [["Item", "Sentence", "Verb"], [1, "Cats napped", "nap"], [1, "Cats nap", "nap"]],
            [KEEP, "text", KEEP],
        ),
        ([["text", "Role", "Label"], ["Cats nap", "Agent", "A"]], ["text", KEEP, KEEP]),
        (
            [["text", "Use as", "Label"], ["Cats nap", "Practice", "A"], ["Go", "", ""]],
            ["text", "use_as", "label"],
        ),
    ],
)
def test_a_spreadsheets_columns_are_guessed(files, lead, lines, mapping):
    study = files.study(0)
    page = upload(lead, workbook(*lines), "data.xlsx")
    assert list(page.context["preview"].mapping.values()) == mapping
    assert page.context["preview"].offers and not Item.objects.exists()
    send(lead, page, "confirm")
    background.drain(study.id, "items")
    assert Item.objects.earliest("id").text == page.context["preview"].offers[0]["text"]


def test_the_mapping_that_the_lead_confirms_is_the_one_used(files, lead, settings):
    study = files.study(0)
    page = upload(lead, "No.,Sentence,Gloss\n1,Katzen schlafen,<b>Cats nap\n")
    assert "cannot both be read as text" in send(lead, page, "confirm", Gloss="text").text
    assert not Job.objects.exists()
    assert "<b>Cats" not in send(lead, page, "again", Gloss="text", Sentence=KEEP).text
    assert "waiting to start" in send(lead, page, "confirm", Gloss="text", Sentence=KEEP).text
    assert importing.import_upload(study, page.context["upload"]) == Job.objects.get()
    background.drain(study.id, "items")
    assert "1 item added" in lead.get(START).text
    assert rows(study, "items") == [{"id": "1", "text": "<b>Cats nap", "Sentence": "Katzen schlafen"}]
    assert not stored(settings)


@pytest.mark.parametrize(
    "table",
    [
        "No.,Sentence,Coder,Judgement,Time\n1,Cats nap,p,B,3\n",
        "Sentence,p,Majority\nCats nap,B,B\n",
        results({"WorkerId": "p", "Input.s": "Cats nap", "Answer.q.A": "false", "Answer.q.B": "true"}),
        results({"WorkerId": "p", "Input.s": "Cats nap", "Answer.comment": "Fun", "Answer.q": "B"}),
    ],
)
def test_answers_are_guessed_previewed_and_imported(files, lead, table):
    study = files.study(0)
    assert "import the items first" in upload(lead, table, what="answers").text
    files.load(study, "items", "id,text\n1,Cats nap\n")
    page = lead.get(PREVIEW)
    assert [(row["annotator"], row["cells"]) for row in page.context["answers"]] == [("p", ["B"])]
    send(lead, page, "confirm")
    background.drain(study.id, "items")
    assert Answer.objects.get().value == {"label": "B"}


def test_every_tasks_demo_items_are_previewed_under_their_own_names(files, lead):
    for task in task_types().values():
        slug = demo.load_study(task).study.slug
        table = as_file((task.folder() / "items.csv").read_bytes())
        found = lead.post(f"/studies/{slug}/import/upload", {"files": table}, follow=True).context["preview"]
        assert (len(found.offers), found.problems) == (5, []), slug
        assert all(
            name in (column, KEEP, task.renamed_columns.get(column)) for column, name in found.mapping.items()
        )


def test_a_table_saved_as_txt_is_not_taken_for_prose(files, lead):
    study = files.study(0)
    send(lead, upload(lead, "Nr.\tBeleg\r\n7\tEs regnet.\r\n".encode("utf-16"), "a.txt"), "confirm")
    background.drain(study.id, "items")
    assert rows(study, "items") == [{"id": "7", "text": "Es regnet."}]


def test_a_picture_is_previewed(files, lead):
    files.study(0, task="possession")
    page = upload(lead, "text,possessee,image\nMy cup,cup,a.png\n", also=[as_file(picture(), "a.png")])
    assert page.context["preview"].offers[0]["image"].startswith("data:image/webp;base64,")


def test_a_fault_is_named_in_the_preview_or_else_by_the_job(files, lead, settings):
    study = files.study(0)
    assert "damaged" in upload(lead, b"PK\x03\x04 nothing", "a.xlsx").text
    table = "id,text\n" + "".join(f"{n},x\n" for n in range(9)) + "last,\n"
    send(lead, upload(lead, table, "mine.csv"), "confirm")
    background.drain(study.id, "items")
    assert "mine.csv, row 11: text is empty" in lead.get(START).text
    assert not stored(settings)


def test_a_page_left_open_cannot_confirm_a_later_upload(files, lead):
    files.study(0)
    earlier = upload(lead, "text\nOne\n")
    upload(lead, "text\nTwo\n")
    assert send(lead, earlier, "confirm").context["preview"].offers[0]["text"] == "Two"
    assert not Job.objects.exists()


def test_abandoned_uploads_do_not_pile_up(files, lead, settings):
    study = files.study(0)
    upload(lead, "text\nReplaced\n")
    send(lead, upload(lead, "text\nCancelled\n"), "cancel")
    assert not stored(settings)
    send(lead, upload(lead, "text\nQueued\n"), "confirm")
    upload(lead, "text\nForgotten\n")
    long_ago = time.time() - uploads.ABANDONED_AFTER.total_seconds() - 1
    for path in stored(settings):
        os.utime(path, (long_ago, long_ago))
    uploads.receive("items", [as_file("text\nFresh\n")])
    assert sorted(path.read_text() for path in stored(settings)) == ["text\nFresh\n", "text\nQueued\n"]
    assert "no longer kept" in lead.get(PREVIEW, follow=True).text
    background.drain(study.id, "items")
    assert Item.objects.get().text == "Queued"


def test_the_batch_downloads_as_a_zip_of_all_items_or_the_open_ones(files, lead):
    study = files.study(0, redundancy=1)
    assert "no items to put in a batch" in lead.get("/studies/study/batch.zip", follow=True).text
    files.load(study, "items", "id,text\na,One\nb,Two\n")
    files.load(study, "answers", "item,p\na,A\n")
    for query, ids in [("", ["a", "b"]), ("?open", ["b"])]:
        archive = zipfile.ZipFile(io.BytesIO(lead.get(f"/studies/study/batch.zip{query}").getvalue()))
        assert archive.namelist() == ["template.html", "input.csv"]
        assert [line[0] for line in archive.read("input.csv").decode().splitlines()[1:]] == ids
    assert list(study.audit.filter(action="exported").values_list("actor", flat=True)) == ["lead", "lead"]
