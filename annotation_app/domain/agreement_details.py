"""What the Agreement page shows beyond the report. A refresh stores as much as fits on a page."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings, alpha, confusion_matrix, label_name, pairwise_kappa
from agreement.cohen import LEAST_OVERLAP
from agreement.summary import FEW_ITEMS
from annotation_app.domain.tasks import task_of
from annotation_app.models import Answer, Study
from proxy_tasks.answers import Answers

LABELS_KEPT = 20
ANNOTATORS_KEPT = 60
# Comparing annotators takes a step for each two answers to the same item.
STEPS_IN_A_REFRESH, STEPS_IN_A_DOWNLOAD = 500_000, 5_000_000
MOST_PERIODS, LEAST_ITEMS_IN_A_PERIOD = 10, 20
TREND_RESAMPLES = 400


def compared(study: Study, answers: Answers) -> Answers:
    """Items in doubt get further answers in an adaptive study, which would drag its agreement down."""
    return answers.first(study.redundancy) if study.most_answers else answers


def of_study(study: Study, answers: Answers, summaries: Mapping[str, Any]) -> dict[str, Any]:
    """For each question that two people have answered about the same item."""
    found, answers = {}, compared(study, answers)
    for question in task_of(study).questions():
        summary = summaries[question.name]
        if summary["shared_items"]:
            given = answers.to(question.columns)
            ratings = question.ratings(given).pairable
            found[question.name] = {
                "confusion": confusion(ratings, LABELS_KEPT),
                "pairs": pairs(ratings, summary["level"], STEPS_IN_A_REFRESH, ANNOTATORS_KEPT),
                "annotators_in_download": _busiest(ratings, STEPS_IN_A_DOWNLOAD).size,
                "trend": _trend(ratings, given, summary["level"]),
            }
    return found


def answer_name(label: Any) -> str:
    return label_name(label) or "(none)"


def confusion(ratings: Ratings, most: int | None = None) -> dict[str, Any]:
    """The matrix of the most used labels, in their own order. `totals` counts both ends of a pair."""
    labels, table = confusion_matrix(ratings)
    totals = table.sum(axis=1) + table.diagonal()
    used = np.flatnonzero(totals)
    kept = np.sort(used[np.argsort(-totals[used], kind="stable")[:most]])
    return {
        "labels": [answer_name(labels[index]) for index in kept],
        "counts": table[np.ix_(kept, kept)].tolist(),
        "totals": totals[kept].tolist(),
        "used": int(np.count_nonzero(np.bincount(ratings.label))),
    }


def pairs(ratings: Ratings, level: str, steps: int, most: int | None = None) -> dict[str, Any]:
    """The annotators with the most answers, and (first, second, shared items, κ) for the pairs among them."""
    busiest = _busiest(ratings, steps)[:most]
    theirs = ratings.select(np.isin(ratings.annotator, busiest))
    weights = "quadratic" if level == "interval" else None
    found = pairwise_kappa(theirs, weights, least_overlap=LEAST_OVERLAP)
    return {
        "annotators": ratings.annotators[busiest].tolist(),
        "of": ratings.annotators.size,
        "weighted": bool(weights),
        "rows": [[*pair.annotators, pair.overlap, pair.kappa.value] for pair in found],
    }


def _busiest(ratings: Ratings, steps: int) -> NDArray[np.intp]:
    """Annotators from the busiest down, for as long as comparing them all takes no more than these steps."""
    order = np.argsort(-np.bincount(ratings.annotator), kind="stable")
    rank = np.argsort(order)[ratings.annotator]
    sizes = np.bincount(ratings.item)
    by_item = np.sort(ratings.item * order.size + rank) % order.size
    busier = np.arange(len(ratings)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # A few people with very many answers are quick to compare, and all there is to show.
    allowed = max(steps, len(ratings) * (order.size <= ANNOTATORS_KEPT))
    return order[: max(2, int((np.bincount(by_item, busier).cumsum() <= allowed).sum()))]


def _trend(ratings: Ratings, answers: Answers, level: str) -> dict[str, Any]:
    """α in equal runs of items, in the order in which they got their last answer."""
    level = "nominal" if level == "hierarchy" else level  # Only the question knows its hierarchy.
    items = ratings.items.size
    count = min(MOST_PERIODS, max(items // FEW_ITEMS, min(4, items // LEAST_ITEMS_IN_A_PERIOD)))
    if count < 2:
        return {"level": level, "periods": []}
    groups = answers.by_item()
    last = np.zeros(groups.items.size, np.intp)
    np.maximum.at(last, groups.index, np.arange(len(answers)))
    last = last[np.searchsorted(groups.items, ratings.items)]
    order = np.argsort(last)
    place = np.argsort(order)[ratings.item]
    periods = []
    for start, end in pairwise(np.linspace(0, order.size, count + 1).astype(int).tolist()):
        final = last[order[end - 1]]
        stored = Answer.objects.filter(item=answers.items[final], annotator=answers.annotators[final])
        ended = stored.filter(epoch=0).values_list("created", flat=True).first()
        within = ratings.select((start <= place) & (place < end))
        periods.append(
            {
                "items": end - start,
                "ended": ended and ended.isoformat(timespec="seconds"),
                "alpha": alpha(within, level, resamples=TREND_RESAMPLES).as_dict(),
            }
        )
    return {"level": level, "periods": periods}
