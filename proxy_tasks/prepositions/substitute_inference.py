"""Inferring supersenses from distributions over substitutes, by naive Bayes.

A label starts as likely as the reference corpus makes it for the target's own word. Each substitute then
speaks for the labels under which it is likely. That likelihood starts from the labels that the substitute
itself has in the corpus, and gives way to what people ticked for reference instances as answers come in.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from sys import intern
from typing import NamedTuple

import numpy as np
from scipy import sparse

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
ROWS_AT_ONCE = 2000
_NOTHING_FITS = ""


class Inference(NamedTuple):
    labels: list[str]
    """Each target's likeliest."""
    probabilities: list[float]
    accuracy: float | None
    """Over the answered reference instances, each judged without its sentence's labels and answers."""
    reason: str | None
    """Why there is no accuracy."""

    def likeliest(self) -> list[tuple[str, float]]:
        return list(zip(self.labels, self.probabilities, strict=True))


class _Uses(NamedTuple):
    """Instances as arrays. Words and labels are given by number, and an unknown label is -1."""

    sentence: np.ndarray
    word: np.ndarray
    label: np.ndarray
    shares: sparse.csr_matrix

    def rows(self, chosen: np.ndarray) -> "_Uses":
        return _Uses(self.sentence[chosen], self.word[chosen], self.label[chosen], self.shares[chosen])


class Evidence:
    """Takes instances one by one, and keeps only numbers, so that a large study's need not all be held."""

    def __init__(self, reference: Iterable[tuple[Instance, str]]) -> None:
        """`reference` is the gold corpus."""
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._sentence, self._word, self._substitute, self._ends = (array("q") for _ in range(4))
        self._ticks, self._is_target = array("d"), array("b")
        self._label: list[str] = []
        for instance, label in reference:
            self._append(instance, {}, label, is_target=False)
        self._in_corpus = len(self._label)

    def add(self, instance: Instance, ticks: Distribution, known: str = "", *, is_target: bool) -> None:
        """An answered instance, with counts or shares. A `known` label teaches only about other sentences."""
        self._append(instance, ticks or {_NOTHING_FITS: 1}, known, is_target=is_target)

    def _append(self, instance: Instance, ticks: Distribution, label: str, *, is_target: bool) -> None:
        self._sentence.append(sentence_key(instance))
        self._word.append(self._words[family(preposition(instance))])
        self._label.append(intern(label))
        self._is_target.append(is_target)
        self._substitute.extend([self._words[family(substitute)] for substitute in ticks])
        self._ticks.extend(ticks.values())
        self._ends.append(len(self._ticks))

    def infer(self) -> Inference:
        labels = sorted(set(self._label) - {""})
        if not labels:
            raise InputError("The reference corpus has no instance with a supersense yet.")
        uses = self._uses(labels)
        folds = folds_of(uses.sentence, uses.sentence[uses.label >= 0])
        is_judged = np.arange(len(folds)) >= self._in_corpus
        guess, probability, fit = _judge(uses, folds, is_judged, labels)
        answered, chosen = is_judged & (uses.label >= 0), np.zeros(len(folds), np.intp)
        for fold in np.unique(folds):
            others = fit[answered & (folds != fold)]
            if len(others) >= FEWEST_TO_TUNE:
                chosen[folds == fold] = others.sum(axis=0, dtype=float).argmax()
        guess, probability = (table[np.arange(len(folds)), chosen] for table in (guess, probability))
        is_target, n = np.array(self._is_target, bool), int(answered.sum())
        found = [labels[at] for at in guess[is_target].tolist()], probability[is_target].tolist()
        if n < FEWEST_TO_VALIDATE:
            reason = f"It takes {FEWEST_TO_VALIDATE} answered reference instances, and so far there are {n}."
            return Inference(*found, None, reason)
        return Inference(*found, float(np.mean((guess == uses.label)[answered])), None)

    def _uses(self, labels: list[str]) -> _Uses:
        number = {label: place for place, label in enumerate(labels)}
        starts, ticks = np.append(0, self._ends), np.asarray(self._ticks)
        row = np.repeat(np.arange(len(self._label)), np.diff(starts))
        total = np.bincount(row, ticks)[row]
        shares = ticks / np.where(total > 0, total, 1), np.asarray(self._substitute), starts
        return _Uses(
            np.asarray(self._sentence),
            np.asarray(self._word),
            np.array([number.get(label, -1) for label in self._label]),
            sparse.csr_matrix(shares, (len(self._label), len(self._words))),
        )


