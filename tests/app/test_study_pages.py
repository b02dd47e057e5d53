import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation_app.domain import results, studies
from annotation_app.domain.tasks import task_of
from annotation_app.forms.settings import StructForm
from annotation_app.models import Answer, Lease, Study
from proxy_tasks.errors import InputError
from proxy_tasks.registry import task_types
from tests.app.builders import Person

GENERAL = {"title": "T", "slug": "new", "redundancy": 2, "order": "shuffled", "lease_minutes": 5}
TABS = ["", "items/", "people/", "agreement/", "export/", "settings/"]


@pytest.fixture
def lead(signed_in):
    return signed_in("lead")


def test_a_custom_study_is_built_from_the_form(lead):
    questions = {
        "question": ["a:choice", "b:scale"],
        **{
            "a-name": "tone",
            "a-prompt": "Tone?",
            "a-options": "x|y\r\n\r\nneg | Negative | Sad",
            "a-required": "on",
        },
        **{"b-name": "size", "b-prompt": "Size?", "b-minimum": 0, "b-maximum": 100},
    }
    assert lead.post("/new-study/?task=custom", GENERAL | questions).status_code == 302
    study = lead.user.studies.get()
    tone, size = task_of(study).widgets()
    assert tone["options"] == [
        {"value": "x|y", "label": "x|y", "hint": ""},
        {"value": "neg", "label": "Negative", "hint": "Sad"},
    ]
    assert (size["maximum"], size["required"], study.redundancy, study.order) == (100, False, 2, "shuffled")


def test_a_settings_file_stands_in_for_the_form(lead, files):
    with files.write('\ufeffredundancy = 5\nlabels = ["A", "B"]', "study.toml").open("rb") as config:
        lead.post("/new-study/?task=choice", GENERAL | {"config": config})
    study = Study.objects.get()
    assert (study.redundancy, study.settings["labels"]) == (5, ["A", "B"])


def test_a_refused_form_says_why_and_keeps_what_was_typed(lead):
    page = lead.post(
        "/new-study/?task=choice", GENERAL | {"task-labels": "same\nsame", "task-prompt": "Mine?"}
    )
    assert "“same” is given twice" in page.text and "Mine?" in page.text
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("task", "config", "cause"),
    [
        ("chioce", {}, "no task “chioce”"),
        ("choice", {}, "it needs `labels`"),
        ("choice", {"labels": ["A"]}, "at least 2"),
        ("choice", {"labels": ["A", "B"], "redundancy": 0}, "redundancy"),
        ("choice", {"labels": ["A", "B"], "redundancy": 2.5}, "redundancy"),
        ("choice", {"labels": ["A", "B"], "lease_minutes": float("nan")}, "lease_minutes"),
        ("choice", {"labels": ["A", "B"], "title": ["x"]}, "title"),
        ("choice", {"labels": ["A", "B"], "lables": []}, "no setting `lables`"),
        ("possession", {"medium_from": "2 years"}, "must start before long"),
        (
            "custom",
            {"questions": [{"kind": "scale", "name": "text", "prompt": "?"}]},
            "“text” is already in use",
        ),
    ],
)
def test_wrong_settings_are_explained(task, config, cause):
    with pytest.raises(InputError, match=cause):
        studies.create_study("study", task, config)


def test_answers_freeze_the_labels_but_not_the_wording(files):
    study = files.study()
    studies.update_study(study, {"labels": ["A", "C"]})
    Person(study).finish("C")
    studies.update_study(study, {"prompt": "Which?", "title": "Renamed"})
    with pytest.raises(InputError, match="changing its labels"):
        studies.update_study(study, {"labels": ["A", "B"]})
    study.refresh_from_db()
    assert (study.title, study.settings["labels"]) == ("Renamed", ["A", "C"])


def as_posted(form):
    values = {field.html_name: field.value() for field in form}
    return {name: value for name, value in values.items() if value is not None and value is not False}


@pytest.mark.parametrize("name", ["choice", "custom", "possession"])
def test_saving_the_settings_page_untouched_changes_nothing(lead, files, name):
    folder = task_types()[name].folder()
    config = studies.read_config("demo.toml", (folder / "demo.toml").read_bytes())
    study = studies.create_study("study", name, config, [lead.user])
    form = StructForm(task_types()[name], stored=study.settings)
    posted = GENERAL | as_posted(form) | {"question": [f"{one.prefix}:{one.kind}" for one in form.questions]}
    for question in form.questions:
        posted |= as_posted(question)
    assert lead.post("/studies/study/settings/", posted).status_code == 302
    assert task_of(Study.objects.get()) == task_of(study)


def test_labels_that_the_page_cannot_write_survive_saving_it(lead, files):
    labels = ["this | that", {"value": "neither", "hint": "Not this,\nand not that."}]
    study = files.study(leads=[lead.user], labels=labels)
    posted = GENERAL | as_posted(StructForm(task_types()["choice"], stored=study.settings))
    posted["task-labels"] = posted["task-labels"].replace("\n", "\r\n")
    assert lead.post("/studies/study/settings/", posted).status_code == 302
    assert Study.objects.get().settings == study.settings


def test_a_preview_checks_answers_and_stores_nothing(lead, files):
    files.study(2, leads=[lead.user])

    def call(action, **body):
        return lead.post(f"/studies/study/preview/{action}", body, "application/json")

    lease = call("next").json()["lease"]
    assert call("answer", lease=lease, answer={"label": "C"}).status_code == 400
    assert call("answer", lease=lease, answer={"label": "A"}).json()["item"]["text"] == "2"
    assert not Lease.objects.exists() and not Answer.objects.exists()


def test_markup_stays_text_on_every_page(lead, files):
    attack = "<script>alert(1)</script>"
    instructions = f"{attack} [link](javascript:alert(1)) **bold**"
    study = files.study(0, leads=[lead.user], title=attack, labels=[attack, "B"], instructions=instructions)
    files.load(study, "items", f"id,text,target\n{attack},{attack} cat,cat\n2,two,\n")
    for name in (attack, "other"):
        person = Person(study, name)
        person.next()
        person.answer(attack)
        person.skip(attack)
    results.up_to_date(study)
    for url in ["/", *(f"/studies/study/{tab}" for tab in TABS)]:
        page = lead.get(url)
        assert "&lt;script&gt;" in page.text and attack not in page.text, url
        assert "default-src 'self'" in page["Content-Security-Policy"]
    shown = person.get("study").json()["instructions"]
    assert "<strong>bold</strong>" in shown and "<script" not in shown and "href" not in shown


def test_pages_need_no_more_queries_as_a_study_grows(lead, files):
    def queries(slug, size):
        study = files.study(size, slug, leads=[lead.user])
        files.load(
            study, "answers", "item,annotator,label\n" + "".join(f"{n + 1},w{n},A\n" for n in range(size))
        )
        results.up_to_date(study)
        with CaptureQueriesContext(connection) as captured:
            for url in ["/", *(f"/studies/{slug}/{tab}" for tab in TABS)]:
                assert lead.get(url).status_code == 200
        return len(captured)

    assert queries("small", 2) == queries("large", 300)
