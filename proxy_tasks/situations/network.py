"""The head over a clause's vectors: one hidden layer. It needs PyTorch."""

import numpy as np
import torch
from torch import nn

from proxy_tasks.learning import networks
from proxy_tasks.learning.model import Weights
from proxy_tasks.learning.networks import Lesson, Schedule
from proxy_tasks.learning.samples import Sample
from proxy_tasks.situations.scheme import TYPE

HIDDEN = 256
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.3, 0.3
SPAN_DROPOUT = 0.15
"""Whole vectors are hidden too, so that it copes with items that name no verb or have no document."""
SCHEDULE = Schedule(128, most_epochs=12, patience=2, learning_rate=5e-4, weight_decay=0.05, averaging=1)
SMOOTHING = 0.05
BLOCKS = ("clause", "surroundings")


class Head(nn.Module):
    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, vectors: int, width: int, labels: int) -> None:
        super().__init__()
        for name in ("centre", "scale"):
            self.register_buffer(name, torch.ones(vectors, width))
        self.hide = nn.Dropout1d(SPAN_DROPOUT)
        self.layers = nn.Sequential(
            nn.Dropout(INPUT_DROPOUT),
            nn.Flatten(),
            nn.Linear(vectors * width, HIDDEN),
            nn.GELU(),
            nn.Dropout(HIDDEN_DROPOUT),
            nn.Linear(HIDDEN, labels),
        )

    def standardize(self, vectors: torch.Tensor) -> None:
        present = vectors.any(dim=2, keepdim=True)
        counts = present.sum(dim=0).clamp(min=1)
        self.centre[:] = vectors.sum(dim=0) / counts
        spread = (((vectors - self.centre) * present).square().sum(dim=0) / counts).sqrt()
        self.scale[:] = torch.where(spread > 1e-4, 1 / spread, 0)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        """A span that is missing has zeros, and stays so."""
        return self.layers(self.hide((vectors - self.centre) * self.scale * vectors.any(dim=2, keepdim=True)))


def fit(train: Sample, dev: Sample) -> Weights:
    def lesson(sample: Sample) -> Lesson:
        def loss(rows: np.ndarray) -> torch.Tensor:
            gold = networks.tensor(sample.gold[TYPE][rows])
            return nn.functional.cross_entropy(head(_vectors(sample, rows)), gold, label_smoothing=SMOOTHING)

        return Lesson(rows=sample.known(sample.targets[0]), loss=loss)

    with networks.seeded():
        head = _untrained(train).to(networks.device())
        head.standardize(_vectors(train, np.arange(0, len(train), len(train) // 4000 + 1)))
        return networks.fit_network(head, lesson(train), lesson(dev), SCHEDULE)


def probabilities(weights: Weights, sample: Sample) -> np.ndarray:
    head, labels = networks.restored(lambda: _untrained(sample), weights), len(sample.targets[0].labels)
    return networks.outputs(lambda rows: head(_vectors(sample, rows)).softmax(dim=1), len(sample), labels)


def _untrained(sample: Sample) -> Head:
    shapes = [sample.features[block].shape for block in BLOCKS]
    return Head(sum(shape[1] for shape in shapes), shapes[0][2], len(sample.targets[0].labels))


def _vectors(sample: Sample, rows: np.ndarray) -> torch.Tensor:
    return networks.tensor(np.concatenate([sample.features[block][rows] for block in BLOCKS], axis=1))
