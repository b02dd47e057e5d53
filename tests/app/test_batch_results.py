"""Results files of Mechanical Turk and Turkle, and tables whose columns have other names."""

import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotation_app.domain import quality
from annotation_app.models import Annotator, Answer
from tests.app.builders import Person, rows

QUESTIONS = [
    {"kind": "choice", "name": "mood", "prompt": "?", "options": ["sad", "so-so", "glad"]},
    {"kind": "multi_choice", "name": "pets", "prompt": "?", "options": ["cat", "dog", "a, b", "fish"]},
    {"kind": "scale", "name": "size", "prompt": "?"},
]
AWKWARD = 'She said "no",\nand left 😀'


def results(*assignments):
    """As the requester site writes it: every value quoted, and no row reaching the last two columns."""
    given = [
        {"HITId": f"H{n}", "AssignmentId": f"S{n}", "WorkerId": f"A{n}", "AssignmentStatus": "Approved"} | one
        for n, one in enumerate(assignments, 1)
    ]
    columns = list(dict.fromkeys(name for one in given for name in one if name != "Reject"))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([*columns, "Approve", "Reject"])
    for one in given:
        review = ["", one["Reject"]] if "Reject" in one else []
        cells = [one.get(column) for column in columns] + review
        while cells[-1] is None:
            cells.pop()
        writer.writerow(cells)
    return "\ufeff" + text.getvalue()


@pytest.fixture
def load(files):
    def run(what, content, *options):
        output = io.StringIO()
        call_command(f"import_{what}", "study", files.write(content), "--json", *options, stdout=output)
        return {
            name: count
            for name, count in json.loads(output.getvalue()).items()
            if count and name != "message"
        }

    return run


def labels():
    return [
        (answer.item.text, answer.annotator.name, answer.value["label"])
        for answer in Answer.objects.order_by("id")
    ]


def test_a_results_file_alone_gives_items_and_answers_without_rejected_work(files, load):
    study = files.study(0)
    table = results(
        {"Input.sentence": AWKWARD, "Input.genre": "news", "Answer.verdict": "A"},
        {"Input.sentence": AWKWARD, "Input.genre": "news", "Answer.verdict": "B"},
        {"Input.sentence": AWKWARD, "Input.genre": "blog", "Answer.verdict": "B"},
        {
            "Input.sentence": "Two",
            "Input.genre": "news",
            "Answer.verdict": "?",
            "AssignmentStatus": "Rejected",
        },
        {"Input.sentence": "Two", "Input.genre": "news", "AssignmentStatus": "Submitted", "Reject": "Blank"},
        {"Input.sentence": "Two", "Input.genre": "news"},
    )
    assert load("items", table, "--map", "Input.sentence=text") == {"items": 3}
    assert load("answers", table, "--map", "verdict=label") == {"answers": 3, "rejected": 2, "blank": 1}
    assert load("items", table, "--map", "sentence=text") == {"items_known": 3}
    gold = rows(study, "gold")
    assert [(row["text"], row["genre"], row["answers"]) for row in gold] == [
        (AWKWARD, "news", 2),
        (AWKWARD, "blog", 1),
        ("Two", "news", 0),
    ]
    exported = json.dumps([gold, rows(study, "items"), rows(study, "answers")])
    assert '"A1"' not in exported and all(
        row["annotator"].startswith("anon-") for row in rows(study, "answers")
    )


def test_rejected_work_comes_in_on_request(files, load):
    files.study()
    table = results({"Input.id": "1", "Answer.label": "A", "AssignmentStatus": "Rejected"})
    assert load("answers", table) == {"rejected": 1}
    assert load("answers", table, "--with-rejected") == {"answers": 1}


def reviewed(*verdicts):
    """One worker's assignments on one item, each a status and a label."""
    one = {"Input.id": "1", "WorkerId": "A1"}
    return results(*(one | {"AssignmentStatus": status, "Answer.label": label} for status, label in verdicts))


