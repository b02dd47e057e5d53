"""One run's dealings with one batch's marketplace."""

import random
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from annotation_app.domain import slots
from annotation_app.domain.background import Run
from annotation_app.models import Batch
from annotation_app.recruiters.base import MarketError, Marketplace, Refused, Terms

T = TypeVar("T")
# The worker that runs this also refreshes results, so a large batch takes several runs.
SECONDS_FOR_A_STEP = 4


@dataclass
class Visit:
    run: Run
    batch: Batch
    market: Marketplace
    terms: Terms
    problems: list[str]
    cut_short: bool = False
    _deadline: float = field(default=0, init=False)

    @contextmanager
    def writing(self) -> Iterator[slots.LockedQueue]:
        """A transaction in which the batch is up to date."""
        with self.run.writing() as queue:
            self.batch.refresh_from_db()
            yield queue

    @contextmanager
    def step(self) -> Iterator[None]:
        """A busy or failing marketplace ends the step, and the next run does the rest."""
        self._deadline = time.monotonic() + SECONDS_FOR_A_STEP
        try:
            yield
        except MarketError as error:
            self.problems.append(str(error))

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """A refusal of one thing must not hold up the others."""
        try:
            yield
        except Refused as error:
            self.problems.append(str(error))

    def in_time(self, things: Iterable[T]) -> Iterator[T]:
        """In a random order, so that one thing which keeps failing cannot hold up the rest for good."""
        shuffled = list(things)
        random.shuffle(shuffled)
        for number, thing in enumerate(shuffled):
            if number and time.monotonic() > self._deadline:
                self.cut_short = True
                return
            yield thing
