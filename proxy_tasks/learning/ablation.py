"""A table of how a model does with only some of its parts."""

from collections.abc import Mapping

from proxy_tasks.analysis import Cell, Share, Table
from proxy_tasks.learning import metrics
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.trial import Trial


def ablation(trial: Trial, title: str, variants: Mapping[str, Model]) -> Table:
    """The model that is being reported on, and then each variant, trained afresh."""
    found = {"All": trial.figures(trial.predictions)}
    found |= {name: trial.score(variant) for name, variant in variants.items()}
    shown = [
        (target.name, measure) for target in trial.sample.targets for measure in metrics.measures(target)
    ]
    rows = [[name, *(_cell(m, figures[target][m]) for target, m in shown)] for name, figures in found.items()]
    return Table(title, ["With", *(f"{target}: {metrics.TITLES[m]}" for target, m in shown)], rows)


def _cell(measure: str, value: float | None) -> Cell:
    return value if value is None or measure == "pearson" else Share(value)
