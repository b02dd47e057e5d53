"""Kernel ridge regression that also scores each training row as if its group had been left out."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

LARGEST_SHARD = 6000

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""The similarities between two lists of training rows, given by number."""


def fit_kernel_ridge(
    kernel: Kernel, targets: np.ndarray, groups: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients that turn a new row's similarities into its scores, and the held-out scores.

    An exact fit takes memory in the square of the rows. Beyond LARGEST_SHARD rows, shards are fitted apart
    and averaged (Zhang, Duchi and Wainwright 2015).
    """
    group = np.unique(groups, return_inverse=True)[1]
    count = min(-(-len(group) // LARGEST_SHARD), group.max() + 1)
    shards = [np.flatnonzero(group % count == number) for number in range(count)]
    coefficients, held_out = np.zeros((2, *targets.shape), np.float32)
    for rows in shards:
        coefficients[rows], own = _fit_exactly(kernel(rows, rows), targets[rows], group[rows], penalty)
        for others in shards:
            held_out[others] += own if others is rows else kernel(others, rows) @ coefficients[rows]
    return coefficients / count, held_out / count


def _fit_exactly(
    similarities: np.ndarray, targets: np.ndarray, group: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    similarities[np.diag_indices_from(similarities)] += penalty
    # With K + λI = LLᵀ, the inverse is RᵀR for R = L⁻¹. Only small blocks of it are needed.
    lower = linalg.cholesky(similarities.T, lower=True, overwrite_a=True, check_finite=False)
    root, _ = linalg.get_lapack_funcs("trtri", [lower])(lower, lower=True, overwrite_c=True)
    coefficients = root.T @ (root @ targets)
    held_out = targets.copy()
    order = np.argsort(group, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        # A left-out group's residuals are its coefficients over its block of the inverse.
        block = root[:, rows]
        held_out[rows] -= np.linalg.solve(block.T @ block, coefficients[rows])
    return coefficients, held_out
