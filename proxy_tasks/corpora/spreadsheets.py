"""The sheet of an Excel or OpenDocument workbook that holds the table, as the text that a person sees."""

import datetime
import io
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.archives import open_zip
from proxy_tasks.corpora.files import BLOCK_BYTES, Progress, check_unpacked_size, read_blocks
from proxy_tasks.corpora.headers import SEARCHED_ROWS, ColumnNames
from proxy_tasks.errors import InputError

DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*>')


def read_records(
    path: Path, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, list[str]]]:
    """Every row of the sheet, titles and empty rows too, with its place."""
    sheets = _visible_sheets(path)
    if not sheets:
        return
    sheet = _sheet_with_table(path, sheets, names)
    where = f"{path.name}, sheet {sheet.name!r}" if len(sheets) > 1 else path.name
    for number, cells in enumerate(_rows(sheet), 1):
        place = f"{where}, row {number}"
        if "\0" in "".join(cells):
            raise InputError(f"{place}: holds a NUL character, which is not text.")
        if progress and not number % 4096:
            progress(number / (sheet.total_height + 1))
        yield place, cells
    if progress:
        progress(1.0)


def _visible_sheets(path: Path) -> list[CalamineSheet]:
    content = io.BytesIO(b"".join(read_blocks(path)))
    try:
        if zipfile.is_zipfile(content):
            with open_zip(path, content) as archive:
                _check_archive(path, archive)
        _check_memory(path, content.getvalue())
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        sheets = [
            _load(workbook, about.name)
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        ]
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"{path.name}: the workbook has a password. Save a copy without one.") from None
    except BaseException as error:
        # A damaged file can make the Rust library panic, and that exception cannot be imported.
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise _too_many_cells(path) from None
        raise InputError(f"{path.name}: this is not a spreadsheet, or it is damaged.") from None
    return [sheet for sheet in sheets if sheet.height]


def _check_archive(path: Path, archive: zipfile.ZipFile) -> None:
    """Refuse, before it is loaded, a small file that would fill the memory."""
    if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
        raise InputError(
            f"{path.name}: this is not a spreadsheet, but a zip file or another kind of document. "
            "Unpack it, or save it as a table or as plain text."
        )
    check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if "worksheets/" not in name:
            continue
        height = width = 0
        with archive.open(name) as sheet:
            overlap = b""
            while block := sheet.read(BLOCK_BYTES):
                cells, overlap = _FILLED_CELL.findall(overlap + block), block[-200:]
                if cells:
                    letters, numbers = zip(*cells, strict=True)
                    width = max(width, *map(_column_number, set(letters)))
                    height = max(height, *map(int, set(numbers)))
                if height * width > limits.SHEET_CELLS:
                    raise _too_many_cells(path)


def _check_memory(path: Path, content: bytes) -> None:
    program = Path(__file__).with_name("workbook_trial.py")
    command = [sys.executable, "-P", str(program), str(limits.WORKBOOK_MEMORY_BYTES)]
    trial = subprocess.run(command, input=content, capture_output=True, check=False)
    if trial.returncode < 0 or b"MemoryError" in trial.stderr:
        raise InputError(
            f"{path.name}: the workbook needs more than {limits.WORKBOOK_MEMORY_BYTES // 10**6:,} MB of "
            "memory, or more than is free. Save the sheet as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _too_many_cells(path: Path) -> InputError:
    return InputError(
        f"{path.name}: a sheet spreads over more than {limits.SHEET_CELLS:,} cells. "
        "Delete any stray cell far from the table, or save the sheet as CSV."
    )


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_with_table(path: Path, sheets: list[CalamineSheet], names: ColumnNames) -> CalamineSheet:
    scores = [max(map(names.count_known, islice(_rows(sheet), SEARCHED_ROWS))) for sheet in sheets]
    # One known word on another sheet, as in a list of labels, does not make it a rival.
    rivals = [sheet for sheet, score in zip(sheets, scores, strict=True) if score >= min(max(scores), 2)]
    if len(rivals) > 1 and (max(scores) or not names.known):
        listed = " and ".join(repr(sheet.name) for sheet in rivals)
        raise InputError(
            f"{path.name}: the sheets {listed} could each be the table. Save each as a file of its own."
        )
    return rivals[0]


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Rows from the top of the sheet. A cell merged over several rows counts for each of them."""
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        merged = []
    left = sheet.start[1] if sheet.start else 0
    merges_from: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged:
        if bottom > top and 0 <= column - left < sheet.width:
            merges_from.setdefault(top, []).append((column - left, bottom))
    carried: list[tuple[int, int, str]] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for at, values in enumerate(rows):
        cells = [value if isinstance(value, str) else _as_seen(value) for value in values]
        if merges_from:
            carried = [merge for merge in carried if merge[1] >= at]
            for column, _, text in carried:
                cells[column] = text
            carried += [(column, bottom, cells[column]) for column, bottom in merges_from.get(at, ())]
        yield cells


def _as_seen(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, which hides the binary noise in 0.1 + 0.2.
        return f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return value.value if isinstance(value, CellError) else str(value)
