import gzip
import html
from collections import Counter

import pytest

from proxy_tasks.corpora.writing import encode_table, write_table
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.extraction import predicate_rows
from proxy_tasks.genericity.uds_reading import read_release
from proxy_tasks.genericity.uds_writing import normalized_layout, raw_layout
from tests.needs import reference
from tests.tasks.written_parses import as_conllu, parsed

SENTENCES = ("Hello/INTJ/0/root", "Young/ADJ/2/amod O'Hara/PROPN/3/nsubj sings/VERB/0/root")
RAW = (
    "Split|Annotator.ID|Sentence.ID|Arg.Token|Arg.Span|Pred.Token|Pred.Span|Arg.Word|Arg.Lemma"
    "|Is.Particular|Part.Confidence|Is.Kind|Kind.Confidence|Is.Abstract|Abs.Confidence\n"
    "dev|7|tiny.conllu sent_2|2|1,2|3|3|O&#39;Hara|O'Hara|True|4|False|0|False|3\n"
    "dev|7|tiny.conllu sent_2|2|1,2|3|3|O&#39;Hara|O'Hara|False|1|False|0|True|2\n"
).replace("|", "\t")
NORMALIZED = (
    "Split|Annotator.ID|Sentence.ID|Arg.Token|Arg.Span|Is.Particular.Norm|Is.Kind.Norm|Is.Abstract.Norm\n"
    "dev|7|tiny.conllu sent_2|2|1,2|1.5|-0.25|0.125\n"
    "dev|7|tiny.conllu sent_2|2|1,2|1.5|-0.25|0.125\n"
).replace("|", "\t")
ITEM = "tiny.conllu sent_2:1,2"
ANSWER = dict.fromkeys(["particular", "dynamic", "hypothetical"], "no") | dict.fromkeys(
    ["particular_confidence", "dynamic_confidence", "hypothetical_confidence"], 2
)


@pytest.fixture
def release(tmp_path):
    files = {
        "a_scores.txt": NORMALIZED,
        "b_answers.txt": RAW,
        "predicates.tsv": "Sentence.ID\tIs.Hypothetical\n",
        "README.md": "| Sentence.ID | the sentence |\n| Is.Abstract | an answer |\n",
        "tiny.conllu": as_conllu(*SENTENCES),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return tmp_path


def records(paths, unit="arguments"):
    return [(kind, row.cells) for kind, row in read_release(paths, unit)]


def test_a_folder_gives_each_item_once_then_its_answers_and_scores(release):
    found = records([release, release / "b_answers.txt"])
    assert [kind for kind, _ in found] == ["item", "answer", "answer", "gold"]
    item, answer, _, gold = (cells for _, cells in found)
    assert item.items() >= {("id", ITEM), ("start", 6), ("end", 12), ("span", "0-12"), ("before", "Hello")}
    assert answer.items() >= {
        ("item", ITEM),
        ("annotator", "7"),
        ("particular", "yes"),
        ("kind_confidence", 0),
    }
    assert gold == {"item": ITEM, "particular": 1.5, "kind": -0.25, "abstract": 0.125}


def test_scores_alone_give_items_and_are_written_back_as_they_came(release):
    (_, item), (_, gold) = records([release / "tiny.conllu", release / "a_scores.txt"])
    table = normalized_layout("arguments", [item | gold | {"annotator": "7"}] * 2)
    assert b"".join(encode_table(".tsv", *table)).decode() == NORMALIZED


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["b_answers.txt"], "row 2: its sentence is in tiny.conllu, which is not among the files"),
        (["tiny.conllu"], "Add arg_long_data.tsv"),
        (["README.md"], "neither a table of UDS-Genericity nor CoNLL-U"),
        (["predicates.tsv"], "about predicates, but the study is about arguments"),
    ],
)
def test_missing_and_wrong_files_are_named(release, names, message):
    with pytest.raises(InputError, match=message):
        records([release / name for name in names])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("O&#39;Hara", "Kim", "row 2: the table has 'Kim' where tiny.conllu sent_2 has \"O'Hara\""),
        ("1,2", "1,9", "has only 3 words"),
        ("1,2", "1-2", "Arg.Span should list word numbers"),
        ("sent_2", "sent_3", "no sentence 'tiny.conllu sent_3'"),
        ("True", "Maybe", "Is.Particular: 'Maybe' is neither yes nor no"),
        ("Arg.Lemma", "Lemma", "columns Arg.Lemma are missing"),
    ],
)
def test_a_table_that_does_not_fit_the_treebank_is_refused(release, right, wrong, message):
    (release / "b_answers.txt").write_text(RAW.replace(right, wrong))
    with pytest.raises(InputError, match=message):
        records([release])


def test_an_export_of_ones_own_corpus_imports_again(tmp_path):
    (extracted,) = predicate_rows(parsed(tmp_path, *SENTENCES))
    write_table(
        tmp_path / "out.csv", *raw_layout("predicates", [extracted.cells | ANSWER | {"annotator": "a"}])
    )
    assert records([tmp_path], "predicates") == [
        ("item", extracted.cells | {"split": ""}),
        ("answer", ANSWER | {"item": extracted.cells["id"], "annotator": "a"}),
    ]


def test_an_item_from_a_plain_table_has_its_words_counted_between_spaces():
    item = {"id": "x1", "text": "Owls can hunt.", "start": 9, "end": 13, "span": "5-13", "annotator": "a"}
    columns, (row,) = raw_layout("predicates", [item | ANSWER])
    assert [row[column] for column in columns[:10]] == ["", "a", "x1", "3", "3", "2,3", "", "", "hunt", ""]


@pytest.mark.parametrize(
    ("unit", "prefix", "counts"),
    [
        ("arguments", "Arg", {"item": 37_146, "answer": 51_368}),
        ("predicates", "Pred", {"item": 33_114, "answer": 45_900}),
    ],
)
def test_the_published_release_marks_the_right_words_and_is_written_back_byte_for_byte(unit, prefix, counts):
    table = reference(f"uds-genericity/{prefix.lower()}_long_data.tsv.gz")
    found = records([reference("ud-ewt"), table], unit)
    assert Counter(kind for kind, _ in found) == counts
    items = {cells["id"]: cells for kind, cells in found if kind == "item"}
    for item in items.values():
        # The release names a predicate with a copula by several words, and sometimes leaves its head out.
        numbers = item.get("Ann.Token", item[f"{prefix}.Token"]).split(",")
        words = dict(zip(numbers, html.unescape(item[f"{prefix}.Word"]).split(" "), strict=True))
        if item[f"{prefix}.Token"] in words:
            assert item["text"][item["start"] : item["end"]] == words[item[f"{prefix}.Token"]]
    answers = (items[cells["item"]] | cells for kind, cells in found if kind == "answer")
    is_identical = b"".join(encode_table(".tsv", *raw_layout(unit, answers))) == gzip.decompress(
        table.read_bytes()
    )
    assert is_identical
