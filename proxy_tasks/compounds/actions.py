"""What a lead can do with one button."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, BinaryIO

from msgspec import Meta

from proxy_tasks.analysis import GoldRow, counted
from proxy_tasks.compounds.dataset import gold_entries
from proxy_tasks.compounds.treebanks import label_arcs
from proxy_tasks.errors import InputError
from proxy_tasks.workshop import Action, FileAction, Workshop


class ExtractCandidates(Action, kw_only=True):
    name = "extract-candidates"
    title = "Extract every candidate"
    summary = (
        "Adds all the candidates in the FrameNet that is installed on the server. There are tens of "
        "thousands, and most are not real compounds. To keep only attested ones, import lists of "
        "compounds as a published corpus instead."
    )

    confirm: Annotated[bool, Meta(title="Yes, add them all")] = False

    def __post_init__(self) -> None:
        if not self.confirm:
            raise InputError("this adds tens of thousands of items, so it needs `confirm`")

    def run(self, workshop: Workshop) -> str:
        from proxy_tasks.compounds.extraction import read_corpus

        return f"Added {counted(workshop.add_items(row.cells for row in read_corpus([])), 'candidate')}."


class LabelTreebank(FileAction, kw_only=True):
    name = "label-treebank"
    title = "Label a treebank"
    summary = (
        "Gives back a CoNLL-U file with the gold frame element on each noun-noun compound arc that this "
        "study covers. The file is not kept."
    )
    takes = "A CoNLL-U file"
    extension = ".conllu"

    def convert(self, gold: Iterable[GoldRow], source: Path, output: BinaryIO) -> str:
        entries = gold_entries(gold)
        if not entries:
            raise InputError("No compound has a gold frame element yet. Collect some answers first.")
        labelled, arcs = label_arcs(source, entries, output)
        return f"Labelled {labelled:,} of {counted(arcs, 'noun-noun compound arc')}."
