"""Reads the files that `agree` and `aggregate` work on."""

import re
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement import DataError, Ratings
from proxy_tasks.corpora.answer_tables import ALIASES, WIDE_PLACE, read_answers
from proxy_tasks.corpora.batch_results import REJECTED
from proxy_tasks.corpora.cells import parse_number
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.errors import InputError
from proxy_tasks.questions.choice import fold
from proxy_tasks.questions.sets import parse_list

NUMERIC_LEVELS = ("ordinal", "interval", "ratio")

# Data frames write a column of whole numbers as 1.0, 2.0 once it has a gap.
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0+|,00?)")
_YES_NO = dict.fromkeys(["y", "yes", "true"], "yes") | dict.fromkeys(["n", "no", "false"], "no")

# R, SAS, databases and people write these for "no answer". They can also be real labels.
_PLACEHOLDERS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "-", "."}


def add_file_arguments(parser: CommandParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        help="a table with the columns item, annotator and label, or item and a column for each annotator",
    )
    parser.add_argument(
        "--column",
        default="label",
        help="the column, or the field of a results file, that holds the answers (default: label)",
    )


def add_missing_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="a cell that means no answer, such as NA",
    )


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise InputError(f"{path.name}: {error}") from None


class Spellings:
    """Labels that differ only in case, spacing or Unicode form are one, under the most common spelling.

    So are Y, yes and TRUE, where every label is a word for yes or no.
    """

    def __init__(self, typed: Iterable[str]) -> None:
        counts = Counter(typed)
        self._synonyms = _YES_NO if all(fold(text) in _YES_NO for text in counts) else {}
        self._usual: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            self._usual.setdefault(self._key(text), " ".join(text.split()))

    def __call__(self, text: str) -> str:
        return self._usual.setdefault(self._key(text), " ".join(text.split()))

    def _key(self, text: str) -> str:
        whole = _WHOLE_NUMBER.fullmatch(text.strip())
        return whole[1] if whole else self._synonyms.get(folded := fold(text), folded)


def read_ratings(
    path: Path, column: str, level: str = "nominal", order: Sequence[str] = (), missing: Iterable[str] = ()
) -> Ratings:
    """`order` lists the known labels, and its spellings are the ones kept. `missing` cells are no answers."""
    items, annotators, cells, first_place = _read_columns(path, column, set(map(fold, missing)))
    annotators = _in_one_case(path, items, annotators)
    members = {cell: _members(cell, level, place) for cell, place in first_place.items()}
    spell = Spellings(order or (member for cell in cells for member in members[cell]))
    known = _as_labels(order, level, spell)
    as_numbers = level in NUMERIC_LEVELS and not any(isinstance(label, str) for label in known)
    labels = {}
    for cell, place in first_place.items():
        parsed = [_number(member, level, place) if as_numbers else spell(member) for member in members[cell]]
        for label, typed in zip(parsed, members[cell], strict=True):
            if known and label not in known:
                raise InputError(f"{place}: {typed!r:.60} is not one of {', '.join(order):.200}.")
        labels[cell] = frozenset(parsed) if level == "masi" else parsed[0]
    if level == "nominal" and WIDE_PLACE in next(iter(first_place.values())):
        _refuse_other_columns(path, annotators, [labels[cell] for cell in cells])
    with blaming(path):
        ratings = Ratings.from_columns(items, annotators, [labels[cell] for cell in cells], known or None)
    if ratings.repeats:
        rows = "1 row repeats" if ratings.repeats == 1 else f"{ratings.repeats:,} rows repeat"
        print(f"{path.name}: {rows} an annotator's answer to an item. The last one counts.", file=sys.stderr)
    return ratings


def _in_one_case(path: Path, items: Sequence[str], annotators: list[str]) -> list[str]:
    """`ann` and `Ann` are one person, unless both answer one item."""
    usual: dict[str, str] = {}
    same = {name: usual.setdefault(name.casefold(), name) for name in dict.fromkeys(annotators)}
    if len(usual) == len(same):
        return annotators
    spelt: dict[tuple[str, str], str] = {}
    several = {
        same[name]
        for item, name in zip(items, annotators, strict=True)
        if spelt.setdefault((item, same[name]), name) != name
    }
    for name, first in same.items():
        if name != first:
            verdict = "two people, since they share an item" if first in several else "one person"
            print(f"{path.name}: {first!r:.60} and {name!r:.60} are read as {verdict}.", file=sys.stderr)
    return [name if same[name] in several else same[name] for name in annotators]


