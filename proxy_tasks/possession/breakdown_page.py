"""Labels by a property of their items, as in the paper's Tables 1 and 2."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Controls,
    Finding,
    Notice,
    Share,
    StudyData,
    Table,
    choose,
    counted,
)
from proxy_tasks.charts import COLOURS, FULL_WIDTH, HALF_WIDTH, stacked_shares
from proxy_tasks.corpora import wordnet
from proxy_tasks.possession.lexicon import grammatical_number, wordnet_class
from proxy_tasks.questions.base import is_blank

Labels = Mapping[str, Sequence[str]]
"""Each question's possible labels."""
Tally = dict[str, Counter[tuple[str, str]]]
"""For each group, how many items have each label of each question."""

NUMBER, WORDNET_CLASS = "the possessee's number", "the possessee's WordNet class"
OFFSETS = ("start", "end", "possessor_start", "possessor_end")
MARKED = ("possessor", "possessee")
OF_GROUP, OF_ALL = "each group", "all items"
TITLES = {"duration": "Duration", "co_possession": "Co-possession"}
MOST_GROUPS = 12
LEAST_TO_STAND_OUT = 5


def breakdown_page(labels: Labels, data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    own = [column for column in data.item_columns if column not in (*OFFSETS, *MARKED)]
    # The lexical breakdowns come last, so that WordNet is loaded only for someone who asks for them.
    by = choose(parameters, "by", "Break down by", [*own, *MARKED, NUMBER, WORDNET_CLASS])
    base = choose(parameters, "of", "Percentages of", [OF_GROUP, OF_ALL])
    if by.value == WORDNET_CLASS and not wordnet.is_installed():
        yield Notice(
            "WordNet is not installed. Run this in Sluice's environment, and restart it:",
            wordnet.INSTALL_COMMAND,
        )
        yield Controls([by, base])
        return
    groups = data.remember(
        ("breakdown", by.value), lambda: _largest_groups(_tally(labels, data, _grouping(by.value)))
    )
    if not groups:
        return
    counts = {
        name: np.array([[group[name, label] for label in possible] for _, group in groups])
        for name, possible in labels.items()
    }
    names = [name for name, _ in groups]
    yield _standing_out(by.value, labels, names[:MOST_GROUPS], counts)
    yield Controls([by, base])
    counts = {name: table for name, table in counts.items() if table.any()}
    half = len(counts) > 1
    for name, table in counts.items():
        rows, width = np.vstack([table, table.sum(axis=0)]), HALF_WIDTH if half else FULL_WIDTH
        figure = stacked_shares([*names, "All"], labels[name], rows, COLOURS, width)
        yield Chart(f"{TITLES[name]} by {by.value}", figure, "Shares of each group, the largest first.", half)
    for name, table in counts.items():
        yield _table(f"{TITLES[name]}, in figures", labels[name], names, table, base.value, half)


def _grouping(by: str) -> Callable[[Mapping[str, Any]], str]:
    if by == NUMBER:
        guess = cache(grammatical_number)
        # Candidates from a parse bring their number with them.
        return lambda cells: (
            cells["number"] if cells.get("number") in ("singular", "plural") else guess(cells["possessee"])
        )
    if by == WORDNET_CLASS:
        classify = cache(wordnet_class)
        return lambda cells: classify(cells["possessee"]) or "(not in WordNet)"
    if by == "image":
        return lambda cells: "text and image" if cells.get("image") else "text only"
    blank = "(the author)" if by == "possessor" else "(empty)"
    return lambda cells: blank if is_blank(cells.get(by)) else str(cells[by]).strip()


def _tally(labels: Labels, data: StudyData, group_of: Callable[[Mapping[str, Any]], str]) -> Tally:
    tally: Tally = defaultdict(Counter)
    for row in data.gold():
        for name in labels:
            if label := row.labels.get(name):
                tally[group_of(row.cells)][name, label] += 1
    return tally


def _largest_groups(tally: Tally) -> list[tuple[str, Counter[tuple[str, str]]]]:
    groups = sorted(tally.items(), key=lambda group: (-group[1].total(), group[0]))
    rest: Counter[tuple[str, str]] = Counter()
    for _, group in groups[MOST_GROUPS:]:
        rest.update(group)
    return groups[:MOST_GROUPS] + (
        [(f"({counted(len(groups) - MOST_GROUPS, 'other')})", rest)] if rest else []
    )


def _standing_out(
    by: str, labels: Labels, groups: Sequence[str], counts: Mapping[str, NDArray[Any]]
) -> Finding:
    """The label whose share in a group is most above its share overall, allowing for the group's size."""
    found = []
    for name, table in counts.items():
        overall = table.sum(axis=0) / max(table.sum(), 1)
        for group, row in zip(groups, table, strict=False):
            if LEAST_TO_STAND_OUT <= row.sum() < table.sum():
                excess = (row / row.sum() - overall) * np.sqrt(row.sum())
                top = int(excess.argmax())
                label = f"“{labels[name][top]}” for {TITLES[name].lower()}"
                found.append((excess[top], group, label, row[top] / row.sum(), overall[top], int(row.sum())))
    if not found or max(found)[0] <= 0:
        reason = f"That takes two groups that differ, one with at least {LEAST_TO_STAND_OUT} labelled items."
        return Finding(f"No group stands out by {by}", reason)
    _, group, label, own, overall, size = max(found)
    text = f"Of its {counted(size, 'item')}, {own:.0%} are {label}, against {overall:.0%} of all items."
    return Finding(f"By {by}, “{group:.80}” differs most from the rest", text)


def _table(
    title: str, labels: Sequence[str], groups: Sequence[str], counts: NDArray[Any], base: str, half: bool
) -> Table:
    rows: list[list[Cell]] = []
    for group, row in zip([*groups, "All"], [*counts, counts.sum(axis=0)], strict=True):
        whole = row.sum() if base == OF_GROUP else counts.sum()
        rows.append([group[:80], int(row.sum()), *(Share(count / whole) if whole else None for count in row)])
    note = f"Percentages of {base}. Items without a label are left out."
    return Table(title, ["Group", "Items", *map(str.capitalize, labels)], rows, note, half=half)
