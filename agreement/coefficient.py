"""A coefficient with its interval, or the reason why there is none."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement.ratings import Ratings

ONE_CATEGORY = "Only one category occurs on the items with two or more answers."

# Landis and Koch 1977: the upper end of each band.
_BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


@dataclass(frozen=True)
class Coefficient:
    """`low` and `high` bound a 95% interval. They are None if no resamples were asked for."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Coefficient":
        return cls(None, reason=reason)

    def as_dict(self) -> dict[str, Any]:
        if self.value is None:
            return {"value": None, "reason": self.reason}
        return {"value": self.value, "low": self.low, "high": self.high}

    def __str__(self) -> str:
        if self.value is None:
            return f"undefined: {self.reason}"
        interval = "" if self.low is None else f" ({self.low:.3f} to {self.high:.3f})"
        return f"{self.value:.3f}{interval}"


def reading(value: float | None) -> str:
    """A chance-corrected coefficient in a few plain words."""
    if value is None:
        return "undefined"
    shown = round(value, 3)
    if shown <= 0:
        return "no better than chance"
    return next((word for top, word in _BANDS if shown <= top), "almost perfect") + " agreement"


def nothing_to_compare(ratings: Ratings) -> str | None:
    """Why no two answers can be compared, if that is so."""
    if not len(ratings):
        return "There are no answers yet."
    if ratings.annotators.size == 1:
        return "There is only one annotator."
    if not len(ratings.pairable):
        return "The annotators do not overlap: no item has two answers."
    return None


def no_chance_model(ratings: Ratings) -> str | None:
    """Why no chance-corrected coefficient exists, if that is so."""
    return nothing_to_compare(ratings) or (None if np.ptp(ratings.pairable.label) else ONE_CATEGORY)
