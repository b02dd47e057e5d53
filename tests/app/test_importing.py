import gzip
import io

import openpyxl
import pytest

from annotation_app.domain import erasure, importing, results, studies
from annotation_app.domain.database import BATCH
from annotation_app.domain.importing import pipeline
from annotation_app.models import Annotator, Answer, Item
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows

CONLLU = "# sent_id = 007\n1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tnap\tnap\tVERB\t_\t_\t0\troot\t_\t_\n"


def workbook(*lines):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for line in lines:
        book.active.append(line)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n007,Cats nap\n"),
        ("a.csv", "My items\n\nID; Text \r\n007;Cats nap\r\n"),
        ("a.tsv.gz", gzip.compress(b"id\ttext\n007\tCats nap\n", mtime=0)),
        ("a.txt", "id\ttext\r\n007\tCats nap\r\n".encode("utf-16")),
        ("a.jsonl", '{"id": "007", "text": "Cats nap"}\n'),
        ("a.json", '[{"id": "007", "text": "Cats nap"}]'),
        ("a.txt", '[\r\n  {\r\n    "ID": "007",\r\n    "Text": "Cats nap"\r\n  }\r\n]'.encode("utf-16")),
        ("a.json", '\ufeff[{"id": "007", "text": "Cats nap"}]'),
        ("a.xlsx", workbook(["id", "text"], ["007", "Cats nap"])),
        ("a.conllu", CONLLU),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_every_format_gives_the_same_item_and_repeating_adds_nothing(files, name, content):
    study = files.study(0)
    assert files.load(study, "items", content, name) == {"items": 1}
    assert files.load(study, "items", content, name) == {"items_known": 1}
    assert [(row["id"], row["text"]) for row in rows(study, "items")] == [("007", "Cats nap")]


def parsed(*subjects):
    """As a parser writes it, counting from 1."""
    numbered = (CONLLU.replace("007", str(n)).replace("Cats", word) for n, word in enumerate(subjects, 1))
    return "".join(sentence + "\n" for sentence in numbered)


def test_files_whose_sentences_each_count_from_one_get_distinct_ids(files):
    study = files.study(0)
    paths = [files.write(parsed("Cats"), "a.conllu"), files.write(parsed("Dogs", "Owls"), "day 2.conllu")]
    assert importing.import_files(study, "items", paths)["items"] == 3
    assert importing.import_files(study, "items", paths[::-1])["items_known"] == 3
    assert files.load(study, "items", parsed("Cats"), "renamed.conllu") == {"items_updated": 1}
    joined = files.load(study, "items", parsed("Cats") + parsed("Bees"), "joined.conllu")
    assert joined == {"items": 1, "items_updated": 1, "renumbered": 1}
    for outcome in ("items", "items_known"):
        assert files.load(study, "items", parsed("Elk"), "day 2.conllu") == {outcome: 1, "renumbered": 1}
    with pytest.raises(InputError, match="already has an item “1”"):
        files.load(study, "items", parsed("Cat"), "a.conllu")
    assert {row["id"]: row["text"].split()[0] for row in rows(study, "items")} == {
        "1": "Cats",
        "day_2-1": "Dogs",
        "day_2-2": "Owls",
        "joined-1-2": "Bees",
        "day_2_2-1": "Elk",
    }


def test_a_name_in_another_letter_case_is_the_same_annotator_unless_both_answer_one_item(files):
    study, header = files.study(), "item,annotator,label\n"
    assert files.load(study, "answers", header + "1,Ann,A\n2,ann,A\n") == {"answers": 2, "respelt": 1}
    assert files.load(study, "answers", header + "1,ANN,A\n") == {"answers_known": 1, "respelt": 1}
    with pytest.raises(InputError, match="row 3: “b” and “B” differ only in letter case"):
        files.load(study, "answers", header + "3,b,A\n3,B,B\n")
    with pytest.raises(InputError, match="“Ann” and “ANN” differ only in letter case"):
        files.load(study, "answers", header + "1,ANN,B\n")
    assert files.load(study, "answers", header + "3,Ann,A\n3,Ann,B\n2,ann,A\n")["repeats"] == 1
    assert [trace.annotators for trace in erasure.find("ann")] == [[Annotator.objects.get(name="Ann")]]


def test_items_without_ids_are_not_duplicated_either(files):
    study = files.study(0)
    files.load(study, "items", "text\nOne\nTwo\n")
    assert files.load(study, "items", "text\nTwo\nThree\n") == {"items": 1, "items_known": 1}


