"""Finding the files of the SitEnt corpus in folders, in archives, or one by one."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.archives import DAMAGED, members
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
        for count, (name, size, opened) in enumerate(members(archive)):
            member, total = PurePosixPath(name), total + size
            check_unpacked_size(archive, total)
            if count >= limits.ARCHIVE_MEMBERS:
                raise InputError(f"{archive.name}: more than {limits.ARCHIVE_MEMBERS:,} files.")
            if member.suffix.lower() in EXTENSIONS and not member.name.startswith("."):
                folder = target / ANNOTATIONS_FOLDER if member.parent.name == ANNOTATIONS_FOLDER else target
                unpacked.append(folder / member.name)
                with opened() as content, unpacked[-1].open("wb") as copy:
                    shutil.copyfileobj(content, copy)
    except DAMAGED:
        raise InputError(f"{archive.name}: the archive is damaged, cut short or locked.") from None
    return unpacked
