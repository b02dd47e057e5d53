"""The default: the average of two models that go wrong in different ways.

One accuracy for each annotator is hard to mislead, but blind to bias. Confusion matrices see bias, but
can take a shared mistake for a class. Both judge an annotator only by their other items, so that
nobody vouches for their own answer, and both choose only among the labels that somebody gave.
"""

import numpy as np

from agreement.aggregation.candidates import MOST_LINKS, Candidates, settle
from agreement.aggregation.confusion_entries import ConfusionEntries
from agreement.grouping import Floats, totals

ROUNDS = 30

# Each annotator starts with this many imagined answers at everyone's accuracy, and everyone at 80%.
PRIOR_ANSWERS = 5
PRIOR_ACCURACY = 0.8

# Someone at or below chance counts for almost nothing, but never against their own answer.
LEAST_WEIGHT = 0.01

# Over a half, so that where both models are certain and differ, the one that contains the other decides.
CONFUSION_SHARE = 0.6

# The prior where people differ no more than chance would make them. Any large number does the same.
MOST_PRIOR_ANSWERS = 1000


def one_coin(candidates: Candidates) -> Floats:
    """A vote weighted by log(a (K − 1) / (1 − a)), for an annotator of accuracy a among K classes."""
    annotator, checked = candidates.ratings.annotator, candidates.checked.astype(float)
    other_answers = totals(annotator, checked)[annotator] - checked + PRIOR_ANSWERS
    wrong_classes = max(len(candidates.classes) - 1, 1)

    def update(belief: Floats) -> Floats:
        hit = belief.take(candidates.chosen) * checked
        by_annotator = totals(annotator, hit)
        prior_hits = PRIOR_ANSWERS * _pooled_accuracy(by_annotator.sum(), checked.sum())
        other_hits = (by_annotator + prior_hits).take(annotator) - hit
        weight = np.maximum(np.log(wrong_classes * other_hits / (other_answers - other_hits)), LEAST_WEIGHT)
        return candidates.normalise(totals(candidates.chosen, weight, belief.size), count_unlisted=True)

    return settle(update, candidates.vote_shares(), ROUNDS)


def blend(candidates: Candidates) -> Floats:
    simple = one_coin(candidates)
    # The chance that everyone is wrong is the simple model's: the other has no place for it.
    somebody_right = candidates.cells.total(simple)[candidates.item]
    detailed = somebody_right * _shrunk_confusion(candidates, simple)
    return CONFUSION_SHARE * detailed + (1 - CONFUSION_SHARE) * simple


def can_blend(candidates: Candidates) -> bool:
    """False only with many answers to each item in a large study, where a weighted vote loses little."""
    return bool(candidates.cells.size @ candidates.width <= MOST_LINKS)


def _pooled_accuracy(hits: float, answers: float) -> float:
    return (hits + PRIOR_ANSWERS * PRIOR_ACCURACY) / (answers + PRIOR_ANSWERS)


def _alikeness(links: ConfusionEntries, belief: Floats) -> float:
    """How many answers everyone's accuracy is worth as a prior for one row of a confusion matrix.

    This is the beta-binomial's moment estimate. If the rows' true accuracies have the mean g and the
    variance ρ g (1 − g), the prior is worth 1 / ρ − 1 answers. A row counts each answer by the belief q in
    its class, so with n = Σ q its hits vary about n g by g (1 − g) (Σ q² + ρ (n² − Σ q²)).
    """
    row, q = links.row.take(links.entry), belief.take(links.candidate)
    answers, by_chance = totals(row, q), totals(row, q**2)
    hits = totals(row, q * links.on_diagonal.take(links.entry))
    pooled = (hits.sum() + 1) / (answers.sum() + 2)
    weight = 1 / (answers + 1)  # so that the busiest annotator does not decide alone
    excess = weight @ ((hits - answers * pooled) ** 2 / (pooled * (1 - pooled)) - by_chance)
    if excess <= 0:
        return MOST_PRIOR_ANSWERS
    return float(min(weight @ (answers**2 - by_chance) / excess - 1, MOST_PRIOR_ANSWERS))


def _shrunk_confusion(candidates: Candidates, first_guess: Floats) -> Floats:
    """Dawid-Skene, with each row drawn toward the annotator's accuracy, and that toward everyone's.

    The pull grows where people look alike. Otherwise the noise in each one's matrix would be taken for
    skill, and over many answers to an item it would outweigh the votes.
    """
    if candidates.width.max() == 1:
        return candidates.vote_shares()
    links = ConfusionEntries(candidates, np.flatnonzero(candidates.checked))
    annotator = links.annotator[links.row]
    answers = totals(candidates.ratings.annotator, candidates.checked)
    classes = len(candidates.classes)
    alikeness = _alikeness(links, first_guess)
    accuracy_prior = max(PRIOR_ANSWERS, alikeness)
    row_prior = max(classes + 3, alikeness)  # at least Dawid-Skene's usual 4 on the diagonal and 1 elsewhere
    class_prior = totals(candidates.label, candidates.vote_shares()) + 1

    def update(belief: Floats) -> Floats:
        own = belief.take(links.candidate)
        counts = totals(links.entry, own)
        hits = totals(annotator, counts * links.on_diagonal, answers.size)
        prior_hits = accuracy_prior * _pooled_accuracy(hits.sum(), answers.sum())
        accuracy = ((hits + prior_hits) / (answers + accuracy_prior))[annotator]
        prior = row_prior * np.where(links.on_diagonal, accuracy, (1 - accuracy) / (classes - 1))
        # The chance of each answer given each candidate, without the item itself: entry / row total.
        chance = (prior + counts).take(links.entry) - own
        chance /= (row_prior + totals(links.row, counts))[links.row].take(links.entry) - own
        log_odds = totals(links.candidate, np.log(chance, out=chance), belief.size)
        shares = class_prior + totals(candidates.label, belief)
        return candidates.normalise(log_odds + np.log(shares).take(candidates.label))

    return settle(update, candidates.vote_shares(), ROUNDS)
