"""All the coefficients for one question, with the cautions that belong beside them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from agreement.bootstrap import RESAMPLES
from agreement.coefficient import Coefficient
from agreement.cohen import THIN_OVERLAP, mean_kappa, weighting
from agreement.columns import label_name
from agreement.confusion import Confusion, most_confused
from agreement.distances import Distance, Nominal
from agreement.fleiss import (
    MOST_LABELS_LISTED,
    LabelAgreement,
    fleiss_kappa,
    gwet_ac1,
    observed_agreement,
    per_label,
)
from agreement.krippendorff_alpha import alpha
from agreement.levels import for_level
from agreement.ratings import Ratings
from agreement.set_distances import Hierarchy

FEW_ITEMS = 50
SKEWED_SHARE = 0.8
FEW_USES = 10
FEW_MINORITY_ANSWERS = 50

# Pairs of answers grow with the square of an item's answers. Past this many, Cohen's κ samples the pairs.
MOST_PAIRS = 3_000_000


@dataclass(frozen=True)
class Summary:
    level: str
    items: int
    annotators: int
    answers: int
    shared_items: int
    alpha: Coefficient
    fleiss_kappa: Coefficient
    cohen_kappa: Coefficient
    weighted_kappa: Coefficient | None
    """Cohen's κ with linear weights for ordinal data and quadratic weights for interval data."""
    observed: Coefficient
    gwet_ac1: Coefficient
    per_label: dict[Any, LabelAgreement]
    confused: list[Confusion]
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON. `weighted_kappa` is there only at the levels that have one."""
        present = {name: value for name, value in vars(self).items() if value is not None}
        return {
            **{name: v.as_dict() if isinstance(v, Coefficient) else v for name, v in present.items()},
            "per_label": {label_name(label): found.as_dict() for label, found in self.per_label.items()},
            "confused": [confusion.as_dict() for confusion in self.confused],
        }


def summarize(
    ratings: Ratings,
    level: str = "nominal",
    *,
    hierarchy: Hierarchy | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Summary:
    """`level` decides α and the weighted κ. The other coefficients count only exact matches."""
    answers = ratings.pairable.votes.size
    teams = math.ceil((answers * (answers - 1)).sum() / 2 / MOST_PAIRS) or 1
    teams = min(teams, max(1, ratings.pairable.annotators.size // 2))
    cohen = mean_kappa(ratings, Nominal(), teams, resamples, seed)
    weights = _kappa_weights(ratings.pairable, level)
    return Summary(
        level=level,
        items=ratings.items.size,
        annotators=ratings.annotators.size,
        answers=len(ratings),
        shared_items=answers.size,
        alpha=alpha(ratings, level, hierarchy=hierarchy, resamples=resamples, seed=seed),
        fleiss_kappa=fleiss_kappa(ratings, resamples=resamples, seed=seed),
        cohen_kappa=cohen.coefficient,
        weighted_kappa=mean_kappa(ratings, weights, teams, resamples, seed).coefficient if weights else None,
        observed=observed_agreement(ratings, resamples=resamples, seed=seed),
        gwet_ac1=gwet_ac1(ratings, resamples=resamples, seed=seed),
        per_label=per_label(ratings, resamples=resamples, seed=seed),
        confused=most_confused(ratings),
        notes=[
            *_sample_notes(ratings),
            *_label_notes(ratings, level),
            *_cohen_notes(cohen.thin_share, teams),
        ],
    )


def _kappa_weights(ratings: Ratings, level: str) -> Distance | None:
    if level == "interval":
        return for_level(ratings, level)  # α's own distance, so that both read the same scale
    return weighting(ratings, "linear") if level == "ordinal" else None


def _sample_notes(ratings: Ratings) -> Iterator[str]:
    shared = ratings.pairable.items.size
    if not shared:
        return
    if shared == 1:
        yield (
            "Small sample: only 1 item has two or more answers. On one item α is 0 however the answers "
            "differ, Fleiss' κ depends only on their number, and the intervals mean nothing."
        )
    elif shared < FEW_ITEMS:
        yield (
            f"Small sample: only {shared} items have two or more answers, "
            "so the intervals are likely too narrow."
        )
    if ratings.pairable.votes.count.size == shared:
        yield "Nobody disagreed, so the intervals have no width. More items could still show disagreement."
    if shared < ratings.items.size / 2:
        yield f"Agreement rests on the {shared:,} of {ratings.items.size:,} items with two or more answers."


def _label_notes(ratings: Ratings, level: str) -> Iterator[str]:
    shared = ratings.pairable
    if not len(shared):
        return
    counts = np.bincount(shared.label)
    top, others = int(counts.argmax()), len(shared) - int(counts.max())
    if others and counts[top] >= SKEWED_SHARE * len(shared):
        name = label_name(shared.labels[top])
        yield (
            f"Skewed labels: {name!r} is {counts[top]:,} of {len(shared):,} answers. "
            "Chance agreement is then high, and κ and α can be low although people mostly agree: "
            "read them beside observed agreement and AC1."
        )
        if others < FEW_MINORITY_ANSWERS and shared.items.size >= FEW_ITEMS:
            yield "With so few answers under the other labels, the intervals are likely too narrow."
    rare = int(((counts > 0) & (counts < FEW_USES)).sum())
    if rare and level in ("nominal", "ordinal", "hierarchy") and shared.items.size >= FEW_ITEMS:
        have = "1 label has" if rare == 1 else f"{rare:,} labels have"
        yield f"Rare labels: {have} fewer than {FEW_USES} answers, too few for a κ of their own to mean much."
    if level != "nominal":
        yield "Unlike α, the unweighted κs, AC1 and observed agreement count only exact matches."
    if len(ratings.members) > MOST_LABELS_LISTED:
        yield f"Only the {MOST_LABELS_LISTED} most used of {len(ratings.members):,} labels are listed."


def _cohen_notes(thin_share: float, teams: int) -> Iterator[str]:
    if thin_share > 0.5:
        yield (
            f"Cohen's κ comes mostly from pairs of annotators who share fewer than {THIN_OVERLAP} items, "
            "which biases it toward 0. Prefer α."
        )
    if teams > 1:
        yield f"Cohen's κ is estimated from a random 1 in {teams:,} of the pairs of annotators."
