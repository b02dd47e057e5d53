"""The queue, decisions, and where they show."""

import json
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation_app.domain import accounts, adjudication, cases, demo, item_search, results
from annotation_app.domain.tasks import task_of
from annotation_app.domain.workshop import StudyWorkshop
from annotation_app.models import AuditEntry, Claim, Decision
from proxy_tasks.errors import InputError
from proxy_tasks.fixing import fixed_fields
from proxy_tasks.prepositions.reference import gold_corpus
from proxy_tasks.registry import task_types
from proxy_tasks.rulings import rulings
from proxy_tasks.task import GoldSpec, Task
from tests.app.builders import Person, rows

VOTES = {"1": "AAAA", "2": "AAAB", "3": "ABCD", "4": "BBBB", "5": "AB", "6": "AABC"}


@pytest.fixture
def ana():
    return accounts.create_account("ana")


@pytest.fixture
def ben():
    return accounts.create_account("ben")


@pytest.fixture
def study(files):
    study = files.study(7, labels=list("ABCD"), redundancy=4)
    lines = (f"{key},p{n},{vote},{n}\n" for key, votes in VOTES.items() for n, vote in enumerate(votes))
    files.load(study, "answers", "item,annotator,label,confidence\n" + "".join(lines))
    results.up_to_date(study)
    return study


def item_id(study, key):
    return study.item_set.get(key=key).id


def decide(study, by, key, note="", **reply):
    seen = cases.case(study, item_id(study, key))
    made = adjudication.decide(study, by, seen.item.id, reply, note, version=seen.version)
    return [decision.id for decision in made]


def queue(study, by):
    passed = []
    while found := adjudication.claim_next(study, by, passed):
        passed.append(found)
    return [study.item_set.get(id=one).key for one in passed]


def gold(study, key, *columns):
    row = next(row for row in rows(study, "gold") if row["id"] == key)
    return tuple(row[column] for column in columns or ("label", "source"))


def test_the_queue_has_the_most_uncertain_first_and_those_that_await_answers_last(study, ana):
    assert queue(study, ana) == ["3", "5", "6", "2"]
    Person(study)
    assert queue(study, ana) == ["3", "6", "2", "5"]
    assert adjudication.waiting(study) == 4


def test_confidence_never_sends_an_item_to_the_queue(files):
    questions = [
        {"kind": "judgement", "name": "kind", "prompt": "?"},
        {"kind": "scale", "name": "confidence", "prompt": "?"},
    ]
    study = files.study(2, task="custom", questions=questions)
    table = (
        "item,annotator,kind,kind_confidence,confidence\n1,p,yes,0,1\n1,q,yes,4,5\n2,p,yes,4,3\n2,q,no,4,3\n"
    )
    files.load(study, "answers", table)
    results.up_to_date(study)
    assert queue(study, accounts.create_account("ana")) == ["2"]


def test_a_decision_shows_before_any_recomputation_and_survives_it(study, files, ana):
    earlier = results.up_to_date(study)
    before = results.report(study, earlier)["questions"]["label"]["sources"]
    decide(study, ana, "2", "The minority is right", label="B")
    decide(study, ana, "7", label="C")
    expected = {**before, "aggregated": before["aggregated"] - 1, "adjudicated": 2}
    assert results.report(study, earlier)["questions"]["label"]["sources"] == expected
    assert "2" not in queue(study, ana)

    files.load(study, "answers", "item,annotator,label\n" + "".join(f"2,new{n},A\n" for n in range(9)))
    assert gold(study, "2", "label", "source", "label_support") == ("B", "adjudicated", None)
    assert gold(study, "7") == ("C", "adjudicated")
    assert AuditEntry.objects.filter(action="decided", actor="ana", detail="Item 2: label is B").exists()


def test_undoing_brings_back_what_the_decision_replaced(study, ana, ben):
    first, second = decide(study, ana, "2", label="B"), decide(study, ben, "2", label="C")
    with pytest.raises(adjudication.Conflict):
        adjudication.undo(study, ana, item_id(study, "2"), first)
    for _ in range(2):
        adjudication.undo(study, ben, item_id(study, "2"), second)
    assert gold(study, "2") == ("B", "adjudicated")
    adjudication.undo(study, ana, item_id(study, "2"), first)
    assert gold(study, "2") == ("A", "aggregated") and "2" in queue(study, ana)
    assert Decision.objects.count() == 2


def test_a_lead_cannot_overwrite_a_decision_that_they_have_not_seen(study, ana, ben):
    seen = cases.case(study, item_id(study, "3"))
    made = [adjudication.decide(study, ana, seen.item.id, {"label": "A"}, version=seen.version) for _ in "ab"]
    assert made[0] == made[1]
    with pytest.raises(adjudication.Conflict):
        adjudication.decide(study, ben, seen.item.id, {"label": "B"}, version=seen.version)
    assert gold(study, "3") == ("A", "adjudicated")


def test_an_item_is_kept_from_other_leads_until_its_claim_expires(study, ana, ben):
    hers = adjudication.claim_next(study, ana)
    assert "3" not in queue(study, ben)
    assert adjudication.claim(study, ben, hers) == ana
    Claim.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert adjudication.claim_next(study, ben) == hers


