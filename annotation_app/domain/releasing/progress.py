"""How far along a release is."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from annotation_app.domain.background import Run

T = TypeVar("T")
ENDS = {
    "reading": 0.03,
    "scoring": 0.1,
    "gold": 0.25,
    "answers": 0.35,
    "items": 0.4,
    "writing": 0.95,
}
"""Roughly the share of the time that has gone when each stage ends."""
_SPANS = dict(zip(ENDS, pairwise([0, *ENDS.values()]), strict=True))


class Progress:
    def __init__(self, run: Run) -> None:
        self.run = run

    def reach(self, stage: str, share: float = 1) -> None:
        start, end = _SPANS[stage]
        self.run.report(start + (end - start) * min(share, 1))

    def through(self, rows: Iterable[T], stage: str, total: int, before: int = 0) -> Iterator[T]:
        """Pass on rows that are among `total` in their stage."""
        for done, row in enumerate(rows):
            if not done % 2000:
                self.reach(stage, (before + done) / max(total, 1))
            yield row
