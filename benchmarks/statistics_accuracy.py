"""How right the agreement package is: aggregation, the mixed model, and the intervals' coverage.

    python -m benchmarks.statistics_accuracy

Needs pandas and the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import agreement
from agreement import Ratings

DATA = Path(os.environ.get("SLUICE_REFERENCE_DIR", Path(__file__).resolve().parents[2] / "shared")) / "data"
QUICK_METHODS = ["majority", "default", "one-coin", "dawid-skene", "mace"]
METHODS = [*QUICK_METHODS, "ebcc"]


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


@dataclass(frozen=True)
class Crowd:
    """Each person's accuracy is drawn evenly from `skill`. The `odd` share of them answer by `habit`."""

    items: int
    people: int
    each: int
    labels: int
    skill: tuple[float, float]
    commonest: float | None = None
    habit: str | None = None
    odd: float = 0

    def draw(self, random: np.random.Generator) -> tuple[Ratings, pd.Series]:
        first = self.commonest or 1 / self.labels
        shares = [first, *[(1 - first) / (self.labels - 1)] * (self.labels - 1)]
        truth = random.choice(self.labels, self.items, p=shares)
        item = np.repeat(np.arange(self.items), self.each)
        who = random.random((self.items, self.people)).argsort(axis=1)[:, : self.each].ravel()
        right = random.random(item.size) < random.uniform(*self.skill, self.people)[who]
        label = (truth[item] + ~right * random.integers(1, self.labels, item.size)) % self.labels
        if self.habit:
            habits = {
                "guess": random.integers(self.labels, size=item.size),
                "first": 0,
                "lie": (truth[item] + 1) % self.labels,
            }
            label = np.where(who < self.odd * self.people, habits[self.habit], label)
        return Ratings.from_columns(item, who, label), pd.Series(truth)


CROWDS = {
    "3 experts, 20 items, 2 labels": Crowd(20, 3, 3, 2, (0.8, 0.95)),
    "3 experts, 20 items, 150 labels": Crowd(20, 3, 3, 150, (0.8, 0.95)),
    "20 equals": Crowd(400, 20, 3, 2, (0.72, 0.72)),
    "40 of mixed skill": Crowd(400, 40, 5, 3, (0.45, 0.95)),
    "500 strangers, 4 answers each": Crowd(400, 500, 5, 2, (0.55, 0.95)),
    "150 labels": Crowd(800, 40, 3, 150, (0.4, 0.9)),
    "97% in one class": Crowd(800, 40, 3, 2, (0.75, 0.95), 0.97),
    "200 weak answers an item": Crowd(30, 200, 200, 4, (0.2, 0.42)),
    "200 weak answers an item, 85% in one class": Crowd(30, 200, 200, 2, (0.48, 0.64), 0.85),
    "half guess": Crowd(400, 40, 5, 4, (0.7, 0.95), None, "guess", 0.5),
    "a third give one label": Crowd(400, 39, 5, 2, (0.7, 0.95), None, "first", 1 / 3),
    "a quarter lie": Crowd(400, 40, 5, 2, (0.7, 0.95), None, "lie", 0.25),
    "60% give one label": Crowd(400, 40, 5, 2, (0.7, 0.95), None, "first", 0.6),
    "45% lie": Crowd(400, 40, 5, 2, (0.7, 0.95), None, "lie", 0.45),
}


def simulated_crowds(studies: int = 50) -> None:
    """Crowds that played no part in choosing the default's settings."""
    random, rows = np.random.default_rng(1), {}
    for name, crowd in CROWDS.items():
        draws = (crowd.draw(random) for _ in range(studies))
        found = pd.DataFrame(
            {method: accuracy(agreement.aggregate(ratings, method), truth) for method in QUICK_METHODS}
            for ratings, truth in draws
        )
        gain = found["default"] - found["majority"]
        rows[name] = {**found.mean(), "default's gain": gain.mean(), "its standard error": gain.sem()}
    print(pd.DataFrame(rows).T.round(1).to_string(), flush=True)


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
    simulated_crowds()
    against_lme4()
    coverage()
