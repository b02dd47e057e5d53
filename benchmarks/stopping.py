"""What adaptive stopping costs and how right it is, on simulated crowds and real ones, and its speed.

    python -m benchmarks.stopping [simulated] [real] [speed]

`real` needs the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

import sys
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from agreement import Ratings, aggregate, replay, unsettled
from agreement.replaying import buying_order
from agreement.stopping import MOST, THRESHOLD
from benchmarks.statistics_accuracy import accuracy, crowd_sets

SEEDS = range(5)
LEFT_OUT = {"product", "fact"}  # three answers an item; truth for only some items


def crowd(labels: int, people: int, mean_skill: float, items: int = 500) -> tuple[Ratings, pd.Series]:
    """Up to nine answers an item. Items differ in difficulty, and people in skill and in how much they do.

    Three people are alike; a larger crowd varies more and has 15% spammers. Someone who does not know
    gives the item's decoy, their own favourite label, or any label.
    """
    random = np.random.default_rng([0, labels, people])
    each, alike = min(people, 9), 20 if people <= 3 else 4
    skill = random.beta(alike * mean_skill, alike * (1 - mean_skill), people)
    if people > 3:
        skill[random.random(people) < 0.15] = 0
    who = np.argsort(random.gumbel(size=(items, people)) + random.normal(size=people), axis=1)[:, -each:]
    truth = random.integers(labels, size=(items, 1))
    knows = random.random(who.shape) < skill[who] ** random.lognormal(0, 0.7, (items, 1))
    decoy = (truth + random.integers(1, labels, size=(items, 1))) % labels
    favourite, habit = random.integers(labels, size=people)[who], random.random(who.shape)
    guess = np.select([habit < 0.2, habit < 0.4], [decoy, favourite], random.integers(labels, size=who.shape))
    answers = np.where(knows, truth, guess)
    ratings = Ratings.from_columns(np.repeat(np.arange(items), each), who.ravel(), answers.ravel())
    return ratings, pd.Series(truth.ravel())


def adaptive(stored: Ratings, truth: pd.Series, seed: int, most: int, threshold: float) -> dict[str, float]:
    """Scores the labels that `sluice replay` writes, so a tie counts as wrong."""
    result = replay(stored, most=most, threshold=threshold, seed=seed).result
    labels = pd.Series(result.labels, result.items).reindex(truth.index)
    return {"answers": result.answers.mean(), "accuracy": 100 * (labels == truth).mean()}


def fixed(stored: Ratings, truth: pd.Series, seed: int, answers: int, method: str) -> dict[str, float]:
    result = aggregate(stored.select(buying_order(stored, seed) < answers), method)
    return {"answers": result.answers.mean(), "accuracy": accuracy(result, truth)}


def policies(
    stored: Ratings, truth: pd.Series, seed: int, settings: list[tuple[int, float]]
) -> Iterator[dict[str, str | float]]:
    for answers, method in product((3, 5), ("majority", "default")):
        yield {"policy": f"{method} of {answers}", **fixed(stored, truth, seed, answers, method)}
    for most, threshold in settings:
        yield {
            "policy": f"most {most}, threshold {threshold}",
            **adaptive(stored, truth, seed, most, threshold),
        }


def report(rows: list[dict[str, str | float]], *groups: str) -> None:
    table = pd.DataFrame(rows)
    print(table.groupby("policy")[["answers", "accuracy"]].mean().round(2).to_string(), end="\n\n")
    table = table[table["policy"].isin(["majority of 5", f"most {MOST}, threshold {THRESHOLD}"])]
    for group in groups:
        means = table.pivot_table(["answers", "accuracy"], group, "policy")
        print(means.round(2).to_string(), end="\n\n", flush=True)


def simulated() -> None:
    settings = list(product((5, MOST), (0.6, THRESHOLD, 0.8, 0.9)))
    rows = [
        {"labels": labels, "people": people, **row}
        for labels, people, skill in product((2, 5, 150), (3, 30, 500), (0.55, 0.8))
        for row in policies(*crowd(labels, people, skill), 0, settings)
    ]
    report(rows, "labels", "people")


def real() -> None:
    rows = [
        {"set": name, "seed": seed, **row}
        for name, answers, truth in crowd_sets()
        if name not in LEFT_OUT
        for seed in SEEDS
        for row in policies(Ratings.from_frame(answers), truth, seed, [(MOST, THRESHOLD), (MOST, 0.8)])
    ]
    report(rows, "set", "seed")


def speed(items: int = 200_000, each: int = 5, people: int = 500) -> None:
    random = np.random.default_rng(0)
    item, place = np.divmod(np.arange(items * each), each)
    who = (random.integers(people, size=items)[item] + place) % people
    for labels in (2, 150):
        knows = random.random(item.size) < random.uniform(0.3, 0.9, people)[who]
        answers = np.where(knows, item % labels, random.integers(labels, size=item.size))
        ratings = Ratings.from_columns(item, who, answers)
        for function in (unsettled, replay):
            start = time.process_time()
            function(ratings)
            seconds = time.process_time() - start
            print(f"{function.__name__}, {len(ratings):,} answers, {labels} labels: {seconds:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulated, real, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
