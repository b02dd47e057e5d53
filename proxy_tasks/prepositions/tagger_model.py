"""The supersense tagger as one of a study's models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.learning import encoder
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, Predictions, Sample
from proxy_tasks.prepositions import features
from proxy_tasks.prepositions.base_task import instance_of
from proxy_tasks.prepositions.tagger import Tagger


@dataclass(frozen=True, kw_only=True)
class TaggerModel(Model):
    name = "tagger"
    title = "Supersense tagger"
    summary = "The tagger that the other preposition tasks use, with the encoder if that is installed."
    tunes = False

    wants_encoder: bool = True

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        instances = [instance_of(cells) for cells in items]
        found = vars(features.extract(instances, None))
        if self.wants_encoder and encoder.is_available():
            recipe = ["prepositions", encoder.identity(resources.encoder), features.ENCODER_DEPTHS]
            found["vectors"] = resources.cached(
                recipe, instances, lambda new: features.extract(new, resources.encoder).vectors
            )
        return found

    def fit(self, train: Sample, dev: Sample) -> Weights:
        (target,) = train.targets
        gold = [target.labels[code] for code in train.gold[target.name]]
        return Tagger(features.Features(**train.features), gold, None).to_arrays()

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        if weights["vectors"].shape[2] != sample.features["vectors"].shape[2]:
            raise InputError("The tagger's encoder has changed, or is no longer installed. Train it again.")
        (target,), tagger = sample.targets, Tagger.from_arrays(weights)
        found = np.zeros((len(sample), len(target.labels)), np.float32)
        columns = [target.labels.index(label) for label in tagger.labels]
        found[:, columns] = tagger.judge(features.Features(**sample.features))
        return {target.name: found}
