import io
import json

import pytest
from django.core.management import call_command

from annotation_app.domain import importing
from proxy_tasks.corpora.writing import write_table
from tests.app.builders import Person, rows

AWKWARD = ["=1+1", "'quoted", "two\r\nlines", '"open', " padded  ", "NA", "😀 שלום", "-5", "a,b;c\td"]


def test_gold_says_where_each_label_came_from_and_leaves_ties_open(files):
    study = files.study(4)
    files.load(study, "answers", "item,p,q,r,s,t\n1,A,A,A,,\n2,B,B,A,,\n3,,,,A,B\n")
    found = [
        (row["label"], row["source"], row["answers"], row["label_support"]) for row in rows(study, "gold")
    ]
    assert found == [
        ("A", "unanimous", 3, 3),
        ("B", "aggregated", 3, 2),
        (None, "unresolved", 2, 0),
        (None, "unresolved", 0, None),
    ]


def test_a_tied_vote_is_settled_when_one_voter_has_a_far_better_record(files):
    study = files.study(61)
    truth = ["A", "B"] * 30
    table = "".join(f"{n},{t},{t},{t},{'AB'[n // 2 % 2]}\n" for n, t in enumerate(truth, 1))
    files.load(study, "answers", f"item,careful,second,third,careless\n{table}61,B,,,A\n")
    assert [row["label"] for row in rows(study, "gold")] == [*truth, "B"]


def test_gold_is_up_to_date_without_a_worker(files):
    study = files.study(1)
    assert rows(study, "gold")[0]["label"] is None
    Person(study).finish("B")
    assert rows(study, "gold")[0]["label"] == "B"


def test_an_item_column_never_hides_or_passes_for_a_gold_column(files):
    study = files.study(0)
    files.load(study, "items", "id,text,label,item_label,source\n1,x,old,older,web\n")
    (row,) = rows(study, "gold")
    assert (row["label"], row["source"]) == (None, "unresolved")
    assert (row["item_item_label"], row["item_label"], row["item_source"]) == ("old", "older", "web")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".csv.gz", ".parquet", ".xlsx"])
def test_exports_import_again_unchanged_here_and_in_a_new_study(files, suffix):
    study, copy = (files.study(0, slug, labels=["=A", "NA"]) for slug in ("study", "copy"))
    source = files.folder / "source.jsonl"
    items = [{"id": f"00{n}", "text": text, "=note": text} for n, text in enumerate(AWKWARD)]
    write_table(source, ["id", "text", "=note"], items)
    importing.import_files(study, "items", [source])
    Person(study, "A real name").finish({"label": "=A", "confidence": 0})
    Person(study).finish("NA")
    assert rows(study, "items") == items
    for what in ("items", "answers"):
        path = files.folder / f"{what}{suffix}"
        printed = io.StringIO()
        call_command("export", "study", "--what", what, "-o", str(path), "--json", stdout=printed)
        again = importing.import_files(study, what, [path])
        assert {name: n for name, n in again.items() if n} == {
            f"{what}_known": json.loads(printed.getvalue())["rows"]
        }
        importing.import_files(copy, what, [path])
        assert rows(copy, what) == rows(study, what)
    assert rows(copy, "gold") == rows(study, "gold")
    assert "real name" not in str(rows(study, "answers"))


def test_a_download_is_streamed_and_guards_formulas(files, signed_in):
    lead = signed_in("lead")
    study = files.study(0, leads=[lead.user])
    files.load(study, "items", "id,text\n1,=1+1\n")
    response = lead.get("/studies/study/export/items.csv")
    assert response["Content-Disposition"] == 'attachment; filename="study-items.csv"'
    assert b"".join(response.streaming_content).decode("utf-8-sig") == "id,text\n1,'=1+1\n"


def test_what_excel_cannot_hold_is_explained_before_a_download_starts(files, signed_in):
    lead = signed_in("lead")
    study = files.study(0, leads=[lead.user])
    files.load(study, "items", f"id,text\n1,{'x' * 40_000}\n")
    assert "An Excel cell holds at most" in lead.get("/studies/study/export/items.xlsx", follow=True).text
    assert not study.audit.exists()
