"""Opening a user's file, gzipped or not, as bytes or as lines of text."""

import gzip
import io
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from proxy_tasks.corpora import limits
from proxy_tasks.errors import InputError

Progress = Callable[[float], None]

BLOCK_BYTES = 1 << 20
SAMPLED_BLOCKS = 32
ENCODING_ADVICE = "Save it as UTF-8 (UTF-16 and Windows-1252 are read too)."


def plain_name(path: Path) -> str:
    """The file's name without its .gz."""
    return path.stem if path.suffix.lower() == ".gz" else path.name


def extension(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BinaryIO, Callable[[], float]]]:
    """The unpacked content, and a function that tells which share of the file has been read."""
    try:
        # Files are read more than once, which a pipe would not survive.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path}: this is a folder or a pipe. Name a file.")
        with path.open("rb") as stored:
            size = max(path.stat().st_size, 1)
            content = gzip.GzipFile(fileobj=stored) if stored.peek(2).startswith(b"\x1f\x8b") else stored
            yield cast(BinaryIO, content), lambda: min(stored.tell() / size, 1.0)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path.name}: the gzip file is damaged or cut short.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as (content, _):
        return content.read(count)


def ascii_start(path: Path) -> str:
    """Enough to tell a file's kind by. Without the zero bytes, UTF-16 reads like the other encodings."""
    return first_bytes(path, 65_536).replace(b"\0", b"").decode("ascii", "ignore")


def check_unpacked_size(path: Path, size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            f"{path.name}: it unpacks to more than {limits.UNPACKED_BYTES // 10**6:,} MB. Split the file."
        )


def check_row_count(path: Path, count: int) -> None:
    if count > limits.ROWS:
        raise InputError(f"{path.name}: more than {limits.ROWS:,} rows or lines. Split the file.")


def read_blocks(path: Path) -> Iterator[bytes]:
    with open_bytes(path) as (content, _):
        while block := content.read(BLOCK_BYTES):
            check_unpacked_size(path, content.tell())
            yield block


class TextFile:
    """A text file that can be read several times, line by line, with its line endings as they are."""

    def __init__(self, path: Path) -> None:
        from charset_normalizer import from_bytes

        self.path = path
        self.line_count = 0
        # With chunk_size=0 nothing is guessed from letter statistics, which misread short files:
        # the first of these encodings that fits the bytes wins.
        match = from_bytes(
            _telling_sample(self._counted_blocks()),
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=0,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(f"{path.name}: this is not text in a known encoding. {ENCODING_ADVICE}")
        self.encoding = match.encoding
        self._has_mark = match.bom

    def _counted_blocks(self) -> Iterator[bytes]:
        for block in read_blocks(self.path):
            self.line_count += block.count(b"\n") or block.count(b"\r")
            if self.line_count > limits.LINES:
                raise InputError(f"{self.path.name}: more than {limits.LINES:,} lines. Split the file.")
            yield block

    def lines(self, progress: Progress | None = None) -> Iterator[str]:
        name, longest = self.path.name, limits.LINE_CHARACTERS
        with open_bytes(self.path) as (content, share_read):
            text = io.TextIOWrapper(content, self.encoding, newline="")
            number = 0
            try:
                for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
                    if len(line) > longest:
                        raise InputError(f"{name}, line {number}: longer than {longest:,} characters.")
                    if "\0" in line:
                        raise InputError(
                            f"{name}, line {number}: holds a NUL character, which is not text. "
                            + ENCODING_ADVICE
                        )
                    if progress and not number % 4096:
                        progress(share_read())
                    # Files that were joined end to end have a mark at the start of each.
                    yield line.removeprefix("\ufeff") if self._has_mark else line
            except UnicodeDecodeError:
                raise InputError(
                    f"{name}, after line {number}: the encoding changes or is damaged. {ENCODING_ADVICE}"
                ) from None
        if progress:
            progress(1.0)


def _telling_sample(content: Iterator[bytes]) -> bytes:
    """The first stretch that is not plain ASCII, since a large file should not be held in memory."""
    blocks: list[bytes] = []
    complete = False
    for block in content:  # to the end, so that a file past the limits is refused before any row is used
        if not complete and (blocks or not block.isascii()):
            blocks.append(block)
            # Stopping after two ASCII bytes cannot cut a character of UTF-8 or UTF-16 in half.
            complete = block[-2:].isascii()
            if not complete and len(blocks) == SAMPLED_BLOCKS:  # Nor can stopping at a line's end.
                sample = b"".join(blocks)
                end = max(sample.rfind(b"\n"), sample.rfind(b"\r"))
                blocks, complete = [sample[: end + end % 2]], True
    return b"".join(blocks)
