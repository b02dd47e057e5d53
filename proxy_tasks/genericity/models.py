"""The paper's model of genericity scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from proxy_tasks.analysis import Table
from proxy_tasks.genericity import features, lexicons
from proxy_tasks.genericity.features import GROUPS
from proxy_tasks.learning.ablation import ablation
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, Predictions, Sample
from proxy_tasks.learning.trial import Trial
from proxy_tasks.learning.word_senses import check_lexicons, lexicons_used
from proxy_tasks.learning.word_vectors import VECTORS_FILE

ABLATIONS = {
    **{f"Only {group}": [group] for group in GROUPS},
    "Both hand-made": [group for group in GROUPS if group.startswith("hand-made")],
    "Both learned": [group for group in GROUPS if group.startswith("learned")],
    "All but learned, token": [group for group in GROUPS if group != "learned, token"],
}


@dataclass(frozen=True, kw_only=True)
class MultiLayerRegressor(Model):
    name = "network"
    title = "Multi-layer network"
    summary = "The paper's model: hand-made and learned features of the word, alone and in its sentence."
    needs_extra = True
    files = VECTORS_FILE | lexicons.FILES

    groups: Sequence[str] = tuple(GROUPS)

    def features(self, items: Sequence[Cells], resources: Resources) -> Features:
        return features.extract(items, resources)

    def fit(self, train: Sample, dev: Sample) -> Weights:
        from proxy_tasks.genericity import regressor

        gains = {block: gain for group in self.groups for block, gain in GROUPS[group].items()}
        return regressor.fit(train, dev, gains) | lexicons_used(train)

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        from proxy_tasks.genericity import regressor

        check_lexicons(weights, sample)
        return regressor.predict(weights, sample)

    def tables(self, trial: Trial) -> Iterator[Table]:
        variants = {title: replace(self, groups=groups) for title, groups in ABLATIONS.items()}
        yield ablation(trial, "Groups of features", variants)
