import gzip
import json
from datetime import date

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from proxy_tasks.corpora import workbook_writing
from proxy_tasks.corpora.spool import ROWS_PER_CHUNK
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.corpora.writing import FORMATS, encode_table, write_table
from proxy_tasks.errors import InputError

TEXT = st.text("'\"=+-@1.,;| \t\r\nae") | st.text(st.characters(codec="utf-8", exclude_characters="\0"))


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("columns", [["text"], ["id", "text"], ["text", "=id", "note"]])
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(TEXT, min_size=3, max_size=3), max_size=4))
@example([["1", "a\n2\tb", "'=x"], ["1", "a\n2,b", "''-3"], ['"a"', '"', "'"], ["a\rb", "\r", "'-3"]])
@example([["_x000D_", "\x01 ", "<r>a</r>"], ["_x005F_x0041_", "a\r\nb", "{=A1}"], ["007", " ", "\uffff"]])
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


def test_excel_cells_are_text_or_numbers_and_never_formulas_or_links(tmp_path):
    texts = ["=1+1", "{=A1}", "@cmd", "<script>", "\\input{x}", "http://example.org", "007", "TRUE"]
    write_table(tmp_path / "a.xlsx", ["=v"], [{"=v": v} for v in [*texts, 3, 10**16, 0.1 + 0.2, ["=a"]]])
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "a.xlsx").active]
    assert [cell.value for cell in cells] == ["=v", *texts, 3, str(10**16), "0.30000000000000004", '["=a"]']
    assert {(cell.data_type, cell.hyperlink) for cell in cells if cell.value != 3} == {("s", None)}
    write_table(tmp_path / "a.xlsx", ["score"], [{"score": 1 / 3}], may_round=True)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == pytest.approx(1 / 3)


def test_what_excel_cannot_hold_is_refused_and_never_cut_short(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    with pytest.raises(InputError, match="32,767 characters, and “text” has more in row 3"):
        write_table(path, ["text"], [{"text": "a" * 32_767}, {"text": "😀" * 16_384}])
    monkeypatch.setattr(workbook_writing, "MOST_ROWS", 4)
    with pytest.raises(InputError, match="at most 3 rows"):
        write_table(path, ["id"], [{"id": 1}] * 4)
    assert not path.exists()
    assert write_table(path, ["id"], [{"id": 1}] * 3) == 3


@pytest.mark.parametrize("name", ["a.parquet", "a.parquet.gz"])
def test_parquet_keeps_types_even_when_the_last_row_changes_one(tmp_path, name):
    first = {"id": 1, "late": None, "mixed": 1, "set": [], "deep": {"a": [1]}, "flag": True, "score": 1}
    last = first | {"id": 2**70, "late": "x", "mixed": "1", "set": ["=a"], "score": np.float64(0.1)}
    rows = [first] * ROWS_PER_CHUNK + [last]
    write_table(tmp_path / name, list(first), rows)
    assert [row.cells for row in read_table(tmp_path / name, ["id"])] == rows


def test_parquet_from_elsewhere_is_read_or_refused_with_its_cause(tmp_path):
    def read(**columns):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet")
        return [row.cells for row in read_table(tmp_path / "a.parquet", ["id"])]

    found = read(ID=[1], day=[date(2024, 5, 3)], score=[float("nan")], __index_level_0__=[7])
    assert found == [{"id": 1, "day": "2024-05-03", "score": None}]
    for value in ("a\0", b"a", {"bytes": b"a"}):
        with pytest.raises(InputError, match="row 2: holds binary data or a NUL"):
            read(id=[None, value])
    (tmp_path / "a.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        list(read_table(tmp_path / "a.parquet", ["id"]))


@pytest.mark.parametrize("extension", [".jsonl", ".csv"])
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
