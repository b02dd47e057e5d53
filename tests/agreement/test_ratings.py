import subprocess
import sys
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from agreement import DataError, Ratings
from tests.needs import ROOT


def rows(ratings):
    labels = [ratings.labels[index] for index in ratings.label]
    return list(zip(ratings.items[ratings.item], ratings.annotators[ratings.annotator], labels, strict=True))


def test_columns_records_and_frames_give_the_same_table():
    triples = [(7, "bo", "x"), (-2, "al", "y"), (7, "al", "y")]
    frame = pd.DataFrame(triples, columns=["task", "worker", "label"])
    for ratings in (
        Ratings.from_records(iter(triples)),
        Ratings.from_records(frame.to_dict("records")),
        Ratings.from_frame(frame),
        Ratings.from_frame(frame.astype("category")),
        Ratings.from_frame(frame.set_axis(list("abc"), axis=1), item="a", annotator="b", value="c"),
        Ratings.from_columns(*(np.array(column) for column in zip(*triples, strict=True))),
    ):
        assert rows(ratings) == sorted(triples)


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 2],
        [1.0, float("nan"), 2.0],
        [1, pd.NA, 2],
        np.array([1, np.nan, 2]),
        pd.Series([1, None, 2], dtype="Int64"),
    ],
)
def test_missing_values_are_not_answers(values):
    assert rows(Ratings.from_columns([1, 2, 3], ["a", "b", "a"], values)) == [(1, "a", 1), (3, "a", 2)]


def test_words_for_missing_are_labels():
    assert Ratings.from_columns([1, 2, 3], "aaa", ["nan", "None", "NA"]).labels == ["NA", "None", "nan"]


def test_the_last_of_repeated_answers_counts():
    ratings = Ratings.from_records([(1, "a", "x"), (1, "b", "y"), (1, "a", "z"), (1, "a", None)])
    assert rows(ratings) == [(1, "a", "z"), (1, "b", "y")]
    assert (ratings.repeats, ratings.labels) == (1, ["y", "z"])


def test_lists_and_sets_of_the_same_members_are_one_label():
    ratings = Ratings.from_columns([1, 2, 3], "aaa", [["x", "y"], {"y", "x"}, []], order="zyx")
    assert ratings.labels == [frozenset(), frozenset("xy")]
    assert ratings.members == ["z", "y", "x"]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Ratings.from_columns([1], [1, 2], ["x"]), "differ in length"),
        (lambda: Ratings.from_columns([1, None], [1, 2], "xy"), "Row 2 has no item"),
        (lambda: Ratings.from_columns([1], [1], ["x"], order="ab"), "'x' is not among those listed: a, b"),
        (lambda: Ratings.from_columns([1], [1], ["a"], order="aa"), "twice"),
        (lambda: Ratings.from_records([(1, 2)]), "item, annotator, value"),
        (lambda: Ratings.from_frame(pd.DataFrame({"item": [1]})), "annotator or worker"),
        (lambda: Ratings.from_records(pd.DataFrame(columns=["sid", "who", "tag"])), "use from_frame"),
        (lambda: Ratings.from_columns([1, 1], "ab", [2.0, "2"]), "both 2.0 and the text '2'"),
        (lambda: Ratings.from_columns([1, "1"], "ab", "xx"), "both 1 and the text '1'"),
    ],
)
def test_mistakes_are_named(build, message):
    with pytest.raises(DataError, match=message):
        build()


def test_summarizing_needs_no_heavy_library():
    script = (
        "import sys, agreement as a;"
        "a.summarize(a.Ratings.from_columns('1122', 'abab', 'xyxx'));"
        "print({'scipy', 'pandas', 'sklearn', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "set()"


def test_named_tuples_are_read_by_name_where_they_have_the_usual_ones():
    frame = pd.DataFrame({"worker": ["al"], "item": [7], "label": ["x"]})
    other_names = namedtuple("Answer", "sentence coder tag")(7, "al", "x")
    for records in (frame.itertuples(index=False), frame.itertuples(), [other_names]):
        assert rows(Ratings.from_records(records)) == [(7, "al", "x")]


def test_an_ordered_categorical_brings_its_order():
    scale = ["low", "mid", "high"]
    values = pd.Series(pd.Categorical(["high", None, "low"], scale, ordered=True))
    ratings = Ratings.from_columns([1, 2, 3], "aaa", values)
    assert (ratings.order, rows(ratings)) == (scale, [(1, "a", "high"), (3, "a", "low")])
    assert Ratings.from_columns([1, 2, 3], "aaa", values, scale[::-1]).order == scale[::-1]
    assert Ratings.from_columns([1, 2, 3], "aaa", values.cat.as_unordered()).order is None


def test_among_sets_a_bare_label_is_a_set_of_one():
    ratings = Ratings.from_columns([1, 2, 3, 4], "aaaa", ["x", ["x"], None, ["x", "y"]])
    assert rows(ratings) == [(1, "a", {"x"}), (2, "a", {"x"}), (4, "a", {"x", "y"})]


def test_an_order_from_numpy_gives_plain_labels():
    ratings = Ratings.from_columns([1], "a", [2], order=np.arange(3))
    assert [type(label) for label in ratings.labels] == [int] * 3
