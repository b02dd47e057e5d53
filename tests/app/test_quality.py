"""Consent, practice, the entry test, checks, exclusion and adaptive stopping. All answers are simulated."""

import random

import pytest

from agreement import Ratings, summarize, unsettled
from annotation_app.domain import guides, quality, results, studies
from annotation_app.models import Annotator, Answer, AuditEntry, Item
from proxy_tasks import expectations
from proxy_tasks.errors import InputError
from proxy_tasks.registry import configure
from tests.app.builders import Person, rows


def add_guides(files, study, use, count, label="A"):
    lines = "".join(f"{use}{n},{use}{n},{use.title()},{label},Because.\n" for n in range(count))
    return files.load(study, "items", f"id,text,use_as,label,explanation\n{lines}")


def test_nobody_sees_an_item_before_consenting_and_a_new_text_is_put_to_everyone(files):
    study = files.study(consent="May we **keep** <b>this</b>?")
    person = Person(study)
    assert person.next() is None and "<strong>keep</strong> &lt;b&gt;" in person.offer["form"]
    assert person.post("consent", agree=False).json()["status"] == "declined" and person.next() is None
    assert person.post("consent", agree=True).json()["item"]["text"] == person.next() == "1"
    studies.update_study(study, {"consent": "Other terms."})
    assert person.answer() is None and person.offer["status"] == "consent"


def test_practice_gives_feedback_and_then_the_test_decides(files):
    study = files.study(2, pass_mark=50)
    assert add_guides(files, study, "test", 2) == {"test": 2}
    add_guides(files, study, "practice", 1)
    passing, failing = Person(study), Person(study)
    assert passing.next() == "practice0" and passing.offer["stage"] == "practice"
    assert passing.get("study").json()["progress"]["left"] == 5
    assert passing.answer("B") == "test0"
    feedback = passing.offer["feedback"]
    assert (feedback["passed"], feedback["expected"][0]["answer"], feedback["explanation"]) == (
        False,
        "A",
        "Because.",
    )
    test_lease = passing.offer["lease"]
    assert passing.answer("B") == "test1" and "feedback" not in passing.offer
    assert passing.post("correct", lease=test_lease, answer={"label": "A"}).status_code == 409
    assert passing.answer("A") == "1"
    assert failing.finish("B") == ["practice0", "test0", "test1"] and failing.offer["status"] == "failed_test"
    quality.let_continue(None, failing.row)
    assert failing.finish("B") == ["1", "2"]
    assert [row["item"] for row in rows(study, "answers")] == ["1", "2"]
    assert [list(row) for row in rows(study, "items")] == [["id", "text"]] * 2


def test_checks_come_at_the_set_rate_and_nothing_tells_them_from_other_items(files):
    study = files.study(40, check_every=5)
    add_guides(files, study, "check", 12)
    places = []
    for person in (Person(study), Person(study)):
        seen, shapes, left = [], set(), []
        person.next()
        while person.text:
            seen.append(person.text)
            left.append(person.get("study").json()["progress"]["left"])
            shapes.add((*person.offer["item"], "stage" in person.offer))
            person.answer()
            assert person.offer["saved"] == "counted" and "feedback" not in person.offer
            assert person.get("recent").json()["answers"][0]["item"]["text"] == seen[-1]
        places.append([turn for turn, text in enumerate(seen) if text.startswith("check")])
        assert [turn // 5 for turn in places[-1]] == list(range(len(places[-1]))) and len(places[-1]) in (
            9,
            10,
        )
        assert len(shapes) == 1 and len(set(seen)) == len(seen) and left == list(range(len(seen), 0, -1))
    assert places[0] != places[1] and len(rows(study, "answers")) == 80


def test_someone_who_fails_too_many_checks_is_stopped_and_keeps_their_answers(files):
    study = files.study(60, check_every=4)
    add_guides(files, study, "check", 12)
    careless = Person(study)
    seen = careless.finish("B")
    assert sum(text.startswith("check") for text in seen) == 3 and careless.offer["status"] == "stopped"
    assert len(rows(study, "answers")) == len(seen) - 3
    assert guides.check_scores(study.id, [careless.row.id]) == {careless.row.id: (0, 3)}
    guides.retire(None, Item.objects.get(key=seen[-1]))
    assert guides.check_scores(study.id, [careless.row.id]) == {careless.row.id: (0, 2)} and careless.next()


@pytest.mark.parametrize(("accuracy", "least", "most"), [(0.85, 0, 0.02), (0.25, 0.98, 1)])
def test_the_rule_spares_good_workers_and_stops_guessers(accuracy, least, most):
    chance, stopped = random.Random(0), 0
    for _ in range(500):
        marks = [chance.random() < accuracy for _ in range(20)]
        stopped += any(guides.fails_too_often(sum(marks[:n]), n, 70) for n in range(1, 21))
    assert least <= stopped / 500 <= most


@pytest.mark.parametrize(
    ("question", "expected", "near", "far"),
    [
        ({"kind": "scale"}, {"q": "4"}, {"q": 5}, {"q": 2}),
        ({"kind": "judgement"}, {"q": "Y"}, {"q": "yes", "q_confidence": 0}, {"q": "no", "q_confidence": 4}),
        ({"kind": "multi_choice", "options": ["a", "b"]}, {"q": "b|a"}, {"q": ["a", "b"]}, {"q": ["a"]}),
        ({"kind": "phrases"}, {"q": "In|At"}, {"q": ["in", "on"]}, {"q": []}),
        (
            {"kind": "duration"},
            {"q_lower": "1 hour", "q_upper": "1 day"},
            {"q_lower": "2 hours", "q_upper": "5 hours"},
            {"q_lower": "1 second", "q_upper": "50 years"},
        ),
    ],
)
def test_each_kind_of_question_can_be_checked(question, expected, near, far):
    task = configure("custom", {"questions": [{"name": "q", "prompt": "?", **question}]})
    known = expectations.read(task, expected, {})
    assert [expectations.is_met(task, {}, known, answer) for answer in (near, far)] == [True, False]
    assert expectations.in_words(task, {}, known)[0]["answer"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,x,chek,A", "use_as is “chek”"),
        ("x,x,check,", "expected answer"),
        ("1,1,check,A", "another use_as"),
    ],
)
def test_a_faulty_guide_is_refused_with_its_cause(files, row, cause):
    with pytest.raises(InputError, match=cause):
        files.load(files.study(), "items", f"id,text,use_as,label\n{row}\n")


