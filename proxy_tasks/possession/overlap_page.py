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
    problem = ""
    if item is None or item not in answers.items:
        missing = "There is no item" if item is None else "Nobody has given bounds for item"
        item, problem = example, f"{missing} “{key:.80}”."
    given, row, every_name = (
        _bounds_of(duration, answers, item),
        next(data.gold([item])),
        data.annotator_names(),
    )
    names = [every_name[one.annotator] for one in given]
    yield _overlap_in_words(row.cells["id"], given, is_typical=item == example and not key)
    yield Controls(
        [Control("item", "Look up an item by its id", parameters.get("item", ""))], problem=problem
    )
    yield from (_curves(given, names, scale) for scale in SCALES)
    label = row.labels.get(duration.name) or "undecided"
    yield Table("The item", ["Text", "Class"], [[ItemText(item), label]], half=True)
    left_out = f"Only the first {MOST_CURVES} are compared." if row.labels["answers"] > MOST_CURVES else ""
    rows = [[name, one.lower, one.upper] for name, one in zip(names, given, strict=True)]
    yield Table("Its answers", ["Annotator", "At least", "At most"], rows, left_out, half=True)
    if farthest:
        yield _listing("Least agreed", "farthest apart", duration, data, farthest)
    if closest:
        yield _listing("Most agreed", "closest together", duration, data, closest)


def _closest_first(duration: Duration, answers: Answers) -> list[int]:
    """The items with several answers, by how far their lower and their upper bounds range on a log scale."""
    groups = answers.by_item()
    spread = np.zeros(groups.items.size)
    for minutes in duration.bounds(answers):
        least, greatest = groups.ranked(np.log(minutes), 0, groups.sizes - 1)
        spread += greatest - least
    order = np.lexsort((-groups.sizes, spread))
    return groups.items[order[groups.sizes[order] > 1]].tolist()


def _bounds_of(duration: Duration, answers: Answers, item: int) -> list[Bounds]:
    lower, upper = (answers.columns[name] for name in duration.columns)
    rows = np.flatnonzero(answers.items == item)[:MOST_CURVES]
    return [Bounds(int(answers.annotators[row]), lower[row], upper[row]) for row in rows]


def _mean_overlap(given: Sequence[Bounds], scale: str) -> float:
    return fmean(bounds_overlap(one.minutes, other.minutes, scale) for one, other in combinations(given, 2))


def _overlap_in_words(key: str, given: Sequence[Bounds], *, is_typical: bool) -> Finding:
    if len(given) == 1:
        return Finding(f"Item {key} has one answer", "Overlap needs two or more.")
    log, linear = (decimal(_mean_overlap(given, scale)) for scale in SCALES)
    text = (
        f"That is on the log scale; on the paper's linear scale it is {linear}. Each pair of bounds stands "
        "for the middle 80% of a normal curve. Overlap is the area that two curves share, from 0 to 1, "
        "averaged over the pairs of annotators."
    )
    subject = f"Item {key} is typical: its answers" if is_typical else f"The answers to item {key}"
    return Finding(f"{subject} overlap by {log}", text)


def _curves(given: Sequence[Bounds], names: Sequence[str], scale: str) -> Chart:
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
    # A very narrow curve would flatten all the others.
    ceiling = min(heights.max(), 3 * np.sort(heights.max(axis=1))[(len(given) - 1) // 2])
    axes.set(yticks=[], ylim=(0, 1.05 * ceiling), xlim=(points[0], points[-1]))
    axes.spines["left"].set_visible(False)
    add_legend(figure, lines, names, int(np.clip(44 // (4 + max(map(len, names))), 2, 4)))
    cut = " Tall curves are cut off." if ceiling < heights.max() else ""
    if scale == "log":
        label_time_axis(axes)
        axes.set_xlabel("Duration")
        return Chart("Log scale", figure, f"Shading is the area under two or more curves.{cut}", half=True)
    return Chart(
        "Linear scale", figure, f"The part below zero counts toward the overlap too.{cut}", half=True
    )


def _listing(title: str, how: str, duration: Duration, data: StudyData, items: Sequence[int]) -> Table:
    keys, answers = {row.item: row.cells["id"] for row in data.gold(items)}, given_bounds(duration, data)
    overlaps = {item: _mean_overlap(_bounds_of(duration, answers, item), "log") for item in items}
    rows: list[list[Cell]] = [
        [Link(keys[item], {"item": keys[item]}), ItemText(item), overlaps[item]] for item in items
    ]
    note = f"The {counted(len(items), 'item')} whose bounds lie {how}. Open one to see its curves."
    return Table(title, ["Item", "Text", "Overlap"], rows, note, half=True)
