"""The data folder."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from proxy_tasks.errors import InputError


def open_home() -> Path:
    home = Path(os.environ.get("SLUICE_HOME") or "~/.sluice").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that the user made may be readable by others; the answers in it must not be.
        os.close(os.open(home / "sluice.sqlite3", os.O_CREAT | os.O_RDONLY | os.O_EXCL, 0o600))
    except FileExistsError:
        if not home.is_dir():
            raise SystemExit(f"SLUICE_HOME is {home}, which is a file. Name a folder.") from None
    except OSError as error:
        raise SystemExit(f"Cannot use {home} as SLUICE_HOME: {error.strerror}.") from None
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        # Linked into place, so that processes starting together all read the same whole key.
        with _draft(home, secrets.token_urlsafe(50)) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return path.read_text().strip()


def store_secret_key(home: Path, key: str) -> None:
    with _draft(home, key) as draft:
        draft.replace(home / "secret_key")


@contextmanager
def _draft(home: Path, text: str) -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(dir=home)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def to_itself(home: Path, refusal: str) -> Iterator[None]:
    """Held by `serve` and by `restore`."""
    with (home / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(refusal) from None
        yield
