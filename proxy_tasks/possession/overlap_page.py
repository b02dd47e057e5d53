"""The annotators' curves for one item and their overlap, as in the paper's Figure 3."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from agreement import bounds_curve, bounds_overlap
from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Control,
    Controls,
    Finding,
    ItemText,
    Link,
    StudyData,
    Table,
    counted,
    decimal,
)
from proxy_tasks.answers import Answers
from proxy_tasks.charts import COLOURS, HALF_WIDTH, INK, add_legend, new_figure
from proxy_tasks.possession.durations_page import given_bounds
from proxy_tasks.possession.time_axis import label_time_axis
from proxy_tasks.questions import Duration
from proxy_tasks.questions.time_spans import MINUTES, to_minutes

LISTED = 8
MOST_CURVES = len(COLOURS)
SCALES = ("log", "linear")


class Bounds(NamedTuple):
    annotator: int
    lower: str
    upper: str

    @property
    def minutes(self) -> tuple[float, float]:
        return to_minutes(self.lower), to_minutes(self.upper)


def overlap_page(duration: Duration, data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    answers = given_bounds(duration, data)
    if not len(answers):
        return
    ranked = data.remember("items by disagreement", lambda: _closest_first(duration, answers))
    count = min(LISTED, len(ranked) // 2)
    closest, farthest = ranked[:count], ranked[::-1][: count or len(ranked)]
    example = ranked[len(ranked) // 2] if ranked else int(answers.items[0])
    key = parameters.get("item", "").strip()
    item = data.find_item(key) if key else example
    lookup = [Control("item", "Look up an item by its id", parameters.get("item", ""))]
    if item is None or item not in answers.items:
        problem = "There is no item" if item is None else "Nobody has given bounds for item"
        yield Controls(lookup, problem=f"{problem} “{key:.80}”.")
        item = example
    else:
        yield Controls(lookup)
    yield from _one_item(data, item, _bounds_of(duration, answers, item))
    for title, items in (("Least agreed", farthest), ("Most agreed", closest)):
        if items:
            yield _listing(title, duration, data, items)


def _closest_first(duration: Duration, answers: Answers) -> list[int]:
    """The items with several answers, by how far their lower and their upper bounds range on a log scale."""
    groups, spread = answers.by_item(), 0.0
    for minutes in duration.bounds(answers):
        least, greatest = groups.ranked(np.log(minutes), 0, groups.sizes - 1)
        spread = spread + greatest - least
    order = np.lexsort((-groups.sizes, spread))
    return groups.items[order[groups.sizes[order] > 1]].tolist()


def _bounds_of(duration: Duration, answers: Answers, item: int) -> list[Bounds]:
    lower, upper = (answers.columns[name] for name in duration.columns)
    rows = np.flatnonzero(answers.items == item)[:MOST_CURVES]
    return [Bounds(int(answers.annotators[row]), lower[row], upper[row]) for row in rows]


def _mean_overlap(given: Sequence[Bounds], scale: str) -> float:
    return fmean(bounds_overlap(one.minutes, other.minutes, scale) for one, other in combinations(given, 2))


def _one_item(data: StudyData, item: int, given: Sequence[Bounds]) -> Iterator[Block]:
    row, names = next(data.gold([item])), data.annotator_names()
    title = f"Item {row.cells['id']}"
    if len(given) > 1:
        log, linear = (decimal(_mean_overlap(given, scale)) for scale in SCALES)
        text = (
            f"That is on the log scale; on the paper's linear scale it is {linear}. Each pair of bounds "
            "stands for the middle 80% of a normal curve. Overlap is the area that two curves share, from 0 "
            "to 1, averaged over the pairs of annotators."
        )
        yield Finding(f"The answers to item {row.cells['id']} overlap by {log}", text)
    else:
        yield Finding(f"{title} has one answer", "Overlap needs two. Ask for more answers in Settings.")
    left_out = (
        f"Only its first {MOST_CURVES} answers are compared." if row.labels["answers"] > MOST_CURVES else ""
    )
    answered = "; ".join(f"{names[one.annotator]}: {one.lower} to {one.upper}" for one in given)
    cells: list[Cell] = [ItemText(item), row.labels.get("duration") or "undecided"]
    yield Table(title, ["Text", "Class"], [cells], left_out)
    for scale in SCALES:
        yield _curves(given, [names[one.annotator] for one in given], scale, answered)


def _curves(given: Sequence[Bounds], names: Sequence[str], scale: str, answered: str) -> Chart:
    figure, axes = new_figure(height=2.6 + 0.1 * len(given), width=HALF_WIDTH)
    means, sds = np.array([bounds_curve(*one.minutes, scale) for one in given]).T[:, :, None]
    if scale == "linear":
        unit = max(
            (name for name in MINUTES if MINUTES[name] <= means.max()),
            key=MINUTES.__getitem__,
            default="second",
        )
        means, sds = means / MINUTES[unit], sds / MINUTES[unit]
        axes.set_xlabel(f"{unit}s".capitalize())
    # Each curve brings its own points, since one may be a million times as wide as another.
    points = np.unique(means + sds * np.linspace(-4, 4, 81))
    heights = np.exp(-0.5 * ((points - means) / sds) ** 2) / sds
    lines = [axes.plot(points, height, linewidth=1.6)[0] for height in heights]
    if len(given) > 1:
        axes.fill_between(points, np.sort(heights, axis=0)[-2], color=INK, alpha=0.22, linewidth=0)
    axes.set(yticks=[], ylim=(0, None), xlim=(points[0], points[-1]))
    axes.spines["left"].set_visible(False)
    add_legend(figure, lines, names, 2 if max(map(len, names)) > 10 else 3)
    if scale == "log":
        label_time_axis(axes)
        axes.set_xlabel("Duration")
        return Chart("Log scale", figure, f"{answered}.", half=True)
    shading = (
        "Shading is the area under two or more curves. A wide curve reaches below zero, as in the paper."
    )
    return Chart("Linear scale", figure, shading, half=True)


def _listing(title: str, duration: Duration, data: StudyData, items: Sequence[int]) -> Table:
    keys, answers = {row.item: row.cells["id"] for row in data.gold(items)}, given_bounds(duration, data)
    overlaps = {item: _mean_overlap(_bounds_of(duration, answers, item), "log") for item in items}
    rows: list[list[Cell]] = [
        [Link(keys[item], {"item": keys[item]}), ItemText(item), overlaps[item]] for item in items
    ]
    how = "farthest apart" if title == "Least agreed" else "closest together"
    note = f"The {counted(len(items), 'item')} whose bounds lie {how}. Open one to see its curves."
    return Table(title, ["Item", "Text", "Overlap"], rows, note, half=True)
