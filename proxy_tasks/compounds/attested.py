"""Lists of attested compounds, with the labels that their authors gave them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from proxy_tasks.corpora import delimited
from proxy_tasks.corpora.files import TextFile, extension, first_bytes, plain_name
from proxy_tasks.corpora.headers import SEARCHED_ROWS, ColumnNames, is_blank
from proxy_tasks.corpora.tables import WORKBOOK_SIGNATURES, Record
from proxy_tasks.errors import InputError
from proxy_tasks.questions.choice import fold

PAPERS_LISTS = {"KB05": "kb05|baldwin", "OS09": "os09|s[eé]aghdha", "TH10": "th10|tratz"}
"""The columns for the paper's three lists, and how a file or its folder is known to be one."""
LIST_FILES = (".tsv", ".csv", ".txt", ".xlsx")
UNLABELLED = "attested"
_NAMES = {
    "modifier": ("w1", "noun1", "n1", "word1"),
    "head": ("w2", "noun2", "n2", "word2"),
    "compound": ("text", "nc"),
    "label": ("relation", "class"),
}
_HEADER = ColumnNames(_NAMES, {alias: name for name, aliases in _NAMES.items() for alias in aliases})

Pair = tuple[str, str]
Attested = dict[Pair, dict[str, str]]
"""For each modifier and head, in lower case, its label in each list that has it."""


def read_lists(paths: Sequence[Path]) -> Attested:
    """A folder is one list. Where a list gives a compound several labels, they are joined by a bar."""
    found: dict[Pair, dict[str, set[str]]] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = [one for one in sorted(path.rglob("[!.]*")) if _is_list(one)]
        if not files:
            raise InputError(
                f"{path.name}: the folder holds neither FrameNet (luIndex.xml) nor a list of compounds "
                f"({', '.join(LIST_FILES)})."
            )
        for file in files:
            column = _column(path, file)
            for pair, label in read_list(file):
                found.setdefault(pair, {}).setdefault(column, set()).update([label] if label else [])
    return {
        pair: {column: "|".join(sorted(labels)) or UNLABELLED for column, labels in lists.items()}
        for pair, lists in found.items()
    }


def _is_list(path: Path) -> bool:
    return path.is_file() and extension(path) in LIST_FILES and not re.match("readme|licen", path.name, re.I)


def _column(named: Path, file: Path) -> str:
    for name in reversed(file.parts[-3:]):
        for column, signs in PAPERS_LISTS.items():
            if re.search(signs, fold(name)):
                return column
    return "list_" + re.sub(r"\W+", "_", Path(plain_name(named)).stem.lower())


def read_list(path: Path) -> Iterator[tuple[Pair, str]]:
    """Rows of modifier, head and label, or of compound and label. A header and the labels are optional."""
    rows = [(place, cells) for place, cells in _below_any_title(path) if not is_blank(cells)]
    rows = [(place, cells) for place, cells in rows if not cells[0].startswith("#")]
    columns = _HEADER.respell(rows[0][1], rows[0][0]) if rows else []
    if "compound" in columns or {"modifier", "head"} <= set(columns):
        rows = [(place, cells) for place, cells in rows if cells != rows[0][1]]  # Joined files repeat it.
    elif all(len(cells[0].split()) > 1 for _, cells in rows):
        columns = ["compound", "label"]
    else:
        columns = ["modifier", "head", "label"]
    if not rows:
        raise InputError(f"{path.name}: the list holds no compounds.")
    for place, cells in rows:
        row = dict(zip(columns, cells, strict=False))
        words = [row.get("modifier", ""), row.get("head", "")]
        if "head" not in columns:  # Spaces may be all that sets the label off, too.
            words = row.get("compound", "").split(maxsplit=2)
        if len(words) < 2 or not all(word.strip() for word in words):
            raise InputError(f"{place}: a compound needs a modifier and a head, such as student, protest.")
        if words[2:] and row.get("label"):
            continue  # It has three words, so no candidate can match it.
        yield (fold(words[0]), fold(words[1])), (row.get("label") or "".join(words[2:])).strip()


def _below_any_title(path: Path) -> Iterator[Record]:
    """A header below the first row must be unmistakable, since “text, class” could be a compound."""
    records = _records(path, _HEADER)
    for place, cells in islice(records, SEARCHED_ROWS):
        if _HEADER.count_known(cells) > 1 and {"compound", "modifier", "w1"} & set(map(fold, cells)):
            return chain([(place, cells)], records)
    return _records(path, ColumnNames((), {}))


def _records(path: Path, names: ColumnNames) -> Iterator[Record]:
    if first_bytes(path, 4) in WORKBOOK_SIGNATURES:
        from proxy_tasks.corpora import spreadsheets

        return spreadsheets.read_records(path, names, None)
    return delimited.read_records(TextFile(path), names, None)
