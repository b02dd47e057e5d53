"""Clauses joined into stretches of their document, so that a model reads each in context, and only once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proxy_tasks.learning.encoder import Passage, Span
from proxy_tasks.learning.samples import Cells
from proxy_tasks.situations.clauses import passage

# A stretch ends with the first sentence that passes the usual length. The longest still fits an encoder.
USUAL_CHARACTERS, MOST_CHARACTERS = 520, 800
LEAD_IN_CHARACTERS, LEAD_OUT_CHARACTERS = 100, 80
ROLES = ("clause", "verb", "referent")
_SENTENCE_ENDS = tuple(mark + quote for mark in ".!?" for quote in ("", '"', "”", "'", "’", ")"))


class _Placed(NamedTuple):
    before: str
    text: str
    after: str
    spans: list[Span | None]
    """One for each of ROLES, counted from the start of the clause."""


def passages(items: Iterable[Cells]) -> list[Passage]:
    """Each clause's stretch, with a span for each of ROLES."""
    return [one for stretch in _stretches(map(_placed, items)) for one in _passages(stretch)]


def _placed(cells: Cells) -> _Placed:
    shown = passage(cells["text"], cells)
    marks = {mark["role"]: (mark["start"], mark["end"]) for mark in shown["marks"]}
    whole, (start, end) = shown["text"], marks["clause"]
    spans = [(marks[role][0] - start, marks[role][1] - start) if role in marks else None for role in ROLES]
    return _Placed(whole[max(start - LEAD_IN_CHARACTERS, 0) : start], whole[start:end], whole[end:], spans)


def _stretches(clauses: Iterable[_Placed]) -> Iterator[list[_Placed]]:
    stretch: list[_Placed] = []
    length = 0
    for clause in clauses:
        if stretch:
            last = stretch[-1].text.rstrip()
            follows = clause.before.rstrip().endswith(last[-30:])
            is_enough = length > USUAL_CHARACTERS and (_ends_sentence(last) or clause.before[-1:] == "\n")
            if not follows or is_enough or length + len(clause.text) > MOST_CHARACTERS:
                yield stretch
                stretch, length = [], 0
        stretch.append(clause)
        length += len(clause.text)
    if stretch:
        yield stretch


def _passages(stretch: list[_Placed]) -> Iterator[Passage]:
    text, starts = stretch[0].before, list[int]()
    if len(text) == LEAD_IN_CHARACTERS:
        text = text.split(" ", 1)[-1]
    for clause in stretch:
        if starts:
            text += clause.before[len(clause.before.rstrip()) :]
        starts.append(len(text))
        text += clause.text
    if not _ends_sentence(text):
        text += stretch[-1].after[:LEAD_OUT_CHARACTERS].rsplit(" ", 1)[0]
    for clause, start in zip(stretch, starts, strict=True):
        moved = [span and (span[0] + start, span[1] + start) for span in clause.spans]
        yield Passage(
            text, [span if span and span[0] >= 0 and span[1] <= len(text) else None for span in moved]
        )


def _ends_sentence(text: str) -> bool:
    return text.endswith(_SENTENCE_ENDS)
