"""The table of labels that `aggregate` and `replay` write."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement import Aggregation
from proxy_tasks.corpora.writing import write_table
from proxy_tasks.errors import InputError


def add_output_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a .csv, .tsv, .jsonl, .parquet or .xlsx file"
    )


def refuse_to_replace(output: Path, *inputs: Path | None) -> None:
    if any(given and given.resolve() == output.resolve() for given in inputs):
        raise InputError(f"{output}: the labels would replace this input. Choose another name.")


def write_labels(output: Path, result: Aggregation, column: str, values: Sequence[Any]) -> None:
    """Each item with its label and one more column."""
    columns = ["item", "label", column]
    rows = sorted(zip(result.items.tolist(), result.labels, values, strict=True), key=lambda r: _rank(r[0]))
    write_table(output, columns, (dict(zip(columns, row, strict=True)) for row in rows))


def in_order(items: Iterable[str]) -> list[str]:
    return sorted(items, key=_rank)


def _rank(item: str) -> tuple[bool, int, str]:
    """Numbers first, by their value."""
    return not item.isdigit(), len(item) if item.isdigit() else 0, item