def test_leads_working_at_once_decide_each_item_once(files, ana, ben):
    study = files.study(30, redundancy=2)
    files.load(study, "answers", "item,p,q\n" + "".join(f"{n},A,B\n" for n in range(1, 31)))
    results.up_to_date(study)
    given = []

    def work(by):
        while found := adjudication.claim_next(study, by):
            given.append(found)
            adjudication.decide(study, by, found, {"label": "A"}, version=0)
        connection.close()

    threads = [threading.Thread(target=work, args=[by]) for by in (ana, ben)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(given) == len(set(given)) == Decision.objects.count() == 30


def test_every_kind_of_question_is_decided_in_the_type_of_its_gold(files, ana):
    kinds = {
        "scale": {},
        "judgement": {},
        "duration": {},
        "phrases": {},
        "multi_choice": {"options": ["x", "y"]},
    }
    questions = [{"kind": kind, "name": kind, "prompt": "?", **more} for kind, more in kinds.items()]
    study = files.study(1, task="custom", questions=questions)
    decide(study, ana, "1", scale=4, judgement="no", judgement_confidence=2, duration="long")
    assert gold(study, "1", "source", "scale_source") == ("unresolved", "adjudicated")
    decide(study, ana, "1", phrases=["Of  Course"], multi_choice=[])
    assert gold(study, "1", *kinds) == (4.0, pytest.approx(-1.0986, abs=1e-4), "long", ["of course"], [])
    for wrong in ({"scale": 6}, {"duration": "3 weeks"}, {"judgement": "yes"}, {"other": 1}, {}):
        with pytest.raises(InputError):
            decide(study, ana, "1", **wrong)


def test_a_label_that_no_question_offers_is_typed():
    class Concluding(Task, kw_only=True):
        def questions(self):
            return []

        def gold_specs(self):
            return [GoldSpec("mood", ("mood",))]

    ruling = rulings(Concluding(), {})["mood"]
    assert ruling.read(ruling.reply_for("Calm")) == "Calm"


def any_reply(question):
    fixed = {
        "supersense": "Locus",
        "frame_element": "none",
        "multi_choice": [],
        "phrases": [],
        "substitutes": [],
    }
    kind = question["kind"]
    return {question["name"]: fixed[kind] if kind in fixed else question["options"][0]["value"]}


@pytest.mark.parametrize("name", task_types())
def test_every_tasks_items_can_be_fixed_and_its_queue_worked_off(name, signed_in):
    lead, study = signed_in("lead", True), demo.load_study(task_types()[name]).study
    study.refresh_from_db()

    def step(**body):
        response = lead.post(f"/studies/{study.slug}/adjudicate/step", json.dumps(body), "application/json")
        assert response.status_code == 200, response.content
        return response.json()

    for item in study.item_set.all():
        assert fixed_fields(task_of(study), item.text, item.fields, item.text, {}) == item.fields
        assert fixed_fields(task_of(study), item.text, item.fields, f"{item.text} Indeed.", {}) == item.fields

    reply, decided, suggested = step(), set(), False
    assert reply["backlog"]["waiting"] > 0
    assert (
        lead.get(reply["case"]["url"]).status_code
        == lead.get(f"{reply['case']['url']}fix/").status_code
        == 200
    )
    for left in reversed(range(reply["backlog"]["waiting"])):
        case = reply["case"]
        answer = {}
        for label in (label for label in case["labels"] if label["in_doubt"]):
            answer |= label["suggested_reply"] or any_reply(label["question"])
            suggested |= bool(label["suggestion"])
        reply = step(do="decide", item=case["id"], version=case["version"], reply=answer)
        decided.add(case["key"])
        assert reply["backlog"]["waiting"] == left
    assert reply["case"] is None and suggested
    exported = {row["id"]: row["source"] for row in rows(study, "gold")}
    assert {exported[key] for key in decided} == {"adjudicated"}
    for source in ("adjudicated", "unanimous", "aggregated"):
        listed = item_search.find(study, item_search.Search(show=source)).rows
        assert {row.item.key for row in listed} == {key for key in exported if exported[key] == source}


def test_a_decision_overrides_imported_gold_and_reaches_the_studies_that_learn_from_it(ana):
    learner = demo.load_study(task_types()["substitute-selection"]).study
    reference, before = learner.reference, results.up_to_date(learner).revision
    item = reference.item_set.exclude(gold={}).first()
    decide(reference, ana, item.key, supersense="Org|Gestalt")
    corpus = gold_corpus(StudyWorkshop(learner, None).reference())
    assert corpus.labels[[one["id"] for one in corpus.instances].index(item.key)] == "Org|Gestalt"
    assert results.up_to_date(learner).revision > before


def test_a_bad_step_is_refused_with_its_reason(study, files, signed_in):
    lead, elsewhere = signed_in("lead", True), files.study(slug="other").item_set.first()
    own = item_id(study, "3")
    for body, status in [
        ("[", 400),
        ({"do": "open", "item": 2**70}, 400),
        ({"do": "decide", "item": elsewhere.id, "reply": {"label": "A"}}, 404),
        ({"do": "decide", "item": own, "reply": {"label": {"a": 1}}}, 400),
        ({"do": "decide", "item": own, "reply": {"label": "A"}, "note": "x" * 2001}, 400),
        ({"do": "decide", "item": own, "reply": {"label": "A"}, "version": 5}, 409),
        ({"do": "undo", "item": own, "decisions": [99]}, 400),
    ]:
        response = lead.post("/studies/study/adjudicate/step", body, "application/json")
        assert (response.status_code, bool(response.json()["detail"])) == (status, True), body
    assert not Decision.objects.exists()