def infer_supersenses(
    reference: Iterable[tuple[Instance, str]],
    answered: Iterable[tuple[Instance, str, Distribution]],
    targets: Iterable[tuple[Instance, Distribution]],
) -> Inference:
    """`answered` are the gold instances that have a distribution so far."""
    evidence = Evidence(reference)
    for instance, label, shares in answered:
        evidence.add(instance, shares, label, is_target=False)
    for instance, shares in targets:
        evidence.add(instance, shares, is_target=True)
    return evidence.infer()


def _judge(
    uses: _Uses, folds: np.ndarray, is_judged: np.ndarray, labels: list[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Instances × `SHARPNESS`: the likeliest label, its probability, and the known one's log probability."""
    guess = np.zeros((len(folds), len(SHARPNESS)), np.int16)
    probability, fit = np.zeros((2, *guess.shape), np.float32)
    for rows, prior, likelihood in _weighed(uses, folds, is_judged, labels):
        each = np.arange(len(rows))
        for column, sharpness in enumerate(SHARPNESS):
            log_odds = prior + sharpness * likelihood
            guess[rows, column] = best = log_odds.argmax(axis=1)
            log_odds -= log_odds[each, best][:, None]
            total = np.exp(log_odds).sum(axis=1)
            probability[rows, column] = 1 / total
            fit[rows, column] = log_odds[each, uses.label[rows]] - np.log(total)
    return guess, probability, fit


def _weighed(
    uses: _Uses, folds: np.ndarray, is_judged: np.ndarray, labels: list[str]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """A few rows at a time, each label's log prior, and the log likelihood of each row's substitutes."""
    for fold in np.unique(folds[is_judged]):
        known, in_fold = (uses.label >= 0) & (folds != fold), np.flatnonzero(is_judged & (folds == fold))
        counts = _Counts(uses.rows(known & ~is_judged), uses.rows(known & is_judged), labels)
        words = uses.word[in_fold]
        for word in np.unique(words):
            rows = in_fold[words == word]
            prior, columns, by_substitute = counts.weigh(word, np.unique(uses.shares[rows].indices))
            for some in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1):
                likelihood = uses.shares[some][:, columns] @ by_substitute
                yield some, prior.astype(np.float32), likelihood.astype(np.float32)


class _Counts:
    def __init__(self, corpus: _Uses, answered: _Uses, labels: list[str]) -> None:
        self._same_role, self._same_function = shared_halves(labels)
        self._answered = answered
        shape = (len(labels), corpus.shares.shape[1])
        self._in_corpus = sparse.csc_matrix((np.ones(len(corpus.word)), (corpus.label, corpus.word)), shape)
        self._ticked = self._ticks(answered)
        self._frequency = np.asarray((self._in_corpus + self._ticked).sum(axis=0)).ravel()

    def weigh(self, word: int, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For one word and these substitutes: each label's log prior, the substitutes that are known, and
        their log likelihoods under each label."""
        # A substitute that neither the corpus nor the answers know says nothing about the label.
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
        return np.log(prior), columns, np.ascontiguousarray(np.log(likelihood[:, :-1]).T)

    def _ticks(self, answered: _Uses) -> sparse.csc_matrix:
        return (sparse.eye(len(self._same_role), format="csr")[answered.label].T @ answered.shares).tocsc()


def _shrunk(counts: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Each row as shares, after `strength` further observations that follow the prior."""
    return (counts + strength * prior) / (counts.sum(axis=1, keepdims=True) + strength)
