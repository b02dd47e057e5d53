"""Logistic regression for labels and ridge regression for scores, over any blocks of features."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from proxy_tasks.learning.model import Model, Weights, prefixed, under
from proxy_tasks.learning.samples import Features, Predictions, Sample, Target

HASHED_COLUMNS = 1 << 22
MOST_WEIGHTS = 1_500_000
"""For one sparse block. The optimizer keeps some 25 copies of them."""
FREEDOMS = tuple(4.0**power for power in range(-2, 6))
"""The inverse penalties that are tried on dev, until it does worse."""
USUAL_FREEDOM = 4.0
NEVER_SEEN = -30.0


def hashed(rows: Iterable[Iterable[str]]) -> Any:
    """A sparse block from each item's named features, with rows of length one."""
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.preprocessing import normalize

    hasher = FeatureHasher(HASHED_COLUMNS, input_type="string", dtype=np.float32, alternate_sign=False)
    return normalize(hasher.transform(map(set, rows)), copy=False)


@dataclass(frozen=True, kw_only=True)
class LinearModel(Model):
    """A subclass gives `features`: sparse blocks are used as they are, and dense ones are standardized."""

    blocks: Sequence[str] = ()
    """The blocks of features to use. With none named, all."""

    def fit(self, train: Sample, dev: Sample) -> Weights:
        widest = max(len(target.labels) or 1 for target in train.targets)
        weights = fit_scaling({name: train.features[name] for name in self.blocks or train.features}, widest)
        inputs, dev_inputs = scaled(weights, train.features), scaled(weights, dev.features)
        for target in train.targets:
            rows, dev_rows = train.known(target), dev.known(target)
            fitted = _tuned(
                target,
                (inputs if len(rows) == len(train) else inputs[rows], train.gold[target.name][rows]),
                (dev_inputs[dev_rows], dev.gold[target.name][dev_rows]),
            )
            weights |= prefixed(f"head/{target.name}", fitted)
        return weights

    def predict(self, weights: Weights, sample: Sample) -> Predictions:
        inputs = scaled(weights, sample.features)
        return {t.name: _output(t, under(f"head/{t.name}", weights), inputs) for t in sample.targets}


def fit_scaling(features: Features, outputs: int = 1) -> Weights:
    """The columns to keep of each sparse block, and the centre and scale of each dense one."""
    weights = {"blocks": np.array(list(features))}
    for name, block in features.items():
        if isinstance(block, np.ndarray):
            flat = block.reshape(len(block), -1)[:: len(block) // 10_000 + 1].astype(np.float32)
            spread = flat.std(axis=0)
            weights[f"centre/{name}"] = flat.mean(axis=0)
            weights[f"scale/{name}"] = np.where(spread > 1e-6, spread, np.inf) * flat.shape[1] ** 0.5
        else:
            columns, counts = np.unique(block.indices, return_counts=True)
            commonest = np.argsort(-counts, kind="stable")[: MOST_WEIGHTS // outputs]
            weights[f"columns/{name}"] = np.sort(columns[commonest]) if len(columns) else np.zeros(1, int)
    return weights


def scaled(weights: Weights, features: Features) -> Any:
    """The blocks side by side, sparse if any is. A dense block's rows have a length of about one."""
    from scipy import sparse

    parts = []
    for name in weights["blocks"].tolist():
        if f"columns/{name}" in weights:
            parts.append(features[name][:, weights[f"columns/{name}"]])
        else:
            centre = weights[f"centre/{name}"]
            part = features[name].reshape(len(features[name]), len(centre)).astype(np.float32)
            part -= centre
            part /= weights[f"scale/{name}"]
            parts.append(part)
    if len(parts) == 1:
        return parts[0]
    if any(map(sparse.issparse, parts)):
        return sparse.hstack([sparse.csr_matrix(part) for part in parts], "csr", np.float32)
    return np.hstack(parts)


def _tuned(target: Target, train: tuple[Any, np.ndarray], dev: tuple[Any, np.ndarray]) -> Weights:
    fits = _ridge_fits if target.is_score else _logistic_fits
    inputs, gold = dev
    if not len(gold):
        return next(iter(fits(target, *train, [USUAL_FREEDOM])))
    best, least = {}, np.inf
    for head in fits(target, *train, FREEDOMS):
        output = _output(target, head, inputs)
        losses = (
            (output - gold) ** 2 if target.is_score else -np.log(output[np.arange(len(gold)), gold] + 1e-4)
        )
        if losses.mean() >= least:
            break
        best, least = head, losses.mean()
    return best


def _ridge_fits(
    target: Target, inputs: Any, gold: np.ndarray, freedoms: Sequence[float]
) -> Iterable[Weights]:
    from sklearn.linear_model import Ridge

    for freedom in freedoms:
        # A squared error curves some sixteen times as sharply as a log loss does.
        fit = Ridge(alpha=16 / freedom, solver="lsqr").fit(inputs, gold)
        yield {"slopes": fit.coef_, "intercepts": np.asarray(fit.intercept_)}


def _logistic_fits(
    target: Target, inputs: Any, gold: np.ndarray, freedoms: Sequence[float]
) -> Iterable[Weights]:
    from sklearn.linear_model import LogisticRegression

    seen, learner = np.unique(gold), LogisticRegression(warm_start=True, max_iter=150)
    for freedom in freedoms:
        slopes = np.zeros((inputs.shape[1], len(target.labels)), np.float32)
        intercepts = np.full(len(target.labels), NEVER_SEEN, np.float32)
        intercepts[seen] = 0
        if len(seen) > 1:
            with warnings.catch_warnings(action="ignore"):  # Of stopping early, and of many rare labels.
                learner.set_params(C=freedom).fit(inputs, gold)
            fitted = seen[-len(learner.coef_) :]  # Of two labels, only the second has weights.
            slopes[:, fitted], intercepts[fitted] = learner.coef_.T, learner.intercept_
        yield {"slopes": slopes, "intercepts": intercepts}


def _output(target: Target, head: Weights, inputs: Any) -> np.ndarray:
    from scipy.special import softmax

    scores = inputs @ head["slopes"] + head["intercepts"]
    return scores if target.is_score else softmax(scores, axis=1)
