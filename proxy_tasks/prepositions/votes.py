"""From the crowd's choices among neighbours to a label, and how the crowd compares with the tagger."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

RELIABILITY = 0.6
"""The share of votes taken to be informed. The others are taken to fall on any option alike."""
LEAST_PROBABILITY = 1e-4
CASES = (True, True), (False, True), (True, False), (False, False)
"""Whether the tagger is right, and whether the gold label is on offer."""


class Votes(NamedTuple):
    """One round's."""

    shown: Collection[str]
    """The labels of the neighbours on offer."""
    chosen: Sequence[str | None]
    """The label of the neighbour that each person picked, or None for "None"."""


class Outcome(NamedTuple):
    """One round about a target that has a gold label."""

    gold: str
    predicted: str
    shown: Collection[str]
    chosen: Sequence[str | None]


class Case(NamedTuple):
    """A row of the table of Gessler, Wein and Schneider 2020. The last three count among `targets`."""

    tagger_correct: bool
    gold_shown: bool
    targets: int
    tagger: int
    crowd: int
    none: int


def leaders(chosen: Sequence[str | None]) -> list[str | None]:
    """The labels with the most votes: several in a tie. Neighbours with one label pool their votes."""
    most, ahead = 0, []
    for label in dict.fromkeys(chosen):
        count = chosen.count(label)
        if count > most:
            most, ahead = count, [label]
        elif count == most:
            ahead.append(label)
    return ahead


def combine(probabilities: Mapping[str, float], rounds: Iterable[Votes]) -> tuple[str, float]:
    """One target's likeliest label after the votes of any number of rounds, and its probability.

    An informed vote is for the true label if that is shown, and otherwise "None". `probabilities` may list
    only the likeliest labels: the remainder stays with labels that were never shown.
    """
    support: dict[str, float] = {}  # In log odds against a label that nobody saw.
    for shown, chosen in rounds:
        if chosen:
            labels, none = set(shown), chosen.count(None)
            log_odds = math.log1p(RELIABILITY * (len(labels) + 1) / (1 - RELIABILITY))
            for label in sorted(labels.union(probabilities.keys() & chosen)):
                votes = chosen.count(label) - none * (label in labels)
                support[label] = support.get(label, 0) + votes * log_odds
    most = max([0, *support.values()])
    unseen, least = math.exp(-most), LEAST_PROBABILITY
    weights = {label: (p if p > least else least) * unseen for label, p in probabilities.items()}
    for label, log_odds in support.items():
        weights[label] = max(probabilities.get(label, 0), least) * math.exp(log_odds - most)
    total = max(1 - sum(probabilities.values()), 0) * unseen + sum(weights.values()) or 1
    likeliest = max(weights, key=weights.__getitem__)
    return likeliest, weights[likeliest] / total


def four_cases(outcomes: Iterable[Outcome]) -> list[Case]:
    """In the authors' order. A tie counts neither for the crowd nor as "None"."""
    targets, crowd, none = (dict.fromkeys(CASES, 0) for _ in range(3))
    for gold, predicted, shown, chosen in outcomes:
        case, ahead = (predicted == gold, gold in shown), leaders(chosen)
        targets[case] += 1
        crowd[case] += ahead == [gold]
        none[case] += ahead == [None]
    return [Case(*case, targets[case], targets[case] * case[0], crowd[case], none[case]) for case in CASES]
