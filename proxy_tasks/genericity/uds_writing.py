"""Exports in the layouts of the UDS-Genericity release."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from proxy_tasks.corpora.cells import parse_yes_no
from proxy_tasks.genericity.uds import LAYOUTS, Layout, Unit
from proxy_tasks.highlights import parse_ranges

Table = tuple[list[str], Iterator[dict[str, Any]]]


def raw_layout(unit: Unit, rows: Iterable[Mapping[str, Any]]) -> Table:
    """The layout of *_long_data.tsv, from rows that each hold an item, an annotator and an answer."""
    layout = LAYOUTS[unit]

    def convert(row: Mapping[str, Any]) -> dict[str, Any]:
        cells = _describe_item(row, layout, layout.item_columns)
        for each in layout.properties:
            said = row.get(each.name)  # An imported answer may leave a question out.
            cells[each.answer_column] = said and str(parse_yes_no(said))
            cells[each.confidence_column] = row.get(f"{each.name}_confidence")
        return cells

    return layout.raw_columns, map(convert, rows)


def normalized_layout(unit: Unit, rows: Iterable[Mapping[str, Any]]) -> Table:
    """The layout of *_norm_data.tsv, from rows that each hold an item, an annotator and the item's scores."""
    layout = LAYOUTS[unit]

    def convert(row: Mapping[str, Any]) -> dict[str, Any]:
        cells = _describe_item(row, layout, (f"{layout.prefix}.Token", f"{layout.prefix}.Span"))
        return cells | {each.score_column: row.get(each.name) for each in layout.properties}

    return layout.normalized_columns, map(convert, rows)


def _describe_item(row: Mapping[str, Any], layout: Layout, columns: Collection[str]) -> dict[str, Any]:
    derived = {} if all(column in row for column in columns) else _derive_columns(row, layout)
    return {
        "Split": row.get("split") or "",
        "Annotator.ID": row["annotator"],
        "Sentence.ID": row.get("Sentence.ID") or row["id"],
        **{column: row.get(column, derived.get(column, "")) for column in columns},
    }


def _derive_columns(row: Mapping[str, Any], layout: Layout) -> dict[str, str]:
    """For an item that came without a parse, the words are counted between spaces."""
    text, start, end = row["text"], int(row["start"]), int(row["end"])
    words = [match.span() for match in re.finditer(r"\S+", text)]

    def numbers(ranges: list[tuple[int, int]]) -> str:
        return ",".join(
            str(number)
            for number, (first, last) in enumerate(words, 1)
            if any(first < high and low < last for low, high in ranges)
        )

    marked = numbers([(start, end)])
    return {
        f"{layout.prefix}.Token": marked.rpartition(",")[2],
        f"{layout.prefix}.Span": numbers(parse_ranges(row["span"], text)) if row.get("span") else marked,
        f"{layout.prefix}.Word": text[start:end],
        "Ann.Token": row.get("Pred.Token") or marked,
    }
