"""Choosing the gold instances to show beside a target."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from proxy_tasks.corpora.files import Progress
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.instances import Instance, family, preposition, sentence_key
from proxy_tasks.prepositions.tagger import Tagger

Ranking = Literal["per-label", "nearest", "same-preposition"]
RANKINGS: tuple[Ranking, ...] = get_args(Ranking)

SIMILARITIES_AT_ONCE = 4_000_000
EASY_LENGTH_IN_WORDS = (5, 12)


class Neighbors(NamedTuple):
    indices: list[list[int]]
    """For each target, its neighbours' places among the gold instances, best first."""
    probabilities: np.ndarray
    """Targets × the tagger's labels."""


def find_neighbors(
    tagger: Tagger,
    gold: Sequence[Instance],
    targets: Sequence[Instance],
    count: int = 3,
    ranking: Ranking = "per-label",
    progress: Progress | None = None,
) -> Neighbors:
    """`gold` holds the instances that the tagger was trained on, in the same order.

    If a target's sentence is among them, its label has trained the models of the other folds. So both its own
    vector and those that it is compared with come from the one model that never saw it.
    """
    if len(gold) != len(tagger.gold):
        raise InputError("The reference corpus has changed since the tagger was trained. Train it again.")
    probabilities, folds = tagger.probabilities(targets, progress), tagger.folds(targets)
    indices: list[list[int]] = [[] for _ in targets]
    for fold in np.unique(folds).tolist():
        index = NeighborIndex(gold, tagger.gold, tagger.reference_vectors(fold), tagger.labels)
        rows = np.flatnonzero(folds == fold).tolist()
        ranked = index.rank([targets[row] for row in rows], probabilities[rows], count, ranking)
        for row, found in zip(rows, ranked, strict=True):
            indices[row] = found
    return Neighbors(indices, probabilities)


class NeighborIndex:
    def __init__(
        self,
        instances: Sequence[Instance],
        labels: Sequence[str],
        vectors: np.ndarray,
        columns: Sequence[str] | None = None,
    ) -> None:
        """`vectors` are out-of-fold probabilities over `columns`, by default the labels in sorted order."""
        column_of = {label: column for column, label in enumerate(columns or sorted(set(labels)))}
        own_column = np.array([column_of[label] for label in labels])
        self._sentences = [sentence_key(instance) for instance in instances]
        families = np.array([family(preposition(instance)) for instance in instances])
        self._has_word = {word: families == word for word in set(families.tolist())}
        # Even a column of zeros, for a label that only the target has, would sway near ties by rounding.
        self._used = vectors.any(axis=0)
        self._directions = _unit(vectors[:, self._used])
        # An instance that the tagger gets right unseen is a typical use, and is unlikely to be mislabelled.
        clarity = np.log(vectors[np.arange(len(labels)), own_column] + 0.01)
        effort = [_reading_effort(instance["text"]) for instance in instances]
        self._examples: list[list[int]] = [[] for _ in column_of]
        for index in np.argsort(effort - clarity, kind="stable").tolist():
            self._examples[own_column[index]].append(index)

    def rank(
        self,
        targets: Sequence[Instance],
        probabilities: np.ndarray,
        count: int = 3,
        ranking: Ranking = "per-label",
    ) -> list[list[int]]:
        """Up to `count` gold indices for each target, best first, and none from the target's own sentence.

        A greater `count` only adds to the end of each list. "same-preposition" takes all possessives for one
        word, and is "nearest" for a word that no other gold sentence has.
        """
        if ranking not in RANKINGS:
            raise InputError(f"“{ranking:.60}” is not a ranking; choose from {', '.join(RANKINGS)}")
        if count < 1:
            raise InputError("the number of neighbours must be at least 1")
        ranked: list[list[int]] = []
        step = SIMILARITIES_AT_ONCE // len(self._sentences) + 1
        for first in range(0, len(targets), step):
            some, vectors = targets[first : first + step], probabilities[first : first + step]
            sentences = [sentence_key(target) for target in some]
            if ranking == "per-label":
                orders = np.argsort(-vectors, axis=1, kind="stable").tolist()
                ranked += [self._one_of_each(*pair, count) for pair in zip(orders, sentences, strict=True)]
                continue
            allowed = np.array(sentences)[:, None] != self._sentences
            if ranking == "same-preposition":
                self._keep_same_preposition(allowed, some)
            cosines = _unit(vectors[:, self._used]) @ self._directions.T
            ranked += _highest(np.where(allowed, cosines, -1), count)
        return ranked

    def _one_of_each(self, columns: list[int], own_sentence: int, count: int) -> list[int]:
        chosen: list[int] = []
        shown = {own_sentence}
        for column in columns:
            # One sentence shown twice, with different words marked, is easy to misread.
            for avoided in (shown, {own_sentence}):
                fresh = (index for index in self._examples[column] if self._sentences[index] not in avoided)
                if (example := next(fresh, None)) is not None:
                    chosen.append(example)
                    shown.add(self._sentences[example])
                    break
            if len(chosen) == count:
                break
        return chosen

    def _keep_same_preposition(self, allowed: np.ndarray, targets: Sequence[Instance]) -> None:
        for row, target in zip(allowed, targets, strict=True):
            same = row & self._has_word.get(family(preposition(target)), False)
            if same.any():
                row[:] = same


def _highest(similarities: np.ndarray, count: int) -> Iterator[list[int]]:
    """Negative entries are never chosen, and ties go to the earlier instance."""
    count = min(count, similarities.shape[1])
    floors = np.maximum(np.partition(similarities, -count, axis=1)[:, -count], 0)
    for row, floor in zip(similarities, floors, strict=True):
        candidates = np.flatnonzero(row >= floor)
        yield candidates[np.argsort(-row[candidates], kind="stable")[:count]].tolist()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)


def _reading_effort(text: str) -> float:
    """A long sentence takes time, and a fragment leaves the meaning open."""
    words, (fewest, most) = len(text.split()), EASY_LENGTH_IN_WORDS
    return 0.06 * max(words - most, 0) + 0.15 * max(fewest - words, 0) + 0.002 * words
