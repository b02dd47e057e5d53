"""Parsers count each file's sentences from the start, so two files may give one id to different sentences."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from annotation_app.domain.database import in_batches, published
from annotation_app.models import Item, Study
from proxy_tasks.corpora.conllu_files import is_treebank, read_conllu
from proxy_tasks.corpora.files import TextFile, plain_name

_NUMBER = re.compile(r"s?[0-9]+")
_ID_COMMENT = re.compile(rf"#\s*sent_id[ =]+({_NUMBER.pattern})(?=\s*$)")


@contextmanager
def with_distinct_ids(study: Study, paths: Sequence[Path]) -> Iterator[list[Path]]:
    """The files, but a treebank whose numbers are taken is a copy with its name in front of them."""
    taken: dict[str, str] | None = None
    with tempfile.TemporaryDirectory() as folder:
        distinct = list(paths)
        for position, path in enumerate(paths):
            if numbered := is_treebank(path) and _numbered_sentences(path):
                taken = _numbered_items(study) if taken is None else taken
                if len(set(numbered)) > len(dict(numbered)) or _clashes(dict(numbered), taken):
                    distinct[position] = _renamed(path, Path(folder, str(position)))
                else:
                    taken.update(numbered)
        yield distinct


def _numbered_sentences(path: Path) -> list[tuple[str, str]]:
    sentences = read_conllu(path)
    first = next(sentences)
    return [(one.id, one.text) for one in chain([first], sentences)] if _NUMBER.fullmatch(first.id) else []


def _numbered_items(study: Study) -> dict[str, str]:
    """An item's id is that of its sentence, and then perhaps a colon and more."""
    items = published(Item, study.id).filter(key__regex=rf"^{_NUMBER.pattern}(:|$)")
    return {
        key.partition(":")[0]: text for batch in in_batches(items, "key", "text") for _, key, text in batch
    }


def _clashes(own: dict[str, str], taken: dict[str, str]) -> bool:
    """Where most texts agree it is the same file again, and the import names the few that differ."""
    shared = own.keys() & taken.keys()
    return 2 * sum(taken[key] in own[key] or own[key] in taken[key] for key in shared) < len(shared)


def _renamed(path: Path, folder: Path) -> Path:
    folder.mkdir()
    copy = folder / plain_name(path)
    name, seen = "_".join(copy.stem.split()), Counter[str]()

    def with_name(comment: re.Match[str]) -> str:
        seen[number := comment[1]] += 1
        return f"# sent_id = {name}-{number}" + f"-{seen[number]}" * (seen[number] > 1)

    with copy.open("w", encoding="utf-8", newline="") as written:
        written.writelines(_ID_COMMENT.sub(with_name, line) for line in TextFile(path).lines())
    return copy
