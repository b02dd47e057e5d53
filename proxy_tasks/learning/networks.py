"""Training a small neural network with early stopping, on a GPU if there is one. It needs PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import nn

from proxy_tasks.learning.model import Weights

ROWS_AT_ONCE = 512
# A small study gets smaller batches, so that an epoch still has steps enough to show progress.
FEWEST_BATCHES, SMALLEST_BATCH = 16, 8

Network = TypeVar("Network", bound=nn.Module)


class Lesson(NamedTuple):
    """Rows of one split, by number, and the mean loss of any of them."""

    rows: np.ndarray
    loss: Callable[[np.ndarray], torch.Tensor]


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
def seeded() -> Iterator[None]:
    # Unless told, it would start every GPU of the machine, and warn of that.
    with torch.random.fork_rng([torch.cuda.current_device()] if torch.cuda.is_available() else []):
        torch.manual_seed(0)
        yield


def in_batches(rows: np.ndarray, size: int = ROWS_AT_ONCE) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def fit_network(
    network: nn.Module,
    train: Lesson,
    dev: Lesson,
    schedule: Schedule,
    lengths: np.ndarray | None = None,
) -> Weights:
    """The weights of the epoch that does best on `dev` or, without dev rows, of the last.

    Given the training rows' `lengths`, a batch holds rows of like length.
    """
    network.to(device())
    size = min(schedule.batch_size, max(len(train.rows) // FEWEST_BATCHES, SMALLEST_BATCH))
    optimizer = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    live = [parameter.data for parameter in network.parameters()]
    averaged = [weight.clone() for weight in live]
    best, best_epoch, least = [weight.clone() for weight in live], 0, np.inf
    pace = min(size / (len(train.rows) * schedule.averaging), 1) if schedule.averaging else 1
    for epoch in range(1, schedule.most_epochs + 1):
        network.train()
        for rows in _shuffled(train.rows, size, lengths):
            optimizer.zero_grad()
            train.loss(rows).backward()
            optimizer.step()
            for average, weight in zip(averaged, live, strict=True):
                average.lerp_(weight, pace)
        resumed = [weight.clone() for weight in live]
        _assign(live, averaged)
        network.eval()
        with torch.no_grad():
            total = sum(float(dev.loss(rows)) * len(rows) for rows in in_batches(dev.rows))
        _assign(live, resumed)
        if total < least or not len(dev.rows):
            best, best_epoch, least = [weight.clone() for weight in averaged], epoch, total
        elif epoch - best_epoch >= schedule.patience:
            break
    _assign(live, best)
    return weights_of(network)


def _assign(weights: Sequence[torch.Tensor], values: Sequence[torch.Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)


def _shuffled(rows: np.ndarray, size: int, lengths: np.ndarray | None) -> list[np.ndarray]:
    rows = rows[torch.randperm(len(rows)).numpy()]
    if lengths is not None:
        rows = rows[np.argsort(lengths[rows], kind="stable")]
    batches = in_batches(rows, size)
    return [batches[number] for number in torch.randperm(len(batches))]


def weights_of(network: nn.Module) -> Weights:
    return {name: values.cpu().numpy() for name, values in network.state_dict().items()}


def restored(build: Callable[[], Network], weights: Weights) -> Network:
    with seeded():  # Building draws random numbers.
        network = build()
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return network.to(device()).eval()


def outputs(forward: Callable[[np.ndarray], torch.Tensor], count: int, width: int) -> np.ndarray:
    """What `forward` gives for rows 0 to `count`, worked out a batch at a time."""
    found = np.zeros((count, width), np.float32)
    with torch.no_grad():
        for rows in in_batches(np.arange(count)):
            found[rows] = forward(rows).cpu().numpy()
    return found
