"""The compounds that annotators kept, and the exports of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from proxy_tasks.analysis import GoldRow
from proxy_tasks.compounds.attested import PAPERS_LISTS
from proxy_tasks.compounds.inventory import Element, Frame, candidates, generalize
from proxy_tasks.compounds.questions import FRAME_ELEMENT, TYPE, is_element
from proxy_tasks.questions.choice import fold

Cells = dict[str, Any]
Table = tuple[Sequence[str], Iterator[Cells]]
MISSING = "NA"


class Entry(NamedTuple):
    modifier: str
    head: str
    label: str
    type: str | None
    frame: Frame
    element: Element
    listed: dict[str, Any]
    """Its label in each of the paper's lists."""


def entries(rows: Iterable[Mapping[str, Any]]) -> list[Entry]:
    """One for each compound and element, from rows that hold an item's cells and its gold.

    Two candidates may end with the same element. They then keep a type only if they do not differ in it.
    """
    found: dict[tuple[str, str, str], Entry] = {}
    types: dict[tuple[str, str, str], set[str]] = {}
    for row in rows:
        if not is_element(label := row.get(FRAME_ELEMENT)):
            continue
        key = fold(row["modifier"]), fold(row["head"]), str(label)
        types.setdefault(key, set()).update(filter(None, [row.get(TYPE)]))
        if key not in found:
            frame, _, element = key[2].partition(".")
            known = candidates(row).get(key[2]) or (Frame(frame, 0, []), Element(element, 0))
            listed = {column: row.get(column) or MISSING for column in PAPERS_LISTS}
            found[key] = Entry(row["modifier"], row["head"], key[2], None, *known, listed)
    return [
        entry._replace(type=min(types[key])) if len(types[key]) == 1 else entry
        for key, entry in sorted(found.items(), key=lambda pair: pair[0])
    ]


def gold_entries(gold: Iterable[GoldRow]) -> list[Entry]:
    return entries(row.cells | row.labels for row in gold if is_element(row.labels.get(FRAME_ELEMENT)))


def papers_layout(rows: Iterable[Cells]) -> Table:
    """The eight fields of Ponkiya, Patel, Bhattacharyya and Palshikar (2018)."""

    def arranged() -> Iterator[Cells]:
        for entry in entries(rows):
            yield {
                "w1": entry.modifier,
                "w2": entry.head,
                "Frame": f"{entry.frame.id or MISSING}:{entry.frame.name}",
                "FE": f"{entry.element.id or MISSING}:{entry.element.name}",
                **entry.listed,
                "Type": entry.type or MISSING,
            }

    return ["w1", "w2", "Frame", "FE", *PAPERS_LISTS, "Type"], arranged()


def generalized_layout(frames: Collection[str], rows: Iterable[Cells]) -> Table:
    columns = ["modifier", "head", FRAME_ELEMENT, "generalized", "inherits_from", TYPE]

    def arranged() -> Iterator[Cells]:
        for modifier, head, label, kind, _, element, _ in entries(rows):
            values = modifier, head, label, generalize(label, element, frames), element.ancestors, kind
            yield dict(zip(columns, values, strict=True))

    return columns, arranged()
