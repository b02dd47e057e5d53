"""Seeded items and simulated answers, the same for every tool."""

import csv
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

REDUNDANCY, CROWD = 3, 500
LABELS = ["state", "event", "habit", "generic"]
CONFIDENCES = range(1, 5)
QUESTION = "What kind of clause is this?"
WORDS = "the a river council child engine market winter letter garden pilot museum quiet old near".split()  # noqa: SIM905
Answer = tuple[str, int]


def items(count: int, first: int = 0) -> Iterator[tuple[str, str]]:
    """Each key, and a text of 18 words that starts with it."""
    chance = random.Random(first)
    for number in range(first, first + count):
        yield f"s{number}", " ".join([f"s{number}", *chance.choices(WORDS, k=17)])


def true_label(item: str) -> str:
    return LABELS[int(item.removeprefix("s")) % len(LABELS)]


def answer(item: str, chance: random.Random) -> Answer:
    """Four times in five the true label, and otherwise any."""
    return true_label(item) if chance.random() < 0.8 else chance.choice(LABELS), chance.choice(CONFIDENCES)


def answers(count: int) -> Iterator[tuple[str, str, str, int]]:
    chance = random.Random(count)
    for number in range(count):
        item = f"s{number // REDUNDANCY}"
        yield item, f"w{(number + number // REDUNDANCY) % CROWD}", *answer(item, chance)


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return path
