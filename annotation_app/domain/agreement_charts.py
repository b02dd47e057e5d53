"""The Agreement page's charts."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from agreement import Coefficient
from proxy_tasks.analysis import decimal
from proxy_tasks.charts import COLOURS, HALF_WIDTH, INK, new_figure, short_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LETTERED = 8
"""A larger grid has no room for a figure in each cell."""
SHADES = [COLOURS[1], "#f1f5f4", COLOURS[0]]


def _limits(found: Sequence[Coefficient]) -> tuple[float, float]:
    return min([0, *(one.low or one.value or 0 for one in found)]) - 0.04, 1.04


def intervals(names: Sequence[str], found: Sequence[Coefficient], measure: str) -> "Figure":
    """A dot for each value, on a line that spans its interval."""
    figure, axes = new_figure(height=max(1.6, 0.8 + 0.27 * len(names)), width=HALF_WIDTH)
    values, lows, highs = _as_arrays(found)
    places = np.arange(len(names))
    axes.axvline(0, color=INK, linewidth=0.6, linestyle=":")
    axes.hlines(places, lows, highs, color=COLOURS[0], alpha=0.35, linewidth=6)
    axes.plot(values, places, "o", color=COLOURS[0], markersize=5.5)
    axes.set_yticks(places, [short_label(name) for name in names])
    axes.set(xlim=_limits(found), ylim=(len(names) - 0.4, -0.6), xlabel=measure)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure


def trend(ends: Sequence[str], found: Sequence[Coefficient], along: str) -> "Figure":
    figure, axes = new_figure(height=2.9, width=HALF_WIDTH)
    values, lows, highs = _as_arrays(found)
    places = np.arange(len(ends))
    axes.fill_between(places, lows, highs, color=COLOURS[0], alpha=0.18, linewidth=0)
    axes.plot(places, values, "o-", color=COLOURS[0], markersize=4.5)
    step = -(-len(ends) // 4)
    axes.set_xticks(places[::-step], ends[::-step])
    axes.set(ylim=_limits(found), xlabel=along, ylabel="α")
    return figure


def grid(names: Sequence[str], values: Any, lettering: Callable[[float], str] = decimal) -> "Figure":
    """A square of values from −1 to 1, blank where they are NaN."""
    from matplotlib.colors import LinearSegmentedColormap

    size, labels = len(names), [short_label(name) for name in names]
    is_small = size <= MOST_LETTERED
    longest = max(map(len, labels))
    is_slanted = size * longest > 32
    height = 0.6 + size * (0.42 if is_small else 0.17) + 0.055 * longest * is_slanted
    figure, axes = new_figure(height=max(height, 1.9), width=HALF_WIDTH)
    edges, shades = np.arange(size + 1) - 0.5, LinearSegmentedColormap.from_list("", SHADES)
    axes.pcolormesh(edges, edges, np.ma.masked_invalid(values), cmap=shades, vmin=-1, vmax=1)
    turned: Any = {
        "rotation": 45 if is_small else 90,
        "ha": "right",
        "va": "center",
        "rotation_mode": "anchor",
    }
    axes.set_xticks(range(size), labels, **(turned if is_slanted else {}))
    axes.set_yticks(range(size), labels)
    axes.invert_yaxis()
    axes.tick_params(length=0, labelsize=9 if is_small else 7.5, pad=6)
    axes.spines[:].set_visible(False)
    if is_small:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            colour = "white" if value > 0.75 else "#182423"
            axes.text(column, row, lettering(value), ha="center", va="center", color=colour, size=8.5)
    return figure


def _as_arrays(found: Sequence[Coefficient]) -> Any:
    return np.array([(one.value, one.low, one.high) for one in found], float).T
