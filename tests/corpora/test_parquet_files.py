import datetime
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.answer_tables import read_answers
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.errors import InputError


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, store_schema=False)
    return content.getvalue()


def test_columns_that_other_programs_write_become_plain_values(save):
    content = parquet(
        ID=["007"],
        Text=pa.array(["Zoë"]).dictionary_encode(),
        gap=[float("nan")],
        day=[datetime.date(2024, 5, 3)],
        spans=[[{"word": "a", "at": 1}]],
    )
    (row,) = read_table(save("a.parquet", content), ["id", "text"])
    spans = [{"word": "a", "at": 1}]
    assert row.cells == {"id": "007", "text": "Zoë", "gap": None, "day": "2024-05-03", "spans": spans}


def test_a_data_frame_s_index_is_no_annotator(save):
    path = save("a.parquet", parquet(item=[1], ann=["cat"], bo=[None], __index_level_0__=[5]))
    assert [tuple(row.cells.values()) for row in read_answers(path, ["label"])] == [("1", "ann", "cat")]


@pytest.mark.parametrize(
    ("limit", "column", "message"),
    [
        ("UNPACKED_BYTES", ["a" * 1000] * 100, "unpacks to more than"),
        ("UNPACKED_BYTES", [[{"word": "a" * 1000}]] * 100, "unpacks to more than"),
        ("UNPACKED_BYTES", [[None] * 5000], "unpacks to more than"),
        ("ROWS", [None] * 10_001, "more than 10,000 rows"),
    ],
    ids=["repeated text", "nested text", "long list", "rows"],
)
def test_a_small_file_that_stands_for_too_much_is_refused_before_its_first_row(
    save, monkeypatch, limit, column, message
):
    monkeypatch.setattr(limits, limit, 10_000)
    with pytest.raises(InputError, match=message):
        next(read_table(save("a.parquet", parquet(text=column)), ["text"]))