def test_every_problem_is_named_with_its_row_and_nothing_is_imported(files):
    study = files.study(1)
    good = "".join(f"g{n},fine,,,\n" for n in range(2 * BATCH))
    bad = [
        ("a,,,,", "text is empty"),
        (",No id,,,", "id is empty"),
        ("b,the cat and the dog,the,,", "occurs 2 times"),
        ("c,a cat,dog,,", "not in the text"),
        ("d,a cat,,2,9", "has 5 characters"),
        ("e,a cat,cat,0,1", "mark “a”, but target is “cat”"),
        ("f,a cat,,two,5", "start: "),
        ("h,a cat,,2,", "end is empty"),
        ("1,changed,,,", "already has an item “1”"),
        ("g0,other,,,", "an earlier row has the id “g0”"),
    ]
    with pytest.raises(InputError) as refusal:
        files.load(study, "items", "id,text,target,start,end\n" + good + "\n".join(line for line, _ in bad))
    problems = str(refusal.value).splitlines()[1:]
    assert len(problems) == len(bad)
    for number, (problem, (_, cause)) in enumerate(zip(problems, bad, strict=True), 2 * BATCH + 2):
        assert problem.startswith(f"table.csv, row {number}: ") and cause in problem
    assert Item.objects.count() == 1


def test_a_bad_second_file_undoes_the_first(files):
    study = files.study(0)
    with pytest.raises(InputError, match=r"b\.csv"):
        importing.import_files(
            study, "items", [files.write("id,text\n1,x\n"), files.write("id,text\n", "b.csv")]
        )
    assert not Item.objects.exists()


def test_an_import_stays_invisible_until_it_ends_while_work_goes_on(files, monkeypatch):
    study = files.study(2, redundancy=1)
    skipper, person, seen = Person(study), Person(study), []

    def records(*_):
        yield from (("item", Row("", {"id": f"n{n}", "text": f"n{n}"})) for n in range(BATCH + 1))
        skipper.next()
        skipper.skip()
        skipper.skip()
        seen.extend([Item.objects.count(), len(rows(study, "items")), person.finish()])

    monkeypatch.setattr(importing, "records", records)
    files.load(study, "items", "")
    assert seen == [BATCH + 2, 2, ["1", "2"]]
    assert person.next() == "n0"


def test_rows_left_by_a_killed_import_are_cleared_by_the_next(files, monkeypatch):
    study = files.study(0)

    def die(staging):
        monkeypatch.setattr(pipeline, "_discard", lambda staging: None)
        raise MemoryError

    monkeypatch.setattr(pipeline, "_publish", die)
    with pytest.raises(InputError):
        files.load(study, "items", "id,text\n1,lost\n2,lost\n")
    monkeypatch.undo()
    assert (Item.objects.count(), Person(study).next()) == (2, None)
    files.load(study, "items", "id,text\n1,kept\n")
    assert Person(study).finish() == ["kept"]


def test_other_columns_are_kept_updated_and_stripped_of_worker_ids(files):
    study = files.study(0)
    files.load(study, "items", "id,text,Split,genre,WorkerId\n1,x, Train,news,A1B2\n")
    assert files.load(study, "items", "id,text,genre,year\n1,x,blog,1999\n") == {"items_updated": 1}
    files.load(study, "answers", "item,worker,label\n1,A1B2,A\n")
    pseudonym = rows(study, "answers")[0]["annotator"]
    expected = {
        "id": "1",
        "text": "x",
        "split": "train",
        "genre": "blog",
        "WorkerId": pseudonym,
        "year": "1999",
    }
    assert rows(study, "items") == [expected] and "A1B2" not in pseudonym


def test_imported_answers_all_count_and_take_up_slots(files):
    study = files.study(redundancy=2)
    files.load(study, "answers", "item,annotator,label\n1,p,A\n1,q,a\n1,r, B\n2,p,A\n")
    assert [row["answers"] for row in rows(study, "gold")] == [3, 1, 0]
    assert [Person(study).finish() for _ in range(3)] == [["2", "3"], ["3"], []]


