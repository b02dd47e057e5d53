"""Several CoNLL-U files as one."""

import re
from collections.abc import Iterable, Iterator

_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*\S)")


def _sentences(lines: Iterable[str]) -> Iterator[list[str]]:
    """Each sentence's lines, with the blank line after it if there is one."""
    sentence = []
    for line in lines:
        sentence.append(line)
        if line.isspace():
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def join_treebanks(files: Iterable[Iterable[str]]) -> Iterator[str]:
    """The lines of each file in turn, leaving out sentences whose `sent_id` an earlier file had."""
    earlier: set[str] = set()
    last_line = "\n"
    for lines in files:
        own: set[str] = set()
        for sentence in _sentences(lines):
            ids = {match[1] for line in sentence if (match := _SENTENCE_ID.match(line))}
            if ids & earlier:
                continue
            if not last_line.isspace():  # The file before lacked its final blank line.
                yield "\n" if last_line.endswith("\n") else "\n\n"
            yield from sentence
            last_line = sentence[-1]
            own |= ids
        earlier |= own
