"""MACE (Hovy, Berg-Kirkpatrick, Vaswani and Hovy 2013), by variational Bayes.

An annotator either knows the answer, or guesses from a distribution of their own.
"""

import numpy as np

from agreement.aggregation.candidates import Candidates
from agreement.grouping import Cells, Floats

KNOWING_PRIOR = 0.5
GUESSING_PRIOR = 10.0
ITERATIONS = 50
TOLERANCE = 1e-4


def mace(candidates: Candidates) -> Floats:
    from scipy.special import digamma

    habits, habit = Cells.tally(candidates.ratings.annotator, candidates.answer)
    belief = candidates.vote_shares()
    knew_if_right = np.full(habits.count.size, 0.5)
    for _ in range(ITERATIONS):
        knew = knew_if_right * np.bincount(habit, belief[candidates.chosen])
        guessed = habits.count - knew
        guesses = habits.total(guessed)
        by_annotator = (
            digamma(KNOWING_PRIOR + habits.total(knew))
            - digamma(KNOWING_PRIOR + guesses)
            + digamma(GUESSING_PRIOR * len(candidates.classes) + guesses)
        )
        # h / (s ξ): the odds that a right answer was known rather than guessed.
        odds = np.exp(by_annotator[habits.group] - digamma(GUESSING_PRIOR + guessed))
        knew_if_right = odds / (1 + odds)
        support = np.bincount(candidates.chosen, np.log1p(odds)[habit], belief.size)
        previous, belief = belief, candidates.normalise(support, count_unlisted=True)
        if np.abs(belief - previous).max() < TOLERANCE:
            break
    return belief
