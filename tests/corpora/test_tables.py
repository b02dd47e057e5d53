import gzip
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proxy_tasks.corpora import files, limits
from proxy_tasks.corpora.answer_tables import read_answers
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.errors import InputError
from tests.corpora.forms import FORMS

KNOWN = ["id", "text", "co_possession"]
ITEMS = [
    ["id", "text", "genre"],
    ["007", "Zoë’s café, at last; €5", "NA"],
    ["1e5", 'She said "no".', "None"],
    ["3", "  Two  spaces\r\nand a break ", "nan"],
]
ANSWERS = [
    ["item", "annotator", "label"],
    ["007", "Zoë", "NA"],
    ["1e5", "Bo", "None"],
    ["3", "Bo", "a,\r\nb"],
]


def cells(path, known=KNOWN, **options):
    return [row.cells for row in read_table(path, known, **options)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["table.csv", "table.txt"])
def test_every_ordinary_form_reads_like_a_clean_file(save, form, name):
    def expected(rows):
        return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]

    assert cells(save(name, FORMS[form](ITEMS))) == expected(ITEMS)
    answers = read_answers(save(name, FORMS[form](ANSWERS)), ["label"])
    assert [row.cells for row in answers] == expected(ANSWERS)


def test_known_columns_take_the_callers_spelling_and_an_alias_yields_to_the_real_name(save):
    aliases = {"key": "id"}
    assert cells(save("a.csv", "Key,Co-Possession,My Notes\n1,y,z\n"), aliases=aliases) == [
        {"id": "1", "co_possession": "y", "My Notes": "z"}
    ]
    assert cells(save("a.csv", "key,ID\n1,2\n"), aliases=aliases) == [{"key": "1", "id": "2"}]


def test_places_count_rows_as_a_spreadsheet_does_and_lines_as_an_editor_does(save):
    path = save("a.csv", 'Title\n\nid,text\n1,"two\nlines"\n2,one\n')
    assert [row.place for row in read_table(path, KNOWN)] == ["a.csv, row 4", "a.csv, row 5 (line 6)"]


@pytest.mark.parametrize(
    "sentences",
    [
        ['"We left.', "It rained.", 'We came back."'],
        ['"Stop," she said.', 'A 3" nail.'],
        ['"Never closed.', "Plain."],
        ['"A whole quotation."', '"Well, another."'],
        ['"'],
    ],
)
@pytest.mark.parametrize("line", ["{text}", "{id}\t{text}", "{text}\t{id}"])
def test_quotation_marks_between_tabs_are_text_unless_a_program_quoted_the_cells(save, sentences, line):
    lines = [line.format(id=number, text=text) for number, text in enumerate(sentences)]
    path = save("a.tsv", "\n".join([line.format(id="id", text="text"), *lines]) + "\n")
    assert [row["text"] for row in cells(path)] == sentences


def test_one_column_has_no_separator(save):
    assert cells(save("a.csv", 'text\nWell, yes; no.\n"Quoted, too."\n')) == [
        {"text": "Well, yes; no."},
        {"text": "Quoted, too."},
    ]


def test_a_space_is_part_of_the_separator_only_if_it_follows_every_one(save):
    assert cells(save("a.csv", 'id, text\n1, "Well,yes"\n')) == [{"id": "1", "text": "Well,yes"}]
    assert cells(save("a.csv", "id, text\n1, indented\n2,not\n"))[0]["text"] == " indented"


def test_values_under_an_empty_header_cell_are_kept(save):
    assert cells(save("a.csv", ",text\n0,Hi\n")) == [{"unnamed column 1": "0", "text": "Hi"}]


