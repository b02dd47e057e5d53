import gzip
from importlib.util import find_spec

import pytest

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.plain_text import read_plain_text
from proxy_tasks.errors import InputError
from proxy_tasks.highlights import parse_ranges
from proxy_tasks.prepositions.conllulex import label_treebank
from proxy_tasks.prepositions.targets import CONTEXT_COLUMNS, target_rows
from tests.needs import need
from tests.prepositions.written_instances import streusle
from tests.tasks.written_parses import as_conllu, parsed

KEY = (
    "My/PRON/2/nmod:poss key/NOUN/3/nsubj fell/VERB/0/root "
    "out/ADP/7/case of/ADP/4/fixed the/DET/7/det bag/NOUN/3/obl"
)


def found(folder, *sentences):
    return [row.cells for row in target_rows(parsed(folder, *sentences))]


def test_a_target_carries_its_governor_and_object(tmp_path):
    mine, out_of = found(tmp_path, KEY)
    assert (mine["id"], mine["category"], mine["governor_lemma"]) == (
        "own.conllu sent_1:1",
        "PRON.POSS",
        "key",
    )
    assert (out_of["id"], out_of["target"], out_of["category"]) == ("own.conllu sent_1:4", "out of", "P")
    spans = [parse_ranges(out_of[column], out_of["text"])[0] for column in ("governor", "object")]
    assert [out_of["text"][start:end] for start, end in spans] == ["fell", "bag"]
    assert out_of.keys() == {"id", "text", "start", "end", "target", "document", *CONTEXT_COLUMNS}


def test_both_versions_of_universal_dependencies_give_the_same_instances(tmp_path):
    assert found(tmp_path, KEY.replace("obl", "nmod").replace("fixed", "mwe")) == found(tmp_path, KEY)


def test_after_a_copula_the_governor_is_the_subject(tmp_path):
    [target] = found(tmp_path, "Tea/NOUN/4/nsubj is/AUX/4/cop in/ADP/4/case there/ADV/0/root")
    assert (target["relation"], target["governor_lemma"]) == ("predicate", "tea")


@pytest.mark.parametrize(
    ("sentence", "targets"),
    [
        ("Jo/PROPN/3/nmod:poss 's/PART/1/case hat/NOUN/0/root", ["'s"]),
        ("I/PRON/2/nsubj left/VERB/0/root to/PART/4/mark eat/VERB/2/advcl", ["to"]),
        ("I/PRON/2/nsubj want/VERB/0/root to/PART/4/mark eat/VERB/2/xcomp", []),
        ("Give/VERB/0/root up/ADP/1/compound:prt", []),
        ("Go/VERB/0/root away/ADV/1/advmod", ["away"]),
        ("Rest/VERB/0/root after/SCONJ/3/mark eating/VERB/1/advcl", ["after"]),
        ("Rest/VERB/0/root if/SCONJ/3/mark tired/ADJ/1/advcl", []),
        ("Of/ADP/2/case course/NOUN/0/root", []),
        ("Come/VERB/0/root on/ADP/3/case time/NOUN/1/obl", ["on time"]),
        ("Come/VERB/0/root at/ADP/4/case first/ADJ/4/amod light/NOUN/1/obl", ["at"]),
        ("More/ADJ/3/advmod than/ADP/1/fixed ten/NUM/0/root", ["More than"]),
        ("More/ADJ/0/root than/ADP/3/case me/PRON/1/obl", ["than"]),
    ],
)
def test_rules_tell_targets_from_lookalikes(tmp_path, sentence, targets):
    assert [cells["target"] for cells in found(tmp_path, sentence)] == targets


def test_targets_are_found_in_plain_text(tmp_path):
    need(find_spec("en_core_web_sm"), "spaCy's English model")
    path = tmp_path / "story.txt"
    path.write_text("Her dog slept in the barn because of the storm.")
    targets = [row.cells for row in target_rows(read_plain_text(path))]
    assert [(cells["target"], cells["governor_lemma"]) for cells in targets] == [
        ("Her", "dog"),
        ("in", "sleep"),
        ("because of", "sleep"),
    ]


