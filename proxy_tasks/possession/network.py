"""The network of Chinnappa, Murugan and Blanco (2020), their figure 4. It needs PyTorch."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import nn

from proxy_tasks.learning import networks
from proxy_tasks.learning.model import Weights, prefixed, under
from proxy_tasks.learning.networks import tensor
from proxy_tasks.learning.samples import Sample, Target
from proxy_tasks.possession.features import POSSESSEE, ROLES, Words

WORD_WIDTH, ROLE_WIDTH, TEXT_WIDTH, TAGS_WIDTH, DROPOUT = 160, 16, 64, 16, 0.3
SCHEDULE = networks.Schedule(batch_size=32, most_epochs=200, patience=5, weight_decay=0.3, averaging=0.5)


class Inputs:
    """A sample's features, scaled as `_fit_scaling` found."""

    def __init__(self, scaling: Weights, sample: Sample) -> None:
        self.features, self.scaling = sample.features, scaling
        if len(sample):
            table = sample.features["text"][0].table
            self.table = tensor((table - scaling["word_centre"]) @ scaling["word_axes"])

    def words(self, block: str, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Vectors, roles, and which places hold a word. Rows are padded at the end."""
        some: Sequence[Words] = self.features[block][rows]
        lengths = np.array([len(one.numbers) for one in some])
        is_word = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        numbers, roles = np.zeros((2, *is_word.shape), np.int64)
        numbers[is_word] = np.concatenate([one.numbers for one in some])
        roles[is_word] = np.concatenate([one.roles for one in some])
        return self.table[tensor(numbers)], tensor(roles), tensor(is_word)

    def pooled(self, rows: np.ndarray) -> torch.Tensor:
        """An item without a picture gets zeros."""
        centre, scale = self.scaling["pooled_centre"], self.scaling["pooled_scale"]
        vectors = np.array([centre if one is None else one for one in self.features["pooled"][rows]])
        return tensor((vectors - centre) / scale)


class Network(nn.Module):
    def __init__(self, scaling: Weights, labels: int) -> None:
        super().__init__()
        self.parts = scaling["parts"].tolist()
        word_width, width = scaling["word_axes"].shape[1], 0
        if "text" in self.parts:
            self.roles = nn.Embedding(len(ROLES), ROLE_WIDTH)
            self.text = nn.LSTM(word_width + ROLE_WIDTH, TEXT_WIDTH, batch_first=True)
            width += 2 * TEXT_WIDTH
        if "image" in self.parts:
            self.tags = nn.LSTM(word_width, TAGS_WIDTH, batch_first=True)
            width += TAGS_WIDTH + len(scaling["pooled_centre"])
        self.dropout, self.output = nn.Dropout(DROPOUT), nn.Linear(width, labels)

    def forward(self, inputs: Inputs, rows: np.ndarray) -> torch.Tensor:
        found = []
        if "text" in self.parts:
            vectors, roles, is_word = inputs.words("text", rows)
            roles = roles * ("roles" in self.parts)
            states, _ = self.text(torch.cat([vectors, self.roles(roles)], 2))
            found += [_mean(states, is_word), _mean(states, roles == POSSESSEE)]
        if "image" in self.parts:
            vectors, _, is_word = inputs.words("tags", rows)
            found += [_mean(self.tags(vectors)[0], is_word), inputs.pooled(rows)]
        return self.output(self.dropout(torch.cat(found, 1)))


def _mean(states: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    return (states * counts[..., None]).sum(1) / counts.sum(1, keepdim=True).clamp(min=1)


def fit(target: Target, train: Sample, dev: Sample, parts: Collection[str]) -> Weights:
    scaling = _fit_scaling(train, parts)

    def lesson(sample: Sample) -> networks.Lesson:
        inputs, gold = Inputs(scaling, sample), tensor(sample.gold[target.name])
        return networks.Lesson(
            sample.known(target), lambda rows: nn.functional.cross_entropy(network(inputs, rows), gold[rows])
        )

    lengths = np.array([len(one.numbers) for one in train.features["text"]])
    with networks.seeded():
        network = Network(scaling, len(target.labels))
        learned = networks.fit_network(network, lesson(train), lesson(dev), SCHEDULE, lengths)
    return prefixed("inputs", scaling) | prefixed("network", learned)


def predict(target: Target, weights: Weights, sample: Sample) -> np.ndarray:
    scaling, labels = under("inputs", weights), len(target.labels)
    network = networks.restored(lambda: Network(scaling, labels), under("network", weights))
    inputs = Inputs(scaling, sample)
    return networks.outputs(lambda rows: network(inputs, rows).softmax(1), len(sample), labels)


def _fit_scaling(train: Sample, parts: Collection[str]) -> Weights:
    """Word vectors keep their principal components, which makes the LSTM several times quicker."""
    rows = [*train.features["text"], *train.features["tags"]]
    vectors = rows[0].table[np.unique(np.concatenate([one.numbers for one in rows]))].astype(np.float32)
    centre = vectors.mean(axis=0)
    variances, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / len(vectors))
    spread = max(variances[-WORD_WIDTH:].mean(), 1e-12) ** 0.5
    scaling = {"word_centre": centre, "word_axes": (axes[:, -WORD_WIDTH:] / spread).astype(np.float32)}
    pooled = np.array([one for one in train.features["pooled"] if one is not None], np.float32)
    if len(pooled):
        # Scaled to weigh a few times as much as an LSTM's state, and not by their sheer number.
        scale = max(float(np.linalg.norm(pooled.std(axis=0))), 1e-6) / 10
        scaling |= {"pooled_centre": pooled.mean(axis=0), "pooled_scale": np.array([scale], np.float32)}
    used = [part for part in parts if part != "image" or len(pooled)]
    return scaling | {"parts": np.array(used or ["text"])}
