"""Adaptive stopping: which items are worth one more answer."""

import numpy as np

from agreement.aggregation.blend import PRIOR_ANSWERS, one_coin
from agreement.aggregation.candidates import Candidates
from agreement.errors import DataError
from agreement.grouping import Bools, totals
from agreement.ratings import Ratings

# Chosen on the simulated crowds of benchmarks/stopping.py.
LEAST = 2
MOST = 7
THRESHOLD = 0.7


def unsettled(ratings: Ratings, least: int = LEAST, most: int = MOST, threshold: float = THRESHOLD) -> Bools:
    """For each of `ratings.items`, whether it wants one more answer.

    Between `least` and `most` answers, it does while no label's posterior reaches `threshold`.
    Annotators are judged on all the answers, so an answer to one item can settle or unsettle another.
    """
    check_setting(least, most, threshold)
    if not len(ratings):
        return np.zeros(0, bool)
    candidates = Candidates(ratings, {})
    answers = candidates.cells.size
    doubtful = (candidates.best(one_coin(candidates)) < threshold) | _rests_on_a_stranger(candidates)
    return (answers < least) | (doubtful & (answers < most))


def check_setting(least: int, most: int, threshold: float) -> None:
    if least < 1:
        raise DataError(f"The least number of answers must be 1 or more, not {least}.")
    if most < least:
        raise DataError(f"The most answers ({most}) cannot be fewer than the least ({least}).")
    if not 0 < threshold < 1:
        raise DataError(f"The threshold must be between 0 and 1, not {threshold}.")


def _rests_on_a_stranger(candidates: Candidates) -> Bools:
    """Items with a lone answer, by someone whose accuracy is still mostly the prior's.

    The prior alone would settle them, and then nobody would ever be compared with anybody.
    """
    ratings = candidates.ratings
    stranger = totals(ratings.annotator, candidates.checked) < PRIOR_ANSWERS
    return totals(ratings.item, stranger[ratings.annotator] & ~candidates.checked) > 0
