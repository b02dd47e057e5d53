"""A trained model's report as the blocks of a results page."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from proxy_tasks import charts
from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Controls,
    Estimate,
    Finding,
    ItemText,
    Link,
    Notice,
    Share,
    Table,
    choose,
    counted,
    decimal,
    is_whole,
    paginate,
)
from proxy_tasks.learning.metrics import TITLES, headline

Report = Mapping[str, Any]
LARGEST_MATRIX = 12
WORTHWHILE_GAIN = 0.01
"""For each doubling of the labels."""
SIMULATED = "The gold that it learned from includes simulated answers."
DOUBTS, BY_LABEL, CONFUSION = "Gold that the model doubts", "By label", "Confusion matrix"


def report_page(
    report: Report, parameters: Mapping[str, str], find_item: Callable[[str], int | None]
) -> Iterator[Block]:
    question = choose(parameters, "question", "Question", list(report["test"]))
    name, scores = question.value, report["test"][question.value]
    if len(question.choices) > 1:
        yield Controls([question])
    yield Finding(f"{report['title']}: {summary(scores)}", how_scored(report, name), figures(scores))
    if report["simulated_answers"]:
        yield Notice(SIMULATED)
    if len(report["learning_curve"]) > 1:
        yield _curve(report["learning_curve"], name, scores)
    if "per_label" in scores:
        yield by_label(scores["per_label"], parameters)
        yield _confusion(scores, parameters)
    yield from own_tables(report)
    if report["doubts"] is not None:
        yield _doubts([one for one in report["doubts"] if one["question"] == name], parameters, find_item)


def own_tables(report: Report) -> Iterator[Table]:
    for table in report["tables"]:
        rows = [[_cell(value) for value in row] for row in table["rows"]]
        yield Table(table["title"], table["columns"], rows, table["note"])


def figures(scores: Report) -> list[tuple[str, str, str]]:
    return [(TITLES[m], printed(m, scores[m]), _range(m, scores)) for m in scores["intervals"]]


def printed(measure: str, value: float | None) -> str:
    return "undefined" if value is None else decimal(value) if measure == "pearson" else f"{value:z.1%}"


def summary(scores: Report) -> str:
    if "accuracy" in scores:
        return f"{printed('accuracy', scores['accuracy'])} right"
    return "no correlation" if scores["pearson"] is None else f"r = {printed('pearson', scores['pearson'])}"


def how_scored(report: Report, name: str) -> str:
    scored, usual = counted(report["test"][name]["items"], "item"), report["baseline"][name]
    if report["folds"]:
        where = f"There is no test split, so {scored} were scored in {report['folds']} folds."
    else:
        learned = counted(report["items"]["train"], "item")
        where = f"It learned from {learned}, and was scored on the test split's {scored}."
    if "accuracy" in usual:
        return f"{where} The commonest label alone gets {summary(usual)}."
    return f"{where} R1 is the share of the median's error that it saves."


def outlook(curve: Sequence[Report], name: str) -> str:
    """Would more labels help? The last two doublings are steadier than the last one."""
    points = [(p["items"], value) for p in curve if (value := headline(p["test"][name])) is not None][-3:]
    if len(points) < 2:
        return "There is too little to say whether more labels would help."
    (fewer, before), (more, after) = points[0], points[-1]
    measure = next(iter(curve[0]["test"][name]))
    helps = after - before >= WORTHWHILE_GAIN * (len(points) - 1)
    return (
        f"More labels would probably {'help' if helps else 'add little'}: from {fewer:,} items to {more:,}, "
        f"the score went from {printed(measure, before)} to {printed(measure, after)}."
    )


def _range(measure: str, scores: Report) -> str:
    ends = scores["intervals"][measure]
    return "95% interval {} to {}".format(*(printed(measure, end) for end in ends)) if ends else ""


def _curve(curve: Sequence[Report], name: str, scores: Report) -> Chart:
    figure, axes = charts.new_figure(height=2.8)
    sizes, measures = [point["items"] for point in curve], list(scores["intervals"])
    lines = [axes.plot(sizes, [p["test"][name][m] for p in curve], marker="o")[0] for m in measures]
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(lambda value, _: printed(measures[0], value))
    axes.set_xlabel("Items learned from")
    charts.add_legend(figure, lines, [TITLES[measure] for measure in measures])
    return Chart("Would more labels help?", figure, outlook(curve, name))


def _commonest(per_label: Report, parameters: Mapping[str, str], title: str, most: int) -> list[str]:
    ranked = sorted(per_label, key=lambda label: -per_label[label]["items"])
    return ranked if is_whole(parameters, title) else ranked[:most]


def _left_out(shown: Sequence[str], labels: Report) -> str:
    return f" The download has all {len(labels):,} labels." * (len(shown) < len(labels))


def by_label(per_label: Report, parameters: Mapping[str, str]) -> Table:
    labels = _commonest(per_label, parameters, BY_LABEL, 2 * LARGEST_MATRIX)
    rows: list[list[Cell]] = []
    for label in labels:
        own = per_label[label]
        rows.append([label, own["items"], *(_share(own[m]) for m in ("precision", "recall", "f1"))])
    note = (
        "Precision is how often the model is right when it gives a label; recall is how much of it is found."
    )
    return Table(
        BY_LABEL, ["Label", "Items", "Precision", "Recall", "F1"], rows, note + _left_out(labels, per_label)
    )


def _confusion(scores: Report, parameters: Mapping[str, str]) -> Table:
    labels = _commonest(scores["per_label"], parameters, CONFUSION, LARGEST_MATRIX)
    counts = {label: Counter(scores["confusion"].get(label, {})) for label in labels}
    rows: list[list[Cell]] = [[label, *(counts[label][guess] for guess in labels)] for label in labels]
    note = "A row for each gold label, and a column for what the model said."
    return Table(CONFUSION, ["Gold", *labels], rows, note + _left_out(labels, scores["per_label"]))


def _doubts(
    doubts: Sequence[Report], parameters: Mapping[str, str], find_item: Callable[[str], int | None]
) -> Table:
    shown, links = paginate(parameters, len(doubts))
    rows: list[list[Cell]] = [
        [Link(one["id"], {"item": item}), ItemText(item), one["gold"], one["predicted"], Share(one["doubt"])]
        for one in doubts[shown]
        if (item := find_item(one["id"]))
    ]
    note = "Each was judged by a model that had not seen it. Open an item to put its gold right."
    columns = ["Id", "Item", "Gold at training", "Model", "Doubt"]
    return Table(DOUBTS, columns, rows, note if rows else "It agrees with all the gold.", links)


def _share(fraction: float | None) -> Cell:
    return None if fraction is None else Share(fraction)


def _cell(value: Any) -> Cell:
    if not isinstance(value, dict):
        return value
    return _share(value["fraction"]) if "fraction" in value else Estimate(value["value"], value.get("error"))
