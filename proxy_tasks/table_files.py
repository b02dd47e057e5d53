"""A results table's cells as they are printed, and the table as a CSV or LaTeX file."""

import math
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from agreement import Coefficient
from proxy_tasks.analysis import Cell, Estimate, Link, Share, decimal
from proxy_tasks.corpora.writing import encode_table

ROWS_IN_A_FLOAT = 35
"""A longer table is set as a longtable, which runs over several pages."""

_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    # After a row's \\, either would be read as its argument.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"{\ttfamily\char34}",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
    "χ": r"$\chi$",
    "−": "$-$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
}
_ESCAPES = str.maketrans(_LATEX)
_UNPRINTED = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_LIGATURE = re.compile(r"([-',])(?=\1)")


@dataclass(frozen=True)
class Passage:
    """An item's text, and the start and end of each highlight."""

    text: str
    marks: Sequence[tuple[int, int]]


Row = Sequence[Cell | Passage]


def printed_number(cell: Cell | Passage) -> tuple[str, str] | None:
    """A figure and what stands beside it, or None if the cell is not a number."""
    match cell:
        case Share(fraction):
            return f"{fraction:.1%}", ""
        case Estimate(number, error):
            return decimal(number), "" if error is None else f"± {decimal(error)}"
        case Coefficient(None):
            return "–", ""
        case Coefficient(number, float(low), float(high)) if number is not None:
            return decimal(number), f"{decimal(low)} to {decimal(high)}"
        case Coefficient(number):
            return printed_number(number)
        case int():
            return f"{cell:,}", ""
        case float():
            return decimal(cell), ""
    return None


def to_csv(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    """Numbers in full and shares as fractions. An interval or an error gets columns of its own."""
    parts: list[dict[str, None]] = [{"": None} for _ in columns]
    with tempfile.TemporaryFile() as spool:  # The header depends on every row, and there may be a million.
        for row in rows:
            values = [_values(cell) for cell in row]
            for known, found in zip(parts, values, strict=False):
                known.update(dict.fromkeys(found))
            pickle.dump(values, spool)
        places = [(place, part) for place, known in enumerate(parts) for part in known]
        names = _distinct(f"{columns[place]} ({part})" if part else columns[place] for place, part in places)
        records = (
            {name: row[p].get(part) for name, (p, part) in zip(names, places, strict=True) if p < len(row)}
            for row in _unspooled(spool)
        )
        yield from encode_table(".csv", names, records)


def _values(cell: Cell | Passage) -> dict[str, Any]:
    match cell:
        case Passage(text, marks):
            words = " | ".join(text[start:end] for start, end in marks)
            return {"": text, "highlighted": words} if marks else {"": text}
        case Link(text):
            return {"": text}
        case Share(fraction):
            return _values(fraction)
        case Estimate(number, error):
            return {"": number, "standard error": error}
        case Coefficient(number, low, high) if low is not None:
            return {"": number, "low": low, "high": high}
        case Coefficient(number):
            return {"": number}
        case float() if math.isnan(cell):
            return {}
    return {"": cell}


def _unspooled(spool: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _distinct(names: Iterable[str]) -> list[str]:
    """A label that heads a column may be spelt like another heading."""
    taken: dict[str, None] = {}
    for name in names:
        free = name
        while free in taken:
            free += "_"
        taken[free] = None
    return list(taken)


def latex_text(text: str) -> str:
    """Prints as it reads, and never runs."""
    return _LIGATURE.sub(r"\1{}", _UNPRINTED.sub(" ", text).translate(_ESCAPES))


def to_latex(caption: str, columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    remaining = iter(rows)
    first = list(islice(remaining, ROWS_IN_A_FLOAT + 1))
    layout = "".join(_alignment([row[p] for row in first if p < len(row)]) for p in range(len(columns)))
    caption = rf"\caption{{{latex_text(caption)}}}"
    header = [r"\toprule", _latex_row(columns), r"\midrule"]
    if len(first) > ROWS_IN_A_FLOAT:
        opening = [r"% Needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{layout}}}"]
        opening += [caption + r" \\", *header, r"\endfirsthead", *header, r"\endhead"]
        closing = [r"\end{longtable}"]
    else:
        opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering", caption]
        opening += [rf"\begin{{tabular}}{{{layout}}}", *header]
        closing = [r"\end{tabular}", r"\end{table}"]
    lines = chain(opening, map(_latex_row, chain(first, remaining)), [r"\bottomrule"], closing)
    while chunk := list(islice(lines, 2000)):
        yield "".join(line + "\n" for line in chunk).encode()


def _alignment(cells: Row) -> str:
    if any(isinstance(cell, Passage) for cell in cells):
        return r"p{0.4\linewidth}"
    return "r" if any(map(printed_number, cells)) else "l"


def _latex_row(row: Row) -> str:
    return " & ".join(map(_latex_cell, row)) + r" \\"


def _latex_cell(cell: Cell | Passage) -> str:
    if number := printed_number(cell):
        figure, aside = number
        return latex_text(
            f"{figure} ({aside})" if aside and isinstance(cell, Coefficient) else " ".join(number).strip()
        )
    if isinstance(cell, Passage):
        pieces, done = [], 0
        for start, end in sorted(cell.marks):
            if start >= done:
                pieces += [
                    latex_text(cell.text[done:start]),
                    rf"\textbf{{{latex_text(cell.text[start:end])}}}",
                ]
                done = end
        return "".join(pieces) + latex_text(cell.text[done:])
    return latex_text(cell.text if isinstance(cell, Link) else "" if cell is None else str(cell))
