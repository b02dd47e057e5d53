"""Inferring supersenses from distributions over substitutes, by naive Bayes.

A label starts as likely as the reference corpus makes it for the target's own word. Each substitute then
speaks for the labels under which it is likely. That likelihood starts from the labels that the substitute
itself has in the corpus, and gives way to what people ticked for reference instances as answers come in.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.hierarchy import shared_halves
from proxy_tasks.prepositions.instances import Instance, family, folds_of, preposition, sentence_key
from proxy_tasks.prepositions.substitutes import Distribution

FEWEST_TO_VALIDATE = 10
# A distribution counts as this many independent substitutes. Answers choose among the values once there are
# enough of them, and until then the first one holds.
SHARPNESS = (2.0, 1.0, 3.0, 5.0, 8.0)
FEWEST_TO_TUNE = 30
UNINFORMATIVE = 0.5
"""Until answers show otherwise, this share of the ticks is taken to say nothing about the label."""
_NOTHING_FITS = ""


class Inference(NamedTuple):
    labels: list[str]
    probabilities: np.ndarray
    """Targets × `labels`."""
    accuracy: float | None
    """Over the answered reference instances, each judged without its sentence's labels and answers."""
    reason: str | None
    """Why there is no accuracy."""

    def likeliest(self) -> list[tuple[str, float]]:
        return [(self.labels[row.argmax()], float(row.max())) for row in self.probabilities]


class _Uses(NamedTuple):
    """Instances as arrays. Words and labels are given by number, and an unknown label is -1."""

    sentence: np.ndarray
    word: np.ndarray
    label: np.ndarray
    shares: sparse.csr_matrix

    def rows(self, chosen: np.ndarray) -> "_Uses":
        return _Uses(self.sentence[chosen], self.word[chosen], self.label[chosen], self.shares[chosen])


def infer_supersenses(
    reference: Sequence[tuple[Instance, str]],
    answered: Sequence[tuple[Instance, str, Distribution]],
    targets: Sequence[tuple[Instance, Distribution]],
) -> Inference:
    """`reference` is the gold corpus, and `answered` the gold instances that have a distribution so far."""
    labels = sorted({label for _, label in reference} | {label for _, label, _ in answered})
    if not labels:
        raise InputError("The reference corpus has no instance with a supersense yet.")
    everything = [
        *((instance, label, {}) for instance, label in reference),
        *((instance, label, shares or {_NOTHING_FITS: 1}) for instance, label, shares in answered),
        *((instance, "", shares or {_NOTHING_FITS: 1}) for instance, shares in targets),
    ]
    uses = _as_arrays(everything, labels)
    is_gold = uses.label >= 0
    folds = folds_of(uses.sentence, uses.sentence[is_gold])
    is_judged = np.arange(len(everything)) >= len(reference)
    judged, judged_folds = uses.rows(is_judged), folds[is_judged]
    prior, evidence = np.zeros((2, len(judged.label), len(labels)), np.float32)
    for fold in np.unique(judged_folds):
        known = is_gold & (folds != fold)
        counts = _Counts(uses.rows(known & ~is_judged), uses.rows(known & is_judged), labels)
        for word in np.unique(judged.word[judged_folds == fold]):
            rows = np.flatnonzero((judged_folds == fold) & (judged.word == word))
            prior[rows], evidence[rows] = counts.weigh(word, judged.shares[rows])

    truth, n = judged.label[: len(answered)], len(answered)
    fits = np.array(
        [log_softmax(prior[:n] + s * evidence[:n], axis=1)[np.arange(n), truth] for s in SHARPNESS]
    )
    sharpness = np.full(len(prior), SHARPNESS[0], np.float32)
    for fold in np.unique(judged_folds):
        others = fits[:, judged_folds[:n] != fold]
        if others.shape[1] >= FEWEST_TO_TUNE:
            sharpness[judged_folds == fold] = SHARPNESS[others.sum(axis=1).argmax()]
    probabilities = np.exp(log_softmax(prior + sharpness[:, None] * evidence, axis=1))
    if n < FEWEST_TO_VALIDATE:
        reason = f"It takes {FEWEST_TO_VALIDATE} answered reference instances, and so far there are {n}."
        return Inference(labels, probabilities[n:], None, reason)
    return Inference(
        labels, probabilities[n:], float(np.mean(probabilities[:n].argmax(axis=1) == truth)), None
    )