def _refuse_other_columns(path: Path, annotators: Sequence[str], labels: Sequence[Any]) -> None:
    """A wide table may have a column such as `topic`, and no list of labels is here to give it away."""
    given = defaultdict(set)
    for annotator, label in zip(annotators, labels, strict=True):
        given[annotator].add(label)
    users = Counter(chain.from_iterable(given.values()))
    apart = [name for name, own in given.items() if len(own) > 1 and all(users[label] == 1 for label in own)]
    if apart and max(users.values()) > 1:
        raise InputError(
            f"{path.name}: each column beside item is read as an annotator, but {apart[0]!r:.60} has no "
            "label in common with the others. Delete the column, or spell its labels as they do."
        )


def point_out_placeholders(path: Path, ratings: Ratings) -> None:
    """A mark for "not rated" that counts as a label changes every figure. One that is listed is meant."""
    for label in ratings.members if ratings.order is None else ():
        if isinstance(label, str) and fold(label) in _PLACEHOLDERS:
            advice = f"If it means no answer, add --missing {shlex.quote(label)}"
            print(f"{path.name}: {label!r} counts as a label. {advice}", file=sys.stderr)


def read_mapping(path: Path, key: str, value: str) -> dict[str, str]:
    """Two columns of a table as trimmed text, such as each item's gold label."""
    found: dict[str, str] = {}
    for row in read_table(path, [key, value], aliases=ALIASES):
        if key not in row.cells or value not in row.cells:
            raise InputError(f"{row.place}: this table needs the columns {key} and {value}.")
        name, text = _text(row.cells[key]), _text(row.cells[value])
        if name and found.setdefault(name, text) != text:
            raise InputError(f"{row.place}: {name!r} already has the {value} {found[name]!r}.")
    return found


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _read_columns(
    path: Path, column: str, missing: set[str]
) -> tuple[list[str], list[str], list[Any], dict[Any, str]]:
    """Items, annotators and answers, and where each distinct answer first stands."""
    items, annotators, cells = [], [], []
    first_place: dict[Any, str] = {}
    rejected = 0
    for row in read_answers(path, [column]):
        if REJECTED in row.cells:
            rejected += 1
            continue
        typed = row.cells.get(column)
        cell = tuple(map(_text, typed)) if isinstance(typed, list) else _text(typed)
        if cell == "" or (missing and isinstance(cell, str) and fold(cell) in missing):
            continue
        for name in ("item", "annotator"):
            if not row.cells[name]:
                raise InputError(f"{row.place}: the {name} is missing.")
        items.append(sys.intern(row.cells["item"]))
        annotators.append(sys.intern(row.cells["annotator"]))
        cells.append(sys.intern(cell) if isinstance(cell, str) else cell)
        first_place.setdefault(cell, row.place)
    if rejected:
        print(f"{path.name}: rejected assignments are left out ({rejected:,}).", file=sys.stderr)
    if not cells:
        raise InputError(f"{path.name}: there are no answers in it.")
    return items, annotators, cells, first_place


def _members(cell: str | tuple[str, ...], level: str, place: str) -> Sequence[str]:
    if isinstance(cell, str):
        return [_text(member) for member in parse_list(cell, "|;,")] if level == "masi" else [cell]
    if level != "masi":
        raise InputError(f"{place}: this answer is a list of labels, which only agree --level masi reads.")
    return cell


def _as_labels(order: Sequence[str], level: str, spell: Spellings) -> list[Any]:
    if level in NUMERIC_LEVELS:
        with suppress(InputError):
            return [parse_number(text) for text in order]
    return [spell(text) for text in order]


def _number(text: str, level: str, place: str) -> float:
    try:
        return parse_number(text)
    except InputError as error:
        raise InputError(
            f"{place}: {error}. At the {level} level, labels are numbers or are listed from low to high "
            "with --order, and a missing answer is an empty cell or is named with --missing."
        ) from None
