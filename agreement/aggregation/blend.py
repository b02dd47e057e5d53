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


def one_coin(candidates: Candidates) -> Floats:
    """A vote weighted by log(a (K − 1) / (1 − a)), for an annotator of accuracy a among K classes."""
    annotator, checked = candidates.ratings.annotator, candidates.checked.astype(float)
    other_answers = totals(annotator, checked)[annotator] - checked + PRIOR_ANSWERS
    wrong_classes = max(len(candidates.classes) - 1, 1)

    def update(belief: Floats) -> Floats:
        hit = belief.take(candidates.chosen) * checked
        by_annotator = totals(annotator, hit)
        other_hits = (by_annotator + _prior_hits(by_annotator, checked.sum())).take(annotator) - hit
        weight = np.maximum(np.log(wrong_classes * other_hits / (other_answers - other_hits)), LEAST_WEIGHT)
        return candidates.normalise(totals(candidates.chosen, weight, belief.size), count_unlisted=True)

    return settle(update, candidates.vote_shares(), ROUNDS)


def blend(candidates: Candidates) -> Floats:
    simple = one_coin(candidates)
    # The chance that everyone is wrong is the simple model's: the other has no place for it.
    somebody_right = candidates.cells.total(simple)[candidates.item]
    return CONFUSION_SHARE * somebody_right * _shrunk_confusion(candidates) + (1 - CONFUSION_SHARE) * simple


def can_blend(candidates: Candidates) -> bool:
    """False only with many answers to each item in a large study, where a weighted vote loses little."""
    return bool(candidates.cells.size @ candidates.width <= MOST_LINKS)


def _prior_hits(hits: Floats, answers: float) -> float:
    return PRIOR_ANSWERS * (hits.sum() + PRIOR_ANSWERS * PRIOR_ACCURACY) / (answers + PRIOR_ANSWERS)


def _shrunk_confusion(candidates: Candidates) -> Floats:
    """Dawid-Skene, with each confusion row drawn toward the annotator's overall accuracy."""
    if candidates.width.max() == 1:
        return candidates.vote_shares()
    links = ConfusionEntries(candidates, np.flatnonzero(candidates.checked))
    annotator = links.annotator[links.row]
    answers = totals(candidates.ratings.annotator, candidates.checked)
    classes = len(candidates.classes)
    row_prior = classes + 3  # as strong as Dawid-Skene's usual 4 on the diagonal and 1 elsewhere
    class_prior = totals(candidates.label, candidates.vote_shares()) + 1

    def update(belief: Floats) -> Floats:
        own = belief.take(links.candidate)
        counts = totals(links.entry, own)
        hits = totals(annotator, counts * links.on_diagonal, answers.size)
        accuracy = ((hits + _prior_hits(hits, answers.sum())) / (answers + PRIOR_ANSWERS))[annotator]
        prior = row_prior * np.where(links.on_diagonal, accuracy, (1 - accuracy) / (classes - 1))
        chance = (prior + counts).take(links.entry)
        chance -= own
        own -= (row_prior + totals(links.row, counts))[links.row].take(links.entry)
        chance /= np.negative(own, out=own)
        log_odds = totals(links.candidate, np.log(chance, out=chance), belief.size)
        shares = class_prior + totals(candidates.label, belief)
        return candidates.normalise(log_odds + np.log(shares).take(candidates.label))

    return settle(update, candidates.vote_shares(), ROUNDS)
