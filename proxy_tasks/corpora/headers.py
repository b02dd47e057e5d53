"""Finding a table's header, and naming its columns in the caller's spelling."""

import re
from collections.abc import Collection, Mapping, Sequence

from proxy_tasks.corpora import limits
from proxy_tasks.errors import InputError

# How far down a header may lie below titles, notes and empty rows.
SEARCHED_ROWS = 100


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _folded(name: str) -> str:
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", name.casefold()).strip("_")


class ColumnNames:
    """The columns that a caller understands, however a person has typed them."""

    def __init__(self, known: Collection[str], aliases: Mapping[str, str]) -> None:
        self.known = list(known)
        self._own = {_folded(name): name for name in known}
        self._spelling = {_folded(alias): name for alias, name in aliases.items()} | self._own

    def count_known(self, cells: Sequence[str]) -> int:
        return len({self._spelling.get(_folded(cell)) for cell in set(cells)} - {None})

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The position of the first row that names the most known columns."""
        scores = [self.count_known(cells) if self.known else not is_blank(cells) for cells in rows]
        return scores.index(max(scores)) if any(scores) else None

    def respell(self, typed: Sequence[str], place: str) -> list[str]:
        """A name for each column; "" where it has none. An alias yields to the column that it stands for."""
        if len(typed) > limits.COLUMNS:
            raise InputError(f"{place}: more than {limits.COLUMNS:,} columns.")
        present = {self._own.get(_folded(name)) for name in typed}
        names = [self._respell_one(name, present) for name in typed]
        first_at: dict[str, int] = {}
        for position, name in enumerate(names, 1):
            if name and first_at.setdefault(name, position) != position:
                raise InputError(
                    f"{place}: columns {first_at[name]} and {position} are both named "
                    f"{name!r}. Rename or delete one."
                )
        return names

    def _respell_one(self, typed: str, present: Collection[str | None]) -> str:
        if typed in self.known:
            return typed
        folded = _folded(typed)
        name = self._spelling.get(folded)
        if name and (folded in self._own or name not in present):
            return name
        return typed.strip()
