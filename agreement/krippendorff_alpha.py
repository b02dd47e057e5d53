"""Krippendorff's α = 1 − (n − 1) Σ_items [Σ_pairs δ / (m − 1)] / Σ n_c n_k δ(c, k)."""

from typing import Any

import numpy as np

from agreement.bootstrap import RESAMPLES, Bootstrap, estimate
from agreement.coefficient import ONE_CATEGORY, Coefficient, no_chance_model
from agreement.distances import Distance
from agreement.grouping import Cells, Floats, share, totals
from agreement.levels import for_level
from agreement.ratings import Ratings
from agreement.set_distances import Hierarchy

# The krippendorff package builds several arrays of items × labels × labels entries.
MOST_PACKAGE_ENTRIES = 2_000_000

# Past this many annotators × answers, ordinal α without each annotator keeps everyone's mid-ranks.
MOST_RERANKED = 20_000_000


def alpha(
    ratings: Ratings,
    level: str = "nominal",
    *,
    hierarchy: Hierarchy | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Coefficient:
    """Alpha at a level in `LEVELS`. The level "hierarchy" needs a mapping of each label to its parent."""
    distance = for_level(ratings.pairable, level, hierarchy)
    if reason := no_chance_model(ratings):
        return Coefficient.undefined(reason)
    votes = ratings.pairable.votes
    bootstrap = Bootstrap(votes.groups, resamples, seed)
    observed = bootstrap.total(distance.within(votes) / (votes.size - 1))
    values = _alpha(bootstrap.total(votes.size), observed, bootstrap.chance_disagreement(votes, distance))
    if np.isnan(values[0]):
        return Coefficient.undefined(ONE_CATEGORY)
    labels = len(ratings.pairable.labels)
    if level in ("ratio", "masi", "hierarchy") and votes.groups * labels**2 <= MOST_PACKAGE_ENTRIES:
        values[0] = _from_package(votes, labels, distance)
    return estimate(values)


def alpha_without_each(
    ratings: Ratings, level: str = "nominal", *, hierarchy: Hierarchy | None = None
) -> dict[Any, Coefficient]:
    """For each annotator who shares an item, alpha among the others. A rise marks someone who differs."""
    shared = ratings.pairable
    distance = for_level(shared, level, hierarchy)
    if not len(shared):
        return {}
    if level == "ordinal" and shared.annotators.size * len(shared) <= MOST_RERANKED:
        others = (shared.select(shared.annotator != left_out) for left_out in range(shared.annotators.size))
        values = np.array([alpha(rest, level, resamples=0).value for rest in others], float)
    else:
        values = _subtract_each_annotator(shared, distance)
    undefined = Coefficient.undefined("The others share no item, or use only one category where they do.")
    return {
        annotator: undefined if np.isnan(value) else Coefficient(value)
        for annotator, value in zip(shared.annotators.tolist(), values.tolist(), strict=True)
    }


def _alpha(pairable: Floats, observed: Floats, chance: Floats) -> Floats:
    return 1 - (pairable - 1) * share(observed, chance)


def _from_package(votes: Cells, labels: int, distance: Distance) -> float:
    """Where α needs a table of distances, the value comes from the implementation that people cite."""
    import krippendorff

    counts = np.zeros((votes.groups, labels), np.int64)
    counts[votes.group, votes.label] = votes.count
    metric: Any = lambda first, second, **_: distance(first, second)  # noqa: E731
    return float(
        krippendorff.alpha(value_counts=counts, value_domain=np.arange(labels), level_of_measurement=metric)
    )


def _subtract_each_annotator(shared: Ratings, distance: Distance) -> Floats:
    """All annotators in one pass, by taking each one's part out of the sums."""
    votes, cell = Cells.tally(shared.item, shared.label)
    own = distance.to_group(votes)[cell]
    by_item = totals(shared.item, own)
    whole, size = by_item[shared.item], votes.size[shared.item]
    change = share(whole - 2 * own, size - 2, 0) - whole / (size - 1)
    observed = (by_item / (votes.size - 1)).sum() + totals(shared.annotator, change)

    # Taking one of an item's two answers away leaves the other unpairable, so that goes too.
    couples = np.flatnonzero(size == 2)
    partners = couples.reshape(-1, 2)[:, ::-1].ravel()
    gone, _ = Cells.tally(
        np.concatenate([shared.annotator, shared.annotator[couples]]),
        np.concatenate([shared.label, shared.label[partners]]),
    )
    pooled, _ = Cells.tally(np.zeros_like(shared.label), shared.label)
    to_all, place = distance.to_group(pooled), np.searchsorted(pooled.label, gone.label)
    chance = pooled.count @ to_all - 2 * gone.total(gone.count * to_all[place]) + distance.within(gone)
    labels_left = pooled.label.size - gone.total((gone.count == pooled.count[place]).astype(float))
    return _alpha(len(shared) - gone.size, np.maximum(observed, 0), np.where(labels_left > 1, chance, 0))
