"""Simulated answers, as a matrix with a row for each annotator and NaN where nothing was answered."""

import numpy as np

from agreement import Ratings

N = np.nan

# Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability".
TEXTBOOK = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
        [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
    ]
)


def simulate(seed, accuracies, items, labels, missing=0.0):
    """The matrix and the truth. Someone who does not know the answer guesses evenly."""
    random = np.random.default_rng(seed)
    truth, shape = random.integers(labels, size=items), (len(accuracies), items)
    knows = random.random(shape) < np.array(accuracies)[:, None]
    matrix = np.where(knows, truth, random.integers(labels, size=shape)).astype(float)
    matrix[random.random(shape) < missing] = N
    return matrix, truth


def any_matrix(seed, missing=0.3):
    random = np.random.default_rng([seed, 1])
    accuracies = random.uniform(0, 0.9, random.integers(2, 8))
    return simulate(seed, accuracies, random.integers(20, 60), random.integers(2, 7), missing)[0]


def records(matrix):
    return [(item, who, value) for who, row in enumerate(matrix) for item, value in enumerate(row)]


def ratings_of(matrix, order=None):
    return Ratings.from_records(records(matrix), order)


def shuffled(rows, seed=0):
    return [rows[index] for index in np.random.default_rng(seed).permutation(len(rows))]
