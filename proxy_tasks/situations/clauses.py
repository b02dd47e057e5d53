"""A clause as an item: its columns, and the stretch of its document that goes with it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from proxy_tasks.corpora.cells import parse_integer
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError
from proxy_tasks.highlights import locate, occurrences
from proxy_tasks.questions.base import is_blank, parse_cell

# Each item stores this many characters of its document, so storage grows only with the number of clauses.
BEFORE_CHARACTERS, AFTER_CHARACTERS = 700, 300
GLIMPSE_CHARACTERS = 50
CONTEXT = ("before", "after")
KEY_WORDS = {"main_verb": "verb", "main_referent": "referent"}
"""The columns that name a word, and the role in which it is marked."""
COLUMNS = (
    *("start", "end", "target", "document"),
    *(column for name in KEY_WORDS for column in (name, f"{name}_start")),
    *CONTEXT,
)
_OTHER_WHITESPACE = re.compile(r"[^\S ]")


@dataclass(slots=True)
class Clause:
    id: str
    document: str
    text: str
    gap: str = " "
    """What parts it from the clause before: nothing, a space or a line break."""
    place: str = ""
    cells: dict[str, Any] = field(default_factory=dict)


def clause_rows(clauses: Iterable[Clause]) -> Iterator[Row]:
    """Item rows for clauses that come in the order of their documents."""
    for name, grouped in groupby(clauses, lambda clause: clause.document):
        document = list(grouped)
        for position, (clause, context) in enumerate(zip(document, _contexts(document), strict=True), 1):
            cells = {"id": clause.id, "text": clause.text, "document": name, "position": position}
            yield Row(clause.place, cells | clause.cells | context)


def _contexts(document: Sequence[Clause]) -> Iterator[dict[str, str]]:
    whole = "".join(clause.gap + _OTHER_WHITESPACE.sub(" ", clause.text) for clause in document)
    first, end = len(document[0].gap), 0
    for clause in document:
        start = end + len(clause.gap)
        end = start + len(clause.text)
        before, after = _around(whole, first, start, end, BEFORE_CHARACTERS, AFTER_CHARACTERS)
        yield {"before": before, "after": after}


def _around(whole: str, first: int, start: int, end: int, back: int, ahead: int) -> tuple[str, str]:
    """The whole words within so many characters of a stretch, from `first` on, and a sign of any cut."""
    before, after = whole[max(first, start - back) : start], whole[end : end + ahead]
    if start - len(before) > first:
        before = "… " + before.split(" ", 1)[-1]
    if end + len(after) < len(whole):
        after = after.rsplit(" ", 1)[0] + " …"
    return before, after


class NeighbouringRows:
    """Finds the context of a table's clauses in the rows around them that name the same `document`."""

    def __init__(self) -> None:
        self._earlier: list[Clause] = []

    def __call__(self, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        clauses = [Clause(row["id"], _document_of(row), row["text"]) for row in rows]
        # The last rows of the previous batch come again, with what follows them. No clause is empty.
        settled = max(len(self._earlier) - AFTER_CHARACTERS, 0)
        clauses = [*self._earlier, *clauses]
        found = [row.cells for row in clause_rows(clauses)][settled:]
        self._earlier = clauses[-AFTER_CHARACTERS - BEFORE_CHARACTERS :]
        return [
            {side: cells[side] for side in CONTEXT if cells["document"] and cells[side]} for cells in found
        ]


def _document_of(row: Mapping[str, Any]) -> str:
    """A text with a marked clause is its own context, and its neighbours may repeat it."""
    return "" if "start" in row else row.get("document", "")


def read_clause_fields(text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
    fields = locate(text, cells, "target", "start", "end")
    fields |= {name: str(cells[name]) for name in ("document", *CONTEXT) if not is_blank(cells.get(name))}
    for name in KEY_WORDS:
        if not is_blank(cells.get(name)):
            fields[name] = word = str(cells[name]).strip()
            if (start := _word_start(name, word, text, cells, fields.get("start", 0))) is not None:
                fields[f"{name}_start"] = start
    return {name: fields[name] for name in COLUMNS if name in fields}


def _word_start(name: str, word: str, text: str, cells: Mapping[str, Any], clause_start: int) -> int | None:
    """Counted from the start of the text, so it is negative for a word in an earlier clause."""
    column = f"{name}_start"
    if is_blank(cells.get(column)):
        starts = [start for start, _ in occurrences(text, word)]
        return min(starts, key=lambda start: (start < clause_start, abs(start - clause_start)), default=None)
    start = parse_cell(cells, column, parse_integer)
    if 0 <= start < len(text) and not _is_at(word, text, start):
        raise InputError(f"{column} is {start}, but the text does not have “{word:.60}” there")
    return start


def _is_at(word: str, text: str, start: int) -> bool:
    return start >= 0 and text[start : start + len(word)].lower().split() == word.lower().split()


def glimpse(text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The clause marked among a few words on either side, for a lead's lists."""
    shown = passage(text, fields)
    whole, start, end = shown["text"], shown["marks"][0]["start"], shown["marks"][0]["end"]
    before, after = _around(whole, 0, start, end, GLIMPSE_CHARACTERS, GLIMPSE_CHARACTERS)
    mark = {"start": len(before), "end": len(before) + end - start, "role": "target"}
    return {"text": before + whole[start:end] + after, "marks": [mark]}


def passage(text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The clause in its context, with the clause, its main verb and its main referent marked."""
    before, after = (fields.get(side, "") for side in CONTEXT)
    # A table's cells often lack the space that parts them from the clause.
    if before and not before[-1].isspace() and before[-1] not in "([“‘\"'—–-":
        before += " "
    if after[:1].isalnum() and text[-1] not in "—–-":
        after = " " + after
    whole = before + (text if "start" in fields else _OTHER_WHITESPACE.sub(" ", text)) + after
    start, end = fields.get("start", 0), fields.get("end", len(text))
    marks = [{"start": len(before) + start, "end": len(before) + end, "role": "clause"}]
    for name, role in KEY_WORDS.items():
        if f"{name}_start" in fields:
            at = len(before) + fields[f"{name}_start"]
            if _is_at(fields[name], whole, at):
                marks.append({"start": at, "end": at + len(fields[name]), "role": role})
    return {"text": whole, "marks": marks}
