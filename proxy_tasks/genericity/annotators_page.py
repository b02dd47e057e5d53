"""What normalization corrects for: each annotator's lean toward yes and use of the confidence scale."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Controls,
    Finding,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    decimal,
    paginate,
)
from proxy_tasks.charts import COLOURS, HALF_WIDTH, INK, new_figure, stacked_shares
from proxy_tasks.questions import Question
from proxy_tasks.questions.judgement import CONFIDENCES

LEVELS = np.arange(len(CONFIDENCES))
LEVEL_COLOURS = ["#d1791b", "#ecc08c", "#b9c4c2", "#6fb8b2", "#0b7f78"]
STRONG_BIAS = 1.0
NARROW_USE = 0.9


@dataclass(frozen=True)
class Habits:
    """An entry for each annotator, on one property."""

    annotators: NDArray[np.int64]
    bias: NDArray[np.float64]
    yes: NDArray[np.int64]
    confidences: NDArray[np.int64]
    """How often they chose each level."""

    @property
    def answers(self) -> NDArray[np.int64]:
        return self.confidences.sum(axis=1)

    @property
    def top_level_share(self) -> NDArray[np.float64]:
        return self.confidences.max(axis=1) / self.answers


def annotators_page(
    questions: Sequence[Question], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    answered = {question.name: question for question in questions if data.details(question.name)}
    if not answered:
        yield Finding("No annotators to compare", "Bias needs annotators' own answers, not only scores.")
        return
    chosen = choose(parameters, "property", "Property", list(answered))
    habits = data.remember(("habits", chosen.value), lambda: _habits(answered[chosen.value], data))
    orders = {
        "strongest bias": -np.abs(habits.bias),
        "most answers": -habits.answers,
        "narrowest use of the scale": -habits.top_level_share,
    }
    order = choose(parameters, "order", "List first the", list(orders))
    page, links = paginate(parameters, habits.annotators.size)
    listed, every_name = np.lexsort((-habits.answers, orders[order.value]))[page], data.annotator_names()
    names = [every_name[annotator] for annotator in habits.annotators[listed].tolist()]
    yield _summary(chosen.value, habits, data)
    yield Controls([chosen, order])
    yield _bias_chart(habits, listed)
    use = stacked_shares(names, [str(level) for level in LEVELS], habits.confidences[listed], LEVEL_COLOURS)
    scale = f"The annotators listed below, from 0, {CONFIDENCES[0]}, to {LEVELS[-1]}, {CONFIDENCES[-1]}."
    yield Chart("Use of the confidence scale", use, scale, half=True)
    rows: list[list[Cell]] = [
        [name, int(levels.sum()), float(bias), *(Share(count / levels.sum()) for count in (yes, *levels))]
        for name, bias, yes, levels in zip(
            names, habits.bias[listed], habits.yes[listed], habits.confidences[listed], strict=True
        )
    ]
    columns = ["Annotator", "Answers", "Bias", "Says yes", *(f"Confidence {level}" for level in LEVELS)]
    note = f"{page.start + 1:,} to {page.start + len(rows):,} of {habits.annotators.size:,}."
    yield Table("Annotators", columns, rows, note, links)


def _habits(question: Question, data: StudyData) -> Habits:
    answers, fit = data.answers().to(question.columns), data.details(question.name)
    said, confidence = (np.array(answers.columns[name]) for name in question.columns)
    annotators, place = np.unique(answers.annotators, return_inverse=True)
    effects = dict(zip(fit["annotators"], fit["annotator_effects"], strict=True))
    # Someone who began after the last scoring has the model's prior, which is no bias.
    bias = np.array([effects.get(annotator, 0.0) for annotator in annotators.tolist()])
    levels = np.bincount(place * LEVELS.size + confidence, minlength=annotators.size * LEVELS.size)
    yes = np.bincount(place[said == "yes"], minlength=annotators.size)
    return Habits(annotators, bias, yes, levels.reshape(-1, LEVELS.size))


def _summary(name: str, habits: Habits, data: StudyData) -> Finding:
    people, strong = habits.annotators.size, int((np.abs(habits.bias) > STRONG_BIAS).sum())
    narrow, fit = int((habits.top_level_share >= NARROW_USE).sum()), data.details(name)
    text = (
        "Bias is how much more readily someone says yes than an average annotator would, in log odds; beyond "
        f"±{STRONG_BIAS:g} counts as strong here. The scores already correct for it, and for how each person "
        "uses the confidence scale."
    )
    if not data.report["questions"][name]["shared_items"]:
        text += " No item has two answers, so a bias may only reflect the items that someone was given."
    figures = [
        ("Spread of annotators", decimal(fit["annotator_sd"]), "standard deviation"),
        ("Spread of items", decimal(fit["item_sd"]), "standard deviation"),
        ("Keep to one confidence", f"{narrow:,}", f"in {NARROW_USE:.0%} or more of their answers"),
    ]
    return Finding(f"Strong bias on {name}: {strong:,} of {counted(people, 'annotator')}", text, figures)


def _bias_chart(habits: Habits, listed: NDArray[np.intp]) -> Chart:
    figure, axes = new_figure(height=max(2.6, 0.8 + 0.22 * listed.size), width=HALF_WIDTH)
    confidence = habits.confidences @ LEVELS / habits.answers
    sizes = 10 + 70 * np.sqrt(habits.answers / habits.answers.max())
    axes.scatter(habits.bias, confidence, sizes, color=COLOURS[-1], alpha=0.4, linewidths=0)
    axes.scatter(habits.bias[listed], confidence[listed], sizes[listed], color=COLOURS[2], linewidths=0)
    axes.axvline(0, color=INK, linewidth=0.6)
    reach = 1.1 * max(STRONG_BIAS, np.abs(habits.bias).max())
    axes.set(xlabel="Bias: to no on the left, to yes on the right", ylabel="Mean confidence")
    axes.set(xlim=(-reach, reach), ylim=(-0.2, LEVELS[-1] + 0.2), yticks=LEVELS)
    description = "Each dot is an annotator, larger with more answers. Those listed below are in blue."
    return Chart("Bias and confidence", figure, description, half=True)
