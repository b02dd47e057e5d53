"""The multi-layer network that gives all of an item's scores. It needs PyTorch."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from proxy_tasks.learning import networks
from proxy_tasks.learning.block_layer import BlockLayer, Inputs, fit_inputs
from proxy_tasks.learning.model import Weights, prefixed, under
from proxy_tasks.learning.samples import Predictions, Sample

WIDTHS, DROPOUT = (128, 32), 0.3
# A score from one answer is noisy, hence the strong decay and the averaging.
SCHEDULE = networks.Schedule(batch_size=128, most_epochs=40, patience=2, weight_decay=3.0, averaging=1.0)


class Regressor(nn.Module):
    def __init__(self, inputs: Inputs, scores: int) -> None:
        super().__init__()
        self.first = BlockLayer(inputs, WIDTHS[0])
        self.rest = nn.Sequential(
            nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(*WIDTHS), nn.GELU(), nn.Linear(WIDTHS[1], scores)
        )

    def forward(self, inputs: Inputs, rows: np.ndarray) -> torch.Tensor:
        return self.rest(self.first(inputs, rows))


def fit(train: Sample, dev: Sample, gains: Mapping[str, float]) -> Weights:
    scaling, gold = fit_inputs(train.features, gains), _scores(train)
    centre, spread = np.nanmean(gold, axis=0), np.maximum(np.nanstd(gold, axis=0), 1e-6)

    def lesson(sample: Sample, inputs: Inputs) -> networks.Lesson:
        scores = networks.tensor((_scores(sample) - centre) / spread)

        def loss(rows: np.ndarray) -> torch.Tensor:
            known = ~scores[rows].isnan()
            return nn.functional.smooth_l1_loss(network(inputs, rows)[known], scores[rows][known])

        return networks.Lesson(np.flatnonzero(~np.isnan(_scores(sample)).all(axis=1)), loss)

    with networks.seeded():
        inputs = Inputs(scaling, train.features)
        network = Regressor(inputs, len(train.targets))
        lessons = lesson(train, inputs), lesson(dev, Inputs(scaling, dev.features))
        learned = networks.fit_network(network, *lessons, SCHEDULE)
    return {"centre": centre, "spread": spread, **prefixed("inputs", scaling), **prefixed("network", learned)}


def predict(weights: Weights, sample: Sample) -> Predictions:
    inputs, count = Inputs(under("inputs", weights), sample.features), len(sample.targets)
    network = networks.restored(lambda: Regressor(inputs, count), under("network", weights))
    found = networks.outputs(lambda rows: network(inputs, rows), len(sample), count)
    scores = found * weights["spread"] + weights["centre"]
    return {target.name: scores[:, at] for at, target in enumerate(sample.targets)}


def _scores(sample: Sample) -> np.ndarray:
    return np.stack([sample.gold[target.name] for target in sample.targets], axis=1)
