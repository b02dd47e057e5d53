import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.live import Site


def site_in(folder: Path) -> Site:
    """A Sluice with its own SQLite database, whatever the environment names."""
    folder.mkdir(parents=True, exist_ok=True)
    return Site(folder, **dict.fromkeys(("DATABASE_URL", "REDIS_URL", "SLUICE_URL", "SLUICE_S3_URL"), ""))


@contextmanager
def private_site(description: str | None) -> Iterator[Site]:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the data folder in FOLDER/home")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as temporary:
        yield site_in((kept or Path(temporary)).absolute())
