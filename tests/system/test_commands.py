"""The commands, as a script would call them, with no server or worker running."""

import csv

import pytest

from tests.live import Site


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("commands"))
    site.run("create_study", "pets", "--task", "choice", "--labels", "cat, dog", "--redundancy", "2")
    return site


def test_a_study_goes_from_files_to_gold(offline):
    assert (
        offline.run("import_items", "pets", offline.write("i.csv", "id,text\n1,Purrs\n2,Barks\n"))["items"]
        == 2
    )
    answers = offline.write("a.csv", "item,worker,label\n1,p,cat\n1,q,dog\n1,q,Cat\n2,p,dog\n2,q,dog\n")
    assert "1 repeated answer" in offline.attempt("import_answers", "pets", answers).stdout
    report = offline.run("report", "pets")
    assert (report["progress"], report["questions"]["label"]["alpha"]["value"]) == (1, 1)
    assert report["questions"]["label"]["per_label"]["cat"]["fleiss_kappa"].keys() == {"value", "low", "high"}
    assert "Krippendorff's α" in offline.attempt("report", "pets").stdout
    offline.run("export", "pets", "--what", "gold", "-o", offline.folder / "gold.csv")
    with (offline.folder / "gold.csv").open(encoding="utf-8-sig") as gold:
        assert [(row["text"], row["label"]) for row in csv.DictReader(gold)] == [
            ("Purrs", "cat"),
            ("Barks", "dog"),
        ]
    invited = offline.run("invite", "pets", "--count", "2")
    assert [one["url"].partition("#")[2] for one in invited] == [one["token"] for one in invited]
    assert offline.run("update_study", "pets", "--state", "closed")["state"] == "closed"


def test_labels_may_start_with_a_minus(offline):
    offline.run("create_study", "signed", "--task", "choice", "--labels", "-1,0,1")
    assert offline.run("report", "signed")["questions"]["label"]["alpha"]["value"] is None


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("create_study pets --task choice --labels a,b", "already a study"),
        ("create_study no/slash --task possession", "slug"),
        ("create_study x --task custom --config absent.toml", "absent.toml"),
        ("import_items pest items.csv", "no study called “pest”"),
        ("import_items pets absent.csv", "no such file"),
        ("import_corpus pets .", "no published corpus"),
        ("export pets -o gold.docx", ".jsonl"),
        ("export pets --what silver -o gold.csv", "gold, answers, items"),
        ("invite pets --count 0", "between 1 and"),
    ],
)
def test_a_mistake_gives_one_message_and_no_output(offline, command, cause):
    done = offline.attempt(*command.split(), "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr
