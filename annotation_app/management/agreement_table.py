"""An agreement summary, as JSON, laid out for a terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agreement import reading
from annotation_app.domain.reporting import NAMES
from proxy_tasks.analysis import counted

WIDTH = 100
MOST_ROWS = 20
MOST_ANNOTATORS = 8

Json = Mapping[str, Any]


def format_summary(summary: Json) -> str:
    counts = ", ".join(counted(summary[f"{noun}s"], noun) for noun in ("answer", "item", "annotator"))
    overall = [
        [title, *_cells(summary[name], with_reading=name != "observed")]
        for name, title in NAMES.items()
        if name in summary
    ]
    sections = [f"{counts}; {summary['level']} level", _table(["", "Value", "95% interval", ""], overall)]
    if summary["observed"]["value"] is not None:
        sections += _diagnostics(summary)
    return "\n\n".join([*sections, *(textwrap.fill(note, WIDTH) for note in summary["notes"])])


def _diagnostics(summary: Json) -> Iterator[str]:
    labels = list(summary["per_label"].items())
    if len(labels) > MOST_ROWS:
        labels.sort(key=lambda entry: -entry[1]["count"])
    rows = [[label, f"{found['count']:,}", *_cells(found["fleiss_kappa"])] for label, found in labels]
    yield _table(["Label", "Answers", "Fleiss' κ", "95% interval", ""], rows)
    if summary["confused"]:
        rows = [[" / ".join(pair["labels"]), f"{pair['count']:,}"] for pair in summary["confused"][:5]]
        yield _table(["Most confused", "Pairs of answers"], rows)
    without = summary.get("alpha_without", {})
    defined = {name: found["value"] for name, found in without.items() if found["value"] is not None}
    if defined:
        rows = [[name, f"{value:z.3f}"] for name, value in sorted(defined.items(), key=lambda e: -e[1])]
        yield _table(["Without annotator", "α"], rows, MOST_ANNOTATORS)


def _cells(coefficient: Json, with_reading: bool = False) -> list[str]:
    if coefficient["value"] is None:
        return ["undefined", "", coefficient["reason"]]
    value, low, high = (coefficient[key] for key in ("value", "low", "high"))
    interval = "" if low is None else f"{low:z.3f} to {high:z.3f}"
    return [f"{value:z.3f}", interval, reading(value) if with_reading else ""]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], most: int = MOST_ROWS) -> str:
    """Names on the left, figures on the right, and words under an empty heading last."""
    shown = [header, *rows[:most]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    aligns = [">" if place and title else "<" for place, title in enumerate(header)]
    lines = [
        "  ".join(f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths, strict=True))
        for row in shown
    ]
    more = [f"and {len(rows) - most:,} more: use --json"] if len(rows) > most else []
    return "\n".join(line.rstrip() for line in lines + more)