def test_last_columns_may_be_left_out_of_every_row_as_marketplaces_do(save):
    assert cells(save("a.csv", "id,text,Approve\n1,a\n2,b\n"))[1] == {"id": "2", "text": "b", "Approve": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv: the file is empty"),
        ("1,Hello\n2,Bye\n", "no header was found.*id, text.*'1,Hello'"),
        ("1,Hello\nid,text\n2,Bye\n", "row 1: this looks like data"),
        ("id,text, Text\n1,a,b\n", "row 1: columns 2 and 3 are both named 'text'"),
        ("id,text\n1,Well, yes\n", "row 2: 'yes' lies beyond the header's 2 columns"),
        ("id,text,,\n1,Well, yes,\n", "row 2: 'yes' lies beyond"),
        ("id,text\n1,a\nText,ID\nb,2\n", "row 3: a second header, with its columns in another order"),
        ("id,text\n1\n", "row 2: only 1 of the header's 2 columns"),
        ("id,text,genre\n1,a,news\n2,news\n", "row 3: only 2 of"),
        ("id,text,genre\n1,news\n2,b,news\n", "row 2: only 2 of"),
        ('id,text\n1,"Open\n2,b\n', "line 2: a quotation mark opens a cell"),
        ('id,text\n1,"Stop," she said\n', "line 2: a quotation mark opens a cell"),
        ('id,text\ns9,"We left.\ns10,It rained.\ns11,Done."\n', "row 2: .* not closed before line 4"),
        ("id,text\n1,a\0b\n", "line 2: holds a NUL"),
        (b"id,text\n1,\x81\x8d\n", "not text in a known encoding"),
        ("id,text\n1,\ud83d\n".encode("utf-16", "surrogatepass"), "Save it as UTF-8"),
        (gzip.compress(b"id,text\n1,a\n")[:-6], "damaged or cut short"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_place_and_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        cells(save("a.csv", content))


def test_what_is_not_a_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    for path, message in [
        (tmp_path / "no.csv", "No such file"),
        (tmp_path, "folder"),
        (tmp_path / "pipe.csv", "pipe"),
    ]:
        with pytest.raises(InputError, match=message):
            cells(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", range(4))
def test_the_encoding_is_found_however_late_the_first_accent_comes(save, monkeypatch, encoding, padding):
    monkeypatch.setattr(files, "BLOCK_BYTES", 16)
    text = "a" * (40 + padding) + "é€" * 20 + ("" if encoding == "cp1252" else "😀" * 9)
    assert cells(save("a.csv", f"text\n{text}\n".encode(encoding))) == [{"text": text}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("padding", range(2))
def test_text_without_latin_letters_is_judged_by_its_start(save, monkeypatch, encoding, padding):
    monkeypatch.setattr(files, "BLOCK_BYTES", 16)
    text = "語" * padding + "😀語" * 9
    path = save("a.csv", ("\ufeff語\n" + f"{text}\n" * 40).encode(encoding))
    assert cells(path, ["語"]) == [{"語": text}] * 40


def test_a_file_that_changes_its_encoding_far_down_is_refused(save, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 16)
    with pytest.raises(InputError, match="the encoding changes"):
        cells(save("a.csv", "text\né\n".encode() + b"plain\n" * 20 + "é\n".encode("cp1252")))


def test_json_lines_keep_their_types_and_may_differ_in_their_keys(save):
    path = save(
        "a.jsonl", '\ufeff{"ID": 7, "Text": "a: b"}\r\n\r\n{"id": "007", "tags": [{"x": null}], "ok": true}'
    )
    assert [(row.place, row.cells) for row in read_table(path, KNOWN)] == [
        ("a.jsonl, line 1", {"id": 7, "text": "a: b"}),
        ("a.jsonl, line 3", {"id": "007", "tags": [{"x": None}], "ok": True}),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": 1', "truncated"),
        ("[1, 2]", "not a JSON object"),
        ("[", "spread over several lines"),
        ('{"id": 1, "id": 2}', "'id' appears twice"),
        ('{"id": 1, "ID": 2}', "both named 'id'"),
        ('{"id": NaN}', "Write null"),
        ('{"id": 1e999}', "out of range"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"text": "a\\udc00 b"}', "surrogate"),
        ('{"text": ["\\u0000"]}', "NUL"),
        pytest.param('{"a": ' + "[" * 40 + "]" * 40 + "}", "nested more than", id="deep"),
        pytest.param('{"a": ' + "[" * 200_000, "nested more than", id="bottomless"),
    ],
)
def test_a_bad_json_line_is_named(save, line, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        cells(save("a.jsonl", '{"id": 0}\n' + line + "\n"))


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("7]", "object 2: this is not a JSON object"),
        ('{"id": 1, "id": 2}]', "object 2: the key 'id' appears twice"),
        ('{"id": NaN}]', "Write null"),
        ('{"id": 1}', "truncated"),
        pytest.param("[" * 200_000, "nested more than", id="bottomless"),
    ],
)
def test_a_fault_in_a_json_array_is_named(save, rest, message):
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        cells(save("a.json", '[{"id": 0},\n' + rest))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("JSON_ARRAY_BYTES", '[{"text": "' + "a" * 100 + '"}]', "Save it as JSON Lines"),
        ("JSON_ARRAY_COMMAS", '[{"text": "a"}' + ",1" * 101 + "]", "Save it as JSON Lines"),
        ("UNPACKED_BYTES", gzip.compress(b"text\n" + b"a\n" * 500), "unpacks to more than"),
        ("ROWS", "text\n" + "a\n" * 101, "more than 100 rows"),
        ("LINES", "text\n" + "\n" * 5000, "more than 100 lines"),
        ("COLUMNS", "text," + ",".join(map(str, range(100))), "more than 100 columns"),
        ("CELL_CHARACTERS", "text\n" + "a" * 101, "row 2: a cell is longer than 100"),
        ("CELL_CHARACTERS", '{"text": "' + "a" * 101 + '"}', "line 1: a value is longer than 100"),
        ("LINE_CHARACTERS", "text\n" + "a" * 101, "line 2: longer than 100"),
        ("LINE_CHARACTERS", "id,text\n" + '"a\n",' * 50, "line 2: a quotation mark opens"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_each_limit_is_named_when_it_is_passed(save, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=message):
        cells(save("a.txt", content))


def test_a_large_file_is_streamed_with_progress(save):
    path = save("a.csv", "id,text\n" + f"1,é{'a' * 1000}\n" * 20_000)
    shares = []
    tracemalloc.start()
    count = sum(1 for _ in read_table(path, KNOWN, progress=shares.append))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert peak < path.stat().st_size / 2
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1


PIECES = st.sampled_from(
    ["id", "text", "1", "é", " ", ",", ";", "\t", '"', "'", "\n", "\r", "{", "}", ":", "="]
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["", "id,text\n", "id\ttext\n", '{"id":']),
    st.lists(PIECES).map("".join),
    st.binary(max_size=2),
)
def test_any_content_gives_rows_or_a_message_that_names_the_file(tmp_path_factory, start, middle, end):
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    path.write_bytes((start + middle).encode() + end)
    try:
        assert all(row.place.startswith("fuzz.txt, ") and row.cells for row in read_table(path, KNOWN))
    except InputError as error:
        assert str(error).startswith("fuzz.txt")
