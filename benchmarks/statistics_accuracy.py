"""How right the agreement package is: aggregation, the mixed model, and the intervals' coverage.

    python -m benchmarks.statistics_accuracy

Needs pandas and the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import agreement
from agreement import Ratings

DATA = Path(os.environ.get("SLUICE_REFERENCE_DIR", Path(__file__).resolve().parents[2] / "shared")) / "data"
METHODS = ["majority", "default", "one-coin", "dawid-skene", "mace", "ebcc"]


def crowd_sets() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for path in sorted(DATA.glob("crowd/*/answers.csv*")):
        truth = pd.read_csv(path.with_name("truth.csv"), index_col="item")["label"]
        yield path.parent.name, pd.read_csv(path), truth


def accuracy(result: agreement.Aggregation, truth: pd.Series) -> float:
    """A tie earns the chance of drawing the right label from among those tied."""
    leading = np.isclose(result.posteriors, result.confidence[:, None], rtol=0, atol=1e-6)
    known = truth.reindex(result.items).to_numpy()
    credit = (leading & (np.array(result.classes) == known[:, None])).sum(axis=1) / leading.sum(axis=1)
    return 100 * credit[~np.isnan(known)].mean()


def aggregation() -> None:
    rows, stated = {}, {}
    for name, answers, truth in crowd_sets():
        results = {method: agreement.aggregate(Ratings.from_frame(answers), method) for method in METHODS}
        rows[name] = {method: accuracy(result, truth) for method, result in results.items()}
        stated[name] = 100 * results["default"].confidence.mean()
    table = pd.DataFrame(rows).T
    table["crowd-kit"] = pd.read_csv(DATA / "crowd/peer_accuracy.csv", index_col="set")["crowdkit_DawidSkene"]
    table["stated"] = pd.Series(stated)
    mean, worst = table.drop("fact").mean(), table.sub(table["majority"], axis=0).min()
    table.loc["mean without fact"], table.loc["worst against majority"] = mean, worst.drop("stated")
    print(table.round(1).to_string(na_rep=""), flush=True)


def against_lme4() -> None:
    for size in (1000, 30000):
        answers = pd.read_csv(DATA / f"mixed-model/answers_{size}.csv.gz")
        theirs = pd.read_csv(DATA / f"mixed-model/lme4_item_effects_{size}.csv.gz", index_col="item")[
            "effect"
        ]
        for exact in (True, False):
            fit = agreement.mixed_logistic(
                answers["item"], answers["annotator"], answers["label"], exact=exact
            )
            gap = np.abs(fit.item_effects - theirs[fit.items]).max()
            print(f"lme4, {size} items, exact={exact}: item effects differ by at most {gap:.4f}")


def coverage(studies: int = 1000) -> None:
    """Three people know 80% of the answers and otherwise guess by the label shares, so κ and α are 0.64."""
    random = np.random.default_rng(0)
    for items, minority in ((20, 0.5), (50, 0.5), (200, 0.5), (5000, 0.5), (50, 0.05), (500, 0.05)):
        covered = dict.fromkeys((agreement.alpha, agreement.fleiss_kappa, agreement.cohen_kappa), 0)
        item, annotator = np.divmod(np.arange(3 * items), 3)
        for seed in range(studies):
            truth, guess = random.random(items) < minority, random.random(item.size) < minority
            ratings = Ratings.from_columns(
                item, annotator, np.where(random.random(item.size) < 0.8, truth[item], guess)
            )
            for measure in covered:
                found = measure(ratings, seed=seed)
                covered[measure] += found.value is not None and found.low <= 0.64 <= found.high
        shares = ", ".join(f"{measure.__name__} {count / studies:.0%}" for measure, count in covered.items())
        print(f"{items} items, minority {minority:.0%}: {shares}", flush=True)


if __name__ == "__main__":
    aggregation()
    against_lme4()
    coverage()
