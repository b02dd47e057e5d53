"""Cut-offs between duration classes, at the dips of the histogram of log minutes (the paper's Figure 2)."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.questions.time_spans import canonical, to_minutes

Floats = NDArray[np.float64]

_ROUND_AMOUNTS = {
    "seconds": (1, 2, 5, 10, 15, 20, 30, 45),
    "minutes": (1, 2, 3, 5, 7, 10, 15, 20, 30, 45),
    "hours": (1, 2, 3, 4, 6, 8, 12, 18),
    "days": (1, 2, 3, 4, 5),
    "weeks": (1, 2, 3),
    "months": (1, 2, 3, 4, 6, 8, 10),
    "years": (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000),
}
ROUND_DURATIONS = [canonical(f"{n} {unit}") for unit, amounts in _ROUND_AMOUNTS.items() for n in amounts]

# In log minutes. People answer in round numbers, and less smoothing finds a dip between every two of those.
BANDWIDTH = 1.0
STEP = 0.05
SMALLEST_CLASS = 0.05


def log_minutes(duration: str) -> float:
    return float(np.log(to_minutes(duration)))


def nearest_round(logarithm: float) -> str:
    return min(ROUND_DURATIONS, key=lambda duration: abs(log_minutes(duration) - logarithm))


def smoothed(logarithms: Floats) -> tuple[Floats, Floats]:
    """Points along the axis, and how many answers lie near each, weighted by a normal curve."""
    points = np.arange(logarithms.min() - 2 * BANDWIDTH, logarithms.max() + 2 * BANDWIDTH, STEP)
    counts = np.bincount(np.rint((logarithms - points[0]) / STEP).astype(int), minlength=points.size)
    return points, np.exp(-0.5 * ((points[:, None] - points) / BANDWIDTH) ** 2) @ counts


def suggest_cut_offs(logarithms: Floats) -> list[str]:
    """The two deepest dips that leave no class tiny, as round durations. There may be one, or none."""
    depths = {nearest_round(place): depth for depth, place in sorted(_dips(*smoothed(logarithms)))}

    def leaves_no_class_tiny(cut_offs: tuple[str, ...]) -> bool:
        sizes = np.histogram(logarithms, [-np.inf, *map(log_minutes, cut_offs), np.inf])[0]
        return bool(sizes.min() >= SMALLEST_CLASS * logarithms.size)

    for count in (2, 1):
        if possible := list(
            filter(leaves_no_class_tiny, combinations(sorted(depths, key=to_minutes), count))
        ):
            return list(max(possible, key=lambda cut_offs: sum(depths[one] for one in cut_offs)))
    return []


def _dips(points: Floats, heights: Floats) -> list[tuple[float, float]]:
    """The depth and place of each low point that lies deeper than a count's sampling error."""
    found = []
    for low in 1 + np.flatnonzero((heights[1:-1] < heights[:-2]) & (heights[1:-1] <= heights[2:])):
        rim = min(_highest_before_lower(heights[low::-1]), _highest_before_lower(heights[low:]))
        if (depth := rim - float(heights[low])) > np.sqrt(rim):
            found.append((depth, float(points[low])))
    return found


def _highest_before_lower(heights: Floats) -> float:
    return float(heights[np.minimum.accumulate(heights) >= heights[0]].max())
