"""Changing a study that has answers, and copying it."""

import io
import json

import pytest
from django.core.management import call_command

from annotation_app.domain import annotating, background, copying, demo, studies
from annotation_app.domain.meaning import WouldChangeMeaning
from annotation_app.models import Answer, Item, Study
from proxy_tasks.errors import InputError
from proxy_tasks.registry import task_type
from tests.app.builders import Person, rows

TONE = {"kind": "choice", "name": "tone", "prompt": "Tone?", "options": ["good", "bad"]}
SIZE = {"kind": "scale", "name": "size", "prompt": "Size?"}
GENERAL = {"title": "study", "redundancy": 3, "order": "imported", "lease_minutes": 30, "task-prompt": "?"}


def copied(study, **changes):
    outcome = copying.copy_now(study, "copy", changes)
    return Study.objects.get(slug="copy"), outcome["message"]


@pytest.fixture
def custom(files):
    study = files.study(task="custom", questions=[TONE, SIZE])
    Person(study).finish({"tone": "good", "size": 2})
    return study


@pytest.mark.parametrize(
    "questions",
    [
        [TONE],
        [TONE, SIZE, SIZE | {"name": "more"}],
        [TONE, SIZE | {"maximum": 7}],
        [TONE, SIZE | {"low": "large", "high": "small"}],
        [TONE | {"kind": "multi_choice"}, SIZE],
        [TONE | {"options": ["good", "bad", "neutral"]}, SIZE],
        [TONE | {"options": [{"value": "good", "label": "bad"}, "bad"]}, SIZE],
    ],
)
def test_a_change_of_meaning_is_refused(custom, questions):
    with pytest.raises(WouldChangeMeaning):
        studies.update_study(custom, {"questions": questions, "title": "Other"})
    assert Study.objects.values_list("title", "settings").get() == (custom.title, custom.settings)


def test_prompts_and_hints_may_still_be_mended(custom):
    tone = TONE | {"prompt": "Its tone?", "options": [{"value": "good", "hint": "kind"}, "bad"]}
    studies.update_study(custom, {"questions": [tone, SIZE | {"hint": "Roughly."}]})
    assert Study.objects.get().settings["questions"][0]["prompt"] == "Its tone?"


def test_a_refused_change_is_offered_as_a_copy(files, signed_in):
    lead = signed_in("lead")
    study = files.study(leads=[lead.user])
    Person(study).finish()
    refused = lead.post("/studies/study/settings/", GENERAL | {"task-labels": "A\nB\nC"})
    assert "Copy the study with these changes" in refused.text
    offer = {field.html_name: field.value() for field in refused.context["copy"]}

    taken = lead.post("/studies/study/settings/copy", offer | {"copy_slug": "STUDY"})
    assert "already a study" in taken.text and taken.context["copy"]["changes"].value() == offer["changes"]
    assert "waiting to start" in lead.post("/studies/study/settings/copy", offer, follow=True).text
    copy = lead.user.studies.get(slug="study-2")
    background.finish_lane(copy.id, background.COPY.lane)

    assert "3 items added" in lead.get("/studies/study-2/").text
    assert not copy.answer_set.exists() and not copy.annotator_set.exists()
    assert Person(copy).finish("C") == ["1", "2", "3"]
    assert Study.objects.get(slug="study").settings["labels"] == ["A", "B"] and study.answer_set.count() == 3


@pytest.mark.parametrize(
    "changes", ["[1]", "{", '{"reference": "theirs"}', '{"redundancy": "x"}', '{"a": 1}']
)
def test_a_copy_with_senseless_changes_is_not_made(files, signed_in, changes):
    files.study()
    page = signed_in("admin", True).post(
        "/studies/study/settings/copy", {"copy_slug": "new", "changes": changes}
    )
    assert page.status_code == 200 and Study.objects.count() == 1


def test_a_copy_has_the_images_and_columns_but_not_the_withdrawn_items(files):
    study = files.study(0, task="possession", redundancy=5)
    files.load_with_image(study)
    files.load(study, "items", "id,text,possessee,genre,split\n2,My hat,hat,=1+1,dev\n3,My pen,pen,,\n")
    study.item_set.filter(key="3").update(status=Item.Status.WITHDRAWN)
    copy, _ = copied(study)
    assert rows(copy, "items") == rows(study, "items") and len(rows(copy, "items")) == 2
    assert (copy.redundancy, copy.queue.item_count) == (5, 2)
    pictures = [annotating.open_image(one.item_set.get(key="1")) for one in (study, copy)]
    with pictures[0] as original, pictures[1] as second:
        assert original.read() == second.read()


def test_known_answers_are_copied_only_for_questions_that_stay_the_same(files):
    study = files.study(task="custom", questions=[TONE, SIZE])
    files.load(study, "items", "id,text,use_as,tone,size\nt,t,check,good,\ns,s,test,,4\n")
    study.item_set.filter(key="1").update(gold={"tone": "bad"})
    copy, message = copied(study, questions=[TONE, SIZE | {"maximum": 100}])
    known = copy.item_set.exclude(gold={}).values_list("key", "status", "gold")
    assert list(known) == [("t", "check", {"tone": "good"})]
    assert "gold of 1 item was left out" in message and "1 practice, test or check item" in message

    copying.copy_now(study, "same", {})
    kept = Item.objects.filter(study__slug="same").exclude(gold={}).values_list("key", "gold")
    assert dict(kept) == {"1": {"tone": "bad"}, "t": {"tone": "good"}, "s": {"size": 4}}


@pytest.mark.parametrize("task", ["supersense", "genericity-arguments", "compounds", "situations"])
def test_the_command_copies_a_tasks_items_unchanged(task):
    demo.load_study(task_type(task))
    printed = io.StringIO()
    call_command("copy_study", f"demo-{task}", "copy", "--json", stdout=printed)
    study, copy = Study.objects.order_by("id")
    assert json.loads(printed.getvalue())["items"] == study.queue.item_count
    assert rows(copy, "items") == rows(study, "items") and not Answer.objects.filter(study=copy).exists()


def test_a_copy_job_that_runs_again_adds_nothing(files):
    study = files.study(0, task="possession")
    files.load_with_image(study)
    copy, _ = copied(study)
    copy.jobs.update(state="waiting")
    background.finish_lane(copy.id, background.COPY.lane)
    assert (copy.jobs.get().state, copy.item_set.count(), copy.storedfile_set.count()) == ("done", 1, 1)


def test_changes_of_settings_state_and_leads_are_audited(files, signed_in):
    lead, other = signed_in("lead"), signed_in("other")
    study = files.study(leads=[lead.user])
    for _ in range(2):  # The second time changes nothing.
        studies.update_study(study, {"redundancy": 5, "labels": ["A", "C"]}, by=lead.user)
        lead.post("/studies/study/state", {"state": "paused"})
        lead.post("/studies/study/settings/leads", {"leads": [other.user.id]})
    with pytest.raises(InputError):
        studies.update_study(study, {"redundancy": 0}, by=lead.user)
    assert list(study.audit.filter(actor="lead").order_by("id").values_list("action", "detail")) == [
        ("changed settings", 'redundancy: 3 → 5; labels: ["A","B"] → ["A","C"]'),
        ("changed state", "open → paused"),
        ("changed leads", "lead → lead, other"),
    ]
