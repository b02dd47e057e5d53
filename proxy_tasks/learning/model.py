"""What every model provides. Splits, scoring, storage and reports are done for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from proxy_tasks.analysis import Table
from proxy_tasks.learning.samples import Cells, Features, Predictions, Sample, Target

if TYPE_CHECKING:
    from proxy_tasks.learning.resources import Resources
    from proxy_tasks.learning.trial import Trial

Weights = dict[str, np.ndarray]
"""All that a model has learned: arrays of numbers or text, so that loading them runs no code."""


@dataclass(frozen=True, kw_only=True)
class Model:
    """A way to learn. It holds settings only, and imports heavy libraries inside its methods."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    needs_extra: ClassVar[bool] = False
    """Whether it needs the `models` extra."""
    tunes: ClassVar[bool] = True
    """Whether it has use for `dev`. Where a study has no dev split, a tenth of train then serves as one."""
    reads_documents: ClassVar[bool] = False
    """Whether its samples should also hold the items of their documents that have no gold."""
    files: ClassVar[Mapping[str, str]] = {}
    """The optional files that it can use, each with a line of help. They are kept with the model."""

    def features(self, items: Sequence[Cells], resources: "Resources") -> Features:
        """Worked out once for all splits and folds, and again for the items to be predicted.

        So a row may depend on its own item and document alone, and never on a label.
        """
        return {}

    def further_labels(self, target: Target, items: Sequence[Cells]) -> Iterable[str]:
        """Labels that it can give these items although no gold has them."""
        return ()

    def fit(self, train: Sample, dev: Sample) -> Weights:
        """Seeded. Every target has some gold in `train`, though not in every row. `dev` may be empty."""
        raise NotImplementedError

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        raise NotImplementedError

    def tables(self, trial: "Trial") -> Iterable[Table]:
        """Further parts of the report, such as an ablation. Their cells are text, numbers or `Share`s."""
        return ()


def prefixed(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}/{name}": array for name, array in weights.items()}


def under(prefix: str, weights: Weights) -> Weights:
    """Undoes `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in weights.items() if name.startswith(start)}
