"""Reading a table's columns under the names that a person gives them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from proxy_tasks.corpora.headers import ANSWER, INPUT, fold_name
from proxy_tasks.corpora.tables import Row
from proxy_tasks.errors import InputError

LEAVE_OUT = ""
KEEP = "(keep)"
"""The column stays, but means nothing to the task, whatever its name."""
DISPLACED = "original_"
"""Goes before the name of a kept column that would be mistaken for another."""


def spellings(column: str) -> list[str]:
    """What a column may be called, closest first. `Answer.mood.sad` is also `Answer.mood` and `mood`."""
    if column.startswith(INPUT):
        return [column, column.removeprefix(INPUT)]
    if not column.startswith(ANSWER):
        return [column]
    parts = column.removeprefix(ANSWER).split(".")
    groups = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
    return [prefix + group for group in groups for prefix in (ANSWER, "")]


class ColumnMapping:
    """Columns of a file, each with the name to read it under, `KEEP` or `LEAVE_OUT`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = dict(given)
        self._folded = {fold_name(column): name for column, name in given.items()}

    def name_for(self, column: str) -> str | None:
        if column in self.given:
            return self.given[column]
        return next((self._folded[s] for s in map(fold_name, spellings(column)) if s in self._folded), None)

    def unused(self, columns: Iterable[str]) -> list[str]:
        """Its columns that are not among these."""
        there = {fold_name(spelling) for column in columns for spelling in spellings(column)}
        return [column for column in self.given if fold_name(column) not in there]

    def names(self, columns: Sequence[str], own: Sequence[str], known: Collection[str]) -> list[str]:
        """The name of each column: the one given, or else its `own`, unless that now means another."""
        chosen = [self.name_for(column) for column in columns]
        source: dict[str, str] = {}
        for column, name in zip(columns, chosen, strict=True):
            if name and name != KEEP and source.setdefault(name, column) != column:
                raise InputError(f"“{source[name]}” and “{column}” cannot both be read as {name}.")
        meaningful = {fold_name(name) for name in (*known, *source)}

        def final(name: str | None, default: str) -> str:
            if name is not None and name != KEEP:
                return name
            is_mistakable = fold_name(default) in meaningful if name else default in source
            return DISPLACED * is_mistakable + default

        return list(map(final, chosen, own))

    def apply(self, rows: Iterable[Row], known: Collection[str]) -> Iterator[Row]:
        if not self.given:
            yield from rows
            return
        names = lru_cache(lambda columns: self.names(columns, columns, known))
        for row in rows:
            named = zip(names(tuple(row.cells)), row.cells.values(), strict=True)
            yield Row(row.place, {name: value for name, value in named if name})
