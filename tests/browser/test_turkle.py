"""Exported batches, completed in Chromium in a real Turkle."""

import csv
import io
import json
import re
import zipfile

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotation_app.domain import batch_files, demo
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer
from proxy_tasks.registry import task_types
from tests import turkle as turkle_site
from tests.app.builders import Files, rows

pytestmark = pytest.mark.usefixtures("transactional_db")

TEXTS = {
    "=1+1": "It costs ${id} or ${sluice_offer} 😀 &amp; more",
    "007": '</script><script>document.title = "run"</script><!-- "a",\nb \\u0041',
}
QUESTIONS = [
    {
        "kind": "multi_choice",
        "name": "submit",
        "prompt": "${id}?",
        "options": ["a|b", "c, d", "</script>", "e"],
    },
    {"kind": "judgement", "name": "real", "prompt": "Real?"},
    {"kind": "phrases", "name": "words", "prompt": "In other words?"},
]
# Fills the page's own widgets with an answer.
FILL = """async (answer) => {
  const form = await import("sluice/annotate/form.js");
  const { loadWidgets } = await import("sluice/annotate/widgets.js");
  const { embedded } = await import("sluice/batch/offer.js");
  const item = embedded("offer");
  const questions = item.questions ?? embedded("study").questions;
  form.show(questions, await loadWidgets(questions), { item, answer });
  return form.entered();
}"""


@pytest.fixture(scope="module")
def turkle(tmp_path_factory):
    with turkle_site.serving(tmp_path_factory.mktemp("turkle")) as running:
        yield running


@pytest.fixture
def worker(turkle, page):
    turkle.sign_in(page)
    return page


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def assignment(page):
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).to_have_attribute("data-state", "item")
    return frame


def publish(turkle, study, items):
    content = zipfile.ZipFile(io.BytesIO(b"".join(batch_files.zipped(batch_files.batch_files(study, items)))))
    template = content.read("template.html")
    assert len(template) <= 64 * 1024, "Turkle's admin pages take no more"
    return turkle.publish(template.decode(), content.read("input.csv").decode())


def test_a_batch_is_completed_and_its_results_import_with_the_right_answers(turkle, worker, files):
    study = files.study(0, task="custom", questions=QUESTIONS)
    items = [json.dumps({"id": key, "text": text, "note": "unseen"}) for key, text in TEXTS.items()]
    files.load(study, "items", "\n".join(items), "items.jsonl")
    call_command("export_batch", "study", "-o", files.folder / "batch")
    template, table = ((files.folder / "batch" / name).read_text() for name in ("template.html", "input.csv"))
    assert re.findall(r"\$\{\w+\}", template) == ["${sluice_offer}"]
    assert table.isascii() and "unseen" not in template + table
    batch = turkle.publish(template, table)

    turkle.accept(worker, batch)
    assignment(worker).get_by_role("button", name="Continue").click()
    for (key, text), ticks in zip(TEXTS.items(), ["123", "0"], strict=True):
        frame = assignment(worker)
        assert frame.locator("#text").text_content() == text
        assert key not in worker.frames[1].content()
        frame.get_by_role("button", name="Submit").click()
        expect(frame.get_by_text("This needs an answer")).to_be_visible()
        for press in [*ticks, "ArrowDown", "9"]:
            worker.keyboard.press(press)
        worker.keyboard.type("l'été 😀")
        with worker.expect_navigation():
            worker.keyboard.press("Enter")

    assert files.load(study, "answers", turkle.results(worker, batch)) == {"answers": 2}
    answers = rows(study, "answers")
    assert {row.pop("annotator")[:5] for row in answers} == {"anon-"}
    rest = {"real": "yes", "real_confidence": 3, "words": ["l'été 😀"]}
    assert answers == [
        {"item": "=1+1", "submit": ["a|b", "c, d", "</script>"], **rest},
        {"item": "007", "submit": [], **rest},
    ]


def test_three_boxes_of_one_name_in_someone_elses_template_are_three_ticks(turkle, worker, files):
    study = files.study(0, task="custom", questions=[QUESTIONS[0] | {"name": "pets", "options": [*"abcd"]}])
    boxes = "".join(f'<input type="checkbox" name="pets" value="{value}">' for value in "abcd")
    batch = turkle.publish("<p>${text}</p>" + boxes, "text\nMy pets\n")
    turkle.accept(worker, batch)
    for value in "abd":
        worker.frame_locator("iframe").locator(f"[value={value}]").check()
    with worker.expect_navigation():
        worker.frame_locator("iframe").locator("#submitButton").click()
    for what in ("items", "answers"):
        files.load(study, what, turkle.results(worker, batch))
    assert [(row["text"], row["pets"]) for row in rows(study, "gold")] == [("My pets", ["a", "b", "d"])]


def test_every_task_runs_and_shows_only_what_it_offers(turkle, worker, files):
    for task_type in task_types().values():
        study = demo.load_study(task_type).study
        task, model = task_of(study), Answer.objects.filter(study=study).earliest("id")
        item = model.item
        batch = publish(turkle, study, study.item_set.filter(id=item.id))
        turkle.accept(worker, batch)
        assignment(worker).get_by_role("button", name="Continue").click()
        entered = worker.frames[1].evaluate(FILL, task.as_given(model.value))
        with worker.expect_navigation():
            assignment(worker).get_by_role("button", name="Submit").click()

        results = turkle.results(worker, batch)
        (row,) = csv.DictReader(io.StringIO(results.decode()))
        assert json.loads(row["Input.sluice_offer"]) == json.loads(
            json.dumps(task.offer(item.text, item.fields))
        )
        assert files.load(study, "answers", results) == {"answers": 1}, task.name
        imported = item.answer_set.get(annotator__name=turkle_site.USER).value
        assert imported == task.clean_submitted(entered, item.fields), task.name
        assert imported[task.answer_columns[0]] == model.value[task.answer_columns[0]], task.name


def test_a_picture_travels_with_its_item_and_a_preview_cannot_be_submitted(turkle, worker, files):
    study = files.study(0, task="possession")
    files.load_with_image(study)
    batch = publish(turkle, study, batch_files.items_of(study))
    worker.goto(f"{turkle.url}/batch/{batch}/preview_next_task/")
    expect(assignment(worker).locator("#image")).to_have_js_property("naturalWidth", 8)
    expect(assignment(worker).locator("#submit")).to_be_disabled()
