"""Finding the files of the SitEnt corpus in folders, in archives, or one by one."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.archives import member_name, open_zip
from proxy_tasks.corpora.files import check_unpacked_size, extension, plain_name
from proxy_tasks.errors import InputError

ANNOTATIONS_FOLDER = "annotations_xml"
EXTENSIONS = (".xml", ".txt", ".csv")
ARCHIVES = (".tar", ".tgz", ".zip")


@contextmanager
def corpus_files(paths: Sequence[Path]) -> Iterator[dict[str, Path]]:
    """Each file by its name. An archive in a folder is opened only if it was not unpacked there."""
    with tempfile.TemporaryDirectory() as scratch:
        files: list[Path] = []
        for number, path in enumerate(paths):
            found = _files_in(path) if path.is_dir() else [path]
            archives = [file for file in found if extension(file) in ARCHIVES]
            if not any(file.parent.name == ANNOTATIONS_FOLDER for file in found):
                for place, archive in enumerate(archives):
                    found += _unpack(archive, Path(scratch, f"{number}-{place}"))
            # The corpus's repository has other XML files too.
            is_laid_out = any(file.parent.name == ANNOTATIONS_FOLDER for file in found)
            files += [
                file
                for file in found
                if not is_laid_out or extension(file) != ".xml" or file.parent.name == ANNOTATIONS_FOLDER
            ]
        yield {plain_name(file): file for file in files if extension(file) in EXTENSIONS}


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.is_file())


def _unpack(archive: Path, target: Path) -> list[Path]:
    """A member keeps only its name and whether it is an annotation, so none can land outside `target`."""
    (target / ANNOTATIONS_FOLDER).mkdir(parents=True)
    unpacked, total = [], 0
    try:
        for count, (member, size, content) in enumerate(_members(archive)):
            total += size
            check_unpacked_size(archive, total)
            if count >= limits.ARCHIVE_MEMBERS:
                raise InputError(f"{archive.name}: more than {limits.ARCHIVE_MEMBERS:,} files.")
            if member.suffix.lower() in EXTENSIONS and not member.name.startswith("."):
                folder = target / ANNOTATIONS_FOLDER if member.parent.name == ANNOTATIONS_FOLDER else target
                unpacked.append(folder / member.name)
                with unpacked[-1].open("wb") as copy:
                    shutil.copyfileobj(content, copy)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError):
        raise InputError(f"{archive.name}: the archive is damaged, cut short or locked.") from None
    return unpacked


def _members(archive: Path) -> Iterator[tuple[PurePosixPath, int, IO[bytes]]]:
    if extension(archive) == ".zip":
        with open_zip(archive) as zipped:
            check_unpacked_size(archive, sum(entry.file_size for entry in zipped.infolist()))
            for entry in zipped.infolist():
                with zipped.open(entry) as content:
                    yield PurePosixPath(member_name(entry)), entry.file_size, content
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if member.isfile() and (stream := tarred.extractfile(member)):
                yield PurePosixPath(member.name.replace("\\", "/")), member.size, stream
