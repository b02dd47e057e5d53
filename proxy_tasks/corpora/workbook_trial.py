"""A program that loads the workbook on its standard input, within the bytes of memory given as its argument.

A small workbook can name one long text in millions of cells, and when the Rust library runs out of memory it
ends the whole process. So that happens here, and not in a server.
"""

import io
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetVisibleEnum


def main() -> None:
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, int(sys.argv[1]))):
        with suppress(ValueError, OSError):  # A lower limit is in force, or the system has none.
            resource.setrlimit(kind, (most, most))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    visible = [about.name for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    sheets = []
    for name in visible:
        with suppress(Exception):  # Damage is for the reader to explain.
            sheets.append(workbook.get_sheet_by_name(name))


if __name__ == "__main__":
    main()
