"""What every registered task must do, shown on its demo study."""

from itertools import chain

import pytest

from annotation_app.domain import demo, exporting, importing, results, studies
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer
from annotation_app.views.navigation import pages_by_tab
from proxy_tasks.corpora.writing import write_table
from proxy_tasks.registry import task_types
from tests.app.builders import Person, rows


@pytest.fixture(params=task_types())
def study(request):
    return demo.load_study(task_types()[request.param]).study


def another(study, slug):
    reference = {"reference": study.reference.slug} if study.reference else {}
    return studies.create_study(slug, study.task, study.settings | reference)


def test_the_demo_is_marked_simulated_and_has_gold_and_agreement(study):
    report = results.report(study, results.up_to_date(study))
    assert report["simulated_answers"] == report["answers"] > 0
    gold = rows(study, "gold")
    for question in task_of(study).questions():
        assert report["questions"][question.name]["alpha"]["value"] > 0
    for spec in task_of(study).gold_specs():
        assert {"id", "text", "source", *spec.gold_columns} <= gold[0].keys()
        assert any(row[spec.name] is not None for row in gold)


def test_it_takes_a_valid_answer_and_refuses_an_empty_one(study):
    person = Person(study)
    assert person.next()
    described = person.get("study").json()
    assert described["instructions"] and described["questions"]
    assert person.post("answer", lease=person.offer["lease"], answer={}).status_code == 400
    answer = task_of(study).as_given(Answer.objects.filter(item__text=person.text).earliest("id").value)
    person.answer(answer)
    assert person.get("recent").json()["answers"][0]["answer"] == answer


def test_its_exports_rebuild_it(study, tmp_path):
    copy = another(study, "copy")
    for what in ("items", "answers"):
        write_table(tmp_path / "export.csv", *exporting.export(study, what))
        importing.import_files(copy, what, [tmp_path / "export.csv"])
    for what in exporting.available(study):
        assert rows(copy, what) == rows(study, what), what


def test_its_pages_open_with_and_without_data(study, signed_in):
    admin, empty = signed_in("admin", True), another(study, "empty")
    for shown in (study, empty):
        results.up_to_date(shown)
        for _, url in chain.from_iterable(pages_by_tab(shown).values()):
            assert admin.get(url).status_code == 200, url
    assert admin.get(f"/new-study/?task={study.task}").status_code == 200