def test_nobody_is_offered_an_item_imported_in_their_name(files):
    study = files.study()
    person = Person(study, "p")
    person.next()
    files.load(study, "answers", "item,annotator,label\n1,p,A\n2,p,A\n")
    assert person.answer("B") == "3"
    assert [(row["item"], row["label"]) for row in rows(study, "answers")] == [("1", "B"), ("2", "A")]
    assert Item.objects.get(key="1").free == 2


@pytest.mark.parametrize("apart", [0, BATCH])
def test_the_last_of_repeated_answers_counts_and_is_reported(files, apart):
    study = files.study()
    between = "".join(f"2,w{n},A\n" for n in range(apart))
    table = f"item,annotator,label\n1,p,A\n{between}1,p,B\n3,p,\n"
    assert files.load(study, "answers", table) == {"answers": apart + 1, "repeats": 1, "blank": 1}
    assert files.load(study, "answers", table) == {"answers_known": apart + 1, "repeats": 1, "blank": 1}
    assert rows(study, "gold")[0]["label"] == "B"


def test_a_later_import_replaces_an_answer_and_its_confidence_with_history(files):
    study = files.study()
    files.load(study, "answers", "item,annotator,label,confidence\n1,p,A,3\n")
    assert files.load(study, "answers", "item,p\n1,A\n") == {"answers_known": 1}
    assert files.load(study, "answers", "item,p\n1,B\n") == {"answers_changed": 1}
    answer = Answer.objects.get()
    assert (answer.value, answer.history.get().value) == ({"label": "B"}, {"label": "A", "confidence": 3})


def test_a_file_for_each_question_fills_one_answer(files):
    study = files.study(0, task="possession")
    files.load(study, "items", "id,text,possessee\n1,My cup,cup\n")
    files.load(study, "answers", "item,annotator,lower,upper\n1,p,1 day,2 days\n")
    files.load(study, "answers", "item,annotator,co_possession\n1,p,N\n")
    assert Answer.objects.get().value == {"lower": "1 day", "upper": "2 days", "co_possession": "no"}


def test_an_import_never_replaces_an_answer_given_in_the_browser(files):
    study = files.study(1)
    Person(study).finish("A")
    with pytest.raises(InputError, match="“Annotator 1” gave another answer in the browser"):
        files.load(study, "answers", "item,Annotator 1\n1,B\n")


def test_a_confidence_without_a_label_is_no_answer(files):
    study = files.study(1, redundancy=1)
    assert files.load(study, "answers", "item,annotator,label,confidence\n1,p,,3\n") == {"blank": 1}
    assert Person(study).next() == "1"


def test_numeric_labels_survive_a_spreadsheet(files):
    study = files.study(labels=["-1", "0", "1"])
    files.load(study, "answers", "item;p\n1;1.0\n2;-1,0\n3;+1\n")
    assert [row["label"] for row in rows(study, "answers")] == ["1", "-1", "1"]


def test_a_closed_study_takes_no_imported_answers(files):
    study = files.study()
    studies.set_state(study, "closed")
    with pytest.raises(InputError, match="closed"):
        files.load(study, "answers", "item,p\n1,A\n")


def test_answers_to_many_earlier_items_fill_their_slots(files):
    study = files.study(BATCH + 2, redundancy=1)
    files.load(study, "answers", "item,p\n" + "".join(f"{n},A\n" for n in range(1, BATCH + 2)))
    assert Person(study).finish() == [str(BATCH + 2)]


def test_bad_answers_are_named_and_leave_no_trace(files):
    study = files.study()
    files.load(study, "answers", "item,annotator,label\n1,p,A\n")
    with pytest.raises(InputError) as refusal:
        files.load(study, "answers", "item,annotator,label\n1,p,B\n2,q,A\n9,q,A\n3,q,C\n3,,A\n")
    assert str(refusal.value).splitlines()[1:] == [
        "table.csv, row 4: the study has no item “9”; import the items first",
        "table.csv, row 5: label: “C” is not one of A, B",
        "table.csv, row 6: annotator is empty",
    ]
    assert (Annotator.objects.count(), Answer.objects.get().value) == (1, {"label": "A"})


def test_simulated_answers_stay_marked_in_every_output(files):
    study = files.study()
    files.load(study, "answers", "item,annotator,label,simulated\n1,sim,A,yes\n1,p,A,\n")
    assert [row["simulated"] for row in rows(study, "answers")] == [True, False]
    assert [row["simulated"] for row in rows(study, "gold")] == [1, 0, 0]
    assert results.up_to_date(study).report["simulated_answers"] == 1
