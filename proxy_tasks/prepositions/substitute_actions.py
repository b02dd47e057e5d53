"""From written substitutes to a study that ticks them, with reference instances mixed in."""

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from msgspec import Meta

from proxy_tasks.analysis import counted
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.base_task import KNOWN
from proxy_tasks.prepositions.instances import preposition, sentence_key
from proxy_tasks.prepositions.reference import gold_corpus
from proxy_tasks.prepositions.substitutes import Pooling, pool
from proxy_tasks.workshop import Action, Workshop

FROM_REFERENCE = "from_reference"
ReferenceShare = Annotated[
    int,
    Meta(
        ge=0,
        le=1000,
        title="Reference share, in %",
        description="Gold instances for every 100 targets. They teach the inference and measure it.",
    ),
]


def reference_rows(
    workshop: Workshop, items: Iterable[Mapping[str, Any]], share: int
) -> list[dict[str, Any]]:
    """Gold instances of the targets' prepositions, from other sentences. A larger share adds to a smaller."""
    targets = [cells for cells in items if FROM_REFERENCE not in cells]
    words, sentences = set(map(preposition, targets)), set(map(sentence_key, targets))
    rows = [
        {**instance, "id": f"reference:{instance['id']}", KNOWN: label, FROM_REFERENCE: "yes"}
        for instance, label in zip(*gold_corpus(workshop.reference()), strict=True)
        if preposition(instance) in words and sentence_key(instance) not in sentences
    ]
    random.Random(0).shuffle(rows)
    return rows[: -(-len(targets) * share // 100)]


class MixInReference(Action, kw_only=True):
    name = "mix-in-reference"
    title = "Mix in reference instances"
    summary = "Adds gold instances of the same prepositions. Annotators cannot tell them from the targets."

    share: ReferenceShare = 25

    def run(self, workshop: Workshop) -> str:
        if not workshop.reference():
            raise InputError("This study has no reference study.")
        rows = reference_rows(workshop, (cells for _, cells in workshop.items()), self.share)
        return f"Added {counted(workshop.add_items(rows), 'reference instance')}."


class BuildSelection(Action, kw_only=True):
    name = "build-selection"
    title = "Build the selection study"
    summary = (
        "A second crowd ticks the most frequent substitutes. You can edit the lists in the new study's "
        "settings. Running this again adds what is new, and keeps your edits."
    )
    leads_to = "substitute-selection"

    pooled_by: Annotated[Pooling, Meta(title="Pool the substitutes by")] = "preposition"
    count: Annotated[int, Meta(ge=1, le=30, title="Substitutes to offer")] = 8
    share: ReferenceShare = 25

    def run(self, workshop: Workshop) -> str:
        items, given = dict(workshop.items()), workshop.answers().values_by_item("substitutes")
        written = [(items[item], answer) for item in given.keys() & items.keys() for answer in given[item]]
        by_word = {
            word: listed for word, listed in pool(written, "preposition", self.count).items() if listed
        }
        if not by_word:
            raise InputError("Nobody has written a substitute yet.")
        own = pool(written, "instance", self.count) if self.pooled_by == "instance" else {}
        selection = workshop.derive(self.leads_to, "selection", {"order": "shuffled"})
        if self.pooled_by == "preposition":
            selection.configure({"substitutes": by_word | getattr(selection.task, "substitutes", {})})
        ready = [cells for cells in items.values() if preposition(cells) in by_word]

        def with_options(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
            for cells in rows:
                yield (
                    cells | {"options": own.get(cells["id"]) or by_word[preposition(cells)]} if own else cells
                )

        rows = {cells["id"]: cells for cells in [*reference_rows(workshop, ready, self.share), *ready]}
        added, waiting = selection.add_items(with_options(rows.values())), len(items) - len(ready)
        left_out = f" Left out {counted(waiting, 'target')} with no substitute for the preposition." * bool(
            waiting
        )
        known = f" The {len(rows) - added:,} already there keep their own options." * (added < len(rows))
        return f"Added {counted(added, 'item')}, reference instances included.{known}{left_out}"
