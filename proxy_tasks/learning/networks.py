"""Training a small neural network with early stopping, on a GPU if there is one. It needs PyTorch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from proxy_tasks.corpora.files import Progress

ROWS_AT_ONCE = 512
# A small study gets smaller batches, so that an epoch still has steps enough to show progress.
FEWEST_BATCHES, SMALLEST_BATCH = 16, 8

Loss = Callable[[np.ndarray], torch.Tensor]
"""The mean loss of some rows, given by number."""


class Schedule(NamedTuple):
    batch_size: int
    most_epochs: int
    patience: int
    """Training ends after this many epochs without a better dev loss."""
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    averaging: float = 0.0
    """If set, the weights that count are a moving average over about this many epochs."""


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(values: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=device())


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def in_batches(rows: np.ndarray, size: int = ROWS_AT_ONCE) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def fit_network(
    network: nn.Module,
    loss: Loss,
    train: np.ndarray,
    dev: np.ndarray,
    schedule: Schedule,
    progress: Progress | None = None,
    lengths: np.ndarray | None = None,
) -> int:
    """Leave the network with the weights of its best epoch on `dev`, and return that epoch.

    Without dev rows it is the last epoch. Given the rows' `lengths`, a batch holds rows of like length.
    """
    network.to(device())
    size = min(schedule.batch_size, max(len(train) // FEWEST_BATCHES, SMALLEST_BATCH))
    optimizer = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    live = [parameter.data for parameter in network.parameters()]
    averaged = [weight.clone() for weight in live]
    best, best_epoch, least = [weight.clone() for weight in live], 0, np.inf
    pace = min(size / (len(train) * schedule.averaging), 1) if schedule.averaging else 1
    for epoch in range(1, schedule.most_epochs + 1):
        network.train()
        batches = _shuffled(train, size, lengths)
        for done, rows in enumerate(batches):
            optimizer.zero_grad()
            loss(rows).backward()
            optimizer.step()
            for average, weight in zip(averaged, live, strict=True):
                average.lerp_(weight, pace)
            if progress:  # The last epoch is not known beforehand.
                progress(1 - 0.5 ** ((epoch - 1 + done / len(batches)) / schedule.patience))
        resumed = [weight.clone() for weight in live]
        _assign(live, averaged)
        network.eval()
        with torch.no_grad():
            total = sum(float(loss(rows)) * len(rows) for rows in in_batches(dev))
        _assign(live, resumed)
        if total < least or not len(dev):
            best, best_epoch, least = [weight.clone() for weight in averaged], epoch, total
        elif epoch - best_epoch >= schedule.patience:
            break
    _assign(live, best)
    return best_epoch


def _assign(weights: Sequence[torch.Tensor], values: Sequence[torch.Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)


def _shuffled(rows: np.ndarray, size: int, lengths: np.ndarray | None) -> list[np.ndarray]:
    rows = rows[torch.randperm(len(rows)).numpy()]
    if lengths is not None:
        rows = rows[np.argsort(lengths[rows], kind="stable")]
    batches = in_batches(rows, size)
    return [batches[number] for number in torch.randperm(len(batches))]
