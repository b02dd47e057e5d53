"""One model of the tagger. Its settings were chosen by cross-validation on STREUSLE's training split.

Kernel ridge regression scores each label by the training instances that resemble a target. A conditional
logit then weighs that score with the scores of the label's role and function, so that rare pairs borrow
from common ones, and with how often the preposition has had the label.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from proxy_tasks.learning.calibration import fit_weights, log_probabilities
from proxy_tasks.learning.kernel_ridge import fit_kernel_ridge
from proxy_tasks.prepositions.features import FOLLOWING, GOVERNOR, OBJECT, PRECEDING, TARGET, Features
from proxy_tasks.prepositions.hierarchy import shared_halves

PENALTY_WITH_ENCODER, PENALTY_WITHOUT = 0.1, 0.3
NAMED_FEATURES_BESIDE_ENCODER = 0.2
SPAN_WEIGHTS = np.sqrt([0.5, 0.25, 0.25], dtype=np.float32)
SYNTAX_SHARE = 2 / 3
USUAL_WEIGHTS = np.array([1.7, 0.9, 0.7, -0.2, 0.0, 0.2])
"""For the scores in `_evidence`."""
MOST_CALIBRATION_ROWS = 6000


class _Points(NamedTuple):
    named: sparse.csr_matrix
    dense: np.ndarray

    def rows(self, rows: np.ndarray) -> "_Points":
        return _Points(self.named[rows], self.dense[rows])


class LabelModel:
    def __init__(self, features: Features, labels: np.ndarray, uses_parse: bool) -> None:
        self.labels, truth = np.unique(labels, return_inverse=True)
        self._uses_parse = uses_parse
        self._spans = [TARGET, OBJECT, GOVERNOR] if uses_parse else [TARGET, FOLLOWING, PRECEDING]
        self._same_role, self._same_function = shared_halves(self.labels.tolist())
        self._centre, self._spread = _moments(features.vectors[:, self._spans])
        self._training = training = self._points(features)
        targets = np.eye(len(self.labels), dtype=np.float32)[truth]
        self._coefficients, scores = fit_kernel_ridge(
            lambda rows, others: _similarities(training.rows(rows), training.rows(others)),
            targets,
            features.sentences,
            PENALTY_WITH_ENCODER if training.dense.size else PENALTY_WITHOUT,
        )

        self._overall = targets.sum(axis=0)
        family, by_family = _totals(features.families, targets)
        self._by_family = dict(zip(features.families.tolist(), by_family, strict=True))
        sentence, by_sentence = _totals(features.sentences, targets)
        _, by_both = _totals(sentence * len(family) + family, targets)
        overall = self._overall - by_sentence
        evidence = self._evidence(scores, overall, by_family - by_both)
        sample = slice(None, None, len(truth) // MOST_CALIBRATION_ROWS + 1)
        self._weights = fit_weights(evidence[sample], overall[sample] > 0, truth[sample], USUAL_WEIGHTS)
        self.held_out = self._probabilities(evidence, overall)
        """Each training instance's probabilities, had its sentence been left out."""

    def probabilities(self, features: Features) -> np.ndarray:
        scores = _similarities(self._points(features), self._training) @ self._coefficients
        never = np.zeros_like(self._overall)
        by_family = np.array([self._by_family.get(family, never) for family in features.families.tolist()])
        overall = np.broadcast_to(self._overall, scores.shape)
        return self._probabilities(self._evidence(scores, overall, by_family), overall)

    def _probabilities(self, evidence: np.ndarray, overall: np.ndarray) -> np.ndarray:
        # With a single training sentence, leaving it out leaves no label at all.
        possible = (overall > 0) | ~overall.any(axis=1, keepdims=True)
        return np.exp(log_probabilities(evidence, possible, self._weights))

    def _evidence(self, scores: np.ndarray, overall: np.ndarray, by_family: np.ndarray) -> np.ndarray:
        """`overall` and `by_family` count each label among all instances and those of the same word."""
        shares = [scores, scores @ self._same_role, scores @ self._same_function]
        counts = [overall, by_family, by_family @ self._same_function]
        logs = [np.log(np.maximum(share, 0) + 0.03) for share in shares]
        return np.stack([*logs, *(np.log(count + 0.1) for count in counts)], axis=-1)

    def _points(self, features: Features) -> _Points:
        named = features.surface
        if self._uses_parse:
            parts = [named * (1 - SYNTAX_SHARE) ** 0.5, features.syntax * SYNTAX_SHARE**0.5]
            named = sparse.hstack(parts, format="csr", dtype=np.float32)
        vectors = features.vectors[:, self._spans]
        dense = (vectors - self._centre) / self._spread * vectors.any(axis=2, keepdims=True)
        dense *= SPAN_WEIGHTS[:, None] / np.maximum(np.linalg.norm(dense, axis=2, keepdims=True), 1e-6)
        return _Points(named, dense.reshape(len(features), -1))


def _similarities(first: _Points, second: _Points) -> np.ndarray:
    from sklearn.metrics.pairwise import linear_kernel

    similarities = linear_kernel(first.named, second.named)
    if first.dense.size:
        cosines = first.dense @ second.dense.T
        similarities *= NAMED_FEATURES_BESIDE_ENCODER
        # The square lets a preposition's meaning depend on its object and its governor together.
        similarities += cosines * (1 / 3 + 2 / 3 * cosines)
    return similarities


def _moments(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each dimension's mean and spread, over the instances that have the span."""
    present = vectors.any(axis=2, keepdims=True)
    count = np.maximum(present.sum(axis=0, dtype=np.float32), 1)
    centre = vectors.sum(axis=0, dtype=np.float32) / count
    variance = np.square((vectors - centre) * present).sum(axis=0) / count
    return centre, np.sqrt(variance + 1e-4)


def _totals(keys: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its key's number and the sum of the rows with that key."""
    number = np.unique(keys, return_inverse=True)[1]
    sums = np.zeros((number.max() + 1, targets.shape[1]), np.float32)
    np.add.at(sums, number, targets)
    return number, sums[number]
