"""The ways in which people and spreadsheets save one table."""

import csv
import gzip
import io


def as_text(rows, separator=",", ending="\r\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


FORMS = {
    "commas": as_text,
    "semicolons": lambda rows: as_text(rows, ";"),
    "tabs": lambda rows: as_text(rows, "\t"),
    "bars": lambda rows: as_text(rows, "|"),
    "line feeds": lambda rows: as_text(rows, ending="\n"),
    "carriage returns": lambda rows: as_text(rows, ending="\r"),
    "no final line ending": lambda rows: as_text(rows).removesuffix("\r\n"),
    "everything quoted": lambda rows: as_text(rows, "\t", quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda rows: as_text(rows).encode("utf-8-sig"),
    "Excel's Unicode text": lambda rows: as_text(rows, "\t").encode("utf-16"),
    "big-endian UTF-16": lambda rows: ("\ufeff" + as_text(rows)).encode("utf-16-be"),
    "Windows-1252": lambda rows: as_text(rows, ";").encode("cp1252"),
    "gzipped": lambda rows: gzip.compress(as_text(rows).encode()),
    "separator hint": lambda rows: "sep=;\r\n" + as_text(rows, ";"),
    "title": lambda rows: as_text([["Pilot study", "", ""], ["Exported", "May"], [], *rows]),
    "title with commas": lambda rows: "Pilot, round 2, May\r\n" + as_text(rows),
    "empty rows": lambda rows: as_text([[], rows[0], ["", "", ""], *rows[1:], [" "], []]),
    "empty columns": lambda rows: as_text([["", row[0], "", *row[1:], "", ""] for row in rows]),
    "untidy header": lambda rows: as_text(
        [[rows[0][0].upper(), rows[0][1].title(), f" {rows[0][2]} ", *rows[0][3:]], *rows[1:]]
    ),
    "shouted header": lambda rows: as_text([[f" {name.upper()}" for name in rows[0]], *rows[1:]]).replace(
        "GENRE", "genre"
    ),
    "two marked files joined": lambda rows: b"".join(
        as_text(part, quoting=csv.QUOTE_ALL).encode("utf-8-sig") for part in (rows[:2], [rows[0], *rows[2:]])
    ),
    "two files joined": lambda rows: as_text(rows[:2]) + as_text([rows[0], *rows[2:]]),
}
