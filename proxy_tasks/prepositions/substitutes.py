"""Substitutes for a preposition: pooling what one crowd wrote, and counting what the next one ticked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.instances import Instance, cell, fold_words, preposition

Pooling = Literal["preposition", "instance"]
POOLINGS: tuple[Pooling, ...] = get_args(Pooling)

Distribution = Mapping[str, float]


def pool_key(instance: Instance, by: Pooling) -> str:
    """Under which key `pool` lists this instance's substitutes."""
    if by not in POOLINGS:
        raise InputError(f"substitutes are pooled by {' or by '.join(POOLINGS)}, not by “{by:.60}”")
    return preposition(instance) if by == "preposition" else cell(instance, "id")


def pool(
    generated: Iterable[tuple[Instance, Iterable[str]]], by: Pooling = "preposition", count: int = 8
) -> dict[str, list[str]]:
    """The `count` most frequent substitutes under each key, from one (instance, substitutes) for each answer.

    Between equals, the one written more often for the preposition as a whole comes first.
    """
    pools: dict[str, Counter[str]] = defaultdict(Counter)
    overall: dict[str, Counter[str]] = defaultdict(Counter)
    original: dict[str, str] = {}
    for instance, substitutes in generated:
        key = pool_key(instance, by)
        original[key] = preposition(instance)
        written = _distinct(substitutes).keys() - {original[key]}
        pools[key].update(written)
        overall[original[key]].update(written)
    return {key: _most_frequent(counts, overall[original[key]])[:count] for key, counts in pools.items()}


def distribution(answers: Iterable[Iterable[str]]) -> dict[str, float]:
    """Each substitute's share of an instance's ticks, greatest first. It is empty if nothing fitted."""
    ticks = count_ticks(answers)
    total = sum(ticks.values())
    return {substitute: ticks[substitute] / total for substitute in _most_frequent(ticks, ticks)}


def count_ticks(answers: Iterable[Iterable[str]]) -> dict[str, int]:
    ticks: dict[str, int] = {}
    for answer in answers:
        for substitute in _distinct(answer):
            ticks[substitute] = ticks.get(substitute, 0) + 1
    return ticks


def mean_distributions(labelled: Iterable[tuple[str, Distribution]]) -> dict[str, dict[str, float]]:
    """For each label, the mean of its instances' distributions. The commonest label comes first."""
    groups: dict[str, list[Distribution]] = defaultdict(list)
    for label, shares in labelled:
        groups[label].append(shares)
    means = {}
    for label, group in sorted(groups.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        sums: dict[str, float] = defaultdict(float)
        for shares in group:
            for substitute, share in shares.items():
                sums[substitute] += share
        means[label] = {word: sums[word] / len(group) for word in _most_frequent(sums, sums)}
    return means


def _distinct(substitutes: Iterable[str]) -> dict[str, None]:
    """In their own order, so that sums over them come out the same in every process."""
    return dict.fromkeys(filter(None, map(fold_words, substitutes)))


def _most_frequent(counts: Mapping[str, float], tie_break: Mapping[str, float]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], -tie_break[word], word))
