"""Rows set aside on disk, for work that must pass over them more than once."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, TypeVar

T = TypeVar("T")
ROWS_PER_CHUNK = 2_000


def chunks(rows: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, ROWS_PER_CHUNK)), [])


class Spool:
    """It can be read any number of times, one pass after another."""

    def __init__(self, file: IO[bytes], rows: Iterable[Any]) -> None:
        self._file, self._chunks, self._rows = file, 0, 0
        for chunk in chunks(rows):
            pickle.dump(chunk, file)
            self._chunks += 1
            self._rows += len(chunk)

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        for _ in range(self._chunks):
            yield from pickle.load(self._file)  # Only this process can reach the file, which has no name.


@contextmanager
def spooled(rows: Iterable[Any]) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file, rows)
