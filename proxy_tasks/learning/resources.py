"""What a model may draw on while it works out its features."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from proxy_tasks.corpora.files import Progress
from proxy_tasks.learning import cache
from proxy_tasks.learning.encoder import DEFAULT_ENCODER, Passage, identity, load_encoder
from proxy_tasks.learning.samples import Cells

T = TypeVar("T")
UPPER_LAYERS = (8 / 12, 9 / 12, 10 / 12)


@dataclass(frozen=True, kw_only=True)
class Resources:
    encoder: str = DEFAULT_ENCODER
    files: Mapping[str, Path] = field(default_factory=dict)
    """Those of `Model.files` that the lead gave."""
    image: Callable[[Cells], bytes | None] = lambda cells: None
    """The content of an item's picture, if it has one."""
    cache_file: Path | None = None
    progress: Progress = lambda share: None

    def cached(self, recipe: Any, inputs: Sequence[T], compute: Callable[[list[T]], Any]) -> np.ndarray:
        """A row for each input, of which `compute` gives those that no earlier run has.

        The recipe and the inputs are JSON values, which together say all that a row depends on.
        """
        found = self.cached_bytes(recipe, inputs, lambda new: map(cache.packed, compute(new)))
        return cache.stacked(found, len(inputs))

    def cached_bytes(
        self, recipe: Any, inputs: Sequence[T], compute: Callable[[list[T]], Iterable[bytes]]
    ) -> Iterator[bytes]:
        return cache.cached(self.cache_file, recipe, inputs, compute, self.progress)

    def vectors(
        self, passages: Sequence[Passage], depths: Sequence[float] = UPPER_LAYERS, *, peak: bool = False
    ) -> np.ndarray:
        """`Encoder.span_vectors` in half precision, for passages that all have as many spans.

        The encoder is loaded only if some of them are new.
        """

        def encode(new: list[Passage]) -> np.ndarray:
            vectors = load_encoder(self.encoder).span_vectors(new, depths, peak=peak, rough=True)
            return vectors.astype(np.float16)

        return self.cached(["spans", identity(self.encoder), depths, peak], passages, encode)
