"""The Laplace approximation to the likelihood of logit P(yes) = intercept + item + annotator.

The Hessian of the effects is [[D, W], [Wᵀ, A]] with D (items) and A (annotators) diagonal. Eliminating
the items leaves the annotator system S = A − Wᵀ D⁻¹ W, and log det H = Σ log D + log det S.
Effects are kept in one vector: the items', then the annotators'.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.linalg import LinearOperator, cg

from agreement.grouping import Floats, Ints, batches, totals

NEWTON_STEPS = 100
MOST_LOGIT = 700  # exp overflows just past this


class Design:
    """Weighted yes/no answers, summed for each (item, annotator) and sorted by item."""

    def __init__(self, item: Ints, annotator: Ints, yes: Floats, weight: Floats) -> None:
        self.item, self.annotator, self.yes, self.weight = item, annotator, yes, weight
        self.answers_to_item = np.bincount(item)
        self.items, self.annotators = self.answers_to_item.size, int(annotator.max()) + 1
        self._columns = annotator.astype(np.int32)
        self._row_starts = np.append(0, np.cumsum(self.answers_to_item)).astype(np.int32)

    def table(self, by_answer: Floats) -> sparse.csr_array:
        return sparse.csr_array((by_answer, self._columns, self._row_starts), (self.items, self.annotators))

    def by_effect(self, by_answer: Floats) -> Floats:
        table = self.table(by_answer)
        return np.concatenate([table @ np.ones(self.annotators), table.T @ np.ones(self.items)])

    def by_answer(self, effects: Floats) -> Floats:
        return effects.take(self.item) + effects[self.items :].take(self.annotator)


class Curvature:
    """The Hessian of the effects, given each answer's weight × p × (1 − p)."""

    def __init__(self, design: Design, information: Floats, precision: Floats) -> None:
        self.design = design
        self.information = design.by_effect(information)
        self.d, self.a = np.split(self.information + precision, [design.items])
        self.w = design.table(information)

    def solve(self, target: Floats, tolerance: float = 1e-7) -> Floats:
        """H⁻¹ target, by conjugate gradients on S, which is never formed."""
        top, bottom = np.split(target, [self.d.size])
        shape, transposed = (self.a.size, self.a.size), self.w.T
        system = LinearOperator(shape, lambda x: self.a * x - transposed @ (self.w @ x / self.d), dtype=float)
        scaling = LinearOperator(shape, lambda x: x / self.a, dtype=float)
        lower, _ = cg(system, bottom - transposed @ (top / self.d), rtol=tolerance, M=scaling)
        return np.concatenate([(top - self.w @ lower) / self.d, lower])

    def spread(self, exact: bool) -> "Spread":
        """Unless `exact`, S is replaced by its diagonal, which costs answers rather than annotators³."""
        design = self.design
        pull = self.w.data / self.d.take(design.item)
        if exact:
            factor = cho_factor(np.diag(self.a) - (self.w.T @ design.table(pull)).toarray())
            inverse = cho_solve(factor, np.eye(self.a.size))
            log_det, of_annotator = 2 * np.log(np.diag(factor[0])).sum(), np.diag(inverse)
            linked = _product_where_answered(design.table(pull), inverse)
        else:
            diagonal = self.a - totals(design.annotator, pull * self.w.data)
            log_det, of_annotator = np.log(diagonal).sum(), 1 / diagonal
            linked = pull * of_annotator.take(design.annotator)
        variance = np.concatenate([1 / self.d + totals(design.item, pull * linked), of_annotator])
        return Spread(np.log(self.d).sum() + log_det, variance, design.by_answer(variance) - 2 * linked)


@dataclass(frozen=True)
class Spread:
    log_det: float
    effect_variance: Floats
    logit_variance: Floats


class Likelihood:
    """A function of (intercept, log item SD, log annotator SD). It remembers the effects last found."""

    def __init__(self, design: Design, exact: bool) -> None:
        self.design, self.exact = design, exact
        self.last_step = 1e-3 if exact else 3e-2
        self.effects = np.zeros(design.items + design.annotators)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The negative log likelihood and its gradient."""
        design, counts = self.design, [self.design.items, self.design.annotators]
        precision = np.repeat(np.exp(-2 * parameters[1:]), counts)
        loss, p = self._find_mode(parameters[0], precision)
        information = design.weight * p * (1 - p)
        self.curvature = Curvature(design, information, precision)
        self.spread = self.curvature.spread(self.exact)

        # The determinant depends on the logits, and these move with the mode: one more solve covers that.
        tilt = self.spread.logit_variance * information * (0.5 - p)
        carried = self.curvature.solve(design.by_effect(tilt), 1e-5 if self.exact else 1e-3)
        surprise = design.yes - design.weight * p
        # It also corrects the loss for what Newton's method left undone, which would mislead a line search.
        loss += carried @ (design.by_effect(surprise) - precision * self.effects)
        by_intercept = (tilt - surprise).sum() - carried @ self.curvature.information
        by_sd = 1 - precision * (self.effects * (self.effects - 2 * carried) + self.spread.effect_variance)
        gradient = np.append(by_intercept, np.add.reduceat(by_sd, [0, design.items]))
        return loss + self.spread.log_det / 2 + parameters[1:] @ counts, gradient

    def score_variances(self, intercept_precision: float) -> Floats:
        """Var(intercept + item) at the parameters last tried, counting the intercept's own uncertainty."""
        information, items = self.curvature.information, self.design.items
        absorbed = self.curvature.solve(information)
        precision = information[:items].sum() - information @ absorbed + intercept_precision
        return self.spread.effect_variance[:items] + (1 - absorbed[:items]) ** 2 / precision

    def _find_mode(self, intercept: float, precision: Floats) -> tuple[float, Floats]:
        """Newton's method with step halving. Returns the penalised loss and each answer's P(yes)."""
        design = self.design

        def assess(effects: Floats) -> tuple[float, Floats]:
            logit = intercept + design.by_answer(effects)
            odds = np.exp(np.clip(logit, -MOST_LOGIT, MOST_LOGIT, out=logit))
            total = 1 + odds
            loss = design.weight @ np.log(total) - design.yes @ logit + precision @ effects**2 / 2
            return loss, odds / total

        loss, p = assess(self.effects)
        for _ in range(NEWTON_STEPS):
            expected = design.weight * p
            downhill = design.by_effect(design.yes - expected) - precision * self.effects
            step = Curvature(design, expected * (1 - p), precision).solve(downhill, 1e-3)
            while (trial := assess(self.effects + step))[0] > loss + 1e-12 * (1 + abs(loss)):
                step /= 2
            self.effects, (loss, p) = self.effects + step, trial
            # Convergence is quadratic: what remains after a step this small is about its square.
            if np.abs(step).max() < self.last_step:
                break
        return loss, p


def _product_where_answered(table: sparse.csr_array, dense: Floats) -> Floats:
    """(table @ dense) at the table's own entries, without holding the whole product."""
    parts = []
    for rows in batches(np.full(table.shape[0], dense.shape[0])):
        block = table[rows[0] : rows[-1] + 1]
        parts.append((block @ dense)[np.repeat(np.arange(rows.size), np.diff(block.indptr)), block.indices])
    return np.concatenate(parts)
