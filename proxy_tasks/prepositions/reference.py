"""A reference study's gold instances, and the tagger that is trained on them."""

import hashlib
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from proxy_tasks.learning import encoder
from proxy_tasks.prepositions.base_task import instance_of
from proxy_tasks.workshop import Workshop

if TYPE_CHECKING:
    from proxy_tasks.prepositions.tagger import Tagger


class Corpus(NamedTuple):
    instances: list[dict[str, Any]]
    labels: list[str]


def gold_corpus(reference: Workshop | None) -> Corpus:
    rows = [row for row in reference.gold() if row.labels.get("supersense")] if reference else []
    return Corpus([instance_of(row.cells) for row in rows], [row.labels["supersense"] for row in rows])


def trained_tagger(reference: Workshop, corpus: Corpus) -> "Tagger":
    """Trained once, and again only when the gold or the encoder has changed."""
    from proxy_tasks.prepositions.tagger import FORMAT_VERSION, Tagger, train_tagger

    wanted = getattr(reference.task, "encoder", "").strip()
    name = wanted if wanted and encoder.is_available() else None
    fingerprint = hashlib.sha256(msgspec.json.encode([FORMAT_VERSION, name, *corpus])).hexdigest()
    return Tagger.from_bytes(
        reference.keep(
            "tagger", fingerprint, lambda: train_tagger(*corpus, name, reference.progress).to_bytes()
        )
    )
