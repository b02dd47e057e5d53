"""Models of a clause's situation type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from proxy_tasks.analysis import Table
from proxy_tasks.errors import InputError
from proxy_tasks.learning.ablation import ablation
from proxy_tasks.learning.datasets import document_numbers
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, Predictions, Rows, Sample, rows_by_document
from proxy_tasks.learning.trial import Trial
from proxy_tasks.situations import crf, model_tables
from proxy_tasks.situations.features import GROUPS, TOOLS, clause_features
from proxy_tasks.situations.scheme import TYPE
from proxy_tasks.situations.stretches import passages

NEARBY_CLAUSES = 4


@dataclass(frozen=True, kw_only=True)
class ClauseEncoder(Model):
    name = "encoder"
    title = "Encoder"
    summary = "A small network over a pretrained encoder's vectors of the clause and its surroundings."
    needs_extra = True
    reads_documents = True

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        vectors = resources.vectors(passages(items), peak=True)
        return {"clause": vectors, "surroundings": _surroundings(vectors[:, 0], document_numbers(items))}

    def fit(self, train: Sample, dev: Sample) -> Weights:
        from proxy_tasks.situations import network

        return network.fit(train, dev)

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        from proxy_tasks.situations import network

        return {TYPE: network.probabilities(weights, sample)}

    def tables(self, trial: Trial) -> Iterator[Table]:
        return model_tables.genres(trial)


def _surroundings(vectors: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """The mean vector of the clauses near each one, since generics come in runs. Zeros if it is alone."""
    from scipy.ndimage import uniform_filter1d

    found = np.zeros_like(vectors)
    for rows in rows_by_document(documents):
        if len(rows) > 1:
            found[rows] = uniform_filter1d(vectors[rows].astype(np.float32), 2 * NEARBY_CLAUSES + 1, axis=0)
    return found[:, None]


@dataclass(frozen=True, kw_only=True)
class FeatureCrf(Model):
    name = "crf"
    title = "Conditional random field"
    summary = "The paper's model: five groups of features, and the types of the clauses around."
    tunes = False
    reads_documents = True
    is_sequential: ClassVar[bool] = True

    groups: Sequence[str] = tuple(GROUPS)
    penalty: float = 5
    iterations: int = 60

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        return clause_features(items, resources)

    def fit(self, train: Sample, dev: Sample) -> Weights:
        labelled = train[train.known(train.targets[0])]
        chains = ((self._chain(labelled, rows), labelled.gold[TYPE][rows]) for rows in self._runs(labelled))
        table = crf.fit_crf(chains, self.penalty, self.iterations)
        return {"table": table, TOOLS: np.array(train.features[TOOLS][0])}

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        if len(sample) and (now := sample.features[TOOLS][0]) != weights[TOOLS]:
            raise InputError(f"The model was trained with {weights[TOOLS]}, but there is now {now}.")
        runs, labels = self._runs(sample), len(sample.targets[0].labels)
        found = np.zeros((len(sample), labels), np.float32)
        chains = (self._chain(sample, rows) for rows in runs)
        for rows, some in zip(runs, crf.marginals(weights["table"], chains, labels), strict=True):
            found[rows] = some
        return {TYPE: found}

    def tables(self, trial: Trial) -> Iterator[Table]:
        variants = {title: replace(self, groups=groups) for title, groups in model_tables.ABLATIONS.items()}
        yield ablation(trial, "Groups of features", variants)
        yield from model_tables.genres(trial, self)

    def _runs(self, sample: Sample) -> list[Rows]:
        return sample.by_document() if self.is_sequential else list(np.arange(len(sample))[:, None])

    def _chain(self, sample: Sample, rows: Rows) -> crf.Chain:
        blocks = [sample.features[group] for group in self.groups]
        return [["always", *(name for block in blocks for name in block[row])] for row in rows]


@dataclass(frozen=True, kw_only=True)
class MaximumEntropy(FeatureCrf):
    name = "maxent"
    title = "Maximum entropy"
    summary = "The same five groups of features, with each clause judged on its own."
    is_sequential = False


MODELS: list[Model] = [ClauseEncoder(), FeatureCrf(), MaximumEntropy()]
