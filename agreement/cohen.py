"""Cohen's κ for each pair of annotators, on the items that both answered, and its mean by overlap."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agreement.bootstrap import RESAMPLES, Bootstrap, estimate
from agreement.coefficient import Coefficient, no_chance_model
from agreement.distances import Absolute, Distance, Nominal, Squared
from agreement.errors import DataError
from agreement.grouping import Cells, Floats, Ints, batches, compact, followers, pair_up, share
from agreement.levels import ranks
from agreement.ratings import Ratings

# On one item κ is 0 if the two differ and undefined if they agree, so it could only pull a mean to 0.
LEAST_OVERLAP = 2
THIN_OVERLAP = 10

TOO_LITTLE_OVERLAP = "No two annotators share two or more items and use more than one category on them."


@dataclass(frozen=True)
class PairAgreement:
    annotators: tuple[Any, Any]
    overlap: int
    kappa: Coefficient

    def as_dict(self) -> dict[str, Any]:
        return {"annotators": list(self.annotators), "overlap": self.overlap, "kappa": self.kappa.as_dict()}


@dataclass(frozen=True)
class MeanKappa:
    coefficient: Coefficient
    thin_share: float = 0.0
    """How much of the mean comes from pairs who share fewer than THIN_OVERLAP items."""


def cohen_kappa(
    ratings: Ratings, weights: str | None = None, *, resamples: int = RESAMPLES, seed: int = 0
) -> Coefficient:
    """The mean κ of all pairs, each weighted by its overlap. `weights` is None, "linear" or "quadratic"."""
    return mean_kappa(ratings, weighting(ratings.pairable, weights), 1, resamples, seed).coefficient


def pairwise_kappa(
    ratings: Ratings, weights: str | None = None, *, least_overlap: int = 1, resamples: int = 0, seed: int = 0
) -> list[PairAgreement]:
    """Every pair of annotators who share `least_overlap` items. Give `resamples` to get intervals."""
    shared, found = ratings.pairable, []
    names = shared.annotators.tolist()
    for pairs in _all_pairs(shared, weighting(shared, weights)):
        for pair in np.flatnonzero(pairs.overlap >= least_overlap).tolist():
            first, second = divmod(int(pairs.key[pair]), len(names))
            overlap, value = int(pairs.overlap[pair]), float(pairs.kappa[pair])
            if overlap < LEAST_OVERLAP:
                kappa = Coefficient.undefined("They share only one item.")
            elif np.isnan(value):
                kappa = Coefficient.undefined("They use only one category on the items that they share.")
            elif resamples:
                both = shared.select(np.isin(shared.annotator, [first, second]))
                kappa = cohen_kappa(both, weights, resamples=resamples, seed=seed)
            else:
                kappa = Coefficient(value)
            found.append(PairAgreement((names[first], names[second]), overlap, kappa))
    return found


def mean_kappa(ratings: Ratings, distance: Distance, teams: int, resamples: int, seed: int) -> MeanKappa:
    """With several `teams`, annotators are dealt into them at random and only team-mates are compared.

    Recomputing every pair in every resample would cost a thousand times the value. So each item's effect
    on the mean is found by leaving it out (the jackknife), and those effects are resampled.
    """
    shared = ratings.pairable
    if reason := no_chance_model(ratings):
        return MeanKappa(Coefficient.undefined(reason))
    weighted_sum = weight = thin = 0.0
    sum_effect, weight_effect = np.zeros((2, shared.items.size))
    for pairs in _all_pairs(shared, distance, teams, seed):
        counted, part = _contribution(pairs.overlap, pairs.kappa)
        counted_without, part_without = _contribution(
            pairs.overlap[pairs.pair] - 1, pairs.kappa_without_item()
        )
        weighted_sum, weight = weighted_sum + part.sum(), weight + counted.sum()
        thin += counted[counted < THIN_OVERLAP].sum()
        sum_effect += np.bincount(pairs.item, part[pairs.pair] - part_without, shared.items.size)
        weight_effect += np.bincount(pairs.item, counted[pairs.pair] - counted_without, shared.items.size)
    if not weight:
        return MeanKappa(Coefficient.undefined(TOO_LITTLE_OVERLAP))
    value = weighted_sum / weight
    effect = (sum_effect - value * weight_effect) / weight
    shift = Bootstrap(effect.size, resamples, seed).total(effect - effect.mean())
    return MeanKappa(estimate(np.clip(value + (shift - shift[0]), -1, 1)), thin / weight)


def _contribution(overlap: Floats, kappa: Floats) -> tuple[Floats, Floats]:
    defined = np.isfinite(kappa) & (overlap >= LEAST_OVERLAP)
    return np.where(defined, overlap, 0), np.where(defined, overlap * kappa, 0)


def weighting(ratings: Ratings, weights: str | None) -> Distance:
    if weights is None:
        return Nominal()
    if weights not in ("linear", "quadratic"):
        raise DataError(f"Unknown weights {weights!r}. Choose linear or quadratic.")
    return Absolute(ranks(ratings)) if weights == "linear" else Squared(ranks(ratings))


class _Pairs:
    """κ = 1 − n Σ_items δ(first's, second's) / Σ_items Σ_items δ(first's, second's), for many pairs at once.

    `left` and `right` are rows of `ratings` that answer the same item.
    For each such meeting: its `item`, its `pair`, how far `apart` they are, and its `chance_part`.
    For each pair: its `key` (first × annotators + second), `overlap`, the two sums, and `kappa`.
    """

    def __init__(self, ratings: Ratings, left: Ints, right: Ints, distance: Distance) -> None:
        self.item = ratings.item[left]
        self.key, self.pair = compact(
            ratings.annotator[left] * ratings.annotators.size + ratings.annotator[right]
        )
        labels = ratings.label[left], ratings.label[right]
        cells, cell = Cells.tally(np.tile(self.pair, 2), np.concatenate(labels))
        firsts, seconds = np.split(cell, 2)

        def distance_to_all(own: Ints, others: Ints) -> Floats:
            count = np.bincount(others, minlength=cells.count.size).astype(float)
            return distance.to_group(replace(cells, count=count))[own]

        self.apart = distance(*labels)
        from_first = distance_to_all(firsts, seconds)
        self.chance_part = from_first + distance_to_all(seconds, firsts) - self.apart
        self.overlap = cells.size / 2
        self.observed = np.bincount(self.pair, self.apart)
        self.chance = np.bincount(self.pair, from_first)
        self.kappa = 1 - self.overlap * share(self.observed, self.chance)

    def kappa_without_item(self) -> Floats:
        whole = self.chance[self.pair]
        chance = whole - self.chance_part
        chance[chance < 1e-12 * whole] = 0
        return 1 - (self.overlap[self.pair] - 1) * share(self.observed[self.pair] - self.apart, chance)


def _all_pairs(ratings: Ratings, distance: Distance, teams: int = 1, seed: int = 0) -> Iterator[_Pairs]:
    """In batches by the pair's first annotator, so that a pair is never split and memory stays flat."""
    team = np.random.default_rng(seed).permutation(ratings.annotators.size) % teams
    meeting = ratings.item * teams + team[ratings.annotator]
    row = np.argsort(meeting, kind="stable")
    later, annotator = followers(meeting[row]), ratings.annotator[row]
    if not later.any():
        return
    for batch in batches(np.bincount(annotator, later).astype(np.int64)):
        left, right = pair_up(np.flatnonzero((annotator >= batch[0]) & (annotator <= batch[-1])), later)
        if left.size:
            yield _Pairs(ratings, row[left], row[right], distance)
