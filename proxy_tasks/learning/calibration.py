"""Probabilities over labels from a few scores for each label: a conditional logit."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


def log_probabilities(evidence: np.ndarray, possible: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`evidence` is rows × labels × scores, and `possible` says which labels each row can have."""
    return log_softmax(np.where(possible, evidence @ weights.astype(evidence.dtype), -np.inf), axis=1)


def fit_weights(
    evidence: np.ndarray, possible: np.ndarray, truth: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """The likeliest weights under a unit normal prior around `usual`, which carries a small sample.

    The evidence must come from models that did not train on its row.
    """
    usable = possible[np.arange(len(truth)), truth]
    evidence, possible, truth = evidence[usable], possible[usable], truth[usable]
    if not len(truth):
        return usual
    rows = np.arange(len(truth))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_probabilities(evidence, possible, weights)
        error = np.exp(logs)
        error[rows, truth] -= 1
        shift = weights - usual
        gradient = error.ravel() @ evidence.reshape(error.size, -1)
        return shift @ shift / 2 - logs[rows, truth].sum(dtype=float), shift + gradient

    return minimize(loss, usual, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 40}).x
