import pytest

from proxy_tasks.corpora.answer_tables import read_answers
from proxy_tasks.errors import InputError


def answers(path):
    return [tuple(row.cells.values()) for row in read_answers(path, ["label", "confidence"])]


def test_a_long_table_gives_trimmed_names_and_only_the_answer_columns(save):
    path = save("a.csv", "id,Item,Worker,Label,seconds\n1, 007 , ann ,cat,3\n2,8,,dog,4\n")
    assert [row.cells for row in read_answers(path, ["label", "confidence"])] == [
        {"item": "007", "annotator": "ann", "label": "cat"},
        {"item": "8", "annotator": "", "label": "dog"},
    ]


def test_json_names_become_text_and_answers_keep_their_types(save):
    path = save("a.jsonl", '{"item": 7, "worker": 0, "label": ["a"], "confidence": 4}\n')
    assert answers(path) == [("7", "0", ["a"], 4)]


@pytest.mark.parametrize(
    "content",
    [
        "item,ann,bo\n1,cat,NA\n2, ,dog\n",
        "Round 1\n\nID;Text; ann ;bo;notes\n1;A cat.;cat;NA;hard\n2;A dog.;;dog;\n",
        ",item,ann,bo\n0,1,cat,NA\n1,2,,dog\n",
        '{"item": 1, "ann": "cat", "bo": "NA"}\n{"item": 2, "ann": null, "bo": "dog"}\n',
    ],
)
def test_a_wide_table_gives_an_answer_for_each_filled_cell(save, content):
    assert answers(save("a.txt", content)) == [("1", "ann", "cat"), ("1", "bo", "NA"), ("2", "bo", "dog")]


def test_a_wide_answer_is_placed_by_row_and_column(save):
    (row,) = read_answers(save("a.csv", "item,ann,bo\n1,,cat\n"), ["label"])
    assert row.place == "a.csv, row 2, column bo"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,label\n1,cat\n", "has the columns item, annotator and label.*This one has item, label"),
        ("item,annotator,tag\n1,ann,cat\n", "This one has item, annotator, tag"),
        ("annotator,label\nann,cat\n", "This one has annotator, label"),
        ("item,text\n1,A cat.\n", "This one has item, text"),
        ("item,who,tag\n1,ann,cat\n1,bo,dog\n", "row 3: item '1' has a second row"),
        ("item,ann,bo,Gold label\n1,cat,cat,cat\n", "'Gold label' does not look like one"),
        ("item,ann,,bo\n1,cat,cat,cat\n", "'unnamed column 3' does not look like one"),
    ],
)
def test_a_table_that_is_neither_long_nor_wide_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        answers(save("a.csv", content))
