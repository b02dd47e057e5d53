"""Opening a user's archive. Its members' names are only ever compared, and never used as paths."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from proxy_tasks.corpora import limits
from proxy_tasks.errors import InputError

DAMAGED = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)
_UTF_8_NAMES = 0x800

Member = tuple[str, int, Callable[[], IO[bytes]]]
"""A file's name, its size, and how to open it."""


def open_zip(path: Path, content: IO[bytes] | None = None) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(content or path)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        raise InputError(f"{path.name}: this is not a whole zip file; it is damaged or cut short.") from None
    members = archive.infolist()
    problem = None
    if len(members) > limits.ARCHIVE_MEMBERS:
        problem = f"more than {limits.ARCHIVE_MEMBERS:,} files. Split it."
    # Python unpacks bzip2 and LZMA without a bound, however little it is asked to read.
    elif any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        problem = "it is packed or locked by a method that is not read. Zip it again, with Deflate."
    if problem:
        archive.close()
        raise InputError(f"{path.name}: {problem}")
    return archive


def member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Windows may part folders with backslashes."""
    name = member.filename
    if not member.flag_bits & _UTF_8_NAMES:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def members(archive: Path) -> Iterator[Member]:
    """The files of a zip or tar file, each readable until the next. It raises one of `DAMAGED`."""
    if archive.suffix.lower() == ".zip":
        with open_zip(archive) as zipped:
            for entry in zipped.infolist():
                yield member_name(entry), entry.file_size, partial(zipped.open, entry)
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if member.isfile():  # Never a link.
                opener: Any = partial(tarred.extractfile, member)
                yield member.name.replace("\\", "/"), member.size, opener
