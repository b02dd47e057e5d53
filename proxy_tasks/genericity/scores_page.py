"""The normalized scores: how they are spread, and each item's with its standard error."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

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
from proxy_tasks.charts import COLOURS, INK, add_legend, new_figure
from proxy_tasks.questions import Question

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scores:
    """An entry for each item with any score. A missing score or standard error is NaN."""

    items: NDArray[np.int64]
    values: dict[str, Floats]
    errors: dict[str, Floats]
    imported: int


def load_scores(questions: Sequence[Question], data: StudyData) -> Scores:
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
    scores = load_scores(questions, data)
    known = {name: values[~np.isnan(values)] for name, values in scores.values.items()}
    known = {name: values for name, values in known.items() if values.size}
    if not known:
        return
    yield _how_often(data, scores, known)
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


def _how_often(data: StudyData, scores: Scores, known: Mapping[str, Floats]) -> Finding:
    """By the answers, where there are any: few answers leave most scores on the usual answer's side of 0."""
    reports = [data.report["questions"][name] for name in known]
    if all(report["answers"] for report in reports):
        shares = [one["per_label"].get("yes", {}).get("count", 0) / one["answers"] for one in reports]
        of_what = "of answers say yes"
    else:
        shares, of_what = [(values > 0).mean() for values in known.values()], "of scores are above 0"
    figures = []
    for name, share in zip(known, shares, strict=True):
        errors = scores.errors[name][~np.isnan(scores.errors[name])]
        remark = f"; a typical standard error is {decimal(np.median(errors))}" if errors.size else ""
        figures.append((name.capitalize(), f"{share:.1%}", of_what + remark))
    text = f"Scored so far: {counted(scores.items.size, 'item')}."
    if scores.imported < scores.items.size:
        text += (
            " A score is the log odds that an average annotator says yes. With few answers it stays near its "
            "property's mean, so compare items with each other rather than with 0."
        )
    if scores.imported:
        text += f" Imported scores, without standard errors, stand for {counted(scores.imported, 'item')}."
    share, commonest = max(zip(shares, known, strict=True))
    return Finding(
        f"{commonest.capitalize()} is the commonest property: {share:.0%} {of_what}", text, figures
    )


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
