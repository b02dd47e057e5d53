"""Keeping spreadsheets from running the text of a CSV or TSV cell as a formula."""

import re

GUARD = "'"
# Text that only looks guarded is guarded as well, so that taking one guard off is always right.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠].)", re.DOTALL)
_NUMBER = re.compile(r"[+-](?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def guard(text: str) -> str:
    return GUARD + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith(GUARD) and guard(cell[1:]) == cell else cell
