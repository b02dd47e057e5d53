"""The crossed mixed-effects logistic model: logit P(yes) = intercept + item + annotator."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from agreement.columns import Column, encode_ids, numbers, require_same_length
from agreement.errors import DataError
from agreement.grouping import Cells, Floats, compact, totals
from agreement.scaling import ridits

if TYPE_CHECKING:
    from agreement.laplace import Design, Likelihood

USUAL_ITEM_SD = 2.0
USUAL_ANNOTATOR_SD = 1.0
LEAST_SD, MOST_SD = 1e-3, 30.0

# An estimate past this means that the answers are almost perfectly separated, and the scores arbitrary.
RUNAWAY_SD = 6.0

# Normal priors. The intercept's only keeps it finite when all answers are alike.
INTERCEPT_PRECISION = 1 / 5**2
LOG_SD_PRECISION = 1 / 0.5**2

# The exact determinant costs about answers × annotators + annotators³ / 10 operations at each step.
MOST_EXACT_WORK = 150_000_000


@dataclass(frozen=True, eq=False)
class MixedFit:
    """`scores` (intercept + item) are the log odds of a yes from an average annotator."""

    items: NDArray[Any]
    scores: Floats
    standard_errors: Floats
    annotators: NDArray[Any]
    annotator_effects: Floats
    intercept: float
    item_sd: float
    annotator_sd: float
    notes: list[str]

    @property
    def item_effects(self) -> Floats:
        return self.scores - self.intercept


def normalize_judgements(items: Column, annotators: Column, yes: Column, confidence: Column) -> MixedFit:
    """A score for each item from yes/no answers with confidences (Govindarajan, Van Durme and White 2019).

    An answer weighs as much as the ridit of its confidence among that annotator's; 0.5 if it has none.
    """
    weights = np.nan_to_num(ridits(annotators, confidence), nan=0.5)
    return mixed_logistic(items, annotators, yes, weights, USUAL_ITEM_SD, USUAL_ANNOTATOR_SD)


def mixed_logistic(
    items: Column,
    annotators: Column,
    yes: Column,
    weights: Column | None = None,
    item_sd_prior: float | None = None,
    annotator_sd_prior: float | None = None,
    *,
    exact: bool | None = None,
) -> MixedFit:
    """Fits by the Laplace approximation, as lme4's glmer does. Rows with a missing `yes` are left out.

    A prior is the SD to stay near. `exact` forces or forbids the exact determinant; by default size decides.
    """
    from agreement.laplace import Likelihood

    if any(
        prior is not None and not LEAST_SD <= prior <= MOST_SD
        for prior in (item_sd_prior, annotator_sd_prior)
    ):
        raise DataError(f"A prior SD must be between {LEAST_SD:g} and {MOST_SD:g}.")
    item_ids, annotator_ids, design = _read(items, annotators, yes, weights)
    if design is None:
        nothing = np.zeros(0)
        return MixedFit(
            item_ids, nothing, nothing, annotator_ids, nothing, 0, USUAL_ITEM_SD, USUAL_ANNOTATOR_SD, []
        )
    if exact is None:
        exact = design.item.size * design.annotators + design.annotators**3 / 10 <= MOST_EXACT_WORK
    notes = (
        [] if exact else ["The SDs and standard errors ignore the correlations between annotators' effects."]
    )
    likelihood = Likelihood(design, exact)
    estimable = item_sd_prior is not None or _some_item_is_split(design)
    best = _optimise(likelihood, item_sd_prior, annotator_sd_prior) if estimable else None
    if best is None or (item_sd_prior is None and max(best[1:]) > RUNAWAY_SD):
        notes.append("The answers vary too little to estimate the SDs, so priors hold them.")
        likelihood = Likelihood(design, exact)
        best = _optimise(likelihood, USUAL_ITEM_SD, annotator_sd_prior or USUAL_ANNOTATOR_SD)
    intercept, item_sd, annotator_sd = best
    if item_sd < 0.05:
        notes.append(
            "The items differ no more than chance would make them, so their scores are nearly equal."
        )
    item_effects, annotator_effects = np.split(likelihood.effects, [design.items])
    errors = np.sqrt(likelihood.score_variances(INTERCEPT_PRECISION))
    scores = intercept + item_effects
    return MixedFit(
        item_ids, scores, errors, annotator_ids, annotator_effects, intercept, item_sd, annotator_sd, notes
    )


def _read(
    items: Column, annotators: Column, yes: Column, weights: Column | None
) -> tuple[NDArray[Any], NDArray[Any], "Design | None"]:
    from agreement.laplace import Design

    answer = numbers(yes, "yes/no answer")
    weight = np.ones(answer.size) if weights is None else numbers(weights, "weight")
    require_same_length(items, annotators, answer, weight)
    given = ~np.isnan(answer)
    answer, weight = answer[given], weight[given]
    if ((answer != 0) & (answer != 1)).any():
        raise DataError("Every yes/no answer must be true or false, or 1 or 0.")
    if not (weight >= 0).all():
        raise DataError("Every weight must be zero or more.")
    (item_ids, item), (annotator_ids, annotator) = (
        encode_ids(items, "item"),
        encode_ids(annotators, "annotator"),
    )
    (used_items, item), (used_annotators, annotator) = compact(item[given]), compact(annotator[given])
    cells, cell = Cells.tally(item, annotator, weight)
    design = (
        Design(cells.group, cells.label, totals(cell, weight * answer), cells.count) if cell.size else None
    )
    return item_ids[used_items], annotator_ids[used_annotators], design


def _some_item_is_split(design: "Design") -> bool:
    yes, no = totals(design.item, design.yes), totals(design.item, design.weight - design.yes)
    return bool(((yes > 0) & (no > 0)).any())


def _thin_items(design: "Design") -> float:
    """The precision that the item SD's prior gains from items with few answers.

    Such an item says almost nothing about the SD, yet the approximation and weights under 1 both make it
    pull the estimate down. Thousands of them would overwhelm a fixed prior and flatten every score.
    """
    return float((np.maximum(totals(design.item, design.weight), 1) ** -2.0).sum())


def _optimise(
    likelihood: "Likelihood", item_sd_prior: float | None, annotator_sd_prior: float | None
) -> tuple[float, float, float]:
    """The best (intercept, item SD, annotator SD). Leaves `likelihood` at that point."""
    from scipy.optimize import minimize

    design = likelihood.design
    centre = np.log([1, item_sd_prior or 1, annotator_sd_prior or 1])
    item_precision = LOG_SD_PRECISION + _thin_items(design) if item_sd_prior else 0
    precision = np.array([INTERCEPT_PRECISION, item_precision, LOG_SD_PRECISION if annotator_sd_prior else 0])
    # Each parameter is measured in rough standard errors, so that the first steps have the right length.
    fewest = min(design.items, design.annotators)
    unit = (np.array([fewest, design.items / 4, design.annotators]) + precision + 1) ** -0.5
    start = centre.copy()
    start[0] = np.log((design.yes.sum() + 1) / ((design.weight - design.yes).sum() + 1))
    last = start

    def objective(scaled: Floats) -> tuple[float, Floats]:
        nonlocal last
        last = scaled * unit
        loss, gradient = likelihood(last)
        return loss + precision @ (last - centre) ** 2 / 2, (gradient + precision * (last - centre)) * unit

    limits = [(None, None), *((np.log(LEAST_SD) / u, np.log(MOST_SD) / u) for u in unit[1:])]
    options = {"gtol": 2e-3 if likelihood.exact else 0.1, "ftol": 1e-13, "maxfun": 200}
    best = (
        minimize(objective, start / unit, jac=True, method="L-BFGS-B", bounds=limits, options=options).x
        * unit
    )
    if not np.array_equal(best, last):
        likelihood(best)
    return float(best[0]), float(np.exp(best[1])), float(np.exp(best[2]))
