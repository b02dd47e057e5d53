import random
from collections import Counter

import pytest
from django.db import connection
from django.test import Client

from annotation_app.domain import background, leasing, people, studies
from annotation_app.models import Answer, Item, Lease
from tests.app.builders import Person, rows


def counted(study):
    return Counter(row["item"] for row in rows(study, "answers"))


def test_items_come_in_order_and_stop_at_the_redundancy(files):
    study = files.study(redundancy=2)
    assert [Person(study).finish() for _ in range(3)] == [["1", "2", "3"], ["1", "2", "3"], []]


def test_shuffled_items_all_come_once_in_another_order(files):
    seen = Person(files.study(40, order="shuffled")).finish()
    assert seen != sorted(seen, key=int) == [str(n) for n in range(1, 41)]


def test_next_returns_the_lease_already_held(files):
    person = Person(files.study())
    person.next()
    first = person.offer
    person.next()
    assert person.offer == first


def test_a_held_lease_counts_toward_the_cap(files):
    study = files.study(1, redundancy=1)
    holder, other = Person(study), Person(study)
    assert (holder.next(), other.next(), other.offer["status"]) == ("1", None, "waiting")
    holder.answer()
    assert (other.next(), other.offer["status"]) == (None, "done")


def test_a_repeated_submit_is_stored_once_and_keeps_the_next_lease(files):
    study = files.study()
    person = Person(study)
    person.next()
    lease = person.offer["lease"]
    assert (person.answer("A"), person.offer["saved"]) == ("2", "counted")
    assert (person.answer("A", lease), person.offer["saved"]) == ("2", "repeat")
    assert (person.answer("B", lease), person.offer["saved"]) == ("2", "conflict")
    assert [row["label"] for row in rows(study, "answers")] == ["A"]


