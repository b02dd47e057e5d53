import gzip
import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from proxy_tasks.corpora.tables import read_table
from proxy_tasks.corpora.writing import FORMATS, ROWS_PER_CHUNK, encode_table, write_table
from proxy_tasks.errors import InputError

TEXT = st.text("'\"=+-@1.,;| \t\r\nae") | st.text(st.characters(codec="utf-8", exclude_characters="\0"))


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("columns", [["text"], ["id", "text"], ["text", "=id", "note"]])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(TEXT, min_size=3, max_size=3), max_size=4))
@example([["1", "a\n2\tb", "'=x"], ["1", "a\n2,b", "''-3"], ['"a"', '"', "'"], ["a\rb", "\r", "'-3"]])
def test_every_string_comes_back_exactly(tmp_path_factory, extension, columns, table):
    rows = [dict(zip(columns, cells, strict=False)) for cells in table]
    rows = [row for row in rows if "".join(row.values()).strip() and list(row.values()) != columns]
    path = tmp_path_factory.getbasetemp() / f"exact{extension}"
    assert write_table(path, columns, rows) == len(rows)
    assert [row.cells for row in read_table(path, ["id", "text"])] == rows


def test_formulas_are_guarded_and_numbers_are_not():
    values = ["=1+1", "@cmd", " =A1", "-1+1", "\tx", "-3.5", "+7", -2, "-", "'tis", None, ["=a"], True]
    content = b"".join(encode_table(".csv", ["id", "=v"], [{"id": 1, "=v": value} for value in values]))
    assert [line.partition(",")[2] for line in content.decode().splitlines()] == [
        *["'=v", "'=1+1", "'@cmd", "' =A1", "'-1+1", "'\tx"],
        *["-3.5", "+7", "-2", "-", "'tis", "", '"[""=a""]"', "true"],
    ]


def test_json_lines_are_exact_and_may_be_gzipped(tmp_path):
    write_table(
        tmp_path / "a.jsonl.gz",
        ["text", "score", "gone"],
        [{"text": "=😀", "score": np.float64(0.1), "x": 1}],
    )
    content = gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes())
    assert json.loads(content) == {"text": "=😀", "score": 0.1, "gone": None}


@pytest.mark.parametrize("extension", FORMATS)
def test_rows_are_taken_only_as_chunks_are_wanted(extension):
    rows = iter([{"id": 1}] * (5 * ROWS_PER_CHUNK))
    chunks = encode_table(extension, ["id"], rows)
    assert next(chunks) and next(chunks)
    assert len(list(rows)) >= 3 * ROWS_PER_CHUNK


def test_a_failed_export_leaves_the_earlier_file(save):
    def failing():
        yield {"id": 1}
        raise InputError("stopped")

    path = save("a.csv", "earlier")
    with pytest.raises(InputError, match="stopped"):
        write_table(path, ["id"], failing())
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "should end in .jsonl"), ("no/a.csv", "does not exist")]
)
def test_a_bad_destination_is_explained(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, ["id"], [])
