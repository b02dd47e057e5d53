"""Arrays that are slow to compute, kept on disk under a digest of what they were computed from."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from proxy_tasks.corpora.files import Progress

T = TypeVar("T")
INPUTS_AT_ONCE = 1000


def cached(
    file: Path | None,
    recipe: Any,
    inputs: Sequence[T],
    compute: Callable[[list[T]], Any],
    progress: Progress,
) -> np.ndarray:
    """One row for each input, all of one shape. Work is saved as it goes, so an interruption loses little."""
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
    rows = np.zeros(0)
    with closing(sqlite3.connect(file or ":memory:", timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS array (digest BLOB PRIMARY KEY, content BLOB NOT NULL)")
        for first in range(0, len(inputs), INPUTS_AT_ONCE):
            some = inputs[first : first + INPUTS_AT_ONCE]
            digests = [hashlib.sha256(msgspec.json.encode([recipe, one])).digest() for one in some]
            query = f"SELECT digest, content FROM array WHERE digest IN ({','.join('?' * len(some))})"
            found = dict(store.execute(query, digests))
            if missing := {key: one for key, one in zip(digests, some, strict=True) if key not in found}:
                new = dict(zip(missing, map(_packed, compute(list(missing.values()))), strict=True))
                with store:
                    store.executemany("INSERT OR IGNORE INTO array VALUES (?, ?)", new.items())
                found |= new
            for row, digest in enumerate(digests, first):
                array = np.load(io.BytesIO(found[digest]), allow_pickle=False)
                if not row:
                    rows = np.empty((len(inputs), *array.shape), array.dtype)
                rows[row] = array
            progress((first + len(some)) / len(inputs))
    return rows


def _packed(array: np.ndarray) -> bytes:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return content.getvalue()
