import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.live import Site


@contextmanager
def private_site(description: str | None) -> Iterator[Site]:
    """A Sluice with its own SQLite database, whatever the environment names."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the data folder in FOLDER/home")
    kept = parser.parse_args().keep
    unset = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "SLUICE_URL", "SLUICE_S3_URL"), "")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (kept or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        yield Site(folder, **unset)
