import csv
import gzip
import importlib.util
from functools import cache
from itertools import accumulate

import pytest

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.plain_text import DEFAULT_MODEL, read_plain_text
from proxy_tasks.genericity.extraction import argument_rows, predicate_rows
from proxy_tasks.highlights import parse_ranges
from tests.needs import need, reference
from tests.tasks.written_parses import parsed

OWLS = "😀/SYM/4/discourse Owls/NOUN/4/nsubj can/AUX/4/aux catch/VERB/0/root small/ADJ/6/amod mice/NOUN/4/{} "
VERSION_1 = OWLS.format("dobj") + "at/ADP/8/case night/NOUN/4/nmod ./PUNCT/4/punct"
VERSION_2 = OWLS.format("obj") + "at/ADP/8/case night/NOUN/4/obl ./PUNCT/4/punct"
NURSE = "She/PRON/4/nsubj is/AUX/4/cop a/DET/4/det nurse/NOUN/0/root who/PRON/6/nsubj sings/VERB/4/acl:relcl"
EXTRACTORS = {"Arg": argument_rows, "Pred": predicate_rows}


def phrases(rows):
    """Each item's head, and the parts of its span."""
    return [
        (text[cells["start"] : cells["end"]], [text[a:b] for a, b in parse_ranges(cells["span"], text)])
        for cells, text in ((row.cells, row.cells["text"]) for row in rows)
    ]


@pytest.mark.parametrize("sentence", [VERSION_1, VERSION_2])
def test_both_versions_of_the_labels_give_the_same_items(tmp_path, sentence):
    sentences = parsed(tmp_path, sentence)
    assert phrases(argument_rows(sentences)) == [
        ("Owls", ["Owls"]),
        ("mice", ["small mice"]),
        ("night", ["night"]),
    ]
    assert phrases(predicate_rows(sentences)) == [("catch", ["can catch", "at"])]


def test_a_nominal_predicate_is_an_argument_too_but_she_is_not(tmp_path):
    sentences = parsed(tmp_path, NURSE)
    assert phrases(argument_rows(sentences)) == [("nurse", ["a nurse who sings"])]
    assert phrases(predicate_rows(sentences)) == [("nurse", ["is a nurse"]), ("sings", ["sings"])]


def test_an_item_has_its_neighbours_and_the_releases_columns(tmp_path):
    (row,) = [
        row for row in predicate_rows(parsed(tmp_path, NURSE, VERSION_2)) if "Owls" in row.cells["text"]
    ]
    assert row.place == "own.conllu, line 8"
    assert row.cells.items() >= {
        ("id", "own.conllu sent_2:3,4,7"),
        ("before", "She is a nurse who sings"),
        ("after", ""),
        ("Pred.Token", "4"),
        ("Arg.Token", "2,6,8"),
        ("Arg.Span", "2;5,6;8"),
    }


@cache
def treebank(name):
    return list(read_conllu(reference(name)))


def released_heads(prefix, split):
    with gzip.open(reference(f"uds-genericity/{prefix.lower()}_long_data.tsv.gz"), "rt") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["Sentence.ID"], row[f"{prefix}.Token"]) for row in rows if row["Split"] == split}


def lower_of_precision_and_recall(title, found, released):
    precision, recall = len(found & released) / len(found), len(found & released) / len(released)
    print(f"{title}: precision {precision:.3f}, recall {recall:.3f}")
    return min(precision, recall)


@pytest.mark.parametrize("split", ["dev", "test"])
@pytest.mark.parametrize("prefix", EXTRACTORS)
def test_extraction_finds_the_heads_of_the_published_corpus(prefix, split):
    rows = EXTRACTORS[prefix](treebank(f"ud-ewt/en-ud-{split}.conllu.gz"))
    found = {(row.cells["Sentence.ID"], row.cells[f"{prefix}.Token"]) for row in rows}
    assert lower_of_precision_and_recall(f"{prefix}, {split}", found, released_heads(prefix, split)) >= 0.94


@pytest.mark.parametrize("prefix", EXTRACTORS)
def test_version_2_parses_of_the_same_sentences_give_the_published_heads(prefix):
    def forms(sentence):
        return tuple(word.form for word in sentence.words)

    old_ids = {forms(sentence): sentence.id for sentence in treebank("ud-ewt/en-ud-dev.conllu.gz")}
    sentences = treebank("streusle/streusle.ud_dev.conllulex.gz")
    twins = {sentence.id: old_ids[forms(sentence)] for sentence in sentences if forms(sentence) in old_ids}
    items = [row.cells for row in EXTRACTORS[prefix](sentences)]
    found = {
        (twins[item["Sentence.ID"]], item[f"{prefix}.Token"])
        for item in items
        if item["Sentence.ID"] in twins
    }
    released = {head for head in released_heads(prefix, "dev") if head[0] in twins.values()}
    assert len({item["id"] for item in items}) == len(items)
    assert lower_of_precision_and_recall(f"{prefix}, {len(twins)} of version 2", found, released) >= 0.94


def test_plain_text_of_the_same_sentences_gives_most_of_the_published_heads(tmp_path):
    need(importlib.util.find_spec(DEFAULT_MODEL), f"the models extra and spaCy's {DEFAULT_MODEL}")

    def positions(sentences):
        """spaCy splits words its own way, so a word is known by the number of characters before it."""
        words = [(sentence.id, word) for sentence in sentences for word in sentence.words]
        counts = accumulate((len(word.form) for _, word in words), initial=0)
        return {(name, str(word.index)): count for (name, word), count in zip(words, counts, strict=False)}

    gold = treebank("ud-ewt/en-ud-dev.conllu.gz")
    path = tmp_path / "dev.txt"
    path.write_text("\n\n".join(sentence.text for sentence in gold), encoding="utf-8")
    sentences = list(read_plain_text(path))
    in_gold, in_parse = positions(gold), positions(sentences)
    for prefix, extract in EXTRACTORS.items():
        found = {
            in_parse[row.cells["Sentence.ID"], row.cells[f"{prefix}.Token"]] for row in extract(sentences)
        }
        released = {in_gold[head] for head in released_heads(prefix, "dev")}
        assert lower_of_precision_and_recall(f"{prefix}, plain text", found, released) >= 0.85
