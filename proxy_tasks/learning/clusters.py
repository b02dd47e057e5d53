"""Word clusters: k-means over an encoder's input embeddings, standing in for Brown clusters."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from proxy_tasks.learning.encoder import identity, load_encoder
from proxy_tasks.learning.resources import Resources

SIZES = (100, 400, 1600)
MOST_PIECES = 24_000
ITERATIONS = 6


def word_clusters(words: Sequence[str], resources: Resources) -> np.ndarray:
    """Each word's cluster at each of SIZES. It depends on the encoder alone, not on the other words."""
    assigner = cache(lambda: _assigner(resources.encoder))
    recipe = ["clusters", identity(resources.encoder), SIZES, MOST_PIECES, ITERATIONS]
    return resources.cached(recipe, words, lambda new: assigner()(new))


def _assigner(name: str) -> Callable[[Sequence[str]], np.ndarray]:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    encoder = load_encoder(name)
    centre = encoder.embeddings[:MOST_PIECES].mean(axis=0)
    pieces = normalize(encoder.embeddings[:MOST_PIECES] - centre)
    # Fixed seeds and few steps, so that a stored model's clusters are the same on another machine.
    seeds = [pieces[np.unique(np.linspace(0, len(pieces) - 1, size).astype(int))] for size in SIZES]
    fits = [KMeans(len(some), init=some, n_init=1, max_iter=ITERATIONS).fit(pieces) for some in seeds]
    directions = [normalize(fit.cluster_centers_) for fit in fits]

    def assign(words: Sequence[str]) -> np.ndarray:
        vectors = encoder.word_vectors(words) - centre
        return np.stack([(vectors @ some.T).argmax(axis=1) for some in directions], axis=1).astype(np.int16)

    return assign
