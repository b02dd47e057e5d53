"""The normalized scores: each property alone, and each pair of properties."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Control,
    Controls,
    Estimate,
    Finding,
    ItemText,
    StudyData,
    Table,
    choose,
    counted,
    decimal,
    paginate,
)
from proxy_tasks.answers import IMPORTED
from proxy_tasks.charts import COLOURS, HALF_WIDTH, INK, add_legend, new_figure
from proxy_tasks.questions import Question

Floats = NDArray[np.float64]

MOST_DOTS = 600
DENSITY_CELLS = 48
AT_EACH_CORNER = 2


@dataclass(frozen=True)
class Scores:
    """An entry for each item with any score. A missing score or standard error is NaN."""

    items: NDArray[np.int64]
    values: dict[str, Floats]
    errors: dict[str, Floats]
    imported: int


def _scores(questions: Sequence[Question], data: StudyData) -> Scores:
    names = [question.name for question in questions]

    def read() -> Scores:
        items, rows, imported = [], [], 0
        for item, _, labels in data.gold():
            if any(labels.get(name) is not None for name in names):
                items.append(item)
                rows.append([(labels.get(name), labels.get(f"{name}_se")) for name in names])
                imported += any(labels[f"{name}_source"] == IMPORTED for name in names)
        values, errors = np.array(rows, float).reshape(-1, len(names), 2).T
        by_name = (dict(zip(names, columns, strict=True)) for columns in (values, errors))
        return Scores(np.array(items, np.int64), next(by_name), next(by_name), imported)

    return data.remember("scores", read)


def scores_page(
    questions: Sequence[Question], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    scores = _scores(questions, data)
    known = {name: values[~np.isnan(values)] for name, values in scores.values.items()}
    known = {name: values for name, values in known.items() if values.size}
    if not known:
        return
    yield _shares_above_zero(scores, known)
    yield _distributions(known)
    orders = {f"{end} {name}": (name, sign) for name in known for end, sign in (("most", -1), ("least", 1))}
    order = choose(parameters, "order", "List first the", list(orders))
    lookup = Control("item", "Look up an item by its id", parameters.get("item", ""))
    name, sign = orders[order.value]
    ranked, problem = np.argsort(sign * scores.values[name], kind="stable"), ""
    if key := lookup.value.strip():
        found = np.flatnonzero(scores.items == data.find_item(key))
        ranked, problem = (found, "") if found.size else (ranked, f"No item “{key:.80}” has a score.")
    yield Controls([order, lookup], problem=problem)
    yield _listing(data, scores, ranked, parameters)


def _shares_above_zero(scores: Scores, known: Mapping[str, Floats]) -> Finding:
    shares = {name: float((values > 0).mean()) for name, values in known.items()}
    commonest, figures = max(shares, key=lambda name: shares[name]), []
    for name, share in shares.items():
        errors = scores.errors[name][~np.isnan(scores.errors[name])]
        remark = f"typical standard error {decimal(np.median(errors))}" if errors.size else ""
        figures.append((f"{name.capitalize()}, above 0", f"{share:.1%}", remark))
    text = "Above 0, a property more likely holds than not, and an item may have several."
    if scores.imported < scores.items.size:
        text += " A computed score is the log odds that an average annotator says yes."
    if scores.imported:
        text += (
            f" Imported scores, which have no standard errors, stand for {counted(scores.imported, 'item')}."
        )
    title = f"{shares[commonest]:.0%} of {counted(known[commonest].size, 'scored item')} lean {commonest}"
    return Finding(title, text, figures)


def _distributions(known: Mapping[str, Floats]) -> Chart:
    figure, axes = new_figure(height=2.6)
    together = np.concatenate(list(known.values()))
    edges = np.histogram_bin_edges(together, int(np.clip(np.sqrt(together.size), 8, 50)))
    outlines = []
    for values, colour in zip(known.values(), COLOURS, strict=False):
        counts = np.histogram(values, edges)[0]
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.13)
        outlines.append(axes.stairs(counts, edges, color=colour, linewidth=1.6))
    axes.axvline(0, color=INK, linestyle="--", linewidth=1)
    axes.set(xlabel="Score", ylabel="Items")
    axes.yaxis.get_major_locator().set_params(integer=True, nbins=5)
    add_legend(figure, outlines, list(known))
    medians = ", ".join(f"{name} {decimal(np.median(values))}" for name, values in known.items())
    return Chart("How the scores are spread", figure, f"The median scores are: {medians}.")


def _listing(
    data: StudyData, scores: Scores, ranked: NDArray[np.intp], parameters: Mapping[str, str]
) -> Table:
    page, links = paginate(parameters, ranked.size)
    gold = {row.item: row for row in data.gold(scores.items[ranked[page]].tolist())}
    rows: list[list[Cell]] = []
    for item, cells, labels in (gold[item] for item in scores.items[ranked[page]].tolist()):
        estimates = [
            None if labels.get(name) is None else Estimate(labels[name], labels.get(f"{name}_se"))
            for name in scores.values
        ]
        rows.append([ItemText(item), *estimates, labels["answers"], cells["id"]])
    note = f"{page.start + 1:,} to {page.start + len(rows):,} of {ranked.size:,}. ± gives one standard error."
    return Table("Items", ["Text", *map(str.capitalize, scores.values), "Answers", "Id"], rows, note, links)


def pairs_page(
    questions: Sequence[Question], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    scores, blocks, correlations = _scores(questions, data), list[Block](), {}
    for first, second in combinations(scores.values, 2):
        both = ~np.isnan(scores.values[first] + scores.values[second])
        if not both.any():
            continue
        pair = {name: scores.values[name][both] for name in (first, second)}
        title, corners = f"{first.capitalize()} and {second}", _corners(pair)
        if all(map(np.ptp, pair.values())):
            correlations[title] = float(np.corrcoef(*pair.values())[0, 1])
        rows: list[list[Cell]] = [
            [f"{number}. {corner}", ItemText(int(scores.items[both][place]))]
            for number, (corner, place) in enumerate(corners, 1)
        ]
        blocks.append(_plot(title, pair, [place for _, place in corners]))
        blocks.append(Table(f"{title}: the extremes", ["Corner", "Text"], rows, half=True))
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
    return Finding(f"{title} are the most closely tied: they tend to {how}", text, figures)


def _corners(pair: Mapping[str, Floats]) -> list[tuple[str, int]]:
    """In each quadrant, the items that lie farthest from both axes."""
    (first, x), (second, y) = pair.items()
    names = {(1, 1): "both", (1, -1): f"only {first}", (-1, 1): f"only {second}", (-1, -1): "neither"}
    corners = []
    for signs in product((1, -1), repeat=2):
        depth = np.minimum(signs[0] * x, signs[1] * y)
        deepest = np.argsort(-depth, kind="stable")[:AT_EACH_CORNER]
        corners += [(names[signs[0], signs[1]], int(place)) for place in deepest if depth[place] > 0]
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
    axes.axhline(0, color=INK, linewidth=0.6)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.scatter(x[numbered], y[numbered], s=34, facecolors="none", edgecolors=COLOURS[3], zorder=3)
    for number, place in enumerate(numbered, 1):
        # Neighbours in a corner may coincide, so their numbers go to opposite sides.
        side = -8 if number % 2 else 8
        style = {"color": COLOURS[3], "size": 9, "weight": "bold", "ha": "center"}
        axes.annotate(str(number), (x[place], y[place]), (side, 4), textcoords="offset points", **style)
    axes.set(xlabel=f"{first.capitalize()} score", ylabel=f"{second.capitalize()} score")
    axes.use_sticky_edges = False
    axes.margins(0.08)
    description = f"{counted(x.size, 'item')}. {marks} Numbers refer to the table of extremes."
    return Chart(title, figure, description, half=True)


def _draw_density(axes: Any, x: Floats, y: Floats) -> None:
    from matplotlib.colors import to_rgba

    counts, across, up = np.histogram2d(x, y, DENSITY_CELLS)
    pixels = np.tile(to_rgba(COLOURS[0]), (*counts.shape, 1))
    pixels[..., 3] = np.log1p(counts.T) / np.log1p(counts.max())
    extent = across[0], across[-1], up[0], up[-1]
    axes.imshow(pixels, origin="lower", extent=extent, aspect="auto", interpolation="none")
