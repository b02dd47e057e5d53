"""What the tagger knows of an instance, with a parse and without one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from proxy_tasks.corpora.files import Progress
from proxy_tasks.learning.encoder import Passage, load_encoder
from proxy_tasks.learning.words import WORD
from proxy_tasks.prepositions.instances import (
    Instance,
    cell,
    context_span,
    family,
    preposition,
    sentence_key,
    target_span,
)

ENCODER_DEPTHS = tuple(layer / 12 for layer in range(6, 12))
TARGET, OBJECT, GOVERNOR, FOLLOWING, PRECEDING = range(5)

_REACH_IN_CHARACTERS = 200
_HASHED_COLUMNS = 1 << 20


@dataclass
class Features:
    """One row for each instance. Nothing here depends on a label."""

    sentences: np.ndarray
    families: np.ndarray
    is_parsed: np.ndarray
    surface: sparse.csr_matrix
    syntax: sparse.csr_matrix
    vectors: np.ndarray
    """Instances × the spans from TARGET to PRECEDING × the encoder's width, which is 0 without an encoder."""

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(**{name: column[rows] for name, column in vars(self).items()})


def extract(instances: Sequence[Instance], encoder: str | None, progress: Progress | None = None) -> Features:
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.preprocessing import normalize

    hasher = FeatureHasher(_HASHED_COLUMNS, input_type="string", dtype=np.float32, alternate_sign=False)
    passages = [_passage(instance) for instance in instances]
    if encoder:
        vectors = load_encoder(encoder).span_vectors(passages, ENCODER_DEPTHS, progress)
    else:
        vectors = np.zeros((len(instances), PRECEDING + 1, 0))
    return Features(
        sentences=np.array([sentence_key(instance) for instance in instances]),
        families=np.array([family(preposition(instance))[:60] for instance in instances]),
        is_parsed=np.array([bool(spans[OBJECT] or spans[GOVERNOR]) for _, spans in passages]),
        surface=normalize(hasher.transform(map(_surface_features, instances))),
        syntax=normalize(hasher.transform(map(_syntactic_features, instances))),
        vectors=vectors.astype(np.float16),
    )


def _passage(instance: Instance) -> Passage:
    before, after = _words_around(instance)
    spans = [
        target_span(instance),
        context_span(instance, "object"),
        context_span(instance, "governor"),
        (after[0].start(), after[-1].end()) if after else None,
        before[0].span() if before else None,
    ]
    return Passage(instance["text"], spans)


def _words_around(instance: Instance) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """Up to three words on each side of the target, nearest first."""
    text, (start, end) = instance["text"], target_span(instance)
    before = list(WORD.finditer(text, max(start - _REACH_IN_CHARACTERS, 0), start))
    after = list(WORD.finditer(text, end, end + _REACH_IN_CHARACTERS))
    return before[::-1][:3], after[:3]


def _surface_features(instance: Instance) -> list[str]:
    found = []
    for side, matches in zip(("before", "after"), _words_around(instance), strict=True):
        words = ["0" if match[0][0].isdigit() else match[0].casefold() for match in matches] + ["", ""]
        found += [f"{side}1={words[0]}", f"{side}2={words[1]}"]
        found += [f"{side}={word}" for word in dict.fromkeys(words[:3])]
    target = preposition(instance)
    return [f"target={target}", f"first={target.partition(' ')[0]}", *_also_by_preposition(found, target)]


def _syntactic_features(instance: Instance) -> list[str]:
    found = [f"{column}={cell(instance, column)}" for column in ("category", "relation")]
    for column in ("governor", "object"):
        lemma, tag = cell(instance, f"{column}_lemma"), cell(instance, f"{column}_pos")
        found += [f"{column}={lemma}", f"{column}_pos={tag}", f"{column}_ending={tag}{lemma[-3:]}"]
    return [f"lemma={cell(instance, 'lemma')}", *_also_by_preposition(found, preposition(instance))]


def _also_by_preposition(features: list[str], target: str) -> list[str]:
    return [*features, *(f"{family(target)}&{feature}" for feature in ["", *features])]