def test_an_imported_answer_follows_its_later_review(files, load):
    study = files.study(1, redundancy=1)

    def counting():
        assert study.item_set.get().free == 1 - len(rows(study, "answers"))
        return [row["label"] for row in rows(study, "answers")]

    assert load("answers", reviewed(("Submitted", "A"))) == {"answers": 1}
    assert load("answers", reviewed(("Rejected", "B"))) == {"rejected": 1} and counting() == ["A"]
    assert load("answers", reviewed(("Rejected", "A"))) == {"rejected": 1, "rejected_known": 1}
    assert counting() == []
    assert load("answers", reviewed(("Submitted", "A"))) == {"answers_known": 1}
    assert load("answers", "item,annotator,label\n1,A1,A\n") == {"answers_known": 1}
    for excluded in (True, False):
        quality.set_excluded(None, Annotator.objects.get(), excluded)
    assert counting() == []
    assert load("answers", reviewed(("Approved", "A"))) == {"answers_known": 1, "accepted_again": 1}
    assert load("answers", reviewed(("Approved", "A"), ("Rejected", "A"))) == {
        "answers_known": 1,
        "rejected": 1,
    }
    assert load("answers", reviewed(("Rejected", "A"))) == {"rejected": 1}
    assert counting() == ["A"]


def test_na_under_reject_is_an_empty_cell(files, load):
    files.study()
    one = {"Input.id": "1", "Answer.label": "A", "AssignmentStatus": "Submitted", "Reject": "NA"}
    assert load("answers", results(one)) == {"answers": 1}


@pytest.mark.parametrize(("other", "counted"), [("Submitted", 0), ("Approved", 1)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_rejection_outweighs_only_a_row_that_awaits_review(files, load, other, counted, order):
    study = files.study(1, redundancy=1)
    load("answers", reviewed(*[(other, "A"), ("Rejected", "A")][::order]))
    assert (len(rows(study, "answers")), study.item_set.get().free) == (counted, 1 - counted)


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        (
            {"Mood": "sad", "pets": "cat|dog|fish", "size": "{}"},
            {"mood": "sad", "pets": ["cat", "dog", "fish"]},
        ),
        ({"pets": "['cat', 'a, b', 'fish']", "comment": "hi"}, {"pets": ["cat", "a, b", "fish"]}),
        ({"pets": "[]", "mood.label": "Glad"}, {"mood": "glad", "pets": []}),
        (
            {"mood.sad": "false", "mood.so-so": "true", "size.1": "False", "size.2": "True"},
            {"mood": "so-so", "size": 2},
        ),
        ({"mood.sad": "false", "mood.glad": "false", "pets.cat": "false", "pets.dog": "false"}, {"pets": []}),
        ({"cat.on": "true", "dog.on": "false", "fish.on": "true"}, {"pets": ["cat", "fish"]}),
        ({"cat": "on", "dog": "", "glad": "true"}, {"mood": "glad", "pets": ["cat"]}),
        ({"mood": "sad", "mood.why": "rain", "glad": "true", "owns.cat": "true"}, {"mood": "sad"}),
        ({"cat": "cat", "dog": "dog"}, {"pets": ["cat", "dog"]}),
        (
            {"taskAnswers": '[{"mood":{"sad":false,"glad":true},"pets":{"labels":["dog"]},"size":4}]'},
            {"mood": "glad", "pets": ["dog"], "size": 4},
        ),
    ],
)
def test_every_shape_of_answer_is_read(files, load, fields, answer):
    files.study(task="custom", questions=QUESTIONS)
    load(
        "answers", results({"Input.item": "2", **{f"Answer.{name}": value for name, value in fields.items()}})
    )
    assert (Answer.objects.get().item.key, Answer.objects.get().value) == ("2", answer)


def test_a_group_of_true_and_false_columns_is_mapped_at_once(files, load):
    files.study()
    packed = '[{"q1": {"A": false, "B": true}, "label": "A"}]'
    load(
        "answers",
        results({"Input.n": "3", "Answer.taskAnswers": packed}),
        "--map=Answer.q1=label",
        "--map=n=item",
    )
    assert labels() == [("3", "A1", "B")]


def test_turkles_workers_are_known_by_name_and_anonymous_ones_are_kept_apart(files, load):
    files.study()
    header = "HITId,AssignmentId,WorkerId,Input.id,Answer.label,Turkle.Username\n"
    load("answers", header + "7,1,2,1,A,first\n7,2,,1,B,\n7,3,,1,B,\n")
    assert labels() == [("1", "first", "A"), ("1", "anonymous 2", "B"), ("1", "anonymous 3", "B")]


