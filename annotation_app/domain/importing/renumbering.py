"""Parsers count each file's sentences from the start, so two files may give one id to different sentences."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import chain, islice
from pathlib import Path

from annotation_app.domain.database import in_batches, published
from annotation_app.models import Item, Study
from proxy_tasks.corpora.conllu_files import is_treebank, read_conllu
from proxy_tasks.corpora.files import TextFile, plain_name

Sentences = list[tuple[str, str]]
"""Ids and texts."""

_NUMBER = re.compile(r"s?[0-9]+")
_ID_COMMENT = re.compile(r"^#\s*sent_id[ =]+(.*\S)")
COMPARED, COMPARED_CHARACTERS = 200, 500
MOST_NAMESAKES = 1000


@contextmanager
def with_distinct_ids(study: Study, paths: Sequence[Path]) -> Iterator[tuple[list[Path], int]]:
    """The files, with a renumbered copy of each treebank whose numbers are taken, and how many those are."""
    taken: dict[str, str] | None = None
    with tempfile.TemporaryDirectory() as folder:
        distinct = list(paths)
        for position, path in enumerate(paths):
            if own := is_treebank(path) and _numbered_sentences(path):
                taken = _numbered_items(study) if taken is None else taken
                named = next((one for one in _namings(path, own, taken) if _fits(one, taken)), own)
                if named != own:
                    distinct[position] = _copy(path, Path(folder, str(position)), own, named)
                taken.update(named)
        yield distinct, sum(copy != path for copy, path in zip(distinct, paths, strict=True))


def _numbered_sentences(path: Path) -> Sentences:
    sentences = read_conllu(path)
    first = next(sentences)
    return [(one.id, one.text) for one in chain([first], sentences)] if _NUMBER.fullmatch(first.id) else []


def _numbered_items(study: Study) -> dict[str, str]:
    """An item's id is that of its sentence, perhaps with a colon and more. Its text may be only a part."""
    items, found = published(Item, study.id).filter(key__regex=rf"(^|-){_NUMBER.pattern}(:|$)"), {}
    for batch in in_batches(items, "key", "text", "fields"):
        for _, key, text, fields in batch:
            sentence_id = key.rpartition(":")[0] or key
            sentence = str(fields.get("sentence") or sentence_id)
            found[sentence_id] = text if sentence == sentence_id else sentence
    return found


def _namings(path: Path, own: Sentences, taken: dict[str, str]) -> Iterator[Sentences]:
    """As they are, and then with the file's name in front. A sentence that is there already keeps its id."""
    yield own
    stem = "_".join(Path(plain_name(path)).stem.split())
    for name in chain([stem], (f"{stem}_{number}" for number in range(2, MOST_NAMESAKES))):
        named, seen = [], Counter[str]()
        for number, text in own:
            seen[number] += 1
            is_known = not _NUMBER.fullmatch(number) or (number in taken and _is_part(text, taken[number]))
            again = f"-{seen[number]}" * (seen[number] > 1)
            named.append((number if is_known else f"{name}-{number}{again}", text))
        if named == own:
            return
        yield named


def _fits(named: Sentences, taken: dict[str, str]) -> bool:
    """Where most texts agree it is the same file again, and the import names the few that differ."""
    numbered = {(key, text) for key, text in named if _NUMBER.fullmatch(key)}
    shared = list(islice(((text, taken[key]) for key, text in named if key in taken), COMPARED))
    return len(numbered) == len(dict(numbered)) and 2 * sum(_is_alike(*pair) for pair in shared) >= len(
        shared
    )


def _is_part(text: str, other: str) -> bool:
    return text in other or other in text


def _is_alike(text: str, other: str) -> bool:
    starts = text[:COMPARED_CHARACTERS], other[:COMPARED_CHARACTERS]
    return _is_part(text, other) or SequenceMatcher(None, *starts, autojunk=False).ratio() > 0.9


def _copy(path: Path, folder: Path, own: Sentences, named: Sentences) -> Path:
    new_ids: dict[str, list[str]] = {}
    for (old, _), (new, _) in zip(reversed(own), reversed(named), strict=True):
        new_ids.setdefault(old, []).append(new)

    def renamed(comment: re.Match[str]) -> str:
        left = new_ids.get(comment[1])
        return f"# sent_id = {left.pop()}" if left else comment[0]

    folder.mkdir()
    copy = folder / plain_name(path)
    with copy.open("w", encoding="utf-8", newline="") as written:
        written.writelines(_ID_COMMENT.sub(renamed, line) for line in TextFile(path).lines())
    return copy
