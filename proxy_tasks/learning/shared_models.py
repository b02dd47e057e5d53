"""The three models that every task has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from proxy_tasks.learning.encoder import Passage
from proxy_tasks.learning.linear import LinearModel, hashed
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, Predictions, Sample
from proxy_tasks.learning.words import words, words_around

Reading = Callable[[Cells], Passage]
"""An item's text with the spans that matter, as many for every item, the chief one first."""


def target_and_text(cells: Cells) -> Passage:
    marked = (cells["start"], cells["end"]) if isinstance(cells.get("start"), int) else None
    return Passage(cells["text"], [marked, (0, len(cells["text"]))])


@dataclass(frozen=True, kw_only=True)
class Baseline(Model):
    name = "baseline"
    title = "Baseline"
    summary = "Always the commonest label, or the median score."
    tunes = False

    def fit(self, train: Sample, dev: Sample) -> Weights:
        weights = {}
        for target in train.targets:
            gold = train.gold[target.name][train.known(target)]
            weights[target.name] = np.asarray(
                np.median(gold)
                if target.is_score
                else np.bincount(gold, None, len(target.labels)) / len(gold)
            )
        return weights

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        return {name: np.repeat(usual[None], len(sample), axis=0) for name, usual in weights.items()}


@dataclass(frozen=True, kw_only=True)
class BagOfWords(LinearModel):
    name = "words"
    title = "Bag of words"
    summary = "A linear model over words and pairs of words. It is quick, and works in any language."

    reading: Reading = target_and_text

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        passages = [self.reading(cells) for cells in items]
        spans = range(len(passages[0].spans))
        return {f"span{at}": hashed(_word_features(passage, at) for passage in passages) for at in spans}


def _word_features(passage: Passage, at: int) -> Iterator[str]:
    if span := passage.spans[at]:
        (start, end), text = span, passage.text
        own = words(text[start:end])
        yield from own
        yield from map(" ".join, pairwise(["<", *own, ">"]))
        # Pieces of long words, which is what a script without spaces is made of.
        yield from (f"~{word[n : n + 2]}" for word in own if word > "\u0e00" for n in range(len(word)))
        yield from (f"-{word[-3:]}" for word in own if len(word) > 4)
        before, after = words_around(text, start, end)
        for side, near in (("before", before), ("after", after)):
            yield from (f"{side}{distance}={word}" for distance, word in enumerate(near[:2]))


@dataclass(frozen=True, kw_only=True)
class EncoderModel(LinearModel):
    name = "encoder"
    title = "Encoder"
    summary = "A linear model over the vectors of a pretrained encoder."
    needs_extra = True

    reading: Reading = target_and_text

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        return {"vectors": resources.vectors([self.reading(cells) for cells in items])}


def shared_models(reading: Reading = target_and_text) -> list[Model]:
    return [EncoderModel(reading=reading), BagOfWords(reading=reading), Baseline()]
