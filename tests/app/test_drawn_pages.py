import html
import re
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.conf import settings
from django.utils import timezone

from annotation_app.domain import analysis, background, demo, drawn_pages, erasure, results, studies
from annotation_app.models import Results
from proxy_tasks.registry import task_type
from tests.app.results_pages import address_of

STALE = "still being scored"


@pytest.fixture(autouse=True)
def _every_study_is_large(monkeypatch):
    monkeypatch.setattr(drawn_pages, "LARGE_FROM_ANSWERS", 1)


@pytest.fixture
def admin(signed_in):
    return signed_in("admin", admin=True)


def work(study):
    """What a tick and the workers would do."""
    results.up_to_date(study)
    drawn_pages.draw_due()
    background.drain(study.id, background.DRAW.lane)


@pytest.fixture
def study(files):
    study = files.study(3)
    files.load(study, "answers", "item,annotator,label\n1,Marguerite,A\n1,bo,A\n2,Marguerite,A\n2,bo,B\n")
    work(study)
    return study


def agreement(admin, study):
    return admin.get(address_of(study, analysis.AGREEMENT)).text


def add_answers(files, study):
    files.load(study, "answers", "item,annotator,label\n3,Marguerite,B\n3,bo,B\n")
    results.up_to_date(study)


def test_a_drawn_page_is_the_one_that_a_request_would_build(admin, monkeypatch):
    study = demo.load_study(task_type("possession")).study
    address = address_of(study, "durations")

    def shown():
        monkeypatch.setattr(analysis, "_pages", analysis.Recent(4))
        page = re.sub(r'name="csrfmiddlewaretoken" value="\w+"', "", admin.get(address).text)
        chart = admin.get(address + html.unescape(re.findall(r'srcset="(\?[^"]+)"', page)[0]))
        return page, re.findall("<text[^>]*>(.*?)</text>", chart.text)

    built = shown()
    work(study)
    monkeypatch.setattr(analysis, "_build", Mock(side_effect=AssertionError))
    assert shown() == built
    assert built[1]


def test_a_changed_control_uses_what_the_worker_worked_out(admin, files, monkeypatch):
    study = demo.load_study(task_type("possession")).study
    changes = [("durations", "medium_from=3+days"), ("breakdown", "by=possessee"), ("overlap", "item=1")]

    def shown():
        for kept in ("_pages", "_studies"):
            monkeypatch.setattr(analysis, kept, analysis.Recent(4))
        pages = [admin.get(f"{address_of(study, name)}?{change}").text for name, change in changes]
        return [re.sub(rf'name="csrfmiddlewaretoken" value="\w+"|.*{STALE}.*|\s', "", page) for page in pages]

    built = shown()
    work(study)
    item = study.item_set.first().key
    files.load(study, "answers", f"item,annotator,lower,upper\n{item},late,1 day,2 days\n")
    results.up_to_date(study)
    monkeypatch.setattr(analysis.answers, "counted", Mock(side_effect=AssertionError))
    assert shown() == built
    assert STALE in admin.get(f"{address_of(study, 'durations')}?medium_from=3+days").text
    erasure.erase(None, "late", answers=True)
    assert not (settings.HOME / "cache" / "pages" / str(study.id)).exists()


def test_the_last_page_shows_with_a_note_until_the_next_is_drawn(admin, files, study):
    add_answers(files, study)
    for _ in range(2):
        assert all(text in agreement(admin, study) for text in (STALE, "of 2 answered"))
    assert study.jobs.filter(kind="draw", state="waiting").count() == 1
    background.drain(study.id, background.DRAW.lane)
    page = agreement(admin, study)
    assert ("of 3 answered" in page, STALE in page) == (True, False)


def test_scripts_and_a_lead_whose_worker_is_busy_get_the_latest_page(admin, files, study, monkeypatch):
    add_answers(files, study)
    assert analysis.page(study, analysis.AGREEMENT, {}).revision == Results.objects.get().revision
    monkeypatch.setattr(analysis, "_pages", analysis.Recent(4))
    assert "of 2 answered" in agreement(admin, study)
    study.jobs.update(created=timezone.now() - 2 * drawn_pages.LONGEST_WAIT)
    assert "of 3 answered" in agreement(admin, study)


def test_unwatched_pages_are_drawn_again_only_after_a_change_and_a_rest(files, study):
    def due_after_rest():
        study.jobs.update(touched=timezone.now() - drawn_pages.UNWATCHED_REST - timedelta(seconds=1))
        return drawn_pages.due().exists()

    add_answers(files, study)
    assert not drawn_pages.due().exists()
    assert due_after_rest()
    work(study)
    assert not due_after_rest()


def test_an_erased_name_leaves_the_drawn_pages(admin, study):
    assert "Marguerite" in agreement(admin, study)
    erasure.erase(None, "Marguerite", answers=False)
    assert "Marguerite" not in agreement(admin, study)
    assert not [key for key in results.up_to_date(study).details if key.startswith("pages")]


def test_pages_drawn_under_other_settings_are_not_shown(study):
    assert drawn_pages.find(study, analysis.AGREEMENT)
    studies.update_study(study, {"prompt": "Which is it?"})
    study.refresh_from_db()
    assert not drawn_pages.find(study, analysis.AGREEMENT)
