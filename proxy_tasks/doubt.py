"""How far each item's answers differ, and how much each of its labels needs a lead's eye."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.answers import Answers, Gold
from proxy_tasks.questions import Judgement, Question, Scale
from proxy_tasks.task import Task

Floats = NDArray[np.float64]
RANKING = ":"
"""Starts the names of the score table's columns that rank items. No question's name can."""
DISAGREEMENT, DOUBT, HAS_IMPORTED = f"{RANKING}disagreement", f"{RANKING}doubt:", f"{RANKING}imported:"
UNRESOLVED_DOUBT = 1
"""A doubt is below this for a label that the answers gave, and up to 1 more where they gave none."""


def rates_confidence(question: Question | None) -> bool:
    return isinstance(question, Scale) and "confidence" in question.name.split("_")


def disagreement(question: Question, given: Answers, items: NDArray[np.int64]) -> Floats:
    """From 0 to 1 for each of `items`: the share of its pairs of answers that differ, or a scale's spread."""
    found = np.zeros(len(items))
    if not len(given) or rates_confidence(question):
        return found
    if isinstance(question, Scale):
        groups, points = given.by_item(), np.array(given.columns[question.name], dtype=float)
        deviation = np.sqrt(groups.mean((points - groups.mean(points)[groups.index]) ** 2))
        found[np.searchsorted(items, groups.items)] = 2 * deviation / (question.maximum - question.minimum)
        return found
    ratings = question.ratings(given)
    votes = ratings.votes
    alike, sizes = votes.total(votes.count * (votes.count - 1)), votes.size
    pairs = sizes * (sizes - 1)
    found[np.searchsorted(items, ratings.items.astype(np.int64))] = (pairs - alike) / np.maximum(pairs, 1)
    return found


def ranking_columns(
    task: Task,
    items: NDArray[np.int64],
    golds: Mapping[str, Gold],
    disagreements: Mapping[str, Floats],
    concluded: Mapping[str, Gold],
    imported: Mapping[str, Sequence[int]],
) -> dict[str, NDArray[Any]]:
    """Each item's greatest disagreement, and each label's doubt: NaN where there is nothing to decide."""
    questions, none = {question.name: question for question in task.questions()}, np.zeros(len(items))
    # Few people may have answered an optional question, so it would outweigh the others.
    optional = {spec.name for spec in task.gold_specs() if not spec.required}
    weighed = [
        disagreements[name] for name, one in questions.items() if one.required and name not in optional
    ]
    columns = {DISAGREEMENT: np.max([none, *(weighed or disagreements.values())], axis=0).astype(np.float32)}
    # An item that only serves others, such as a second round, is left out of what the task concludes.
    auxiliary = np.zeros(len(items), bool)
    for spec in task.gold_specs():
        if spec.required and spec.name in concluded:
            auxiliary |= ~np.isin(items, concluded[spec.name].items)
    for name, _, required, _ in task.gold_specs():
        doubt = np.full(len(items), UNRESOLVED_DOUBT if required else np.nan, np.float32)
        if gold := golds.get(name):
            rows = np.searchsorted(items, gold.items)
            doubt[rows] = _doubt(name, questions.get(name), gold, disagreements.get(name, none)[rows])
        has_imported = np.isin(items, imported.get(name, ()))
        doubt[auxiliary | has_imported | rates_confidence(questions.get(name))] = np.nan
        columns |= {DOUBT + name: doubt, HAS_IMPORTED + name: has_imported}
    return columns


def _doubt(name: str, question: Question | None, gold: Gold, differing: Floats) -> Floats:
    if gold.confidence is not None:
        unsure = 1 - gold.confidence
    elif f"{name}_probability" in gold.columns:
        unsure = 1 - np.array(gold.columns[f"{name}_probability"], dtype=float)
    elif isinstance(question, Judgement):  # Its score is the log odds of a yes.
        unsure = 1 / (1 + np.exp(np.abs(gold.columns[name])))
    else:
        unsure = differing / 2
    if f"{name}_support" in gold.columns:  # A label that nobody gave is no better than even odds.
        unsure = np.where(np.array(gold.columns[f"{name}_support"]) == 0, np.maximum(unsure, 0.5), unsure)
    is_open = gold.is_open(name)
    doubt = np.clip(np.nan_to_num(unsure), 0, 0.99) + UNRESOLVED_DOUBT * is_open
    return np.where((gold.unanimous & ~is_open) | gold.adjudicated, np.nan, doubt)
