"""The manual phase and what is made of it, on the demo's items. None of it needs FrameNet or WordNet."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation_app.domain import importing, studies
from proxy_tasks.analysis import Finding
from proxy_tasks.compounds.task import Compounds
from proxy_tasks.compounds.treebanks import compound_rows
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows
from tests.app.results_pages import blocks, table

ANSWERS = """item,annotator,frame_element,type
1,a,Protest.Protester,PN
1,b,protest.protester,pn
2,a,Containers.Material,PD
2,b,Containers.Material,PD
3,a,drop,
3,b,Drop,PN
3,c,Self_motion.Path,PN
13,a,Self_motion.Self_mover,PN
"""
TREEBANK = (
    "# text = Farmers protests aren't glass bottle sales\r\n"
    "1\tFarmers\tfarmer\tNOUN\t_\t_\t2\tcompound\t_\t_\r\n"
    "2\tprotests\tprotest\tNOUN\t_\t_\t7\tnsubj\t_\t_\r\n"
    "3-4\taren't\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
    "3\tare\tbe\tAUX\t_\t_\t7\tcop\t_\t_\r\n"
    "4\tn't\tnot\tPART\t_\t_\t7\tadvmod\t_\t_\r\n"
    "5\tglass\tglass\tNOUN\t_\t_\t6\tcompound\t_\tGloss=x|FrameElement=Old.One\r\n"
    "6\tbottle\tbottle\tNOUN\t_\t_\t7\tcompound\t_\t_\r\n"
    "7\tsales\tsale\tNOUN\t_\t_\t0\troot\t_\t_\r\n"
    "\r\n"
    "1\tpuddle\tpuddle\tNOUN\t_\t_\t2\tcompound\t_\t_\r\n"
    "2\twalk\twalk\tNOUN\t_\t_\t0\troot\t_\t_\r\n"
    "3\tnight\tnight\tNOUN\t_\t_\t4\tcompound\t_\t_\r\n"
    "4\tmarch\tmarch\tVERB\t_\t_\t2\tacl\t_\t_\r\n"
)
LABELLED = TREEBANK.replace(
    "2\tcompound\t_\t_", "2\tcompound\t_\tFrameElement=Protest.Protester|CompoundType=PN", 1
).replace("Old.One", "Containers.Material|CompoundType=PD")


@pytest.fixture
def unanswered(files):
    study = files.study(0, task="compounds")
    importing.import_files(study, "items", [Compounds.folder() / "items.csv"])
    return study


@pytest.fixture
def study(unanswered, files):
    files.load(unanswered, "answers", ANSWERS)
    return unanswered


def test_a_kept_compound_needs_a_type_and_an_element_of_its_own_frames(unanswered):
    person = Person(unanswered)
    person.next()
    frame = person.offer["item"]["questions"][0]["frames"][0]
    own = f"{frame['name']}.{frame['elements'][0][0]}"
    for answer, field in [
        ({"frame_element": own}, "type"),
        ({"frame_element": "Killing.Victim", "type": "PN"}, "frame_element"),
        ({"frame_element": own, "type": "PN", "paraphrase": "x" * 301}, "paraphrase"),
    ]:
        response = person.post("answer", lease=person.offer["lease"], answer=answer)
        assert (response.status_code, response.json()["field"]) == (400, field)
    person.answer({"frame_element": "drop", "type": "PN", "paraphrase": "left over"})
    (stored,) = rows(unanswered, "answers")
    assert (stored["frame_element"], stored["type"], stored["paraphrase"]) == ("drop", None, None)


def test_a_dropped_compound_is_resolved_and_has_no_type(study):
    dropped = rows(study, "gold")[2]
    assert (dropped["frame_element"], dropped["type"], dropped["source"]) == ("drop", None, "aggregated")


def test_gold_is_scored_when_every_typed_compound_is_dropped(unanswered, files):
    files.load(unanswered, "answers", "".join(line for line in ANSWERS.splitlines(True) if line[0] in "i3"))
    assert rows(unanswered, "dataset") == []


def test_the_dataset_has_the_papers_eight_fields_and_only_what_was_kept(study, files):
    listed = (Compounds.folder() / "items.csv").read_text().splitlines()
    files.load(study, "items", f"{listed[0]},TH10\n{listed[1]},SUBJECT\n")
    assert [list(row.values()) for row in rows(study, "dataset")] == [
        ["farmer", "protest", "2587:Protest", "14585:Protester", "NA", "NA", "SUBJECT", "PN"],
        ["glass", "bottle", "78:Containers", "2011:Material", "NA", "NA", "NA", "PD"],
        ["night", "march", "64:Self_motion", "285:Self_mover", "NA", "NA", "NA", "PN"],
    ]
    assert list(rows(study, "dataset")[0]) == ["w1", "w2", "Frame", "FE", "KB05", "OS09", "TH10", "Type"]


def test_elements_are_generalized_as_far_as_the_study_says(study):
    protest, _, march = rows(study, "generalized")
    assert (protest["generalized"], march["generalized"]) == ("Protest.Protester", "Intentionally_act.Agent")
    assert march["inherits_from"] == ["Intentionally_act.Agent", "Motion.Theme"]
    studies.update_study(study, {"generalize_to": ["Motion"]})
    assert rows(study, "generalized")[2]["generalized"] == "Motion.Theme"
    groups = table(study, "statistics", "Compounds by generalized element", by="generalized element")
    assert ("Motion.Theme", "night march") in [(row[0], row[3]) for row in groups]


def test_the_statistics_count_what_was_kept_and_what_became_of_the_rest(study):
    (finding,) = blocks(study, "statistics", Finding)
    assert finding.title == "3 compounds with a frame element"
    size = table(study, "statistics", "Size")
    assert [row[2] for row in size] == [3, 3, 3, 6, 0, 3, 3, pytest.approx(4 / 3)]
    assert [row[1] for row in size[:3]] == [18, 18, 11]
    assert [row[1] for row in table(study, "statistics", "What became of the candidates")] == [1, 2, 1, 14]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\nplum jam jar\n", "is not two words"),
        ("text,inventory\njam jar,eJz\n", "inventory: this is damaged"),
        ("text,inventory\njam jar,[1]\n", "not a list of frames"),
        ("text,proposed,inventory\njam jar,A.B,[]\n", "not in the inventory"),
    ],
)
def test_a_faulty_item_is_refused(files, content, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        files.load(files.study(0, task="compounds"), "items", content)


def test_the_command_labels_only_the_noun_noun_arcs_that_were_kept(study, files, tmp_path):
    source, output, said = files.write(TREEBANK, "news.conllu"), tmp_path / "out.conllu", io.StringIO()
    call_command("act", "study", "label-treebank", file=source, output=output, stdout=said)
    assert output.read_bytes().decode() == LABELLED
    assert "Labelled 2 of 4 noun-noun compound arcs." in said.getvalue()

    broken = files.write(TREEBANK + "5\tshort\n", "broken.conllu")
    with pytest.raises(CommandError, match="line 15"):
        call_command("act", "study", "label-treebank", file=broken, output=output)
    assert output.read_bytes().decode() == LABELLED
    with pytest.raises(CommandError, match="needs a file"):
        call_command("act", "study", "label-treebank")


def test_the_page_labels_an_upload_and_never_a_path(study, files, signed_in):
    lead, address = signed_in("admin", True), "/studies/study/actions/"

    def post(file):
        return lead.post(address, {"action": "label-treebank", "label-treebank-file": file})

    response = post(SimpleUploadedFile("news.conllu", TREEBANK.encode()))
    assert response.getvalue().decode() == LABELLED
    assert 'filename="news-study.conllu"' in response["Content-Disposition"]
    assert "This field is required" in post(str(files.write(TREEBANK, "private.conllu"))).text
    assert "news.conllu, line 1" in post(SimpleUploadedFile("news.conllu", b"no treebank")).text


def test_a_treebanks_compounds_become_items_once_each(files):
    path = files.write(f"{TREEBANK}\r\n{TREEBANK}", "news.conllu")
    found = [row.cells["text"] for row in compound_rows(read_conllu(path))]
    assert found == ["farmers protest", "glass bottle", "bottle sale", "puddle walk"]
