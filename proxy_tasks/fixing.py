"""An item's columns after a lead has edited its text or its highlights."""

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from proxy_tasks.corpora.cells import parse_integer
from proxy_tasks.errors import InputError
from proxy_tasks.highlights import occurrences, parse_ranges
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.task import Task

LONGEST_COMPARED = 2000
"""Comparing takes quadratic time, so an edited stretch that is longer counts as rewritten."""
Follower = Callable[[int, int], tuple[int, int]]


class Highlight(NamedTuple):
    """The columns of one highlight."""

    words: str
    start: str
    end: str

    @property
    def occurrence(self) -> str:
        return f"{self.words}_occurrence"


def highlights(task: Task) -> list[Highlight]:
    columns, found = task.item_columns, []
    for start in columns:
        prefix = start.removesuffix("start")
        if prefix != start and f"{prefix}end" in columns:
            words = prefix.rstrip("_") or ("target" if "target" in columns else columns[0])
            found.append(Highlight(words, start, f"{prefix}end"))
    return found


def plain_columns(task: Task, fields: Mapping[str, Any]) -> list[str]:
    """The item's other columns that a lead can retype."""
    fixed = {"image", *task.prepared_columns, *task.working_columns}.union(*highlights(task))
    return [name for name in task.item_columns if name not in fixed and isinstance(fields.get(name), str)]


def fixed_fields(
    task: Task, old_text: str, fields: Mapping[str, Any], text: str, edits: Mapping[str, Any]
) -> dict[str, Any]:
    """`edits` may give a highlight's words, its `occurrence`, and plain columns. The rest follow the text."""
    cells, follow = dict(fields), _follower(old_text, text)
    for column in task.item_columns:
        if column.endswith("_start") and isinstance(cells.get(column), int):
            cells[column] = follow(cells[column], cells[column] + 1)[0]
    for highlight in highlights(task):
        cells |= zip(highlight, _placed(highlight, fields, text, edits, follow), strict=True)
    if "span" in fields:
        ranges = [follow(*one) for one in parse_ranges(fields["span"], old_text)]
        marked = cells.get("start")
        kept = ranges if marked is None or any(start <= marked < end for start, end in ranges) else []
        cells["span"] = ",".join(f"{start}-{end}" for start, end in kept if start < end)
    for column in plain_columns(task, fields):
        if edits.get(column, fields[column]) != fields[column]:
            cells |= {column: edits[column], f"{column}_start": None}
    prepared = {name: fields[name] for name in task.prepared_columns if name in fields}
    return prepared | task.read_fields(text, cells)


def _placed(
    highlight: Highlight, fields: Mapping[str, Any], text: str, edits: Mapping[str, Any], follow: Follower
) -> tuple[str, int | None, int | None]:
    before = fields.get(highlight.words, "")
    words, counted = str(edits.get(highlight.words, before)), not is_blank(edits.get(highlight.occurrence))
    if is_blank(words):
        return "", None, None
    if highlight.start in fields and not counted:
        start, end = follow(fields[highlight.start], fields[highlight.end])
        if text[start:end] == words:
            return words, start, end
        if words == before and start < end and not occurrences(text, words):  # The edit was inside it.
            return text[start:end], start, end
    found = occurrences(text, words)
    if not found:
        return words, None, None  # The task says what is wrong, if anything is.
    number = parse_cell(edits, highlight.occurrence, parse_integer) if counted else int(len(found) == 1)
    if not 1 <= number <= len(found):
        times = "once" if len(found) == 1 else f"{len(found)} times"
        raise InputError(f"“{words:.60}” is in the text {times}. Say which one to highlight, counting from 1")
    start, end = found[number - 1]
    return text[start:end], start, end


def _alike(first: str, second: str) -> int:
    """How many characters they start with in common."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _follower(old: str, new: str) -> Follower:
    """Where a range of the old text lies in the new. Letters added to its first or last word join it."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    blocks = []
    if max(len(before), len(after)) <= LONGEST_COMPARED:
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    same = [
        (0, 0, head),
        *((head + a, head + b, size) for a, b, size in blocks),
        (len(old) - tail, len(new) - tail, tail),
    ]

    def follow(start: int, end: int) -> tuple[int, int]:
        if old == new or not 0 <= start < end <= len(old):
            shift = len(new) - len(old) if start >= len(old) else 0
            return start + shift, end + shift
        kept = [(max(start, a) - a + b, min(end, a + size) - a + b) for a, b, size in same]
        kept = [(first, last) for first, last in kept if first < last]
        if not kept:
            return 0, 0
        first, last = kept[0][0], kept[-1][1]
        while first and new[first - 1 : first + 1].isalnum() and not old[start - 1 : start].isalnum():
            first -= 1
        while last < len(new) and new[last - 1 : last + 1].isalnum() and not old[end : end + 1].isalnum():
            last += 1
        return first, last

    return follow
