"""The Overview, and the tabs that lead from it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation_app.domain import pace, results
from annotation_app.domain.reporting import advice
from annotation_app.models import Answer, Batch
from annotation_app.views.navigation import navigation
from tests.app.builders import Person


@pytest.fixture
def overview(signed_in):
    admin = signed_in("admin", True)

    def open_page(study):
        results.up_to_date(study)
        return admin.get(study.get_absolute_url())

    return open_page


def actions(page):
    return [step.action for step in page.context["steps"]]


@pytest.mark.parametrize(
    ("path", "tab", "page"),
    [
        ("", "Overview", "Overview"),
        ("items/12/", "Items", "Browse"),
        ("people/3/", "People", "Annotators"),
        ("results/overlap/", "Results", "Overlap"),
        ("export/", "Gold", "Export"),
    ],
)
def test_a_page_opens_the_tab_whose_address_it_starts_with(files, path, tab, page):
    shown = navigation(files.study(0, task="possession"), f"/studies/study/{path}")
    assert (shown.open_tab.title, shown.open_page.title) == (tab, page)


def test_the_next_step_follows_the_work(files, overview):
    study = files.study(0, redundancy=2)
    assert actions(overview(study)) == ["Import items"]
    files.load(study, "items", "id,text\n1,one\n")
    assert actions(overview(study)) == ["Invite annotators", "Publish a batch"]
    Person(study).finish("A")
    Person(study).finish("B")
    assert actions(overview(study)) == ["Adjudicate", "Make a release", "Export the gold"]


def test_training_is_offered_once_there_is_something_to_learn_from(files, signed_in):
    study, admin = files.study(), signed_in("admin", True)
    assert "Train a model" not in admin.get("/studies/study/models/").text
    Person(study).finish()
    assert "Train a model" in admin.get("/studies/study/models/").text


def test_time_left_goes_by_recent_answers_given_here(files, overview):
    study = files.study(30, redundancy=2)
    files.load(study, "answers", "item,annotator,label\n" + "".join(f"{n},old,A\n" for n in range(1, 11)))
    assert pace.of_study(study) is None
    Person(study).finish()
    given = Answer.objects.filter(epoch=0)
    given.update(created=timezone.now() - timedelta(hours=3))
    page = overview(study).text
    assert "10 an hour" in page and "2 hours <small>at this pace" in page  # 30 in three hours, and 20 to go.
    given.update(created=timezone.now() - timedelta(days=8))
    assert "too few recent answers" in overview(study).text


def test_money_left_is_shown_for_each_batch_and_play_money_is_marked(files, overview):
    study = files.study()
    common = {"study": study, "recruiter": "mturk", "items": 1, "minutes": 1, "state": "open", "budget": 5000}
    Batch.objects.create(**common, key="a", title="<i>Real", currency="GBP", spent=1250, problem="No funds.")
    Batch.objects.create(**common, key="b", title="Trial", currency="USD", play_money=True)
    page = overview(study)
    assert "<dt>Money left</dt><dd>£37.50" in page.text and "<dt>Play money left</dt><dd>$50.00" in page.text
    assert actions(page) == ["Open the batch"] and "No funds." in page.text and "<i>Real" not in page.text


def test_an_adaptive_study_shows_the_answers_that_it_saved(files, overview):
    study = files.study(30, redundancy=3, most_answers=7)
    given = "".join(f"{n},{name},{'AB'[n % 2]}\n" for n in range(1, 31) for name in "pqr")
    files.load(study, "answers", "item,annotator,label\n" + given)
    page = overview(study).text
    assert "<dd>120 <small>of the 210 that a fixed 7 an item" in page and "first 3 answers" in page


def test_low_agreement_and_doubtful_annotators_ask_for_attention(files, overview):
    study = files.study(80)
    labels = {"p": lambda n: "AB"[n % 2], "q": lambda n: "AB"[n % 2], "lazy": lambda n: "A"}
    given = "".join(f"{n},{name},{label(n)}\n" for n in range(1, 81) for name, label in labels.items())
    files.load(study, "answers", "item,annotator,label\n" + given)
    assert actions(overview(study))[:2] == ["See who", "See where people differ"]


@pytest.mark.parametrize(
    ("low", "value", "high", "items", "said"),
    [
        (1, 1, 1, 10, "too early"),
        (0.81, 0.85, 0.9, 500, "People agree well enough to rely"),
        (0.75, 0.85, 0.9, 500, "probably"),
        (0.68, 0.7, 0.72, 500, "tentative"),
        (0.6, 0.82, 0.9, 60, "borderline"),
        (0.3, 0.4, 0.5, 500, "not enough"),
    ],
)
def test_the_plain_reading_goes_by_the_interval(low, value, high, items, said):
    assert said in advice({"alpha": {"value": value, "low": low, "high": high}, "shared_items": items})
