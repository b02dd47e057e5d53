"""How each annotator compares with the others who answered the same items."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agreement.grouping import Floats, Ints
from agreement.ratings import Ratings


class Conduct(NamedTuple):
    """Each array is aligned with `ratings.annotators`, and covers the items that others answered too.

    compared   how many such items there are. Without any, the other figures are 0
    agreement  the share of others who gave the same answer, averaged over those items
    chance     what that would be if their answers had nothing to do with the items
    habit      the share of their answers that are their commonest one
    crowd      how often others gave that answer to the same items
    """

    compared: Ints
    agreement: Floats
    chance: Floats
    habit: Floats
    crowd: Floats


def conduct(ratings: Ratings) -> Conduct:
    people, labels = ratings.annotators.size, max(len(ratings.labels), 1)
    answers = np.bincount(ratings.item)
    item, who, label = (
        a[answers[ratings.item] > 1] for a in (ratings.item, ratings.annotator, ratings.label)
    )
    others = answers[item] - 1
    compared = np.bincount(who, minlength=people)
    if not who.size:
        return Conduct(compared, *np.zeros((4, people)))
    cells, votes = np.unique(item * labels + label, return_counts=True)

    def mean(values: NDArray[Any]) -> Floats:
        return np.bincount(who, values, people) / np.maximum(compared, 1)

    def others_giving(wanted: Ints) -> Floats:
        at = np.minimum(np.searchsorted(cells, item * labels + wanted), cells.size - 1)
        return mean((votes[at] * (cells[at] == item * labels + wanted) - (label == wanted)) / others)

    own, place, uses = np.unique(who * labels + label, return_inverse=True, return_counts=True)
    favourite, by_use = np.zeros(people, np.int64), np.lexsort((uses, own // labels))
    last = by_use[np.diff(own[by_use] // labels, append=people) > 0]
    favourite[own[last] // labels] = own[last] % labels
    chance = mean((np.bincount(label)[label] - uses[place]) / (who.size - compared[who]))
    return Conduct(
        compared, others_giving(label), chance, mean(label == favourite[who]), others_giving(favourite[who])
    )


def paces(annotators: NDArray[Any], seconds: Floats) -> dict[Any, tuple[int, float, float]]:
    """For each annotator with timed answers: their number, median, and median distance from that."""
    timed = ~np.isnan(seconds)
    order = np.argsort(annotators[timed], kind="stable")
    people, starts = np.unique(annotators[timed][order], return_index=True)
    found = {}
    for person, times in zip(people.tolist(), np.split(seconds[timed][order], starts[1:]), strict=False):
        median = float(np.median(times))
        found[person] = times.size, median, float(np.median(np.abs(times - median)))
    return found
