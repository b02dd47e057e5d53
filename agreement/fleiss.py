"""Coefficients built on the share of agreeing pairs within an item.

Each item with two or more answers counts once, however many it has (Gwet 2014). With equal
numbers of answers these are the textbook formulas.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agreement.bootstrap import RESAMPLES, Bootstrap, estimate
from agreement.coefficient import ONE_CATEGORY, Coefficient, no_chance_model, nothing_to_compare
from agreement.distances import Nominal
from agreement.grouping import Cells, Floats, Ints, share
from agreement.ratings import Ratings

MOST_LABELS_LISTED = 500


@dataclass(frozen=True)
class LabelAgreement:
    fleiss_kappa: Coefficient
    count: int

    def as_dict(self) -> dict[str, Any]:
        return {"fleiss_kappa": self.fleiss_kappa.as_dict(), "count": self.count}


def observed_agreement(ratings: Ratings, *, resamples: int = RESAMPLES, seed: int = 0) -> Coefficient:
    """The chance that two answers to the same item are the same."""
    return _measure(ratings, nothing_to_compare(ratings), lambda differ, _: 1 - differ, resamples, seed)


def fleiss_kappa(ratings: Ratings, *, resamples: int = RESAMPLES, seed: int = 0) -> Coefficient:
    """Chance agreement is Σ p_k², from everyone's label shares p."""
    return _measure(
        ratings, no_chance_model(ratings), lambda differ, spread: 1 - share(differ, spread), resamples, seed
    )


def gwet_ac1(ratings: Ratings, *, resamples: int = RESAMPLES, seed: int = 0) -> Coefficient:
    """Chance agreement is Σ p_k (1 − p_k) / (K − 1), which stays small when one label dominates."""
    others = len(ratings.labels) - 1
    reason = nothing_to_compare(ratings) or (None if others else ONE_CATEGORY)
    return _measure(
        ratings, reason, lambda differ, spread: 1 - differ / (1 - spread / others), resamples, seed
    )


def _measure(
    ratings: Ratings,
    reason: str | None,
    formula: Callable[[Floats, Floats], Floats],
    resamples: int,
    seed: int,
) -> Coefficient:
    """Applies `formula` to the chance that two answers differ: within an item, and across all items."""
    if reason:
        return Coefficient.undefined(reason)
    votes = ratings.pairable.votes
    bootstrap = Bootstrap(votes.groups, resamples, seed)
    differ = bootstrap.mean(Nominal().within(votes) / (votes.size * (votes.size - 1)))
    shares = replace(votes, count=votes.count / votes.size[votes.group])
    spread = bootstrap.chance_disagreement(shares, Nominal()) / bootstrap.total(shares.size) ** 2
    return estimate(formula(differ, spread))


def per_label(ratings: Ratings, *, resamples: int = RESAMPLES, seed: int = 0) -> dict[Any, LabelAgreement]:
    """Fleiss' κ of each label against the rest; for label sets, of each member being chosen or not."""
    votes = ratings.member_votes()
    counts = np.bincount(votes.label, votes.count, len(ratings.members)).astype(np.int64)
    listed = most_used(counts)
    if reason := nothing_to_compare(ratings):
        kappas = [Coefficient.undefined(reason)] * listed.size
    else:
        bootstrap = Bootstrap(ratings.pairable.items.size, resamples, seed)
        kappas = _against_the_rest(votes, ratings.votes.size, listed, bootstrap)
    return {
        ratings.members[index]: LabelAgreement(kappa, int(counts[index]))
        for index, kappa in zip(listed, kappas, strict=True)
    }


def most_used(counts: Ints) -> Ints:
    """The indices of the labels worth listing, in their own order."""
    return np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS_LISTED])


def _against_the_rest(votes: Cells, answers: Floats, listed: Ints, bootstrap: Bootstrap) -> list[Coefficient]:
    kept = np.isin(votes.label, listed) & (answers[votes.group] > 1)
    item = (np.cumsum(answers > 1) - 1)[votes.group[kept]]
    column = np.searchsorted(listed, votes.label[kept])
    chosen, size = votes.count[kept], answers[votes.group[kept]]
    items = bootstrap.total(np.ones(bootstrap.block.size))[:, None]
    used = bootstrap.table(item, column, chosen / size, listed.size)
    split = bootstrap.table(item, column, chosen * (size - chosen) / (size * (size - 1)), listed.size)
    kappas = 1 - share(split, used * (1 - used / items))
    never = Coefficient.undefined("Nobody chose this label on an item with two or more answers.")
    always = Coefficient.undefined("Every answer to an item with two or more has this label.")
    return [
        estimate(values) if np.isfinite(values[0]) else always if use else never
        for values, use in zip(kappas.T, used[0], strict=True)
    ]
