"""The two models of Chinnappa, Murugan and Blanco (2020)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from proxy_tasks.analysis import Table
from proxy_tasks.learning.ablation import ablation
from proxy_tasks.learning.encoder import Span
from proxy_tasks.learning.linear import LinearModel, hashed
from proxy_tasks.learning.model import Model, Weights, prefixed, under
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, Predictions, Sample, Target
from proxy_tasks.learning.shared_models import shared_models
from proxy_tasks.learning.splits import Member, assign_splits
from proxy_tasks.learning.trial import Trial
from proxy_tasks.learning.word_vectors import VECTORS_FILE
from proxy_tasks.learning.words import words
from proxy_tasks.possession.features import network_features, reading

VALIDATION_SHARES = (80, 20, 0)


@dataclass(frozen=True, kw_only=True)
class FlagRegression(LinearModel):
    name = "logistic"
    title = "Logistic regression"
    summary = "The paper's baseline: a flag for each word, and more for the possessor and the possessee."

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        passages = [reading(cells) for cells in items]
        return {
            name: hashed(_flags(text, spans[at]) for text, spans in passages)
            for at, name in enumerate(("possessee", "possessor", "text"))
        }


def _flags(text: str, span: Span | None) -> list[str]:
    return words(text[span[0] : span[1]]) if span else ["the author"]


@dataclass(frozen=True, kw_only=True)
class PossessionNetwork(Model):
    name = "network"
    title = "LSTM with roles and images"
    summary = "The paper's network: word vectors marked with their roles, and the item's picture if any."
    needs_extra = True
    tunes = False  # Without a dev split it sets a stratified one aside itself.
    files = VECTORS_FILE

    parts: Sequence[str] = ("text", "roles", "image")

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        return network_features(items, resources)

    def fit(self, train: Sample, dev: Sample) -> Weights:
        from proxy_tasks.possession import network

        weights: dict[str, Any] = {}
        for target in train.targets:
            own = train[train.known(target)]
            parts = (own, dev) if len(dev.known(target)) else with_validation(own, target)
            weights |= prefixed(target.name, network.fit(target, *parts, self.parts))
        return weights

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        from proxy_tasks.possession import network

        return {t.name: network.predict(t, under(t.name, weights), sample) for t in sample.targets}

    def tables(self, trial: Trial) -> Iterator[Table]:
        variants = {"Without roles": ["text", "image"]}
        if any(one is not None for one in trial.sample.features["pooled"]):
            variants |= {"Only the text": ["text", "roles"], "Only the image": ["image"]}
        models = {title: replace(self, parts=parts) for title, parts in variants.items()}
        yield ablation(trial, "Parts of the network", models)


def with_validation(sample: Sample, target: Target) -> tuple[Sample, Sample]:
    """Four fifths and a fifth, with each label's share alike in both, and no document in both."""
    pairs = zip(sample.documents.tolist(), sample.gold[target.name].tolist(), strict=True)
    splits = assign_splits((Member(str(document), [label]) for document, label in pairs), VALIDATION_SHARES)
    is_train = np.array(splits) == "train"
    return sample[np.flatnonzero(is_train)], sample[np.flatnonzero(~is_train)]


def possession_models() -> list[Model]:
    encoder, *simpler = shared_models(reading)
    return [encoder, PossessionNetwork(), FlagRegression(), *simpler]
