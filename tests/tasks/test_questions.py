import math

import numpy as np
import pytest

from proxy_tasks.answers import Answers
from proxy_tasks.errors import AnswerError, InputError
from proxy_tasks.highlights import locate
from proxy_tasks.questions import Choice, Duration, Judgement, MultiChoice, Phrases, Scale
from proxy_tasks.registry import configure
from proxy_tasks.scoring import score
from proxy_tasks.situations.questions import SITUATION_TYPE

ASKED = {"name": "q", "prompt": "?"}
CHOICE = Choice(**ASKED, options=["NA", "us", "US", "Two words"])
YES_NO = Choice(**ASKED, options=["Yes", "No"])
TICKS = MultiChoice(**ASKED, options=["a", "b", "c, d"])
PHRASES = Phrases(**ASKED, most=2)
SCALE = Scale(**ASKED, minimum=0, maximum=10)
JUDGEMENT = Judgement(**ASKED)
DURATION = Duration(**ASKED)


def cells(question, values):
    return dict(zip(question.columns, values if isinstance(values, tuple) else (values,), strict=True))


def gold(question, *items):
    """Each argument lists one item's answers; the nth of each is by the same annotator."""
    table = [
        (i, j, question.clean(cells(question, v))) for i, item in enumerate(items) for j, v in enumerate(item)
    ]
    item_ids, annotators, values = zip(*table, strict=True)
    columns = {column: [value[column] for value in values] for column in question.columns}
    return question.gold(Answers(np.array(item_ids), np.array(annotators), columns))


@pytest.mark.parametrize(
    ("question", "typed", "stored"),
    [
        (CHOICE, " two  WORDS ", "Two words"),
        (CHOICE, "na", "NA"),
        (CHOICE, "US", "US"),
        (YES_NO, "Y", "Yes"),
        (YES_NO, False, "No"),
        (TICKS, ["b", "a", "b"], ["a", "b"]),
        (TICKS, "B; a", ["a", "b"]),
        (TICKS, "c, d", ["c, d"]),
        (TICKS, '["a","c, d"]', ["a", "c, d"]),
        (TICKS, [], []),
        (PHRASES, ["Next  To", "next to", "by"], ["next to", "by"]),
        (SCALE, "7,0", 7),
        (SCALE, 0, 0),
        (JUDGEMENT, ("TRUE", "0"), ("yes", 0)),
        (DURATION, ("an hour", "2 Weeks"), ("1 hour", "2 weeks")),
        (DURATION, ("1,5 hrs", "100y"), ("1.5 hours", "100 years")),
        (DURATION, ("60 seconds", "1 min."), ("60 seconds", "1 minute")),
    ],
)
def test_answers_are_stored_in_one_spelling(question, typed, stored):
    cleaned = question.clean(cells(question, typed))
    assert cleaned == cells(question, stored) == question.clean(cleaned)


@pytest.mark.parametrize(
    ("question", "typed", "field", "cause"),
    [
        (CHOICE, "Us", "q", "not one of"),
        (TICKS, ["a", "z"], "q", "not one of"),
        (MultiChoice(**ASKED, options=["a", "b"], none=""), [], "q", "at least one"),
        (PHRASES, ["a", "b", "c"], "q", "at most 2"),
        (PHRASES, ["a", " "], "q", "some text"),
        (PHRASES, ["a" * 201], "q", "200 characters"),
        (SCALE, 11, "q", "outside 0 to 10"),
        (JUDGEMENT, ("yes", None), "q_confidence", "needs an answer"),
        (JUDGEMENT, (None, 2), "q", "needs an answer"),
        (DURATION, ("3 weeks", "20 days"), "q_lower", "above the upper"),
        (DURATION, ("1 day", "3 m"), "q_upper", "minutes or months"),
        (DURATION, ("0 days", "1 day"), "q_lower", "more than zero"),
        (DURATION, ("-1 days", "1 day"), "q_lower", "not a length of time"),
        (DURATION, (3, "1 day"), "q_lower", "not a length of time"),
    ],
)
def test_a_wrong_answer_names_its_field_and_cause(question, typed, field, cause):
    with pytest.raises(AnswerError, match=cause) as refusal:
        question.clean(cells(question, typed))
    assert refusal.value.field == field


def test_duration_classes_start_exactly_at_their_cut_offs():
    bounds = [
        ("1 hour", "10.9 hours"),
        ("1 hour", "11 hours"),
        ("9 months", "10.9 months"),
        ("9 months", "11 months"),
    ]
    found = gold(DURATION, *([one] for one in bounds)).columns
    assert list(found["q"]) == ["short", "medium", "medium", "long"]
    assert found["q_log_minutes"][1] == pytest.approx(math.log(360))


def test_a_duration_follows_the_majority_and_an_even_split_stays_open():
    short, long = ("1 hour", "1 hour"), ("99 years", "99 years")
    found = gold(DURATION, [short, long, short], [short, long], [long, long])
    assert (list(found.columns["q"]), list(found.unanimous)) == (
        ["short", None, "long"],
        [False, False, True],
    )


