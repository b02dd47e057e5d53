"""The data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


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
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
