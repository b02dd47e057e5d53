"""A backup's layout: `manifest.json`, `secret_key`, `tables/NAME.jsonl` and `files/NUMBER`."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from proxy_tasks.errors import InputError

MANIFEST, SECRET_KEY = "manifest.json", "secret_key"
FORMAT = 1


class Table(msgspec.Struct):
    columns: list[str]
    rows: int


class Manifest(msgspec.Struct):
    sluice_backup: int
    """The version of this layout."""
    made: datetime
    migrations: list[tuple[str, str]]
    """Those that had been applied, which say what the tables were like."""
    tables: dict[str, Table]
    files: dict[str, str]
    """Each stored file's member, by its name in the storage."""

    def summary(self) -> dict[str, Any]:
        rows = sum(table.rows for table in self.tables.values())
        return {"made": self.made.isoformat(timespec="seconds"), "rows": rows, "files": len(self.files)}


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


@contextmanager
def opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a Sluice backup, or is cut short.") from None
    with archive:
        try:
            if not {MANIFEST, SECRET_KEY} <= set(archive.namelist()):
                raise InputError(f"{path} is not a Sluice backup.")
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            if manifest.sluice_backup > FORMAT:
                raise InputError(f"{path} was made by a newer Sluice. Upgrade this one first.")
            yield archive, manifest
        except (zipfile.BadZipFile, zlib.error, EOFError, msgspec.MsgspecError) as error:
            raise InputError(f"{path} is damaged ({error}).") from None
