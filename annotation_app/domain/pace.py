"""How fast a study's answers are coming, and how long the rest will take."""

from datetime import datetime, timedelta
from statistics import median
from typing import NamedTuple

from django.utils import timezone

from annotation_app.models import Study

WINDOWS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
LEAST_ANSWERS, MOST_ANSWERS = 5, 1000


class Pace(NamedTuple):
    window: str
    """The shortest of `WINDOWS` that holds enough answers to go by."""
    answers_an_hour: float
    annotators: int
    seconds_an_answer: float | None
    """The median."""
    last_answer: datetime

    def seconds_for(self, answers: int) -> float:
        return 3600 * answers / self.answers_an_hour


def of_study(study: Study) -> Pace | None:
    """From the latest answers that count and were given here. An idle spell since then slows it."""
    # Filtered here, since the database might pass over a million imported answers to find none.
    rows = study.answer_set.order_by("-id").values_list(
        "created", "annotator_id", "seconds", "epoch", "surplus", "aside", named=True
    )
    given = [row for row in rows[:MOST_ANSWERS] if not (row.epoch or row.surplus or row.aside)]
    now = timezone.now()
    for window, length in WINDOWS.items():
        recent = [row for row in given if now - row.created <= length]
        if len(recent) >= LEAST_ANSWERS:
            span = max(now - min(row.created for row in recent), timedelta(minutes=1))
            seconds = [row.seconds for row in recent if row.seconds is not None]
            return Pace(
                window,
                len(recent) * WINDOWS["hour"] / span,
                len({row.annotator_id for row in recent}),
                median(seconds) if seconds else None,
                max(row.created for row in recent),
            )
    return None