def test_streusle_gives_its_annotated_targets_with_no_trace_of_the_label():
    sentences = list(read_conllu(streusle("dev")))
    before = [row.cells for row in target_rows(sentences)]
    assert len({cells["id"] for cells in before}) == 462
    for word in (word for sentence in sentences for word in sentence.words):
        if word.extra[3].startswith("p."):
            word.extra = (word.extra[0], "P", "_", "p.Cost", "p.Cost", "_", "_", "_", "_")
    after = [row.cells for row in target_rows(sentences)]
    assert after == [cells | {"supersense": "Cost|Cost"} for cells in before]


def labelled(folder, source, labels):
    path = folder / "own.conllu"
    path.write_bytes(source.encode())
    return "".join(label_treebank(path, {f"own.conllu sent_{key}": label for key, label in labels.items()}))


def test_streusle_written_back_is_identical_even_from_wrong_labels(tmp_path):
    path = streusle("dev")
    original = gzip.decompress(path.read_bytes())
    gold = {row.cells["id"]: row.cells["supersense"] for row in target_rows(read_conllu(path))}
    assert "".join(label_treebank(path, gold)).encode() == original
    spoiled = tmp_path / "spoiled.conllulex"
    spoiled.write_bytes("".join(label_treebank(path, dict.fromkeys(gold, "Cost|Path"))).encode())
    assert spoiled.read_text("utf-8").count("p.Cost|p.Path") == len(gold)
    assert "".join(label_treebank(spoiled, gold)).encode() == original


def test_plain_conllu_gains_the_nine_columns(tmp_path):
    lines = labelled(tmp_path, as_conllu(KEY), {"1:1": "Possessor", "1:4": "Locus|Source"}).splitlines()
    assert [line.split("\t")[:10] for line in lines] == [
        line.split("\t") for line in as_conllu(KEY).splitlines()
    ]
    assert [",".join(line.split("\t")[10:]) for line in lines[:5]] == [
        "_,PRON.POSS,my,p.Possessor,p.Possessor,_,_,_,O-PRON.POSS-p.Possessor",
        "_,N,key,_,_,_,_,_,O-N",
        "_,V,fell,_,_,_,_,_,O-V",
        "1:1,P,out of,p.Locus,p.Source,_,_,_,B-P-p.Locus|p.Source",
        "1:2,_,_,_,_,_,_,_,I_",
    ]


def test_a_partly_labelled_export_reads_back_with_the_same_targets(tmp_path):
    sentences = [KEY, "Of/ADP/2/case course/NOUN/0/root"]
    mine, out_of = found(tmp_path, *sentences)
    path = tmp_path / "own.conllu"
    path.write_text(labelled(tmp_path, as_conllu(*sentences), {"1:4": "Source", "9:1": "Time"}))
    assert [row.cells for row in target_rows(read_conllu(path))] == [
        mine,
        out_of | {"supersense": "Source|Source"},
    ]


def test_comments_ranges_empty_nodes_and_line_endings_survive(tmp_path):
    first, second, third = as_conllu("Jo/PROPN/3/nmod:poss 's/PART/1/case hat/NOUN/0/root").splitlines()
    source = ["# note = ü ", "1-2\tJo's" + "\t_" * 8, first, second, "2.1\tis" + "\t_" * 8, third, "", ""]
    lines = labelled(tmp_path, "\r\n".join(source), {"1:2": "Possessor"}).split("\r\n")
    assert [line[: len(old)] for line, old in zip(lines, source, strict=True)] == source
    assert [line.count("\t") for line in lines] == [0, 18, 18, 18, 18, 18, 0, 0]
    assert lines[3].endswith("\tO-POSS-p.Possessor")


def test_a_label_inside_an_annotated_expression_is_refused(tmp_path):
    with pytest.raises(InputError, match="word 5 continues a multiword expression"):
        labelled(tmp_path, labelled(tmp_path, as_conllu(KEY), {}), {"1:5": "Source"})


def test_an_unknown_supersense_in_a_corpus_is_named_with_its_place(tmp_path):
    path = tmp_path / "old.conllulex"
    path.write_text(labelled(tmp_path, as_conllu(KEY), {"1:4": "Source"}).replace("p.Source", "p.Elsewhere"))
    with pytest.raises(InputError, match=r"old\.conllulex, line 1: word 4: “p\.Elsewhere”"):
        list(target_rows(read_conllu(path)))
