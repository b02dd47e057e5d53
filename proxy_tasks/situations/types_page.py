"""The distribution of gold types by genre, as in the paper's table of its corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Controls,
    Finding,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    paginate,
)
from proxy_tasks.charts import COLOURS, FULL_WIDTH, stacked_shares
from proxy_tasks.questions.base import is_blank
from proxy_tasks.situations import clauses
from proxy_tasks.situations.scheme import NOT_A_CLAUSE, TYPE, TYPES, UNDECIDED, short_name

SOURCE = "Wikipedia or not"
UNGROUPED = (*clauses.COLUMNS, "position", "sentence")
OTHER = "other"
LABELS = (*TYPES, UNDECIDED, OTHER)


def types_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    columns = [column for column in data.item_columns if column not in UNGROUPED]
    columns.sort(key=lambda column: column != "genre")
    tallies = data.remember("types", lambda: _tallies(data, [*columns, "document"]))
    if "wiki" in tallies.get("genre", ()):
        columns.insert(1, SOURCE)
    by = choose(parameters, "by", "Break down by", [*columns, "document"])
    tally = _by_source(tallies["genre"]) if by.value == SOURCE else tallies[by.value]
    if not tally:
        return
    groups = sorted(tally, key=lambda group: (-tally[group].total(), group))
    counts = np.array([[tally[group][label] for label in LABELS] for group in groups])
    total = counts.sum(axis=0)
    yield _commonest(total)
    yield Controls([by])
    shown, links = paginate(parameters, len(groups))
    names, rows = [*groups[shown], "All"], np.vstack([counts[shown], total])
    parts = [*map(short_name, TYPES), "Undecided or other"]
    merged = np.column_stack([rows[:, : len(TYPES)], rows[:, len(TYPES) :].sum(axis=1)])
    figure = stacked_shares(names, parts, merged, COLOURS, FULL_WIDTH)
    yield Chart(f"Types by {by.value}", figure, "Shares of each group's clauses, the largest group first.")
    note = "Segments that are no clause, or have no gold yet, are left out."
    note += " Other is imported gold that names only a broader class." * bool(total[-1])
    kept = len(LABELS) - (not total[-1])
    table: list[list[Cell]] = [
        [name[:80], int(row.sum()), *(Share(count / row.sum()) for count in row[:kept])]
        for name, row in zip(names, rows, strict=True)
    ]
    yield Table("In figures", ["Group", "Clauses", *map(short_name, LABELS[:kept])], table, note, links)


def _tallies(data: StudyData, columns: Sequence[str]) -> dict[str, dict[str, Counter[str]]]:
    """For each column and each of its values, the clauses with each label. The items are read only once."""
    tallies: dict[str, dict[str, Counter[str]]] = {column: defaultdict(Counter) for column in columns}
    for row in data.gold():
        if (label := row.labels.get(TYPE)) not in (None, NOT_A_CLAUSE):
            for column, tally in tallies.items():
                value = row.cells.get(column)
                tally["(empty)" if is_blank(value) else str(value)][label if label in LABELS else OTHER] += 1
    return tallies


def _by_source(genres: Mapping[str, Counter[str]]) -> dict[str, Counter[str]]:
    others = sum((counts for genre, counts in genres.items() if genre != "wiki"), Counter[str]())
    return {"Wikipedia": genres["wiki"], **({"Other genres": others} if others else {})}


def _commonest(total: NDArray[Any]) -> Finding:
    clause_count, undecided = int(total.sum()), int(total[LABELS.index(UNDECIDED)])
    ranked = [place for place in np.argsort(-total[: len(TYPES)], kind="stable") if total[place]]
    text = f"Of {counted(clause_count, 'clause')} with gold, {undecided:,} had no majority for one type."
    if not ranked:
        return Finding("No clause has a majority yet", text)
    figures = [
        (short_name(TYPES[place]), f"{total[place] / clause_count:.1%}", counted(int(total[place]), "clause"))
        for place in ranked[:3]
    ]
    return Finding(f"{figures[0][0]} is the commonest type", text, figures)
