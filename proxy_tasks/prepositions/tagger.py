"""The supersense tagger: a probability over labels for each instance.

A tagger is its encoded reference corpus. The models over it have a closed form, and are fitted in seconds
when first needed: one that knows the whole corpus and one for each fold left out, with and without a parse.
"""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from proxy_tasks.corpora.files import Progress
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.features import Features, extract
from proxy_tasks.prepositions.instances import FOLDS, NO_FOLD, Instance, folds_of, sentence_key
from proxy_tasks.prepositions.label_model import LabelModel

FORMAT_VERSION = 1
INSTANCES_AT_ONCE = 2000
DAMAGED = "The stored tagger is damaged or from another version. Train it again."


class Tagger:
    """Use `train_tagger` or `Tagger.from_bytes` to get one."""

    def __init__(self, features: Features, gold: Sequence[str], encoder: str | None) -> None:
        self.encoder = encoder
        self.gold = list(gold)
        """The training instances' labels, in their order."""
        self.labels = sorted(set(gold))
        """The columns of every array of probabilities."""
        self.out_of_fold = np.zeros((len(gold), len(self.labels)), np.float32)
        """Each training instance's probabilities under the model that left its fold out."""
        self._features = features
        self._folds = folds_of(features.sentences, features.sentences)
        self._models: dict[tuple[int, bool], LabelModel] = {}

    @property
    def accuracy(self) -> float:
        """The share of training instances with both role and function right, out of fold."""
        likeliest = np.array(self.labels)[self.out_of_fold.argmax(axis=1)]
        return float(np.mean(likeliest == self.gold))

    def probabilities(self, instances: Sequence[Instance], progress: Progress | None = None) -> np.ndarray:
        """Instances × `labels`. A sentence of the training corpus is judged by a model that left it out."""
        probabilities = np.zeros((len(instances), len(self.labels)), np.float32)
        for first in range(0, len(instances), INSTANCES_AT_ONCE):
            last = min(first + INSTANCES_AT_ONCE, len(instances))
            stage = _stage(progress, first / len(instances), last / len(instances))
            features = extract(instances[first:last], self.encoder, _stage(stage, 0, 0.9))
            if features.vectors.shape[2] != self._features.vectors.shape[2]:
                raise InputError(f"The encoder “{self.encoder}” has changed. Train the tagger again.")
            probabilities[first:last] = self.judge(features)
            stage(1)
        return probabilities

    def folds(self, instances: Sequence[Instance]) -> np.ndarray:
        """The fold that holds each instance's sentence, or NO_FOLD if the training corpus lacks it."""
        keys = np.array([sentence_key(instance) for instance in instances], np.int64)
        return folds_of(keys, self._features.sentences)

    def reference_vectors(self, fold: int) -> np.ndarray:
        """Like `out_of_fold`, but owing nothing to any label in `fold`."""
        if fold == NO_FOLD:
            return self.out_of_fold
        vectors, known = self.out_of_fold.copy(), np.flatnonzero(self._folds != fold)
        views = self._uses_parse(self._features)[known]
        for view in np.unique(views).tolist():
            model = self._model(fold, view)
            vectors[known[views == view]] = self._widened(model, model.held_out[views == view])
        return vectors

    def to_arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "encoder": self.encoder or "",
            "gold": self.gold,
            "out_of_fold": self.out_of_fold,
        }
        for name, column in vars(self._features).items():
            if sparse.issparse(column):
                arrays |= {f"{name}.{part}": getattr(column, part) for part in _SPARSE_PARTS}
            else:
                arrays[name] = column
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Tagger":
        if arrays["version"] != FORMAT_VERSION:
            raise InputError(DAMAGED)
        features = Features(**{name: _column(arrays, name) for name in Features.__annotations__})
        tagger = cls(features, np.asarray(arrays["gold"]).tolist(), str(arrays["encoder"]) or None)
        tagger.out_of_fold[:] = arrays["out_of_fold"]
        return tagger

    def to_bytes(self) -> bytes:
        """NumPy arrays of numbers and text in a zip file, so that loading them runs no code."""
        stored = io.BytesIO()
        np.savez_compressed(stored, **self.to_arrays())
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Tagger":
        try:
            with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
                return cls.from_arrays(arrays)
        except (ValueError, TypeError, KeyError, EOFError, OSError, zipfile.BadZipFile, zlib.error):
            raise InputError(DAMAGED) from None

    def _cross_validate(self, progress: Progress) -> None:
        for fold in range(FOLDS):
            rows = np.flatnonzero(self._folds == fold)
            for first in range(0, len(rows), INSTANCES_AT_ONCE):
                some = rows[first : first + INSTANCES_AT_ONCE]
                self.out_of_fold[some] = self.judge(self._features[some])
            self._models.clear()  # most taggers never meet their own sentences again
            progress((fold + 1) / FOLDS)

    def judge(self, features: Features) -> np.ndarray:
        """`probabilities`, for features that are already extracted."""
        probabilities = np.full((len(features), len(self.labels)), 1 / len(self.labels), np.float32)
        folds, views = folds_of(features.sentences, self._features.sentences), self._uses_parse(features)
        for fold, view in sorted(set(zip(folds.tolist(), views.tolist(), strict=True))):
            if (self._folds != fold).any():
                model, rows = self._model(fold, view), np.flatnonzero((folds == fold) & (views == view))
                probabilities[rows] = self._widened(model, model.probabilities(features[rows]))
        return probabilities

    def _uses_parse(self, features: Features) -> np.ndarray:
        """A parse helps only where the instance and most of the training corpus both have one."""
        return features.is_parsed & (self._features.is_parsed.mean() >= 0.5)

    def _model(self, fold: int, uses_parse: bool) -> LabelModel:
        if (fold, uses_parse) not in self._models:
            rows = np.flatnonzero(self._folds != fold)
            model = LabelModel(self._features[rows], np.array(self.gold)[rows], uses_parse)
            self._models[fold, uses_parse] = model
        return self._models[fold, uses_parse]

    def _widened(self, model: LabelModel, probabilities: np.ndarray) -> np.ndarray:
        """With zeros for the labels that the model never saw."""
        widened = np.zeros((len(probabilities), len(self.labels)), np.float32)
        widened[:, np.searchsorted(self.labels, model.labels)] = probabilities
        return widened


def train_tagger(
    instances: Sequence[Instance],
    labels: Sequence[str],
    encoder: str | None,
    progress: Progress | None = None,
) -> Tagger:
    """Without an `encoder`, the tagger has lexical and syntactic features only."""
    if len(instances) != len(labels):
        raise ValueError(f"{len(instances)} instances, but {len(labels)} labels")
    if not instances:
        raise InputError("The reference corpus has no instance with a supersense yet.")
    encoding = 0.85 if encoder else 0.1
    tagger = Tagger(extract(instances, encoder, _stage(progress, 0, encoding)), labels, encoder)
    tagger._cross_validate(_stage(progress, encoding, 1))
    return tagger


_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def _column(arrays: Any, name: str) -> Any:
    if name in arrays:
        return arrays[name]
    *parts, shape = (arrays[f"{name}.{part}"] for part in _SPARSE_PARTS)
    matrix = sparse.csr_matrix(tuple(parts), shape=tuple(shape))
    matrix.check_format()
    return matrix


def _stage(progress: Progress | None, start: float, end: float) -> Progress:
    """Reports a part of the work as that stretch of the whole."""
    return lambda share: progress(start * (1 - share) + end * share) if progress else None
