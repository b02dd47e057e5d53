"""What WordNet and FrameNet say of a word, as features, wherever they are installed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.learning.model import Weights
from proxy_tasks.learning.samples import Sample

LEXICONS = "lexicons"
"""The block of features, and the weight, that names the installed lexicons."""
MOST_SENSES = 3


def senses(wordnet: Any, word: str, part_of_speech: str) -> list[str]:
    """The supersenses and hypernyms of the word's likeliest senses. Those of the first count twice."""
    found: list[str] = []
    for sense in wordnet.synsets(word.replace(" ", "_"), part_of_speech)[:MOST_SENSES]:
        names = [sense.lexname(), *{above.name() for path in sense.hypernym_paths() for above in path}]
        found += names if found else [*names, *(f"first={name}" for name in names)]
    return found


def lexicon_block(installed: Iterable[str], rows: int) -> np.ndarray:
    return np.full(rows, " and ".join(installed), object)


def lexicons_used(train: Sample) -> Weights:
    return {LEXICONS: np.array(train.features[LEXICONS][0])}


def check_lexicons(weights: Weights, sample: Sample) -> None:
    """One that was installed since does no harm, as its features have no weights."""
    now = " ".join(sample.features[LEXICONS][:1])
    if len(sample) and (gone := [one for one in str(weights[LEXICONS]).split(" and ") if one not in now]):
        raise InputError(f"The model needs {gone[0]}, which is not installed. Install it, or train again.")
