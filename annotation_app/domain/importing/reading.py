"""From files to the rows of an import."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from proxy_tasks.corpora.answer_tables import read_answers
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.files import Progress, TextFile, extension
from proxy_tasks.corpora.headers import SEARCHED_ROWS
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.errors import InputError
from proxy_tasks.task import Record, Task

PARSED_TEXT = (".conllu", ".conll", ".conllulex")
ANSWER_FLAGS = ("simulated", "surplus")
_TEXT_HEADER = re.compile(r"""(^|[,;\t])[ "]*text[ "]*($|\t|[,;]\S)""", re.IGNORECASE)


def is_treebank(path: Path) -> bool:
    return extension(path) in PARSED_TEXT


def records(task: Task, what: str, paths: Sequence[Path], progress: Progress) -> Iterator[Record]:
    if what == "corpus":
        yield from task.read_corpus(paths)
        return
    if not paths:
        raise InputError("There are only images here. Import them together with the table that names them.")
    for number, path in enumerate(paths):
        if path.is_dir():
            raise InputError(f"{path.name} is a folder. Name the files in it.")

        def file_progress(share: float, before: int = number) -> None:
            progress((before + share) / len(paths))

        empty = True
        for record in (_items if what == "items" else _answers)(task, path, file_progress):
            empty = False
            yield record
        if empty:
            raise InputError(f"{path.name}: no {what} were found in it.")


def _answers(task: Task, path: Path, progress: Progress) -> Iterator[Record]:
    rows = read_answers(path, [*task.answer_columns, *ANSWER_FLAGS], progress=progress)
    return (("answer", row) for row in rows)


def _items(task: Task, path: Path, progress: Progress) -> Iterator[Record]:
    if is_treebank(path):
        return task.read_sentences(read_conllu(path, progress))
    if extension(path) == ".txt" and not _has_text_column(path):
        from proxy_tasks.corpora.plain_text import read_plain_text

        return task.read_sentences(read_plain_text(path, progress))
    known = ["id", "text", *task.item_columns, *task.gold_in_items, "split"]
    rows = read_table(path, known, aliases=task.renamed_columns, progress=progress)
    return (("item", row) for row in rows)


def _has_text_column(path: Path) -> bool:
    """Spreadsheets save tables as .txt too."""
    return any(_TEXT_HEADER.search(line.strip()) for line in islice(TextFile(path).lines(), SEARCHED_ROWS))
