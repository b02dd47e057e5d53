"""Files as people really save them, through the import and through the reader of `agree`."""

import csv
import io
import struct
import zipfile

import pytest
from PIL import Image

from annotation_app.domain import importing
from annotation_app.domain.database import BATCH
from annotation_app.domain.importing import guessing, images
from annotation_app.domain.tasks import task_of
from annotation_app.management.rating_files import read_ratings
from annotation_app.models import Answer, Item
from proxy_tasks.compounds.attested import read_list
from proxy_tasks.compounds.lexicon import Lexicon
from proxy_tasks.compounds.task import Compounds
from proxy_tasks.errors import InputError
from proxy_tasks.situations.clauses import Clause, clause_rows
from tests.app.builders import Person, picture, rows
from tests.corpora.forms import FORMS, as_text

TEXTS = {"007": "Zoë’s café, at last; €5", "1e5": 'She said "no".', "3": "  Two  spaces\r\nand a break "}
GIVEN = [("007", "Zoë", "NA"), ("007", "Bo", "None"), ("1e5", "Zoë", "nan"), ("3", "Bo", "NA")]
TYPED = [*GIVEN[:3], ("3", " Bo", " na ")]
TABLES = {
    "long": [["item", "annotator", "label"], *TYPED],
    "wide": [["item", "Zoë", "Bo"], ["007", "NA", "None"], ["1e5", "nan", ""], ["3", "", " na "]],
    "results": [
        ["WorkerId", "Input.id", "Input.text", "Answer.label"],
        *([who, item, TEXTS[item], label] for item, who, label in TYPED),
    ],
}


def stored(column="label"):
    found = Answer.objects.order_by("id").values_list("item__key", "annotator__name", "value")
    return [(item, who, value[column]) for item, who, value in found]


def rated(path, level="nominal", column="label"):
    ratings = read_ratings(path, column, level)
    given = zip(ratings.item, ratings.annotator, ratings.label, strict=True)
    return sorted((ratings.items[i], ratings.annotators[a], ratings.labels[v]) for i, a, v in given)


def test_every_form_gives_the_same_items_and_answers_in_every_layout(files):
    """After the clean file, each form must bring nothing but what is already there."""
    study = files.study(0, labels=["NA", "None", "nan"])
    items = [["id", "text", "genre"], *([key, text, "NA"] for key, text in TEXTS.items())]
    files.load(study, "items", as_text(items))
    files.load(study, "answers", as_text(TABLES["long"]))
    assert dict(Item.objects.values_list("key", "text")) == TEXTS and stored() == GIVEN
    for form, save in FORMS.items():
        # In a wide table the headings are people's names, which keep their case.
        layouts = [name for name in TABLES if name != "wide" or "header" not in form]
        saved = {name: files.write(save(TABLES[name]), f"{name}.txt") for name in layouts}
        sources = [files.write(save(items)), saved["results"]]
        assert importing.import_files(study, "items", sources)["items_known"] == 6, form
        outcome = importing.import_files(study, "answers", list(saved.values()))
        assert (outcome["answers_known"], outcome["repeats"]) == (4, 4 * len(saved) - 4), form
        for name, path in saved.items():
            assert rated(path) == sorted(GIVEN), (form, name)
    assert stored() == GIVEN


@pytest.mark.parametrize(
    ("layout", "content"),
    [
        ("long", 'item\tannotator\tlabel\ttext\n1\tp\tA\t"We left.\n2\tp\tB\tA 3" nail.\n'),
        ("wide", 'item\ttext\tp\n1\t"We left.\tA\n2\tA 3" nail.\tB\n'),
        (
            "results",
            'WorkerId\tInput.id\tInput.text\tAnswer.label\np\t1\t"We left.\tA\np\t2\tA 3" nail.\tB\n',
        ),
    ],
    ids=TABLES,
)
def test_an_unbalanced_quotation_mark_between_tabs_swallows_no_answer(files, layout, content):
    files.load(files.study(), "answers", content, "a.tsv")
    assert stored() == rated(files.folder / "a.tsv") == [("1", "p", "A"), ("2", "p", "B")]


