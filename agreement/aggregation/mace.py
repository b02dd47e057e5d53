"""MACE (Hovy, Berg-Kirkpatrick, Vaswani and Hovy 2013), by variational Bayes.

An annotator either knows the answer, or guesses from a distribution of their own.
"""

import numpy as np

from agreement.aggregation.candidates import Candidates, settle
from agreement.grouping import Cells, Floats, totals

KNOWING_PRIOR = 0.5
GUESSING_PRIOR = 10.0
ROUNDS = 50


def mace(candidates: Candidates) -> Floats:
    from scipy.special import digamma

    habits, habit = Cells.tally(candidates.ratings.annotator, candidates.answer)
    # h / (s ξ), for each annotator and label: the odds that a right answer was known rather than guessed.
    odds = np.ones(habits.count.size)

    def update(belief: Floats) -> Floats:
        knew = odds / (1 + odds) * totals(habit, belief.take(candidates.chosen))
        guessed = habits.count - knew
        guesses = habits.total(guessed)
        by_annotator = (
            digamma(KNOWING_PRIOR + habits.total(knew))
            - digamma(KNOWING_PRIOR + guesses)
            + digamma(GUESSING_PRIOR * len(candidates.classes) + guesses)
        )
        odds[:] = np.exp(by_annotator[habits.group] - digamma(GUESSING_PRIOR + guessed))
        support = totals(candidates.chosen, np.log1p(odds).take(habit), belief.size)
        return candidates.normalise(support, count_unlisted=True)

    return settle(update, candidates.vote_shares(), ROUNDS)
