"""Both situation entity tasks, from items to gold. The documents and answers here are made up."""

import importlib.util
import io
import shutil
import tarfile

import pytest

from annotation_app.domain import importing, results
from annotation_app.domain.database import BATCH
from benchmarks.situations import PAPER_PERCENTAGES, percentages, recovered
from proxy_tasks.analysis import Finding
from proxy_tasks.corpora.plain_text import DEFAULT_MODEL
from proxy_tasks.errors import InputError
from proxy_tasks.situations.agreement_page import PAPER_KAPPAS
from tests.app.builders import Person, rows
from tests.app.results_pages import blocks, table
from tests.needs import need, reference

RAW = "Tides\n\nThe  old   pier creaks\nwhen gulls land, and sways."
XML = """<document>
<segment instanceid="blog_pier.txt_1" begin="0" end="5"><text>Tides</text>
  <annotation annotator="gold" mainReferentGenericity="CANNOT_DECIDE"/>
  <annotation annotator="A" seType="STATE" habituality="STATIC"/><annotation annotator="B" seType=""/>
</segment>
<segment instanceid="blog_pier.txt_2" begin="7" end="29"><text>The old pier creaks</text>
  <mainVerb begin="23" end="29">creaks</mainVerb><mainReferent begin="18" end="22">pier</mainReferent>
  <annotation annotator="gold" seType="CANNOT_DECIDE"/>
  <annotation annotator="A" seType="FACT:ABSTRACT_ENTITY:STATE" habituality="STATIC:EPISODIC"
              mainReferentGenericity="GENERIC:NON-GENERIC"/>
  <annotation annotator="B" seType="REPORT:EVENT" habituality="EPISODIC"/>
</segment>
<segment instanceid="blog_pier.txt_3" begin="30" end="57"><text>when gulls land, and sways.</text>
  <mainReferent begin="18" end="22">pier</mainReferent>
  <annotation annotator="gold" seType="GENERAL_STATIVE" habituality="HABITUAL"/>
</segment>
</document>"""


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "release" / "annotated_corpus"
    for name, content in {
        "annotations_xml/blog_pier.xml": XML,
        "raw_text/blog_pier.txt": RAW.replace("\n", "\r\n"),
        "train_test_split.csv": "category_filename\tcategory\tsegments\tfold\nblog_pier.txt\tblog\t3\ttest\n",
        "../pom.xml": "<project/>",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder.parent


def study_of(files, items="id,text\n1,Gulls land.\n", task="situations", **config):
    study = files.study(0, task=task, **config)
    files.load(study, "items", items)
    return study


def marked(person):
    passage = person.offer["item"]["passage"]
    return {mark["role"]: passage["text"][mark["start"] : mark["end"]] for mark in passage["marks"]}


def picked(found, *columns):
    return [tuple(row[column] for column in columns) for row in found]


@pytest.mark.parametrize("packing", ["folder", "gztar", "zip"])
def test_the_corpus_is_read_however_it_is_packed(files, corpus, tmp_path, packing):
    if packing != "folder":
        shutil.make_archive(tmp_path / "packed" / "corpus", packing, corpus)
    study = files.study(0, task="situations")
    importing.import_files(study, "corpus", [corpus if packing == "folder" else tmp_path / "packed"])
    assert picked(
        rows(study, "gold"), "id", "situation_type", "habituality", "position", "genre", "split"
    ) == [
        ("blog_pier.txt_1", None, None, 1, "blog", "test"),
        ("blog_pier.txt_2", "undecided", None, 2, "blog", "test"),
        ("blog_pier.txt_3", "GENERAL_STATIVE", "HABITUAL", 3, "blog", "test"),
    ]
    assert picked(
        rows(study, "answers"), "situation_type", "abstract_entity", "genericity", "habituality"
    ) == [
        ("STATE", None, None, "STATIC"),
        ("STATE", "FACT", None, "STATIC"),
        ("REPORT", None, None, "EPISODIC"),
    ]
    assert picked(rows(study, "items")[1:], "before", "main_verb_start", "main_referent_start") == [
        ("Tides\n", 13, 8),
        ("Tides\nThe old pier creaks ", None, -12),
    ]


def test_the_proxy_task_infers_types_from_the_corpus_features(files, corpus):
    study = files.study(0, task="situation-features")
    importing.import_files(study, "corpus", [corpus])
    assert picked(rows(study, "answers"), "habituality", "situation_type") == [
        ("STATIC", None),
        ("PERFECT", "STATE"),
        ("EPISODIC", "REPORT"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", XML[:200], "a.xml: this XML cannot be read"),
        ("a.xml", '<!DOCTYPE d [<!ENTITY e "x">]><document>&e;</document>', "cannot be read"),
        ("a.xml", "<html/>", "not <html>"),
        ("a.xml", XML.replace('begin="7"', ""), "segment 2: <segment> needs a number as its begin"),
        ("a.xml", XML.replace("REPORT:EVENT", "RUMOUR"), "segment 2: situation_type: “RUMOUR”"),
        ("a.tar.gz", "not an archive", "damaged"),
        ("notes.txt", "Hello", "no annotations_xml"),
    ],
)
def test_a_broken_corpus_is_refused_with_the_cause(files, name, content, message):
    study = files.study(0, task="situations")
    with pytest.raises(InputError, match=message):
        files.load(study, "corpus", content, name)
    assert rows(study, "items") == []


def test_an_archive_writes_nothing_where_its_names_point(files, tmp_path):
    packed, member = io.BytesIO(), tarfile.TarInfo(str(tmp_path / "blog_pier.xml"))
    member.size = len(XML)
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(member, io.BytesIO(XML.encode()))
    assert files.load(files.study(0, task="situations"), "corpus", packed.getvalue(), "c.tar")["items"] == 3
    assert not (tmp_path / "blog_pier.xml").exists()


def test_a_table_s_clauses_come_in_order_within_their_own_documents(files):
    items = (
        "id,document,text,main_verb,secret\n1,a,🌊 Ann knew,knew,x\n2,a,that it sank.,sank,x\n"
        "3,b,Row on.,,x\n4,,Alone.,,x\n5,,Apart.,,x\n"
    )
    person, seen = Person(study_of(files, items)), []
    person.next()
    while person.text:
        assert person.offer["item"].keys() == {"text", "marks", "passage"}
        seen.append((person.offer["item"]["passage"]["text"], marked(person)))
        person.answer({"situation_type": "STATE"})
    assert seen == [
        ("🌊 Ann knew that it sank.", {"clause": "🌊 Ann knew", "verb": "knew"}),
        ("🌊 Ann knew that it sank.", {"clause": "that it sank.", "verb": "sank"}),
        *((text, {"clause": text}) for text in ("Row on.", "Alone.", "Apart.")),
    ]


def test_plain_text_is_split_into_clauses_that_keep_their_document(files):
    for module in ("spacy", DEFAULT_MODEL):
        need(importlib.util.find_spec(module), f"the models extra and spaCy's {DEFAULT_MODEL}")
    study = files.study(0, task="situations")
    files.load(study, "items", "The ferry left the harbour, but it\r\ncame back. We cheered.\r\n", "trip.txt")
    found = rows(study, "items")
    assert picked(found, "text", "position", "main_verb", "main_referent") == [
        ("The ferry left the harbour,", 1, "left", "ferry"),
        ("but it\r\ncame back.", 2, "came", "it"),
        ("We cheered.", 3, "cheered", "We"),
    ]
    assert picked(found, "document", "before", "after")[1] == (
        "trip.txt",
        "The ferry left the harbour, ",
        " We cheered.",
    )


def test_a_long_table_s_context_runs_across_the_import_s_batches(files):
    items = "id,document,text\n" + "".join(f"{n},a,w{n}\n" for n in range(BATCH + 2))
    found = rows(study_of(files, items), "items")
    assert found[BATCH]["before"].endswith(f"w{BATCH - 1} ")


def test_a_clause_may_be_marked_within_a_longer_text(files):
    person = Person(
        study_of(files, "id,text,target,before\n1,I left when it rained.,when it rained,It was late.\n")
    )
    person.next()
    assert person.offer["item"]["passage"]["text"] == "It was late. I left when it rained."
    assert marked(person) == {"clause": "when it rained"}


def test_an_offset_that_misses_its_word_is_refused(files):
    with pytest.raises(InputError, match="main_verb_start is 0"):
        study_of(files, "id,text,main_verb,main_verb_start\n1,Gulls land.,land,0\n")


def test_gold_needs_more_than_half_of_the_votes(files):
    votes = {
        "1": ["STATE,FACT", "STATE,FACT", "EVENT,"],
        "2": ["STATE,FACT", "EVENT,", "REPORT,"],
        "3": ["STATE,", "STATE,", "EVENT,", "REPORT,"],
        "4": ["CANNOT_DECIDE,", "CANNOT_DECIDE,", "EVENT,"],
        "5": ["NOT_A_CLAUSE,"] * 3,
    }
    study = study_of(files, "id,text,genre\n" + "".join(f"{item},x,news\n" for item in votes))
    lines = [f"{item},{who},{vote}\n" for item, given in votes.items() for who, vote in enumerate(given)]
    files.load(study, "answers", "item,annotator,situation_type,abstract_entity\n" + "".join(lines))
    assert picked(rows(study, "gold"), "situation_type", "situation_type_likeliest", "abstract_entity") == [
        ("STATE", "STATE", "FACT"),
        ("undecided", None, None),
        ("undecided", "STATE", None),
        ("undecided", "CANNOT_DECIDE", None),
        ("NOT_A_CLAUSE", "NOT_A_CLAUSE", None),
    ]
    assert blocks(study, "types", Finding)[0].text.startswith("Of 4 clauses with gold, 3 had no majority")
    assert table(study, "agreement", "The types most confused")[0][1:3] == [5, 3]
    assert len(table(study, "agreement", "State and Report", pair="State and Report")) == 2


def test_an_abstract_entity_that_only_a_minority_saw_is_no_gold(files):
    study = study_of(files)
    files.load(study, "answers", "item,annotator,situation_type\n1,a,FACT:EVENT\n1,b,event\n1,c,EVENT\n")
    assert picked(rows(study, "gold"), "situation_type", "abstract_entity", "source") == [
        ("EVENT", None, "unanimous")
    ]


def test_plain_answers_give_each_type(files):
    types = {
        "QUESTION": "QUESTION",
        "IMPERATIVE": "IMPERATIVE",
        "NOT_A_CLAUSE": "NOT_A_CLAUSE",
        "STATEMENT NON-GENERIC EPISODIC yes": "REPORT",
        "STATEMENT GENERIC EPISODIC no": "EVENT",
        "STATEMENT NON-GENERIC HABITUAL": "GENERALIZING_SENTENCE",
        "STATEMENT GENERIC HABITUAL": "GENERIC_SENTENCE",
        "STATEMENT GENERIC STATIC": "GENERIC_SENTENCE",
        "STATEMENT GENERIC PERFECT": "STATE",
        "STATEMENT EXPLETIVE STATIC": "STATE",
    }
    study = files.study(len(types), task="situation-features")
    person = Person(study)
    person.next()
    for given in types:
        person.answer(
            dict(zip(("speech_act", "genericity", "habituality", "reporting"), given.split(), strict=False))
        )
    assert [row["situation_type"] for row in rows(study, "gold")] == list(types.values())


@pytest.mark.parametrize(
    ("answer", "field"),
    [
        ({"speech_act": "STATEMENT"}, "genericity"),
        ({"speech_act": "STATEMENT", "genericity": "GENERIC", "habituality": "EPISODIC"}, "reporting"),
        ({"speech_act": "QUESTION", "habituality": "STATIC"}, "habituality"),
        ({"speech_act": "QUESTION", "situation_type": "STATE"}, "situation_type"),
    ],
)
def test_a_follow_up_is_needed_exactly_when_it_applies(files, answer, field):
    person = Person(study_of(files, task="situation-features"))
    person.next()
    response = person.post("answer", lease=person.offer["lease"], answer=answer)
    assert (response.status_code, response.json()["field"]) == (400, field)


@pytest.mark.long
def test_the_published_corpus_gives_the_paper_s_figures(files):
    study = files.study(0, task="situations")
    assert importing.import_files(study, "corpus", [reference("sitent")])["items"] == 50_009
    report = results.up_to_date(study).report["questions"]["situation_type"]
    assert report["full_panel"]["items"] == 40_446
    for found, tolerance in ((report, 0.025), (report["full_panel"], 0.015)):
        kappas = {name: found["per_label"][name]["fleiss_kappa"]["value"] for name in PAPER_KAPPAS}
        assert kappas == pytest.approx(PAPER_KAPPAS, abs=tolerance)
    gold = rows(study, "gold")
    for part, shares in percentages(gold).items():
        assert shares == pytest.approx(PAPER_PERCENTAGES[part], abs=0.05)
    outcomes = recovered(gold)
    assert outcomes["right"] / outcomes.total() >= 0.97