@pytest.mark.parametrize(
    "table",
    [
        "item;annotator;lower;upper;co_possession\n",
        "Input.id;WorkerId;Answer.lower;Answer.upper;Answer.co_possession\n",
    ],
)
def test_durations_and_yes_or_no_are_read_as_typed_in_answers_and_in_guides(files, table):
    study = files.study(0, task="possession")
    typed = ["an hour;2 Weeks;Y", "1.5 hrs;1,5 days;FALSE", " 1 hour ;2wks;yes"]
    guides = "".join(f"g{n};My cup;cup;check;{cells}\n" for n, cells in enumerate(typed))
    files.load(
        study, "items", f"id;text;possessee;Use as;lower;upper;Co-possession\n1;My cup;cup;;;;\n{guides}"
    )
    files.load(study, "answers", table + "".join(f"1;p{n};{cells}\n" for n, cells in enumerate(typed)))
    meant = [("1 hour", "2 weeks", "yes"), ("1.5 hours", "1.5 days", "no"), ("1 hour", "2 weeks", "yes")]
    meant = [dict(zip(("lower", "upper", "co_possession"), one, strict=True)) for one in meant]
    assert [answer.value for answer in Answer.objects.order_by("id")] == meant
    assert [item.gold for item in Item.objects.filter(status="check").order_by("key")] == meant


@pytest.mark.parametrize(
    ("level", "content", "labels"),
    [
        ("nominal", "item,p,q,r\n1,yes,Y,TRUE\n2,no,n,False\n3,yes,,\n4,no,,\n", {"yes", "no"}),
        ("nominal", "item,p,q\n1,N,no\n2,V,V\n", {"N", "no", "V"}),
        ("nominal", "item;p;q\n1;1;1,0\n2;1;2\n", {"1", "2"}),
        ("interval", "item;p;q\n1;1,5;1.5\n2;2;2,25\n", {1.5, 2, 2.25}),
    ],
)
def test_agree_takes_two_spellings_for_one_label_only_where_they_must_be(files, level, content, labels):
    assert {label for _, _, label in rated(files.write(content), level)} == labels


def test_agree_takes_no_other_column_for_an_annotator(files):
    with pytest.raises(InputError, match="'topic' has no label in common"):
        rated(files.write("item,topic,p,q\n1,food,A,A\n2,travel,A,B\n"))


def test_agree_reads_a_field_of_a_results_file_without_rejected_work(files, capsys):
    content = (
        "WorkerId,AssignmentStatus,Input.s,Answer.mood\np,Approved,Hi,sad\nq,Rejected,Hi,glad\nr,,Hi,sad\n"
    )
    (item, *first), (same, *second) = rated(files.write(content), column="mood")
    assert (item, first, second) == (same, ["p", "sad"], ["r", "sad"])
    assert "left out (1)" in capsys.readouterr().err


def test_an_annotator_is_one_person_however_their_accent_is_encoded(files):
    files.load(files.study(), "answers", "item,annotator,label\n1,Zo\u00eb,A\n2,Zoe\u0308,A\n")
    assert [who for _, who, _ in stored()] == ["Zo\u00eb"] * 2


def test_offsets_count_code_points_in_the_unaltered_text_when_shown_exported_and_reloaded(files):
    marked = {
        "😀 cat": ("cat", 2, 5),
        "👩‍👩‍👧 cat sat": ("cat", 6, 9),
        "Two  spaces\r\nand a  cat": ("cat", 20, 23),
        "A cafe\u0301 cat": ("caf\u00e9", 2, 7),
        "It isn’t so": ("isn't", 3, 8),
    }
    study, copy = files.study(0), files.study(0, slug="copy")
    table = [["id", "text", "target"], *([n, text, marked[text][0]] for n, text in enumerate(marked))]
    files.load(study, "items", as_text(table).encode("utf-16"))
    exported = [[row["id"], row["text"], row["start"], row["end"]] for row in rows(study, "items")]
    assert [row[1:] for row in exported] == [[text, *found[1:]] for text, found in marked.items()]
    files.load(copy, "items", as_text([["id", "text", "start", "end"], *exported], quoting=csv.QUOTE_ALL))
    person = Person(copy)
    person.next()
    for text, (_, start, end) in marked.items():
        assert (person.text, person.offer["item"]["marks"]) == (
            text,
            [{"start": start, "end": end, "role": "target"}],
        )
        person.answer()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,start,end\n😀 cat sat,3,6\n", "row 2: start and end mark “at ”, which looks shifted"),
        ("a.csv", "id,sentence\n1,Hi\n", "no column called text; rename or map one of id, sentence"),
        ("a.txt", "Sentence\tLabel\nOwls hunt.\tA\n", "no header was found"),
        ("a.csv", f"text,target\n{'a ' * 20_000},{'a ' * 5000}b\n", "too long to search for"),
    ],
    ids=lambda value: value[:20],
)
def test_what_would_be_misread_is_refused_with_its_cause(files, name, content, message):
    with pytest.raises(InputError, match=message):
        files.load(files.study(0), "items", content, name)


