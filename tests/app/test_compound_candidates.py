"""Compounds from the real FrameNet and WordNet, cut down to the files that hold the paper's examples."""

import re
import shutil
import tarfile
import zipfile

import nltk.data
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation_app.domain import actions, background, importing
from proxy_tasks.compounds import release
from proxy_tasks.compounds.extraction import read_corpus
from proxy_tasks.compounds.inventory import candidates, generalize
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows
from tests.needs import reference

WANTED = re.compile(r"wordnet/.|/frame/.|Index\.xml|frRelation|/lu(16433|1193)\.xml")


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nltk_data") / "corpora"
    for packed in ("framenet/framenet_v17_subset.tar.gz", "wordnet/wordnet.tar.gz"):
        with tarfile.open(reference(packed)) as tar:
            tar.extractall(folder, (member for member in tar if WANTED.search(member.name)), filter="data")
    return folder


@pytest.fixture(autouse=True)
def _nothing_installed(monkeypatch):
    monkeypatch.setenv("NLTK_DATA", "")
    monkeypatch.setattr(nltk.data, "path", [])


@pytest.fixture
def installed(corpora, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(corpora.parent))


@pytest.fixture
def study(files):
    return files.study(0, task="compounds")


def by_id(study):
    return {row["id"]: row for row in rows(study, "items")}


def test_the_papers_examples_come_out_before_and_after_filtering(study, corpora, installed):
    framenet = corpora / "framenet_v17"
    importing.import_files(study, "corpus", [framenet, reference("tratz")])
    filtered = by_id(study)
    assert filtered["mass_protest:Protest.Degree"]["TH10"] == "ADJ-LIKE_NOUN"
    assert "rule protest" not in {row["text"] for row in filtered.values()}

    with pytest.raises(InputError, match="needs `confirm`"):
        actions.start(study, "extract-candidates", {})
    added = actions.run_now(study, "extract-candidates", {"confirm": "true"})["message"]
    every = by_id(study)
    assert added == f"Added {len(every) - len(filtered):,} candidates."
    assert "rule_protest:Protest.Issue" in every and "pacifist_march:Self_motion.Self_mover" in every
    madrid = every["madrid_march:Self_motion.Path"]
    spans = [map(int, span.split("-")) for span in madrid["highlights"].split(",")]
    assert madrid["text"] == "Madrid march"
    assert [madrid["sentence"][start:end] for start, end in spans] == ["Madrid", "marched"]
    assert madrid["definition"] and all("[" in example for example in madrid["examples"])
    assert len(madrid["examples"]) == 2

    offered = candidates(every["student_march:Self_motion.Self_mover"])
    assert offered.keys() == candidates(madrid).keys()
    _, mover = offered["Self_motion.Self_mover"]
    assert generalize("Self_motion.Self_mover", mover) == "Intentionally_act.Agent"
    assert generalize("Self_motion.Self_mover", mover, ["Motion"]) == "Motion.Theme"
    assert candidates(every["mass_protest:Protest.Degree"])["Protest.Protester"][1].ancestors == []


def test_a_lead_uploads_framenet_with_a_list(study, corpora, installed, signed_in, tmp_path):
    with zipfile.ZipFile(tmp_path / "framenet_v17.zip", "w") as packed:
        for name in ("luIndex.xml", "frRelation.xml", "frame/Protest.xml", "lu/lu16433.xml"):
            packed.write(corpora / "framenet_v17" / name, f"framenet_v17/{name}")
    listed = SimpleUploadedFile("os09.csv", b"mass,protest,HAVE\nstudent,march,ACTOR\n")
    with (tmp_path / "framenet_v17.zip").open("rb") as framenet:
        signed_in("admin", True).post(
            reverse("upload", args=["study"]), {"what": "corpus", "files": [framenet, listed]}
        )
    background.finish_lane(study.id, background.IMPORT.lane)
    assert {(row["text"], row["OS09"]) for row in rows(study, "items")} == {("mass protest", "HAVE")}

    person = Person(study)
    person.next()
    assert "HAVE" not in str(person.offer)
    assert person.offer["item"]["proposal"]["label"].startswith("Protest.")


def test_own_compounds_get_the_frames_that_their_heads_evoke(study, files, installed):
    table = "compound,proposed\nrent protests,Protest.Issue\ncheese production,\nflux zorble,\n"
    assert files.load(study, "items", table) == {"items": 3}
    assert files.load(study, "items", table) == {"items_known": 3}
    protest, production, unknown = rows(study, "items")
    assert "Protest" in protest["frames"] and protest["definition"]
    assert {"Manufacturing", "Creating"} <= set(production["frames"])  # The second is the verb's alone.
    assert unknown["frames"] == []
    with pytest.raises(InputError, match=r"“bus trip”: FrameNet has no element “Travel\.Bus”"):
        files.load(study, "items", "text,proposed\nbus trip,Travel.Bus\n")


def test_whatever_is_missing_is_named_with_its_command(study, files, corpora, tmp_path):
    with pytest.raises(InputError, match=r"python -m nltk\.downloader framenet_v17"):
        files.load(study, "items", "text\nrent protest\n")
    (tmp_path / "alone").mkdir()
    shutil.copy(corpora / "framenet_v17" / "luIndex.xml", tmp_path / "alone")
    with pytest.raises(InputError, match=r"python -m nltk\.downloader wordnet"):
        importing.import_files(study, "corpus", [tmp_path / "alone"])


def test_a_wordnet_beside_framenet_needs_no_installing(corpora, files):
    found = read_corpus([corpora, files.write("student,march\n")])
    assert [row.cells["id"] for row in found] == ["student_march:Self_motion.Self_mover"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<!--" + b" " * 2000 + b'--><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        (b"<a><b></a>", "not well-formed"),
        (b"", "not well-formed"),
    ],
)
def test_xml_that_is_not_framenets_is_refused(content, message):
    with pytest.raises(InputError, match=f"lu/lu1.xml: .*{message}"):
        release.parse("lu/lu1.xml", content)


def test_an_archive_that_is_cut_short_is_refused(study, files, installed):
    cut = reference("framenet/framenet_v17_subset.tar.gz").read_bytes()[:100_000]
    with pytest.raises(InputError, match="damaged, cut short"):
        files.load(study, "corpus", cut, "framenet.tar.gz")
