"""Suggested cut-offs, on simulated log durations."""

import numpy as np
import pytest

from proxy_tasks.possession.dips import log_minutes, suggest_cut_offs


def dips(*humps, seed=0):
    """Each hump is a mean, a standard deviation and a number of answers."""
    random = np.random.default_rng(seed)
    return [
        log_minutes(text) for text in suggest_cut_offs(np.concatenate([random.normal(*h) for h in humps]))
    ]


@pytest.mark.parametrize("seed", range(3))
def test_three_humps_are_cut_between_them(seed):
    assert dips((3, 1, 300), (9, 1, 400), (15, 1, 900), seed=seed) == pytest.approx([6, 11.8], abs=0.6)


def test_of_three_dips_the_two_deepest_are_taken():
    assert dips((0, 1, 500), (4, 1, 500), (11, 1, 500), (18, 1, 500)) == pytest.approx([7.5, 14.5], abs=0.6)


def test_a_few_outliers_get_no_class_of_their_own():
    assert dips((-3, 0.5, 30), (5, 1, 900), (13, 1, 900)) == pytest.approx([9], abs=0.6)


@pytest.mark.parametrize("hump", [(8, 3, 40), (8, 3, 5000), (8, 0, 100), (8, 0, 1)])
def test_one_hump_has_no_dip(hump):
    assert dips(hump) == []
