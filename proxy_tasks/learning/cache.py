"""Results that are slow to compute, kept on disk under a digest of what they were computed from."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from proxy_tasks.corpora.files import Progress
from proxy_tasks.errors import InputError

T = TypeVar("T")
INPUTS_AT_ONCE = 500


def cached(
    file: Path | None,
    recipe: Any,
    inputs: Sequence[T],
    compute: Callable[[list[T]], Iterable[bytes]],
    progress: Progress,
) -> Iterator[bytes]:
    """Each input's result. Work is saved as it goes, so an interruption loses little."""
    if file:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file or ":memory:", timeout=600)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS array (digest BLOB PRIMARY KEY, content BLOB)")
            for first in range(0, len(inputs), INPUTS_AT_ONCE):
                some = inputs[first : first + INPUTS_AT_ONCE]
                yield from _results(store, recipe, some, compute)
                progress((first + len(some)) / len(inputs))
    except sqlite3.DatabaseError as error:
        raise InputError(f"The cache {file} cannot be used ({error}). It is safe to delete.") from None


def _results(
    store: sqlite3.Connection, recipe: Any, inputs: Sequence[T], compute: Callable[[list[T]], Iterable[bytes]]
) -> list[bytes]:
    digests = [hashlib.sha256(msgspec.json.encode([recipe, one])).digest() for one in inputs]
    marks = ",".join("?" * len(inputs))
    found = dict(store.execute(f"SELECT digest, content FROM array WHERE digest IN ({marks})", digests))
    if missing := {key: one for key, one in zip(digests, inputs, strict=True) if key not in found}:
        new = dict(zip(missing, compute(list(missing.values())), strict=True))
        with store:
            store.executemany("INSERT OR IGNORE INTO array VALUES (?, ?)", new.items())
        found |= new
    return [found[digest] for digest in digests]


def packed(array: np.ndarray) -> bytes:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return content.getvalue()


def stacked(contents: Iterable[bytes], count: int) -> np.ndarray:
    """Packed arrays of one shape as the rows of one, without a second copy in memory."""
    rows = np.zeros(0)
    for row, content in enumerate(contents):
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if not row:
            rows = np.empty((count, *array.shape), array.dtype)
        rows[row] = array
    return rows
