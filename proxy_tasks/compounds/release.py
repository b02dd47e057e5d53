"""The XML files of a FrameNet release: in a folder, in an archive, or wherever NLTK has installed them."""

import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.archives import DAMAGED, Member, members
from proxy_tasks.corpora.files import check_unpacked_size
from proxy_tasks.corpora.wordnet import nltk_folders
from proxy_tasks.errors import InputError

INSTALL_COMMAND = "python -m nltk.downloader framenet_v17"
NS = "{http://framenet.icsi.berkeley.edu}"
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_MEMBER = re.compile(r"(?:^|/)(luIndex\.xml|frRelation\.xml|(?:frame|lu|fulltext)/[^./][^/]*\.xml)$")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file()


def find(path: Path) -> Path | None:
    """The release that this is, or that lies in it as it does in NLTK's data folder."""
    inside = [*sorted(path.glob("framenet_v17*")), *sorted(path.glob("corpora/framenet_v17*"))]
    return next((one for one in (path, *inside) if is_archive(one) or (one / "luIndex.xml").is_file()), None)


def installed() -> Path:
    for folder in nltk_folders():
        if found := find(Path(folder)):
            return found
    raise InputError(f"FrameNet is not installed. Run this in Sluice's environment: {INSTALL_COMMAND}")


def read_files(release: Path, *prefixes: str) -> Iterator[tuple[str, bytes]]:
    """The files whose names, such as lu/lu1193.xml, begin with one of these. Nothing is unpacked to disk."""
    unpacked = 0
    try:
        for path, size, opened in _members(release):
            unpacked += size
            if not release.is_dir():
                check_unpacked_size(release, unpacked // 2)  # The full release comes close to that limit.
            if (match := _MEMBER.search(path)) and match[1].startswith(prefixes):
                if size > limits.FRAMENET_XML_BYTES:
                    raise InputError(
                        f"{match[1]}: larger than {limits.FRAMENET_XML_BYTES // 10**6} MB, unlike FrameNet's."
                    )
                with opened() as content:
                    yield match[1], content.read(size)
    except DAMAGED:
        raise InputError(f"{release.name}: it is damaged, cut short or cannot be read.") from None


def _members(release: Path) -> Iterator[Member]:
    if release.is_dir():
        for path in sorted([*release.glob("*.xml"), *release.glob("*/*.xml")]):
            yield path.relative_to(release).as_posix(), path.stat().st_size, partial(io.FileIO, path)
    else:
        yield from members(release)


class _Trickle(io.BytesIO):
    def read(self, size: int | None = None) -> bytes:
        return super().read(512)


def parse(name: str, content: bytes) -> ElementTree.Element:
    try:
        # Entities can only be declared before the root. So the safe parser, which is several times slower,
        # need read no further than that.
        next(iterparse(_Trickle(content), ("start",), forbid_dtd=True))
        return ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"{name}: it has a DOCTYPE, which FrameNet's files do not.") from None
    except (SyntaxError, LookupError, ValueError) as error:
        raise InputError(f"{name}: this is not well-formed XML ({error}).") from None
