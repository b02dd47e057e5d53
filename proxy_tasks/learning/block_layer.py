"""A network's first layer over named blocks of features, dense and sparse. It needs PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from proxy_tasks.learning.linear import MOST_WEIGHTS, fit_scaling, scaled
from proxy_tasks.learning.model import Weights
from proxy_tasks.learning.networks import tensor
from proxy_tasks.learning.samples import Features

MOST_COLUMNS = 4000
"""Of each sparse block, the commonest are kept."""
WITHHELD = 0.1
"""How often training hides a sparse block, so that the network can do without one, such as a parse."""


def fit_inputs(features: Features, gains: Mapping[str, float]) -> Weights:
    """`gains` names the blocks to use, and the length that each one's rows are given."""
    scaling = fit_scaling({name: features[name] for name in gains}, MOST_WEIGHTS // MOST_COLUMNS)
    return scaling | {"gains": np.array(list(gains.values()), np.float32)}


class Inputs:
    """A sample's blocks, scaled as `fit_inputs` found."""

    def __init__(self, scaling: Weights, features: Features) -> None:
        self.blocks: list[Any] = []
        for name, gain in zip(scaling["blocks"], scaling["gains"], strict=True):
            block = scaled(scaling | {"blocks": np.array([name])}, features)
            block *= gain
            self.blocks.append(block)


class BlockLayer(nn.Module):
    def __init__(self, inputs: Inputs, width: int) -> None:
        super().__init__()
        sizes = [block.shape[1] for block in inputs.blocks]
        reach = max(sum(sizes), 1000) ** -0.5
        self.slopes = nn.ParameterList(torch.empty(size, width).uniform_(-reach, reach) for size in sizes)
        self.intercepts = nn.Parameter(torch.zeros(width))

    def forward(self, inputs: Inputs, rows: np.ndarray) -> torch.Tensor:
        parts = (self._part(block[rows], own) for block, own in zip(inputs.blocks, self.slopes, strict=True))
        return sum(parts, self.intercepts)

    def _part(self, block: Any, slopes: torch.Tensor) -> torch.Tensor:
        if isinstance(block, np.ndarray):
            return tensor(block) @ slopes
        part = sparse_product(block, slopes)
        return part * (torch.rand_like(part[:, :1]) >= WITHHELD) if self.training else part


def sparse_product(matrix: Any, dense: torch.Tensor) -> torch.Tensor:
    """A SciPy CSR matrix times a tensor."""
    columns, starts = (tensor(numbers.astype(np.int64)) for numbers in (matrix.indices, matrix.indptr[:-1]))
    return nn.functional.embedding_bag(
        columns, dense, starts, mode="sum", per_sample_weights=tensor(matrix.data)
    )