def test_excluding_someone_reopens_their_items_and_can_be_undone(files):
    study = files.study(3, redundancy=1)
    suspect, other = Person(study), Person(study)
    suspect.finish("B")
    quality.set_excluded(None, suspect.row, True)
    assert rows(study, "answers") == [] and suspect.next() is None and suspect.offer["status"] == "stopped"
    assert other.next() == "1" and other.answer("A") == "2"
    other.skip()
    other.skip()
    quality.set_excluded(None, suspect.row, False)
    assert sorted((row["item"], row["label"]) for row in rows(study, "answers")) == [
        ("1", "A"),
        ("2", "B"),
        ("3", "B"),
    ]
    assert Answer.objects.count() == 4 and not Item.objects.filter(free__gt=0).exists()
    assert (
        AuditEntry.objects.filter(action__in=["excluded", "included"], detail=suspect.row.pseudonym).count()
        == 2
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda study: studies.set_state(study, "closed"),
        lambda study: studies.update_study(study, {"redundancy": 1}),
    ],
)
def test_undoing_an_exclusion_brings_back_every_answer_that_nobody_replaced(files, change):
    study = files.study(3, redundancy=2)
    crowd = Person(study), Person(study)
    assert [len(person.finish()) for person in crowd] == [3, 3]
    change(study)
    for excluded in (True, False):
        for person in crowd:
            quality.set_excluded(None, person.row, excluded)
        assert len(rows(study, "answers")) == (0 if excluded else 6)


def test_figures_single_out_the_straight_liner_the_guesser_and_the_script(files, signed_in):
    study, chance = files.study(120), random.Random(0)
    truth = [chance.choice("AB") for _ in range(120)]
    habits = {f"good{n}": lambda label: label if chance.random() < 0.93 else "A" for n in range(5)}
    habits |= {
        "liner": lambda label: "A",
        "guesser": lambda label: chance.choice("AB"),
        "script": lambda label: label,
    }
    lines = [
        f"{n + 1},{name},{habit(label)}" for name, habit in habits.items() for n, label in enumerate(truth)
    ]
    files.load(study, "answers", "\n".join(["item,annotator,label", *lines]))
    answers = list(Answer.objects.select_related("annotator"))
    for answer in answers:
        answer.seconds = {"script": 5, "guesser": chance.uniform(0.6, 1.4)}.get(
            answer.annotator.name
        ) or chance.uniform(3, 9)
    Answer.objects.bulk_update(answers, ["seconds"])
    studies.update_study(study, {})
    assert results.up_to_date(study).report["suspect_annotators"] == 3
    names = dict(Annotator.objects.values_list("id", "name"))
    figures = {names[person]: found for person, found in quality.latest(study).items()}
    assert {name: found["signs"] for name, found in figures.items() if found["signs"]} == {
        "liner": ["straight-lining", "disagrees"],
        "guesser": ["disagrees", "hasty"],
        "script": ["clockwork"],
    }
    assert figures["good0"]["reliability"] > 0.9 > 0.65 > figures["guesser"]["reliability"]
    listed = signed_in("admin", True).get("/studies/study/people/?order=seconds").context["rows"]
    assert listed[0].annotator.name == "guesser"


def test_only_unsettled_items_get_more_answers_and_the_policy_is_that_of_replay(files):
    study = files.study(30, redundancy=2, most_answers=5)
    crowd = [Person(study) for _ in range(6)]
    for _ in range(5):
        for number, person in enumerate(crowd):
            person.next()
            while person.text:  # The first five items divide people, and the rest are plain.
                person.answer("AB"[(number if int(person.text) <= 5 else int(person.text)) % 2])
        report = results.up_to_date(study).report
    given = rows(study, "answers")
    counts = {row["id"]: row["answers"] for row in rows(study, "gold")}
    assert all(3 <= count <= 5 if int(item) <= 5 else count == 2 for item, count in counts.items())
    assert not unsettled(Ratings.from_records(given), 2, 5).any()
    assert report["adaptive"] == {
        "least": 2,
        "most": 5,
        "unsettled": 0,
        "fixed": 150,
        "saved": 150 - len(given),
    }
    assert report["progress"] == 1 and crowd[-1].next() is None and crowd[-1].offer["status"] == "done"
    first_two = summarize(Ratings.from_records(given[:60])).as_dict()
    assert report["questions"]["label"]["alpha"]["value"] == pytest.approx(first_two["alpha"]["value"])


def test_turning_adaptive_stopping_off_takes_back_its_slots(files):
    study = files.study(1, redundancy=2, most_answers=4)
    Person(study).finish("A")
    Person(study).finish("B")
    results.up_to_date(study)
    assert Item.objects.get().free == 1
    studies.update_study(study, {"most_answers": 0})
    studies.find_settled_study("study")
    assert Item.objects.get().free == 0
    with pytest.raises(InputError, match="must be above"):
        studies.update_study(study, {"most_answers": 2})