class _Counts:
    def __init__(self, corpus: _Uses, answered: _Uses, labels: list[str]) -> None:
        self._same_role, self._same_function = shared_halves(labels)
        self._answered = answered
        shape = (len(labels), corpus.shares.shape[1])
        self._in_corpus = sparse.csc_matrix((np.ones(len(corpus.word)), (corpus.label, corpus.word)), shape)
        self._ticked = self._ticks(answered)
        self._frequency = np.asarray((self._in_corpus + self._ticked).sum(axis=0)).ravel()

    def weigh(self, word: int, shares: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """For instances of one word: each label's log prior, and the log likelihood of their substitutes."""
        # A substitute that neither the corpus nor the answers know says nothing about the label.
        columns = np.unique(shares.indices)
        columns = columns[self._frequency[columns] > 0]

        def narrowed(counts: sparse.csc_matrix) -> np.ndarray:
            """These substitutes, then all others together. Nobody can offer a word as its own substitute."""
            wanted, own = counts[:, columns].toarray(), counts[:, [word]].toarray()
            rest = (
                np.asarray(counts.sum(axis=1))
                - wanted.sum(axis=1, keepdims=True)
                - own * (word not in columns)
            )
            return np.hstack([wanted, np.maximum(rest, 0)])

        in_corpus, ticked = narrowed(self._in_corpus), narrowed(self._ticked)
        anywhere = (in_corpus + ticked).sum(axis=0) + 0.5
        anywhere /= anywhere.sum()
        # A substitute keeps the scene role more surely than the function.
        kindred = 0.75 * _shrunk(self._same_role @ in_corpus, anywhere, 2)
        kindred += 0.25 * _shrunk(self._same_function @ in_corpus, anywhere, 2)
        likelihood = (1 - UNINFORMATIVE) * _shrunk(in_corpus, kindred, 10) + UNINFORMATIVE * anywhere
        same_word = self._answered.rows(self._answered.word == word)
        for answers in (self._same_role @ ticked, ticked, narrowed(self._ticks(same_word))):
            likelihood = _shrunk(answers, likelihood, 4)

        with_word = self._in_corpus[:, [word]].toarray().T
        by_label = np.asarray(self._in_corpus.sum(axis=1)).T + np.asarray(self._ticked.sum(axis=1)).T + 0.01
        # A word keeps its few functions across many roles.
        by_function = by_label * (with_word @ self._same_function + 1) / (by_label @ self._same_function + 1)
        prior = _shrunk(with_word, by_function / by_function.sum(), 3)
        return np.log(prior), shares[:, columns] @ np.log(likelihood[:, :-1]).T

    def _ticks(self, answered: _Uses) -> sparse.csc_matrix:
        return (sparse.eye(len(self._same_role), format="csr")[answered.label].T @ answered.shares).tocsc()


def _shrunk(counts: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Each row as shares, after `strength` further observations that follow the prior."""
    return (counts + strength * prior) / (counts.sum(axis=1, keepdims=True) + strength)


def _as_arrays(entries: Sequence[tuple[Instance, str, Distribution]], labels: list[str]) -> _Uses:
    number: dict[str, int] = defaultdict(lambda: len(number))
    words = [number[family(preposition(instance))] for instance, _, _ in entries]
    rows, columns, values = [], [], []
    for row, (_, _, shares) in enumerate(entries):
        total = sum(shares.values()) or 1
        for substitute, share in shares.items():
            rows.append(row)
            columns.append(number[family(substitute)])
            values.append(share / total)
    label_number = {label: column for column, label in enumerate(labels)}
    return _Uses(
        np.array([sentence_key(instance) for instance, _, _ in entries]),
        np.array(words),
        np.array([label_number.get(label, -1) for _, label, _ in entries]),
        sparse.csr_matrix((values, (rows, columns)), (len(entries), len(number)), dtype=float),
    )
