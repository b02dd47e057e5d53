"""Staging the pictures that items name."""

import base64
import hashlib
import io
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files.base import ContentFile

from annotation_app.domain.importing.staging import Staging
from annotation_app.models import StoredFile
from proxy_tasks.corpora.archives import member_name, open_zip
from proxy_tasks.errors import InputError

IMAGE = StoredFile.Kind.IMAGE
EXTENSIONS = (".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp")
LARGEST_FILE = 50 * 2**20
MOST_PIXELS = 80_000_000
LONGEST_NAME = 500
STORED_SIDE = 1600
EMBEDDED_SIDE = 800
Opener = Callable[[], IO[bytes]]


def _parts(name: str) -> tuple[str, ...]:
    """A path as a table or a zip file from any system may spell it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/").casefold()).parts


def redraw(content: bytes, side: int = STORED_SIDE) -> bytes:
    """A picture drawn afresh as WebP, without anything else in its file, such as where it was taken."""
    from PIL import Image as Picture
    from PIL import ImageOps

    try:
        with Picture.open(io.BytesIO(content), formats=("JPEG", "PNG", "GIF", "WEBP")) as original:
            if original.width * original.height > MOST_PIXELS:
                raise Picture.DecompressionBombError
            # Converting 16-bit grey would turn all but the darkest shades white.
            shades = (
                original.point(lambda shade: shade / 257).convert("L")
                if original.mode[0] == "I"
                else original
            )
            shades.thumbnail((side, side))
            picture = ImageOps.exif_transpose(shades).convert("RGBA")
    except Picture.DecompressionBombError:
        raise InputError(f"has more than {MOST_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, ValueError):
        raise InputError("is not a whole JPEG, PNG, GIF or WebP picture") from None
    redrawn = io.BytesIO()
    picture.save(redrawn, "WEBP", quality=85, method=2, exif=b"", xmp=b"")
    return redrawn.getvalue()


def embedded(content: bytes) -> str:
    """A picture as an address that holds it, small enough for a table's cell."""
    return "data:image/webp;base64," + base64.b64encode(redraw(content, EMBEDDED_SIDE)).decode()


class ImageSources(ExitStack):
    """The zip files, folders and single pictures given to an import. Nothing is unpacked to disk."""

    def __init__(self) -> None:
        super().__init__()
        self.by_file_name: dict[str, list[tuple[tuple[str, ...], Opener]]] = defaultdict(list)
        self.attached: set[str] = set()

    def take_from(self, paths: Sequence[Path]) -> list[Path]:
        """Note the paths that hold pictures, and return the others."""
        others = []
        for path in paths:
            if path.is_dir():
                for file in filter(Path.is_file, path.rglob("*")):
                    self._note(str(file.relative_to(path.parent)), partial(io.FileIO, file))
            elif path.suffix.lower() == ".zip":
                archive = self.enter_context(open_zip(path))
                for member in archive.infolist():
                    self._note(member_name(member), partial(archive.open, member))
            elif path.suffix.lower() in EXTENSIONS:
                self._note(path.name, partial(io.FileIO, path))
            else:
                others.append(path)
        return others

    def attach(self, staging: Staging, name: str) -> None:
        """Make sure that the study has the picture that an item names."""
        if name in self.attached:
            return
        stored = StoredFile.objects.filter(study_id=staging.study_id, kind=IMAGE, name=name).first()
        try:
            if len(name) > LONGEST_NAME:
                raise InputError(f"has a name of more than {LONGEST_NAME} characters")
            content = self.read(name)
            if content is None and not stored:
                raise InputError("is missing; import it with the table, in a zip file or a folder")
            if content is not None:
                digest = hashlib.sha256(content).hexdigest()
                if not stored:
                    staging.store(IMAGE, name, digest, ContentFile(redraw(content)))
                    staging.counts["images"] += 1
                elif stored.digest != digest:
                    raise InputError("differs from the one that the study already has under that name")
        except InputError as error:
            raise InputError(f"the image “{name:.80}” {error}") from None
        self.attached.add(name)

    def _note(self, name: str, opener: Opener) -> None:
        if parts := _parts(name):
            self.by_file_name[parts[-1]].append((parts, opener))

    def read(self, name: str) -> bytes | None:
        wanted = _parts(name)
        namesakes = self.by_file_name.get(wanted[-1], []) if wanted else []
        # The table and the archive may each start the path at another folder.
        found = [(p, opener) for p, opener in namesakes if p[-len(wanted) :] == wanted[-len(p) :]]
        found = [match for match in found if match[0] == wanted] or found
        if not found:
            return None
        if len(found) > 1:
            raise InputError(f"could be any of {len(found)} files; give its folder too")
        try:
            with found[0][1]() as file:
                content = file.read(LARGEST_FILE + 1)
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
            raise InputError("cannot be read; it may be damaged or locked with a password") from None
        if len(content) > LARGEST_FILE:
            raise InputError(f"is larger than {LARGEST_FILE // 2**20} MB")
        return content
