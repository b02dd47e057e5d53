"""What a worker worked out while drawing a study's pages, for the requests that then change a control.

It is pickled, so it stays in this machine's cache folder, which no upload, backup or bucket reaches.
"""

import hashlib
import logging
import pickle
import shutil
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from django.conf import settings

log = logging.getLogger(__name__)


class Shelf:
    """For one version of a study's pages. Whatever it lacks is worked out again."""

    def __init__(self, study_id: int, version: str) -> None:
        self._folder = _folder_of(study_id) / version

    def find(self, key: Hashable) -> Any:
        try:
            with self._path(key).open("rb") as file:
                return pickle.load(file)
        except Exception:  # It is missing, or another version of Sluice or of a library wrote it.
            return None

    def put(self, key: Hashable, value: Any) -> None:
        draft = self._path(key).with_suffix(".draft")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with draft.open("wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            draft.replace(self._path(key))
        except (OSError, pickle.PicklingError, AttributeError, TypeError) as error:
            log.warning("A results page will be slower, since %r could not be kept: %s", key, error)

    def clear_others(self) -> None:
        for folder in self._folder.parent.glob("*"):
            if folder != self._folder:
                shutil.rmtree(folder, ignore_errors=True)

    def _path(self, key: Hashable) -> Path:
        return self._folder / hashlib.sha256(repr(key).encode()).hexdigest()


def clear(study_id: int | None = None) -> None:
    """One study's, or all."""
    shutil.rmtree(_folder_of(study_id or ""), ignore_errors=True)


def _folder_of(study_id: int | str) -> Path:
    return Path(settings.HOME, "cache", "pages", str(study_id))
