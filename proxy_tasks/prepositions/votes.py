"""From the crowd's choices among neighbours to a label, and how the crowd compares with the tagger."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

RELIABILITY = 0.6
"""The share of votes taken to be informed. The others are taken to fall on any option alike."""
LEAST_PROBABILITY = 1e-4


class Vote(NamedTuple):
    shown: Collection[str]
    """The labels of the neighbours on offer."""
    chosen: str | None
    """The label of the neighbour that was picked, or None for "None"."""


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


def leaders(chosen: Iterable[str | None]) -> list[str | None]:
    """The labels with the most votes: several in a tie. Neighbours with one label pool their votes."""
    counts = Counter(chosen).most_common()
    return [label for label, count in counts if count == counts[0][1]]


def combine(
    probabilities: Mapping[str, float], votes: Iterable[Vote], reliability: float = RELIABILITY
) -> dict[str, float]:
    """One target's probabilities after the votes of any number of rounds, likeliest first.

    An informed vote is for the true label if that is shown, and otherwise "None". `probabilities` may list
    only the likeliest labels: the remainder stays with labels that were never shown.
    """
    support: dict[str | None, float] = dict.fromkeys([*probabilities, None], 0.0)
    cast = [(set(vote.shown), vote.chosen) for vote in votes]
    support |= dict.fromkeys(sorted(label for shown, _ in cast for label in shown), 0.0)
    for shown, chosen in cast:
        log_odds = math.log1p(reliability * (len(shown) + 1) / (1 - reliability))
        for label in support.keys() - shown if chosen is None else support.keys() & {chosen}:
            support[label] += log_odds
    most = max(support.values())
    remainder = max(1 - sum(probabilities.values()), 0) * math.exp(support.pop(None) - most)
    weights = {
        str(label): max(probabilities.get(str(label), 0), LEAST_PROBABILITY) * math.exp(log_odds - most)
        for label, log_odds in support.items()
    }
    total = remainder + sum(weights.values()) or 1
    return {label: weights[label] / total for label in sorted(weights, key=lambda label: -weights[label])}


def four_cases(outcomes: Iterable[Outcome]) -> list[Case]:
    """In the authors' order. A tie counts neither for the crowd nor as "None"."""
    cases = [(True, True), (False, True), (True, False), (False, False)]
    members: dict[tuple[bool, bool], list[Outcome]] = {case: [] for case in cases}
    for outcome in outcomes:
        members[outcome.predicted == outcome.gold, outcome.gold in outcome.shown].append(outcome)
    return [
        Case(
            *case,
            targets=len(group),
            tagger=sum(outcome.predicted == outcome.gold for outcome in group),
            crowd=sum(leaders(outcome.chosen) == [outcome.gold] for outcome in group),
            none=sum(leaders(outcome.chosen) == [None] for outcome in group),
        )
        for case, group in members.items()
    ]
