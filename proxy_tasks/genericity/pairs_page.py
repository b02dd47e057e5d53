"""Each pair of properties plotted against each other, with the sentences at the extremes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Finding,
    ItemText,
    StudyData,
    Table,
    counted,
    decimal,
)
from proxy_tasks.charts import COLOURS, HALF_WIDTH, INK, new_figure
from proxy_tasks.genericity.scores_page import Floats, load_scores
from proxy_tasks.questions import Question

MOST_DOTS = 600
DENSITY_CELLS = 48
AT_EACH_CORNER = 2
WEAK_CORRELATION = 0.1


def pairs_page(
    questions: Sequence[Question], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    scores, blocks, correlations = load_scores(questions, data), list[Block](), {}
    for first, second in combinations(scores.values, 2):
        both = ~np.isnan(scores.values[first] + scores.values[second])
        if not both.any():
            continue
        pair = {name: scores.values[name][both] for name in (first, second)}
        title, corners = f"{first.capitalize()} and {second}", _corners(pair)
        if all(map(np.ptp, pair.values())):
            correlations[title] = float(np.corrcoef(pair[first], pair[second])[0, 1])
        rows: list[list[Cell]] = [
            [f"{number}. {corner}", ItemText(int(scores.items[both][place]))]
            for number, (corner, place) in enumerate(corners, 1)
        ]
        blocks.append(_plot(title, pair, [place for _, place in corners]))
        note = "" if rows else "No item stands out yet."
        blocks.append(Table(f"{title}: the extremes", ["Corner", "Text"], rows, note, half=True))
    if blocks:
        yield _strongest(correlations)
        yield from blocks


def _strongest(correlations: Mapping[str, float]) -> Finding:
    if not correlations:
        return Finding("The scores do not vary yet", "Properties can be compared once items differ in them.")
    title = max(correlations, key=lambda name: abs(correlations[name]))
    how = "go together" if correlations[title] > 0 else "exclude each other"
    text = "Pearson's r runs from −1, where one property rules out the other, to 1, where they coincide."
    figures = [(name, decimal(r), "Pearson's r") for name, r in correlations.items()]
    if abs(correlations[title]) < WEAK_CORRELATION:
        return Finding("No two properties are closely tied", text, figures)
    return Finding(f"{title} are the most closely tied: they tend to {how}", text, figures)


def _corners(pair: Mapping[str, Floats]) -> list[tuple[str, int]]:
    """In each quadrant around the means, the items that lie farthest from both, in standard deviations."""
    (first, x), (second, y) = ((name, (v - v.mean()) / (v.std() or 1)) for name, v in pair.items())
    names = {(1, 1): "both high", (1, -1): f"{first} only", (-1, 1): f"{second} only", (-1, -1): "both low"}
    corners = []
    for (across, up), name in names.items():
        depth = np.minimum(across * x, up * y)
        deepest = np.argsort(-depth, kind="stable")[:AT_EACH_CORNER]
        corners += [(name, int(place)) for place in deepest if depth[place] > 0]
    return corners


def _plot(title: str, pair: Mapping[str, Floats], numbered: Sequence[int]) -> Chart:
    figure, axes = new_figure(height=3.9, width=HALF_WIDTH)
    (first, x), (second, y) = pair.items()
    if x.size > MOST_DOTS:
        _draw_density(axes, x, y)
        marks = "The stronger the colour, the more items, on a log scale."
    else:
        axes.scatter(x, y, s=18, color=COLOURS[0], alpha=0.55, linewidths=0)
        marks = "Each dot is an item."
    axes.axhline(y.mean(), color=INK, linewidth=0.6)
    axes.axvline(x.mean(), color=INK, linewidth=0.6)
    axes.scatter(x[numbered], y[numbered], s=34, facecolors="none", edgecolors=COLOURS[3], zorder=3)
    for number, place in enumerate(numbered, 1):
        # Neighbours in a corner may coincide, so each number goes on the side away from the nearest ring.
        others = [other for other in numbered if other != place] or [place]
        nearest = min(others, key=lambda other: np.hypot(x[other] - x[place], y[other] - y[place]))
        side = -8 if (x[place], place) < (x[nearest], nearest) else 8
        style = {"color": COLOURS[3], "size": 9, "weight": "bold", "ha": "center"}
        axes.annotate(str(number), (x[place], y[place]), (side, 4), textcoords="offset points", **style)
    axes.set(xlabel=f"{first.capitalize()} score", ylabel=f"{second.capitalize()} score")
    axes.use_sticky_edges = False
    axes.margins(0.08)
    description = f"{counted(x.size, 'item')}. {marks} Lines are the means; rings are the extremes."
    return Chart(title, figure, description, half=True)


def _draw_density(axes: Any, x: Floats, y: Floats) -> None:
    from matplotlib.colors import to_rgba

    counts, across, up = np.histogram2d(x, y, DENSITY_CELLS)
    pixels = np.tile(to_rgba(COLOURS[0]), (*counts.shape, 1))
    pixels[..., 3] = np.log1p(counts.T) / np.log1p(counts.max())
    extent = across[0], across[-1], up[0], up[-1]
    axes.imshow(pixels, origin="lower", extent=extent, aspect="auto", interpolation="none")
