"""Finding a table's header, and naming its columns in the caller's spelling."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from proxy_tasks.corpora import limits
from proxy_tasks.errors import InputError

# How far down a header may lie below titles, notes and empty rows.
SEARCHED_ROWS = 100
INPUT, ANSWER = "Input.", "Answer."
_PREFIX = re.compile(r"\s*(input|answer)\.", re.IGNORECASE)
_MARKETPLACE_COLUMNS = {
    name.casefold(): name
    for name in (
        *("HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "Approve", "Reject"),
        *("Turkle.Username", f"{ANSWER}taskAnswers"),
    )
}


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def fold_name(name: str) -> str:
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", name.casefold()).strip("_")


def is_batch_results(columns: Collection[str]) -> bool:
    """Whether this is the header of a results file from Mechanical Turk or Turkle."""
    return (
        any(column.startswith(ANSWER) for column in columns)
        and any(column.startswith(INPUT) or column == "HITId" for column in columns)
        and all(fold_name(column) != "text" for column in columns)
    )


def _as_batch_results(typed: Sequence[str]) -> list[str] | None:
    """The header as its marketplace spells it, if it is that of a results file."""
    if not any(map(_PREFIX.match, typed)):
        return None

    def respell(name: str) -> str:
        if own := _MARKETPLACE_COLUMNS.get(fold_name(name).replace("_", "")):
            return own
        prefix = _PREFIX.match(name)
        return (f"{prefix[1].title()}.{name[prefix.end() :]}" if prefix else name).strip()

    names = list(map(respell, typed))
    return names if is_batch_results(names) else None


class ColumnNames:
    """The columns that a caller understands, however a person has typed them."""

    def __init__(self, known: Collection[str], aliases: Mapping[str, str]) -> None:
        self.known = list(known)
        self._own = {fold_name(name): name for name in known}
        self._spelling = {fold_name(alias): name for alias, name in aliases.items()} | self._own

    def count_known(self, cells: Sequence[str]) -> int:
        prefixed = sum(cell.startswith((INPUT, ANSWER)) for cell in _as_batch_results(cells) or ())
        return len({self._spelling.get(fold_name(cell)) for cell in set(cells)} - {None}) + prefixed

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The position of the first row that names the most known columns."""
        scores = [self.count_known(cells) if self.known else not is_blank(cells) for cells in rows]
        return scores.index(max(scores)) if any(scores) else None

    def respell(self, typed: Sequence[str], place: str) -> list[str]:
        """A name for each column; "" where it has none. An alias yields to the column that it stands for."""
        if len(typed) > limits.COLUMNS:
            raise InputError(f"{place}: more than {limits.COLUMNS:,} columns.")
        names = _as_batch_results(typed) or self._respell_all(typed)
        first_at: dict[str, int] = {}
        for position, name in enumerate(names, 1):
            if name and first_at.setdefault(name, position) != position:
                raise InputError(
                    f"{place}: columns {first_at[name]} and {position} are both named "
                    f"{name!r}. Rename or delete one."
                )
        return names

    def _respell_all(self, typed: Sequence[str]) -> list[str]:
        present = {self._own.get(fold_name(name)) for name in typed}
        return [self._respell_one(name, present) for name in typed]

    def _respell_one(self, typed: str, present: Collection[str | None]) -> str:
        if typed in self.known:
            return typed
        folded = fold_name(typed)
        name = self._spelling.get(folded)
        if name and (folded in self._own or name not in present):
            return name
        return typed.strip()


class AnyColumnNames(ColumnNames):
    """Columns as they were typed, for a person to say what each holds. The known ones are only hints."""

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Without a hint, the first row that is as full as most."""
        hinted, filled = super().find_header(rows), [count_filled(cells) for cells in rows]
        if hinted is not None or not any(filled):
            return hinted
        usual = Counter(filter(None, filled)).most_common(1)[0][0]
        return next(at for at, count in enumerate(filled) if count >= usual)

    def _respell_all(self, typed: Sequence[str]) -> list[str]:
        return [name.strip() for name in typed]
