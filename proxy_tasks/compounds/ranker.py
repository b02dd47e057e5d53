"""A network that picks among each item's own labels. It needs PyTorch.

A label is the sum of its parts, so what is learned of Protest.Place carries over to Travel.Place.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import nn

from proxy_tasks.learning import networks
from proxy_tasks.learning.block_layer import BlockLayer, Inputs, sparse_product
from proxy_tasks.learning.model import Weights

WIDTH, DROPOUT = 256, 0.4
SCHEDULE = networks.Schedule(
    batch_size=128, most_epochs=60, patience=3, learning_rate=2e-3, weight_decay=0.3, averaging=1.0
)

Menu = Mapping[str, Sequence[str]]
"""The labels on offer, each with the names of its parts. Items may share one."""


class Choices(NamedTuple):
    inputs: Inputs
    menus: Sequence[Menu]
    gold: Sequence[str | None] = ()


class Ranker(nn.Module):
    def __init__(self, inputs: Inputs, parts: Sequence[str]) -> None:
        super().__init__()
        self.numbers = {part: number for number, part in enumerate(parts)}
        self.item = BlockLayer(inputs, WIDTH)
        # The padding is a constant input, which gives each part an intercept.
        self.rest = nn.Sequential(nn.GELU(), nn.Dropout(DROPOUT), nn.ConstantPad1d((0, 1), 1.0))
        self.parts = nn.Parameter(torch.randn(len(parts), WIDTH + 1) / 100)


class Scorer:
    """A ranker, applied to some items."""

    def __init__(self, ranker: Ranker, choices: Choices) -> None:
        self.ranker, self.inputs = ranker, choices.inputs
        distinct = {id(menu): menu for menu in choices.menus}
        firsts = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]), strict=False))
        self.first = np.array([firsts[id(menu)] for menu in choices.menus], int)
        self.size = np.array([len(menu) for menu in choices.menus], int)
        known = [
            [ranker.numbers[part] for part in parts if part in ranker.numbers]
            for menu in distinct.values()
            for parts in menu.values()
        ]
        columns = np.array([number for numbers in known for number in numbers], int)
        self.makeup = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, known)])),
            (len(known), len(ranker.numbers)),
        )

    def __call__(self, rows: np.ndarray) -> torch.Tensor:
        """Log probabilities, in the order of each row's menu."""
        places = np.arange(self.size[rows].max())
        is_offered = places < self.size[rows, None]
        labels, where = np.unique(self.first[rows, None] + places * is_offered, return_inverse=True)
        items = self.ranker.rest(self.ranker.item(self.inputs, rows))
        vectors = sparse_product(self.makeup[labels], self.ranker.parts)
        scores = (items @ vectors.T).gather(1, networks.tensor(where.reshape(is_offered.shape)))
        return scores.masked_fill(~networks.tensor(is_offered), -torch.inf).log_softmax(1)


def fit(train: Choices, dev: Choices) -> Weights:
    # Only a part of some gold label is ever learned. The others count for nothing.
    golds = (menu.get(label or "", ()) for menu, label in zip(train.menus, train.gold, strict=True))
    parts = sorted({"", *(part for some in golds for part in some)})

    def lesson(choices: Choices) -> networks.Lesson:
        pairs = zip(choices.menus, choices.gold, strict=True)
        places = np.array(
            [list(menu).index(label) if label and label in menu else -1 for menu, label in pairs], np.int64
        )
        score = Scorer(ranker, choices)
        return networks.Lesson(
            np.flatnonzero(places >= 0),
            lambda rows: nn.functional.nll_loss(score(rows), networks.tensor(places[rows])),
        )

    with networks.seeded():
        ranker = Ranker(train.inputs, parts)
        return {
            "names": np.array(parts),
            **networks.fit_network(ranker, lesson(train), lesson(dev), SCHEDULE),
        }


def probabilities(weights: Weights, choices: Choices, labels: Sequence[str]) -> np.ndarray:
    """Rows × labels. A row whose best choice is not among `labels` gets zeros, and not its second best."""
    learned = {name: values for name, values in weights.items() if name != "names"}
    score = Scorer(
        networks.restored(lambda: Ranker(choices.inputs, weights["names"].tolist()), learned), choices
    )
    columns = {label: column for column, label in enumerate(labels)}
    found = np.zeros((len(choices.menus), len(labels)), np.float32)
    for rows in networks.in_batches(np.arange(len(found))):
        with torch.no_grad():
            batch = score(rows).exp().cpu().numpy()
        for row, shares in zip(rows, batch, strict=True):
            offered = np.array([columns.get(label, -1) for label in choices.menus[row]])
            if offered[shares.argmax()] >= 0:
                found[row, offered[offered >= 0]] = shares[: len(offered)][offered >= 0]
    return found
