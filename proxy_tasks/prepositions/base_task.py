"""What the four preposition tasks share: their items, and the treebank that they export."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.errors import InputError
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.samples import Target
from proxy_tasks.prepositions.conllulex import label_treebank
from proxy_tasks.prepositions.hierarchy import parse_supersense
from proxy_tasks.prepositions.instances import cell
from proxy_tasks.prepositions.targets import CONTEXT_COLUMNS, target_rows
from proxy_tasks.questions.base import parse_cell
from proxy_tasks.task import Record, Task

INSTANCE_COLUMNS = ("start", "end", "target", *CONTEXT_COLUMNS)
KNOWN = "known_supersense"


class PrepositionTask(Task, kw_only=True):
    item_help = "Add `target`, or the offsets `start` and `end`, for the preposition."
    corpus_help = "CoNLL-U-Lex files, such as those of STREUSLE."
    treebank_extension = ".conllulex"

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        fields = super().read_fields(text, cells)
        if not fields:
            raise InputError("no preposition is marked; give target, or start and end")
        return fields | {column: value for column in CONTEXT_COLUMNS if (value := cell(cells, column))}

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        return (("item", row) for row in target_rows(sentences))

    def corpus_files(self, paths: Sequence[Path]) -> list[Path]:
        files = []
        for path in paths:
            found = sorted(path.rglob("*.conllulex*")) if path.is_dir() else [path]
            if not found:
                raise InputError(f"{path.name}: the folder holds no .conllulex file.")
            files += found
        return files

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        for path in paths:
            named = {"train", "dev", "test"} & set(path.name.replace("_", ".").replace("-", ".").split("."))
            for kind, row in self.read_sentences(read_conllu(path)):
                if len(named) == 1:
                    row.cells["split"] = min(named)
                yield kind, row

    def targets(self) -> list[Target]:
        return [Target("supersense")]

    def models(self) -> list[Model]:
        from proxy_tasks.prepositions.tagger_model import TaggerModel

        return [TaggerModel(), *super().models()]

    def label_treebank(self, path: Path, gold: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
        return label_treebank(path, {key: found.get("supersense") for key, found in gold.items()})


class ProxyTask(PrepositionTask, kw_only=True):
    """A task whose supersense is inferred. A label that a target already has only serves as a check."""

    reference_task = "supersense"
    renamed_columns = {"supersense": KNOWN}

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        known = {KNOWN: parse_cell(cells, KNOWN, parse_supersense)} if cell(cells, KNOWN) else {}
        return super().read_fields(text, cells) | known

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        for kind, row in super().read_sentences(sentences):
            if "supersense" in row.cells:
                row.cells[KNOWN] = row.cells.pop("supersense")
            yield kind, row


def instance_of(cells: Mapping[str, Any]) -> dict[str, Any]:
    """An item's row without any label, and without whatever else was imported with it."""
    return {column: cells[column] for column in ("id", "text", *INSTANCE_COLUMNS) if column in cells}
