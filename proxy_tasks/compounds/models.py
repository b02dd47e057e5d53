"""A model that predicts a compound's frame element among those that its head can evoke."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from proxy_tasks.compounds.inventory import candidates
from proxy_tasks.compounds.questions import DROP, FRAME_ELEMENT, NO_ELEMENT
from proxy_tasks.corpora import wordnet
from proxy_tasks.learning.encoder import Passage
from proxy_tasks.learning.linear import hashed
from proxy_tasks.learning.model import Model, Weights, prefixed, under
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import NO_LABEL, Cells, Features, Predictions, Sample, Target, objects
from proxy_tasks.learning.word_senses import LEXICONS, check_lexicons, lexicon_block, lexicons_used, senses
from proxy_tasks.learning.word_vectors import VECTORS_FILE, word_vectors

if TYPE_CHECKING:
    from proxy_tasks.compounds.ranker import Menu

NOUNS = ("modifier", "head")
GAINS = {"senses": 8.0, "static": 10.0, "context": 14.0}
"""The kinds of feature that each noun has, with how loudly each speaks to the network."""
DEPTHS = tuple(layer / 12 for layer in range(3, 11))


def reading(cells: Cells) -> Passage:
    """The two nouns, after an article that shows an encoder what they are."""
    text = f"The {cells['modifier']} {cells['head']}"
    between = len(text) - len(cells["head"])
    return Passage(text, [(between, len(text)), (len("The "), between - 1)])


@dataclass(frozen=True, kw_only=True)
class ElementRanker(Model):
    name = "ranker"
    title = "Frame element ranker"
    summary = "A network that chooses among the elements of the frames that the head can evoke."
    needs_extra = True
    files = VECTORS_FILE

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        reader = wordnet.load(look_again=True)
        described = cache(lambda word: [f"word={word}", *(senses(reader, word, "n") if reader else ())])
        found = {LEXICONS: lexicon_block(["WordNet"] if reader else [], len(items)), "menu": _menus(items)}
        for noun in NOUNS:
            found[f"{noun} static"] = word_vectors([cells[noun] for cells in items], resources)
            found[f"{noun} senses"] = hashed(described(cells[noun].lower()) for cells in items)
        contextual = resources.vectors([reading(cells) for cells in items], DEPTHS)
        return found | {"head context": contextual[:, 0], "modifier context": contextual[:, 1]}

    def further_labels(self, target: Target, items: Sequence[Cells]) -> Iterable[str]:
        """Elements that no gold has, but that these items may be given."""
        return {label for menu in _menus(items) for label in menu} if target.name == FRAME_ELEMENT else ()

    def fit(self, train: Sample, dev: Sample) -> Weights:
        from proxy_tasks.compounds import ranker
        from proxy_tasks.learning.block_layer import Inputs, fit_inputs

        gains = {f"{noun} {kind}": gain for noun in NOUNS for kind, gain in GAINS.items()}
        scaling = fit_inputs(train.features, gains)
        weights = lexicons_used(train) | prefixed("inputs", scaling)
        parts = [(part, Inputs(scaling, part.features)) for part in (train, dev)]
        for target in train.targets:
            choices = [
                ranker.Choices(inputs, _offered(part, target), _gold(part, target)) for part, inputs in parts
            ]
            weights |= prefixed(target.name, ranker.fit(*choices))
        return weights

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        from proxy_tasks.compounds import ranker
        from proxy_tasks.learning.block_layer import Inputs

        check_lexicons(weights, sample)
        inputs = Inputs(under("inputs", weights), sample.features)
        return {
            target.name: ranker.probabilities(
                under(target.name, weights), ranker.Choices(inputs, _offered(sample, target)), target.labels
            )
            for target in sample.targets
        }


def _menus(items: Sequence[Cells]) -> np.ndarray:
    menu = cache(_menu)
    return objects([menu(cells.get("inventory") or "") for cells in items])


def _menu(inventory: str) -> "Menu":
    """The element that was proposed is no feature: it would give the answer away."""
    menu = {NO_ELEMENT: [NO_ELEMENT]}
    for label, (frame, element) in candidates({"inventory": inventory}).items():
        named = [f"frame={frame.name}", f"name={element.name}", f"place={frame.elements.index(element)}"]
        menu[label] = [label, *element.ancestors, *named]
    return menu


def _offered(sample: Sample, target: Target) -> Sequence["Menu"]:
    if target.name != FRAME_ELEMENT:
        return [{label: [label] for label in target.labels}] * len(sample)
    dropping = {DROP: [DROP]} if DROP in target.labels else {}
    distinct = {id(menu): menu for menu in sample.features["menu"]}
    whole = {key: menu | dropping for key, menu in distinct.items()}
    return [whole[id(menu)] for menu in sample.features["menu"]]


def _gold(sample: Sample, target: Target) -> list[str | None]:
    return [None if code == NO_LABEL else target.labels[code] for code in sample.gold[target.name]]