def test_a_table_or_a_treebank_saved_as_txt_is_not_taken_for_prose(files):
    study = files.study(0)
    for content in (
        "id|text\n7|Go\n",
        "text, id\nGo, 7\n",
        '{"id": 7, "text": "Go"}\n',
        "# sent_id = 7\r\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\r\n".encode("utf-16"),
    ):
        files.load(study, "items", content, "a.txt")
        assert list(Item.objects.values_list("key", "text")) == [("7", "Go")]


@pytest.mark.parametrize("header", ["modifier,head", "W1,W2"])
def test_a_modifier_and_a_head_make_a_compound(files, monkeypatch, header):
    study = files.study(0, task="compounds")
    inventory = next(csv.DictReader((Compounds.folder() / "items.csv").read_text().splitlines()))["inventory"]
    monkeypatch.setattr(Lexicon, "__init__", lambda self: None)
    monkeypatch.setattr(Lexicon, "columns", lambda *_: {"inventory": inventory})
    files.load(study, "items", f"{header}\nhigh school,protest\n")
    assert (Item.objects.get().text, Item.objects.get().fields["modifier"]) == (
        "high school protest",
        "high school",
    )
    columns = {name: ["word"] for name in (*header.split(","), "sentence", "note")}
    assert "text" not in guessing.guess(task_of(study), "items", columns).values()


def test_a_list_of_attested_compounds_is_read_in_every_form(files):
    table = [["modifier", "head", "label"], ["café", "owner", "NA"], ["text", "class", "TOPIC"]]
    for form, save in FORMS.items():
        assert [[*pair, label] for pair, label in read_list(files.write(save(table)))] == table[1:], form


def test_every_clause_of_a_long_table_has_its_whole_context(files):
    clauses = [Clause(str(n), "story", f"c{n}") for n in range(BATCH + 90)]
    table = "id,document,text\n" + "".join(f"{one.id},story,{one.text}\n" for one in clauses)
    files.load(files.study(0, task="situations"), "items", table)
    found = dict(Item.objects.values_list("key", "fields"))
    for row in clause_rows(clauses):
        for side in ("before", "after"):
            assert found[row.cells["id"]].get(side, "") == row.cells[side], row.cells["id"]


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def test_a_zip_from_macos_keeps_its_accents(files):
    unmarked = zipped("cafeXX.png", picture()).replace(b"XX", "\u0301".encode())
    study = files.study(0, task="possession")
    assert files.load_with_image(study, files.write(unmarked, "a.zip"), name="caf\u00e9.png")["images"] == 1


def test_a_picture_in_a_zip_is_never_written_where_its_name_points(files):
    study, target = files.study(0, task="possession"), files.folder / "cup.png"
    archive = files.write(zipped(f"{'../' * 20}{target}", picture()), "a.zip")
    assert files.load_with_image(study, archive)["images"] == 1 and not target.exists()


def test_a_zip_that_cannot_be_unpacked_within_bounds_is_refused(files):
    archive = files.write(zipped("cup.png", picture(), zipfile.ZIP_BZIP2), "a.zip")
    with pytest.raises(InputError, match="Zip it again"):
        files.load_with_image(files.study(0, task="possession"), archive)


def test_a_grey_picture_of_16_bits_keeps_its_shade():
    scan = io.BytesIO()
    Image.frombytes("I;16", (4, 4), struct.pack("<H", 100 * 257) * 16).save(scan, "PNG")
    redrawn = Image.open(io.BytesIO(images.redraw(scan.getvalue())))
    assert redrawn.getpixel((0, 0))[0] == pytest.approx(100, abs=2)
