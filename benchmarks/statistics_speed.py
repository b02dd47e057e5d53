"""Speed and memory of the agreement package, beside crowd-kit and krippendorff in the same run.

    python -m benchmarks.statistics_speed

Needs crowd-kit, pandas and the reference data. Times are CPU seconds on one thread. Each large case
runs in a process of its own, and its memory is that process's peak, input and interpreter included.
"""

import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import krippendorff
import numpy as np

import agreement
from agreement import Ratings

ANSWERS = 1_000_000
Work = Callable[[], Any]


def simulate(annotators: int, labels: int, each: int = 3, answers: int = ANSWERS) -> tuple[np.ndarray, ...]:
    """The columns item, annotator and label, from people who know 40% to 90% of the answers."""
    random, items = np.random.default_rng(0), answers // each
    item = np.repeat(np.arange(items), each)
    steps = random.integers(1, annotators // each + 1, (items, each)).cumsum(axis=1)
    annotator = ((random.integers(annotators, size=(items, 1)) + steps) % annotators).ravel()
    knows = random.random(item.size) < random.uniform(0.4, 0.9, annotators)[annotator]
    truth, guess = random.integers(labels, size=items)[item], random.integers(labels, size=item.size)
    return item, annotator, np.where(knows, truth, guess)


def package_alpha(annotators: int) -> Work:
    item, annotator, label = simulate(annotators, 7, each=5)
    matrix = np.full((annotators, item.max() + 1), np.nan)
    matrix[annotator, item] = label
    return lambda: krippendorff.alpha(matrix, level_of_measurement="nominal")


def on_ratings(statistic: Callable[[Ratings], Any], *design: int) -> Work:
    columns = simulate(*design)
    return lambda: statistic(Ratings.from_columns(*columns))


def on_judgements(normalize: bool) -> Work:
    agreement.mixed_logistic([1], [1], [1])  # loads SciPy before the clock starts
    item, annotator, confidence = simulate(5000, 5)
    random = np.random.default_rng(1)
    logit = 0.3 + random.normal(0, 1.2, item.max() + 1)[item] + random.normal(0, 0.7, 5000)[annotator]
    yes = random.logistic(size=item.size) < logit
    if normalize:
        return lambda: agreement.normalize_judgements(item, annotator, yes, confidence)
    return lambda: agreement.mixed_logistic(item, annotator, yes)


CASES: dict[str, Callable[[], Work]] = {
    "alpha with interval, 5 annotators": partial(on_ratings, agreement.alpha, 5, 7, 5),
    "krippendorff's bare alpha, 5 annotators": partial(package_alpha, 5),
    "alpha with interval, 100 annotators": partial(on_ratings, agreement.alpha, 100, 7, 5),
    "krippendorff's bare alpha, 100 annotators": partial(package_alpha, 100),
    "alpha with interval, 100,000 slider items": partial(
        on_ratings, partial(agreement.alpha, level="interval"), 100, 101, 5, 500_000
    ),
    "summarize, 3 annotators": partial(on_ratings, agreement.summarize, 3, 7),
    "summarize, 5,000 annotators": partial(on_ratings, agreement.summarize, 5000, 7),
    "aggregate, 5,000 annotators, 7 labels": partial(on_ratings, agreement.aggregate, 5000, 7),
    "aggregate, 5,000 annotators, 150 labels": partial(on_ratings, agreement.aggregate, 5000, 150),
    "mixed_logistic, 5,000 annotators": partial(on_judgements, False),
    "normalize_judgements, 5,000 annotators": partial(on_judgements, True),
}


def seconds(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(name: str) -> tuple[float, int]:
    work = CASES[name]()
    return seconds(work), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def large_inputs() -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (taken, megabytes) in zip(CASES, pool.map(measure, CASES), strict=True):
            print(f"{name:45}{taken:6.2f} s{megabytes:6} MB", flush=True)


def against_crowd_kit() -> None:
    from crowdkit.aggregation import MACE, DawidSkene

    from benchmarks.statistics_accuracy import crowd_sets

    frames = [answers.rename(columns={"item": "task"}) for name, answers, _ in crowd_sets() if name != "fact"]

    def ours(method: str) -> None:
        for frame in frames:
            agreement.aggregate(Ratings.from_frame(frame), method)

    def theirs(model: type) -> None:
        for frame in frames:
            model().fit_predict(frame)

    for method, model in (("dawid-skene", DawidSkene), ("mace", MACE)):
        our_time, their_time = seconds(partial(ours, method)), seconds(partial(theirs, model))
        print(f"{method}: {our_time:.2f} s, crowd-kit {their_time:.1f} s, ratio {their_time / our_time:.0f}")


if __name__ == "__main__":
    large_inputs()
    against_crowd_kit()
