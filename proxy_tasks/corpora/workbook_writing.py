"""Writing an Excel workbook in which text is typed as text, so that none of it is ever a formula."""

import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from proxy_tasks.corpora import limits
from proxy_tasks.errors import InputError

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
CUT_SHORT = -2
"""What XlsxWriter returns for text that did not fit."""
WIDTHS = {"text": 70}
_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4})|[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class _ExactSheet(Worksheet):
    @staticmethod
    def _escape_control_characters(data: str) -> str:
        """XlsxWriter's own misses text that looks like two overlapping escapes, such as _x0020_x0020_."""
        return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", data)


class TooLargeForExcel(InputError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} Use JSON Lines, CSV or Parquet.")
        self.problem = problem


def write_sheet(out: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    if len(columns) > MOST_COLUMNS:
        raise TooLargeForExcel(f"An Excel sheet holds at most {MOST_COLUMNS:,} columns.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Workbook(out, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        book.set_properties({"created": datetime(1980, 1, 1)})  # The same rows give the same bytes.
        sheet = book.add_worksheet("data", _ExactSheet)
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(columns):
            sheet.set_column(at, at, WIDTHS.get(name, min(max(len(name) + 3, 14), 40)))
        _fill(book, sheet, columns, rows)


def _fill(
    book: Workbook, sheet: Worksheet, columns: Sequence[str], rows: Iterable[Sequence[str | float]]
) -> None:
    # With the format "@", a cell stays text even after someone edits it.
    heading, text = book.add_format({"num_format": "@", "bold": True}), book.add_format({"num_format": "@"})
    most_rows = min(MOST_ROWS, limits.SHEET_CELLS // max(len(columns), 1))  # So that it can be imported.
    for row, values in enumerate(chain([columns], rows)):
        if row >= most_rows:
            raise TooLargeForExcel(f"An Excel sheet with these columns holds at most {most_rows - 1:,} rows.")
        for at, value in enumerate(values):
            if not isinstance(value, str):
                if math.isfinite(value):
                    sheet.write_number(row, at, value)
            elif value and sheet.write_string(row, at, value, text if row else heading) == CUT_SHORT:
                raise TooLargeForExcel(
                    f"An Excel cell holds at most {LONGEST_CELL:,} characters, "
                    f"and “{columns[at]:.60}” has more in row {row + 1:,}."
                )