@pytest.mark.parametrize(
    ("answer", "field"),
    [
        ({}, "label"),
        ({"label": ""}, "label"),
        ({"label": "C"}, "label"),
        ({"label": ["A"]}, "label"),
        ({"label": "A", "confidence": 5}, "confidence"),
        ({"label": "A", "confidence": 1.5}, "confidence"),
        ({"label": "A", "confidence": True}, "confidence"),
        ({"label": "A", "mood": "fine"}, "mood"),
        ("A", "answer"),
        (None, "answer"),
    ],
)
def test_an_invalid_answer_names_the_field_and_keeps_the_lease(files, answer, field):
    person = Person(files.study())
    person.next()
    response = person.post("answer", lease=person.offer["lease"], answer=answer)
    assert (response.status_code, response.json()["field"]) == (400, field)
    assert not Answer.objects.exists()
    assert person.answer({"label": "B", "confidence": 0}) == "2"


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{", b'"\xff"', b"[" * 100_000, b'{"lease": {}}', b'{"answer": ' + b"[" * 100_000]
)
def test_a_malformed_request_gets_400(files, body):
    assert (
        Person(files.study()).client.post("/api/v1/annotate/answer", body, "application/json").status_code
        == 400
    )


def test_an_oversized_request_is_refused(files):
    response = Person(files.study()).post("answer", lease="1", answer={"label": "A" * 3_000_000})
    assert response.status_code == 413


def test_nobody_can_use_another_persons_lease(files):
    study = files.study()
    holder, other = Person(study), Person(study)
    holder.next()
    for action in ("answer", "correct", "skip"):
        for lease in (holder.offer["lease"], "9" * 30, "x"):
            assert other.post(action, lease=lease, answer={"label": "A"}, reason="r").status_code == 404


def test_an_expired_item_goes_to_someone_who_had_already_passed_it(files):
    study = files.study(redundancy=1)
    absent, keen = Person(study), Person(study)
    absent.next()
    assert keen.finish() == ["2", "3"]
    absent.run_out_of_time(noticed=False)  # No worker is running.
    assert keen.finish() == ["1"]


def test_a_late_answer_counts_while_its_slot_is_free(files):
    study = files.study(1, redundancy=1)
    late = Person(study)
    late.next()
    late.run_out_of_time()
    late.answer()
    assert (late.offer["saved"], Person(study).next(), counted(study)) == ("counted", None, {"1": 1})


def test_a_late_answer_is_surplus_once_its_slot_is_taken(files):
    study = files.study(1, redundancy=1)
    late, other = Person(study), Person(study)
    late.next()
    late.run_out_of_time()
    other.next()
    late.answer("A")
    assert late.offer["saved"] == "surplus"
    other.answer("B")
    assert [(row["label"], row["answers"]) for row in rows(study, "gold")] == [("B", 1)]
    kept = rows(study, "answers", with_surplus=True)
    assert [(row["label"], row["surplus"]) for row in kept] == [("A", True), ("B", False)]


def test_a_surplus_answer_fills_a_slot_that_reopens(files):
    study = files.study(1, redundancy=1)
    late, other = Person(study), Person(study)
    late.next()
    late.run_out_of_time()
    other.next()
    late.answer()
    other.skip()
    assert (counted(study), Person(study).next()) == ({"1": 1}, None)


def test_someone_who_returns_later_resumes_the_item_they_had_open(files):
    """Otherwise three annotators could never finish a study that wants three answers."""
    person = Person(files.study())
    person.next()
    offer = person.offer
    person.run_out_of_time()
    person.next()
    assert person.offer == offer
    assert person.finish() == ["1", "2", "3"]


def test_a_skipped_item_goes_to_others_and_never_back(files):
    study = files.study(redundancy=1)
    skipper = Person(study)
    skipper.next()
    assert skipper.post("skip", lease=skipper.offer["lease"], reason=" ").status_code == 400
    skipper.skip("Not English")
    assert (skipper.finish(), Person(study).finish()) == (["2", "3"], ["1"])
    assert Lease.objects.get(state="skipped").skip_reason == "Not English"


def test_a_skip_leaves_an_item_in_its_place_while_it_has_other_slots(files):
    study = files.study()
    skipper = Person(study)
    skipper.next()
    skipper.skip()
    assert Person(study).finish() == ["1", "2", "3"]


def test_a_correction_changes_the_answer_and_keeps_its_history(files):
    study = files.study(12, redundancy=1)
    person = Person(study)
    person.next()
    oldest = person.offer["lease"]
    person.finish("A")
    recent = person.get("recent").json()["answers"]
    assert [one["item"]["text"] for one in recent] == [str(n) for n in range(12, 2, -1)]
    assert person.post("correct", lease=recent[0]["lease"], answer={"label": "B"}).status_code == 200
    assert person.post("correct", lease=oldest, answer={"label": "B"}).status_code == 409
    assert [row["label"] for row in rows(study, "gold")] == ["A"] * 11 + ["B"]
    assert [earlier.value for earlier in Answer.objects.get(item__key="12").history.all()] == [{"label": "A"}]


def test_pausing_lets_people_finish_the_item_in_hand(files):
    study = files.study()
    person = Person(study)
    person.next()
    studies.set_state(study, "paused")
    assert (person.answer(), person.offer["status"], counted(study)) == (None, "paused", {"1": 1})
    studies.set_state(study, "open")
    assert person.next() == "2"


def test_closing_fixes_the_results_but_loses_no_answer(files):
    study = files.study()
    person = Person(study)
    person.next()
    lease = person.offer["lease"]
    studies.set_state(study, "closed")
    assert (person.answer(), person.offer["status"], counted(study)) == (None, "closed", {})
    assert person.post("correct", lease=lease, answer={"label": "B"}).status_code == 409
    studies.set_state(study, "open")
    background.finish_lane(study.id, "items")
    assert counted(study) == {"1": 1}


def test_each_lack_of_work_has_its_own_reason(files):
    person = Person(files.study(0))
    person.next()
    assert person.offer == {"lease": None, "status": "empty", "reason": leasing.NO_WORK["empty"]}
    assert len(set(leasing.NO_WORK.values())) == len(leasing.NO_WORK)


def test_changing_the_redundancy_reopens_and_closes_items(files):
    study = files.study(redundancy=1)
    first, second, third = Person(study), Person(study), Person(study)
    assert (first.finish(), second.finish()) == (["1", "2", "3"], [])
    studies.update_study(study, {"redundancy": 3})
    background.finish_lane(study.id, "items")
    assert (first.finish(), second.finish()) == ([], ["1", "2", "3"])
    studies.update_study(study, {"redundancy": 2})
    background.finish_lane(study.id, "items")
    assert third.finish() == []


def test_lowering_the_redundancy_ends_the_leases_over_the_cap(files):
    study = files.study(1)
    crowd = [Person(study) for _ in range(3)]
    assert [person.next() for person in crowd] == ["1"] * 3
    studies.update_study(study, {"redundancy": 1})
    background.finish_lane(study.id, "items")
    for person in reversed(crowd):
        person.answer()
    assert [person.offer["saved"] for person in crowd] == ["counted", "surplus", "surplus"]


def test_a_revoked_link_stops_working_and_frees_its_item(files):
    study = files.study(1, redundancy=1)
    person = Person(study)
    person.next()
    people.revoke(person.row)
    late = person.post("answer", lease=person.offer["lease"], answer={"label": "A"})
    assert [
        r.status_code for r in (late, person.post("next"), person.get("study"), person.get("recent"))
    ] == [401] * 4
    assert Person(study).finish() == ["1"]
    people.renew_link(person.row)
    assert person.post("next").status_code == 401


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer 1.1.x.y", "Basic abc", "Bearer é"])
def test_the_api_needs_a_signed_token(header):
    assert Client().post("/api/v1/annotate/next", headers={"Authorization": header}).status_code == 401


def test_the_browser_gets_only_what_the_task_declares_and_no_cookie(files):
    study = files.study(0)
    files.load(study, "items", "id,text,target,label,note\nsecret-id,😀 cat,cat,B,secret\n")
    response = Person(study).post("next")
    marks = [{"start": 2, "end": 5, "role": "target"}]
    assert response.json()["item"] == {"text": "😀 cat", "marks": marks, "names": {"target": "cat"}}
    assert not response.cookies and not Client().get("/annotate/").cookies


def test_progress_counts_what_is_left_for_this_person(files):
    study = files.study(5, redundancy=1)
    other, person = Person(study), Person(study)
    other.next()
    person.next()
    person.answer()
    assert person.get("study").json()["progress"] == {"done": 1, "left": 3, "more": False}


def test_submit_and_next_takes_few_queries_and_walks_an_index(files, django_assert_max_num_queries):
    study = files.study(3000)
    person = Person(study)
    person.next()
    with django_assert_max_num_queries(11):
        person.answer()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        explain = "EXPLAIN QUERY PLAN" if connection.vendor == "sqlite" else "EXPLAIN"
        cursor.execute(f"{explain} {leasing.NEXT_OPEN_ITEM}", [study.id, 0, study.queue.tail, 1, 1, 1])
        plan = str(cursor.fetchall())
    assert "item_open" in plan and "Sort" not in plan and "TEMP B-TREE" not in plan


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_actions_ends_with_every_item_exactly_full(files, seed):
    chance = random.Random(seed)
    study = files.study(25, redundancy=2, order="shuffled")
    crowd = [Person(study) for _ in range(4)]
    abandoned, history = [], {person: [] for person in crowd}
    for _ in range(150):
        person = chance.choice(crowd)
        if not person.next():
            continue
        history[person].append((person.offer["lease"], person.text))
        action = chance.random()
        if action < 0.25:
            abandoned.append((person, person.offer["lease"]))
            person.run_out_of_time()
        elif action < 0.35:
            person.skip()
        elif action < 0.5 and abandoned:
            late, lease = abandoned.pop(chance.randrange(len(abandoned)))
            late.answer(lease=lease)
        else:
            person.answer()
        assert max(counted(study).values(), default=0) <= 2
    for person in [*crowd, Person(study), Person(study)]:
        person.finish()
    assert counted(study) == {str(n): 2 for n in range(1, 26)}
    assert not Item.objects.filter(free__gt=0).exists()
    for offers in history.values():
        assert len(set(offers)) == len({text for _, text in offers})
