import random
from collections import Counter
from statistics import mean

import numpy as np
import pytest

from agreement import Ratings, conduct, paces


def test_conduct_matches_its_definition_worked_out_by_hand():
    chance = random.Random(1)
    given = {
        (i, a): chance.choice("xxyz") for i in range(40) for a in chance.sample("abcde", chance.randint(1, 4))
    }
    found = conduct(Ratings.from_records([(*pair, label) for pair, label in given.items()]))
    for n, who in enumerate("abcde"):
        others = {i: [v for (j, a), v in given.items() if j == i and a != who] for i, a in given if a == who}
        own = {i: given[i, who] for i in others if others[i]}
        ((favourite, uses),) = Counter(own.values()).most_common(1)
        assert found.compared[n] == len(own) and found.habit[n] == pytest.approx(uses / len(own))
        assert found.agreement[n] == pytest.approx(
            mean(others[i].count(v) / len(others[i]) for i, v in own.items())
        )
        assert found.crowd[n] == pytest.approx(mean(others[i].count(favourite) / len(others[i]) for i in own))


def test_someone_whom_nobody_overlaps_is_not_compared():
    assert conduct(Ratings.from_records([(1, "a", "x"), (2, "b", "y")])).compared.tolist() == [0, 0]


def test_paces_leave_out_untimed_answers():
    assert paces(np.array([2, 1, 2, 2, 3]), np.array([1, 4, 3, 8, np.nan])) == {1: (1, 4, 0), 2: (3, 3, 2)}
