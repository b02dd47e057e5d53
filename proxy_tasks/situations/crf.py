"""A linear-chain conditional random field over lists of named features, by CRFsuite."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

Chain = Sequence[Sequence[str]]
"""The features at each position."""


def fit_crf(chains: Iterable[tuple[Chain, np.ndarray]], penalty: float, iterations: int) -> np.ndarray:
    """The bytes of CRFsuite's table of weights, from chains with their labels' numbers."""
    from pycrfsuite import Trainer

    settings = {"c2": penalty, "max_iterations": iterations, "feature.possible_transitions": True}
    trainer = Trainer("lbfgs", settings, verbose=False)
    for chain, labels in chains:
        trainer.append(chain, [str(label) for label in labels])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(str(path := Path(folder, "weights")))
        return np.fromfile(path, np.uint8)


def marginals(weights: np.ndarray, chains: Iterable[Chain], labels: int) -> Iterator[np.ndarray]:
    """For each chain, positions × labels."""
    from pycrfsuite import Tagger

    tagger, table = Tagger(), weights.tobytes()  # The tagger does not copy it, so it must stay referred to.
    with tagger.open_inmemory(table):
        seen = tagger.labels()
        for chain in chains:
            tagger.set(chain)
            found = np.zeros((len(chain), labels), np.float32)
            for label in seen:
                found[:, int(label)] = [tagger.marginal(label, at) for at in range(len(chain))]
            yield found