def test_the_same_answers_are_rated_anew_for_other_cut_offs():
    bounds = {"q_lower": ["1 day", None], "q_upper": ["2 days", None]}
    answers = Answers(np.array([5, 9]), np.array([1, 1]), bounds)
    for question, expected in [(DURATION, "medium"), (Duration(**ASKED, medium_from="1 week"), "short")]:
        ratings = question.ratings(answers.to(question.columns))
        assert [ratings.labels[label] for label in ratings.label] == [expected]


def test_sets_of_nothing_but_empty_answers_have_gold():
    assert gold(PHRASES, [[], []], [[]]).columns == {"q": [[], []], "q_counts": [[], []]}


def test_sets_keep_what_most_gave_and_never_invent_an_empty_answer():
    found = gold(
        TICKS, [["a", "b"], ["a"], ["a"]], [["a"], ["b"], ["c, d"]], [[], [], ["a"]], [["a"], ["a", "b"]]
    )
    assert found.columns["q"] == [["a"], None, [], None]
    assert found.columns["q_counts"][0] == ["a: 3", "b: 1"]


def test_the_full_panel_is_chosen_by_item_whatever_order_the_answers_came_in():
    given = [(3, 1, "REPORT"), (1, 1, "STATE"), (2, 1, "EVENT"), (1, 2, "STATE"), (2, 2, "EVENT")]
    items, annotators, labels = zip(*given, strict=True)
    answers = Answers(np.array(items), np.array(annotators), {SITUATION_TYPE.name: list(labels)})
    panel = SITUATION_TYPE.gold(answers).figures["full_panel"]["per_label"]
    assert [panel[label]["count"] for label in ("STATE", "EVENT", "REPORT")] == [2, 2, 0]


def test_a_scale_is_also_normalized_for_each_annotator():
    found = gold(SCALE, [0, 8], [2, 10]).columns
    assert list(found["q"]) == [4, 6]
    assert list(found["q_ridit"]) == [0.25, 0.75]
    assert found["q_z"][0] == -found["q_z"][1] < 0


def test_judgement_scores_rise_with_agreement_and_confidence():
    no, unsure, sure = ("no", 4), ("yes", 0), ("yes", 4)
    found = gold(JUDGEMENT, [no] * 3, [no, no, sure], [unsure] * 3, [sure] * 3).columns
    assert list(found["q"]) == sorted(found["q"]) and found["q"][0] < 0 < found["q"][-1]
    assert (found["q_se"] > 0).all()


def test_a_question_that_some_items_lack_is_scored_on_the_others():
    columns = {"lower": ["1 day", None], "upper": ["2 days", None], "co_possession": [None, "no"]}
    table = score(configure("possession", {}), Answers(np.array([5, 9]), np.array([1, 1]), columns)).table
    assert table.select(["duration", "co_possession"]).to_pydict() == {
        "duration": ["medium", None],
        "co_possession": [None, "no"],
    }


@pytest.mark.parametrize(
    ("text", "target", "span"),
    [
        ("😀 cat", "cat", (2, 5)),
        ("A category of cat", "cat", (14, 17)),
        ("Cats chase cats", "cats", (11, 15)),
        ("Cats nap", "CATS ", (0, 4)),
        ("a\r\nlawn  mower", "lawn mower", (3, 14)),
        ("我的猫很可爱", "猫", (2, 3)),
        ("Ann's hat", "'s", (3, 5)),
        ("1+1 (two)", "(two)", (4, 9)),
    ],
)
def test_a_target_is_found_by_code_points_in_the_unaltered_text(text, target, span):
    found = locate(text, {"target": target}, "target", "start", "end")
    assert (found["start"], found["end"], found["target"]) == (*span, text[slice(*span)])


@pytest.mark.parametrize(
    ("text", "target"), [("My cat is fat", "I"), ("The dog ran", "he"), ("Scared", "car")]
)
def test_a_target_never_lands_inside_another_word(text, target):
    with pytest.raises(InputError, match="as a whole word"):
        locate(text, {"target": target}, "target", "start", "end")


@pytest.mark.parametrize("possessor", ["", None, "The Author", "author"])
def test_the_possessor_may_be_the_author(possessor):
    task = configure("possession", {"author": "the speaker"})
    fields = task.read_fields("The authorities took my hat", {"possessee": "hat", "possessor": possessor})
    assert task.present("The authorities took my hat", fields)["names"] == {
        "possessor": "the speaker",
        "possessee": "hat",
    }


def test_an_ambiguous_possessor_says_how_to_settle_it():
    with pytest.raises(InputError, match="possessor_start and possessor_end"):
        configure("possession", {}).read_fields("I think I own a hat", {"possessee": "hat", "possessor": "I"})
