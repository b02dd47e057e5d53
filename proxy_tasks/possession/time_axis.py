"""An axis in log minutes, labelled in everyday units."""

from typing import Any

from proxy_tasks.possession.dips import log_minutes

# The most useful first. A label is left out where it would touch one that is already there.
TICKS = (
    "1 min", "1 day", "1 yr", "1 s", "100 yr", "1 h", "1 mo", "1 wk", "10 yr", "1000 yr", "10 s", "10 min",
    "6 h", "3 mo", "3 yr", "30 yr", "3 min", "30 min", "3 h", "12 h", "3 days", "2 wk", "6 mo", "30 s",
)  # fmt: skip
MOST_LABELS = 7


def label_time_axis(axes: Any) -> None:
    low, high = axes.get_xlim()
    ticks: dict[float, str] = {}
    for label in TICKS:
        place = log_minutes(label)
        if low <= place <= high and all(abs(place - other) > (high - low) / MOST_LABELS for other in ticks):
            ticks[place] = label
    axes.set_xticks(list(ticks), list(ticks.values()))
