"""Stored files, for readers that need a path."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import default_storage


@contextmanager
def local_copies(files: Iterable[Sequence[str]]) -> Iterator[list[Path]]:
    """Each (name, stored path) under its own name again, since messages and sentence ids use that."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for name, stored in files:
            paths.append(Path(tempfile.mkdtemp(dir=folder), name))
            with default_storage.open(stored) as source, paths[-1].open("wb") as copy:
                shutil.copyfileobj(source, copy)
        yield paths
