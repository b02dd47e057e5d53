"""A trained model's report as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from proxy_tasks.analysis import Cell
from proxy_tasks.learning import report_page
from proxy_tasks.table_files import printed_number

MOST_DOUBTS = 10


def format_report(report: Mapping[str, Any]) -> str:
    lines = [f"{report['study']}: {report['title']} (--model {report['model']})"]
    if report["simulated_answers"]:
        lines.append(report_page.SIMULATED)
    for name, scores in report["test"].items():
        lines += ["", f"== {name} ==", report_page.how_scored(report, name)]
        lines += [
            f"{title}: {value}  {remark}".strip() for title, value, remark in report_page.figures(scores)
        ]
        if report["learning_curve"]:
            lines.append(report_page.outlook(report["learning_curve"], name))
        if "per_label" in scores:
            table = report_page.by_label(scores["per_label"], {})
            lines += ["", *_aligned(table.columns, table.rows)]
    for table in report_page.own_tables(report):
        lines += [
            "",
            f"== {table.title} ==",
            *filter(None, [table.note]),
            *_aligned(table.columns, table.rows),
        ]
    if report["doubts"]:
        rows = [[one[key] for key in ("id", "question", "gold", "predicted")] for one in report["doubts"]]
        lines += [
            "",
            f"== {report_page.DOUBTS} ==",
            *_aligned(["Id", "Question", "Gold", "Model"], rows[:MOST_DOUBTS]),
        ]
    return "\n".join(lines)


def _aligned(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[str]:
    texts = [columns, *([_text(cell) for cell in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*texts, strict=True))
    return ["  ".join([label.ljust(first), *map(str.rjust, rest, widths)]) for label, *rest in texts]


def _text(cell: Cell) -> str:
    number = printed_number(cell)
    return number[0] if number else "–" if cell is None else str(cell)
