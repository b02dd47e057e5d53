import datetime
import gzip
import io
import zipfile

import openpyxl
import pytest

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.errors import InputError

TABLE = [["id", "text"], [1, "Hello."]]


def workbook(adjust=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    adjust(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return content.getvalue()


def opendocument(rows):
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="Items">'
        f"{rows}"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": content,
    }
    return archive(members)


def read(path):
    return [(row.place, row.cells) for row in read_table(path, ["id", "text"])]


@pytest.mark.parametrize(
    ("value", "seen"),
    [
        (3.0, "3"),
        (0.1 + 0.2, "0.3"),
        (123456789012345, "123456789012345"),
        (0.00001, "0.00001"),
        ("007", "007"),
        (" two\nlines ", " two\nlines "),
        (True, "TRUE"),
        (None, ""),
        ("#N/A", "#N/A"),
        (datetime.datetime(2024, 5, 3), "2024-05-03"),
        (datetime.datetime(2024, 5, 3, 9, 30), "2024-05-03 09:30:00"),
    ],
)
def test_a_cell_becomes_the_text_that_a_person_sees(save, value, seen):
    path = save("a.xlsx", workbook(Items=[["id", "text"], [1, value]]))
    assert read(path) == [("a.xlsx, row 2", {"id": "1", "text": seen})]


def test_a_table_away_from_the_corner_keeps_its_row_numbers_and_merged_cells(save):
    rows = [[], [None, "Pilot"], [], [None, "ID", "Text"], [None, 1, "Shared."], [None, 2]]
    content = workbook(lambda book: book["Items"].merge_cells("C5:C6"), Items=rows)
    assert read(save("a.xlsx.gz", gzip.compress(content))) == [
        ("a.xlsx.gz, row 5", {"id": "1", "text": "Shared."}),
        ("a.xlsx.gz, row 6", {"id": "2", "text": "Shared."}),
    ]


def test_the_table_is_found_among_notes_empty_sheets_and_hidden_sheets(save):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    content = workbook(hide, Notes=[["text", "means the sentence"]], Empty=[], Old=TABLE, Items=TABLE)
    assert read(save("a.xlsx", content)) == [("a.xlsx, sheet 'Items', row 2", {"id": "1", "text": "Hello."})]


def test_an_opendocument_sheet_is_read(save):
    def row(*texts):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, texts))}</table:table-row>"

    content = opendocument(row("id", "text") + row("007", "Zoë"))
    assert read(save("a.ods", content)) == [("a.ods, row 2", {"id": "007", "text": "Zoë"})]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(May=TABLE, June=TABLE), "'May' and 'June' could each be the table"),
        (lambda: workbook(Empty=[]), "the file is empty"),
        (lambda: workbook(Items=TABLE)[:-200], "not a spreadsheet, or it is damaged"),
        (lambda: archive({"photo.png": "x"}), "not a spreadsheet"),
        (lambda: workbook(lambda book: book["A"].cell(1_000_000, 90, "x"), A=TABLE), "stray cell"),
    ],
)
def test_a_doubtful_workbook_is_refused(save, make, message):
    with pytest.raises(InputError, match=message):
        read(save("a.xlsx", make()))


def test_the_unpacked_size_of_a_workbook_is_limited(save, monkeypatch):
    content = workbook(Items=TABLE)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(content))
    with pytest.raises(InputError, match="unpacks to more than"):
        read(save("a.xlsx", content))


def test_xml_entities_are_not_expanded(save):
    with zipfile.ZipFile(io.BytesIO(workbook(Items=TABLE))) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    (holder,) = [name for name, data in members.items() if b"Hello." in data]
    members[holder] = b'<!DOCTYPE a [<!ENTITY e "expanded">]>' + members[holder].replace(b"Hello.", b"&e;")
    with pytest.raises(InputError, match="damaged"):
        read(save("a.xlsx", archive(members)))


def test_a_small_workbook_that_would_fill_the_memory_is_refused(save, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_MEMORY_BYTES", 150_000_000)
    cell = (
        '<table:table-cell office:value-type="string" table:number-columns-repeated="1000">'
        f"<text:p>{'a' * 500_000}</text:p></table:table-cell>"
    )
    with pytest.raises(InputError, match="needs more than 150 MB"):
        read(save("a.ods", opendocument(f"<table:table-row>{cell}</table:table-row>")))
    assert read(save("a.xlsx", workbook(Items=TABLE)))
