"""Training a model, and the report on it as JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import msgspec
import numpy as np

from proxy_tasks.analysis import Share, Table
from proxy_tasks.corpora.files import Progress
from proxy_tasks.learning import metrics
from proxy_tasks.learning.datasets import Example, prepare
from proxy_tasks.learning.encoder import unload_encoder
from proxy_tasks.learning.model import Model, Weights
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Predictions, Rows, Target
from proxy_tasks.learning.shared_models import Baseline
from proxy_tasks.learning.trial import NO_ROWS, Trial, cross_validation, fold_numbers

TEST_SPLIT, CROSS_VALIDATION = "test split", "cross-validation"
CURVE_EIGHTHS = (1, 2, 4)
MOST_DOUBTS = 200
FEATURES_SHARE = 0.5
"""Of the progress that is shown."""


class Trained(NamedTuple):
    targets: Sequence[Target]
    weights: Weights
    report: dict[str, Any]


def train(
    model: Model,
    targets: Sequence[Target],
    examples: Sequence[Example],
    resources: Resources,
    *,
    quick: bool = False,
    doubts: bool = False,
) -> Trained:
    """`quick` leaves out the learning curve and the model's own tables.

    Cross-validation finds the doubtful gold as it goes. With a test split, that takes `doubts`.
    """
    progress = resources.progress
    trial = prepare(model, targets, examples, replace(resources, progress=_early(progress)))
    unload_encoder()  # Its memory is wanted for the fitting.
    sample, has_test = trial.sample, not trial.is_cross_validation
    baseline = trial.score(Baseline())
    trial.on_fit = _counting_fits(progress, len(trial.rounds) + 1 if quick else 2 * len(trial.rounds) + 4)
    everything = np.arange(len(sample))
    learned, tuned = trial.rounds[0][:2] if has_test else (everything, NO_ROWS)
    weights = trial.fit(model, learned, tuned)
    trial.predictions = trial.predict(model, weights, trial.held_out) if has_test else trial.run(model)
    report = {
        "scored_on": TEST_SPLIT if has_test else CROSS_VALIDATION,
        "folds": 0 if has_test else len(trial.rounds),
        "items": {
            name: _with_gold(trial, rows)
            for name, rows in (("train", learned), ("dev", tuned), ("test", trial.held_out))
        },
        "test": {target.name: _scores(trial, target) for target in sample.targets},
        "baseline": baseline,
        "learning_curve": [] if quick else list(_learning_curve(trial.brief(), model)),
        "tables": [] if quick else [_as_json(table) for table in model.tables(trial.brief())],
        "doubts": None,
    }
    if has_test and doubts:
        trial = replace(trial, rounds=cross_validation(sample.documents))
        trial.predictions = trial.run(model)
    if doubts or not has_test:
        found = [doubt for target in sample.targets for doubt in _doubts(trial, target)]
        report["doubts"] = sorted(found, key=lambda doubt: -doubt["doubt"])[:MOST_DOUBTS]
    return Trained(sample.targets, weights, report)


def _early(progress: Progress) -> Progress:
    return lambda share: progress(FEATURES_SHARE * share)


def _counting_fits(progress: Progress, expected: int) -> Callable[[], None]:
    """A model's own tables may take any number of fits, so the end is only ever approached."""
    fits = count(1)
    return lambda: progress(1 - (1 - FEATURES_SHARE) / (1 + 2 * next(fits) / expected))


def _with_gold(trial: Trial, rows: Rows) -> int:
    known = [target.known(trial.sample.gold[target.name][rows]) for target in trial.sample.targets]
    return int(np.any(known, axis=0).sum())


def _scores(trial: Trial, target: Target) -> dict[str, Any]:
    gold, predicted = trial.sample.gold[target.name][trial.held_out], trial.predictions[target.name]
    return {
        **metrics.figures(target, gold, predicted),
        "items": int(target.known(gold).sum()),
        "intervals": metrics.intervals(target, gold, predicted, trial.sample.documents[trial.held_out]),
        **({} if target.is_score else metrics.by_label(target, gold, predicted)),
    }


def _learning_curve(trial: Trial, model: Model) -> Iterator[dict[str, Any]]:
    """Each point learns from the documents of the one before, and as many again."""

    def point(smaller: Trial, predictions: Predictions) -> dict[str, Any]:
        sizes = [_with_gold(trial, one.train) for one in smaller.rounds]
        return {"items": round(np.mean(sizes)), "test": smaller.figures(predictions)}

    for eighths in CURVE_EIGHTHS:
        rounds = [
            one._replace(train=one.train[fold_numbers(trial.sample.documents[one.train], 8) < eighths])
            for one in trial.rounds
        ]
        if all(trial.can_learn(one.train) for one in rounds):
            smaller = replace(trial, rounds=rounds)
            yield point(smaller, smaller.run(model))
    yield point(trial, trial.predictions)


def _doubts(trial: Trial, target: Target) -> Iterator[dict[str, Any]]:
    """A label's doubt is how much likelier another is. A score's is its error, as a share of their range."""
    gold = trial.sample.gold[target.name][trial.held_out]
    known = target.known(gold)
    rows, gold, predicted = trial.held_out[known], gold[known], trial.predictions[target.name][known]
    guesses = metrics.decided(target, predicted)
    if target.is_score:
        doubt = np.minimum(np.abs(gold - guesses) / (np.ptp(gold) or np.inf), 1)
    else:
        doubt = predicted.max(axis=1) - predicted[np.arange(len(gold)), gold]
    for at in np.argsort(-doubt, kind="stable")[:MOST_DOUBTS]:
        if doubt[at] > 0:
            yield {
                "id": trial.sample.items[rows[at]]["id"],
                "question": target.name,
                "gold": target.value(gold[at]),
                "predicted": target.value(guesses[at]),
                "doubt": float(doubt[at]),
            }


def _as_json(table: Table) -> dict[str, Any]:
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    return {"title": table.title, "columns": list(table.columns), "rows": rows, "note": table.note}


def _cell(cell: Any) -> Any:
    if isinstance(cell, Share):
        return {"fraction": _cell(cell.fraction)}
    return msgspec.json.decode(msgspec.json.encode(cell.item() if isinstance(cell, np.generic) else cell))