def test_answers_find_items_imported_from_another_file_by_text_and_highlight(files, load):
    files.study(0)
    load("items", "id,text,target\na,Cats nap,Cats\nb,Cats nap,nap\nc,Dogs  run,run\n")
    shown = [("Cats nap", "nap"), ("Dogs run", "")]
    load("answers", results(*({"Input.text": t, "Input.target": w, "Answer.label": "A"} for t, w in shown)))
    assert [answer.item.key for answer in Answer.objects.order_by("id")] == ["b", "c"]
    shown = [("Cats nap", ""), ("Dogs run", "Dogs"), ("Owls", "")]
    with pytest.raises(CommandError, match=r"(?s)2 items have the text.*marked in this way.*text “Owls”"):
        load(
            "answers", results(*({"Input.text": t, "Input.target": w, "Answer.label": "A"} for t, w in shown))
        )


def test_an_assignment_of_several_items_is_imported_one_position_at_a_time(files, load):
    files.study(0)
    table = results({"Input.s1": "One", "Input.s2": "Two", "Answer.q1": "A", "Answer.q2": "B"})
    for n in (1, 2):
        load("items", table, f"--map=s{n}=text")
        load("answers", table, f"--map=s{n}=text", f"--map=q{n}=label")
    assert labels() == [("One", "A1", "A"), ("Two", "A1", "B")]


def test_any_table_is_mapped_and_a_displaced_column_is_kept(files, load):
    study = files.study(0)
    table = "My verbs\n\nNo.;Sentence;text;Target;Notes\n1;Cats nap;Novel;de;dull\n"
    load("items", table, "--map=no.=id", "--map=Sentence=text", "--map=Notes=", "--map=target=(keep)")
    study.refresh_from_db()
    assert rows(study, "items") == [
        {"id": "1", "text": "Cats nap", "original_text": "Novel", "original_target": "de"}
    ]
    load("answers", "id,Nr,Who,Tag\n9,1,p,A\n", "--map=Nr=item", "--map=Who=annotator", "--map=Tag=label")
    load("answers", "Sentence,q,r,gold\nCats nap,B,A,A\n", "--map=Sentence=text", "--map=gold=")
    assert labels() == [("Cats nap", "p", "A"), ("Cats nap", "q", "B"), ("Cats nap", "r", "A")]


@pytest.mark.parametrize(
    ("what", "fields", "options", "message"),
    [
        ("items", {"Answer.q": "A"}, [], "map one of its inputs to text. They are Input.id"),
        ("items", {"Input.sluice_offer": "{}", "Answer.q": "A"}, [], "came from a study in Sluice"),
        ("answers", {"Answer.q": "A"}, [], "map its answers to label, confidence. They are Answer.q"),
        ("answers", {"Answer.q": "A"}, ["--map=q"], "takes COLUMN=NAME"),
        ("answers", {"Answer.q": "A"}, ["--map=q=lable"], "cannot be read as “lable”. Choose from item"),
        ("answers", {"Answer.q": "A"}, ["--map=r=label"], "no column “r” to map. The columns are HITId"),
        ("answers", {"Answer.q": "A"}, ["--map=id=item", "--map=HITId=item"], "cannot both be read as"),
        (
            "answers",
            {"Answer.A": "true", "Answer.B": "true"},
            [],
            r"row 2: label: “\['A', 'B'\]” is not one of",
        ),
        ("answers", {"Answer.taskAnswers": "[{"}, [], "row 2: Answer.taskAnswers is not a JSON list"),
    ],
)
def test_a_doubtful_file_or_mapping_is_refused_with_its_cause(files, load, what, fields, options, message):
    files.study()
    with pytest.raises(CommandError, match=message):
        load(what, results({"Input.id": "1", **fields}), *options)
    assert not Answer.objects.exists()


def test_an_excluded_annotators_imported_answers_do_not_count(files, load):
    study = files.study(1, redundancy=2)
    Annotator.objects.filter(id=Person(study, "p").row.id).update(excluded=True)
    load("answers", "item,p,q\n1,A,B\n")
    assert sorted(Answer.objects.values_list("annotator__name", "aside")) == [("p", "excluded"), ("q", "")]
    assert Person(study).next() == "1"
