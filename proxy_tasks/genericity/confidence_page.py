"""Agreement on each property, and whether surer answers agree more."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from agreement import Coefficient, Ratings, fleiss_kappa, reading
from proxy_tasks.analysis import Block, Cell, Chart, Finding, StudyData, Table, decimal
from proxy_tasks.charts import COLOURS, add_legend, new_figure
from proxy_tasks.questions import Question
from proxy_tasks.questions.judgement import CONFIDENCES

OVERALL = {"fleiss_kappa": "Fleiss' κ", "cohen_kappa": "Cohen's κ", "observed": "Observed agreement"}


class Level(NamedTuple):
    """Agreement among the answers that were given with at least some confidence."""

    kappa: Coefficient
    shared_items: int


def confidence_page(
    questions: Sequence[Question], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    if not data.report["answers"]:
        yield Finding("No answers to compare", "Agreement needs annotators' own answers, not only scores.")
        return
    reports = data.report["questions"]
    levels = data.remember("levels", lambda: {one.name: _by_confidence(one, data) for one in questions})
    defined = {name: found for name, found in levels.items() if found[0].kappa.value is not None}
    if not defined:
        reason = levels[questions[0].name][0].kappa.reason
        yield Finding("Agreement cannot be measured yet", f"{reason} It needs several people on an item.")
        return
    yield _summary(defined)
    yield _chart(defined)
    rows: list[list[Cell]] = [
        [name.capitalize(), *(Coefficient(**report[key]) for key in OVERALL), report["shared_items"]]
        for name, report in reports.items()
    ]
    cautions = dict.fromkeys(note for report in reports.values() for note in report["notes"])
    note = " ".join(["On yes or no, with 95% intervals.", *cautions])
    yield Table("Agreement overall", ["Property", *OVERALL.values(), "Items compared"], rows, note)
    rows = [
        [f"{least}, {words}", *(cell for found in levels.values() for cell in found[least])]
        for least, words in enumerate(CONFIDENCES)
    ]
    columns = ["At least", *(title for name in levels for title in (f"κ, {name}", "Items"))]
    note = "Fleiss' κ among the answers that are at least this confident, on the items that keep two or more."
    yield Table("Agreement by confidence", columns, rows, note)


def _by_confidence(question: Question, data: StudyData) -> list[Level]:
    answers = data.answers().to(question.columns)
    said, confidence = (np.array(answers.columns[name]) for name in question.columns)
    levels = []
    for least in range(len(CONFIDENCES)):
        sure = confidence >= least
        ratings = Ratings.from_columns(answers.items[sure], answers.annotators[sure], said[sure])
        levels.append(Level(fleiss_kappa(ratings), ratings.pairable.items.size))
    return levels


def _summary(levels: Mapping[str, Sequence[Level]]) -> Finding:
    overall = {name: found[0].kappa.value or 0 for name, found in levels.items()}
    best, figures = max(overall, key=lambda name: overall[name]), []
    for name, found in levels.items():
        surest = found[-1].kappa.value
        remark = "" if surest is None else f"{decimal(surest)} when {CONFIDENCES[-1]}"
        figures.append((f"κ, {name}", decimal(overall[name]), remark))
    text = (
        "Fleiss' κ is 0 at chance and 1 when all agree. "
        "If it rises with confidence, annotators know when they are guessing."
    )
    return Finding(f"Annotators agree most on {best}: {reading(overall[best])}", text, figures)


def _chart(levels: Mapping[str, Sequence[Level]]) -> Chart:
    figure, axes = new_figure(height=2.8)
    places, lines = np.arange(len(CONFIDENCES)), []
    for found, colour in zip(levels.values(), COLOURS, strict=False):
        value, low, high = np.array([(k.value, k.low, k.high) for k, _ in found], float).T
        axes.fill_between(places, low, high, color=colour, alpha=0.13, linewidth=0)
        lines += axes.plot(places, value, "o-", color=colour, markersize=4)
    axes.set(xticks=places, xlabel="Least confidence of the answers kept", ylabel="Fleiss' κ")
    axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    add_legend(figure, lines, list(levels))
    scale = f"Confidence runs from 0, {CONFIDENCES[0]}, to {places[-1]}, {CONFIDENCES[-1]}."
    return Chart("Agreement as unsure answers are left out", figure, f"{scale} Bands are 95% intervals.")
