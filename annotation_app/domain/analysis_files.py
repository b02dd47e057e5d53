"""The charts and tables of a results page as files. Like every export, they name people by pseudonym."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar

from django.utils.text import slugify

from annotation_app.domain import analysis, audit
from annotation_app.models import Study, User
from proxy_tasks import charts
from proxy_tasks.analysis import ROWS_IN_A_PART, Block, Cell, Chart, ItemText, Table, WholeTable
from proxy_tasks.errors import InputError
from proxy_tasks.table_files import Passage, Row, to_csv, to_latex

B = TypeVar("B", Chart, Table)
CHART_FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf"}
TABLE_FORMATS = {"csv": "text/csv; charset=utf-8", "tex": "application/x-tex; charset=utf-8"}
FORMATS = CHART_FORMATS | TABLE_FORMATS


class File(NamedTuple):
    name: str
    content_type: str
    chunks: Iterable[bytes]


class Source(NamedTuple):
    """A page of charts and tables."""

    study: Study
    build: Callable[[Mapping[str, str]], Iterable[Block]]
    simulated_answers: int

    def download(
        self, by: User | None, parameters: Mapping[str, str], title: str, extension: str, stem: str
    ) -> File:
        if extension not in FORMATS:
            raise InputError(f"A chart is svg or pdf, and a table is csv or tex; not “{extension}”.")
        simulated = bool(self.simulated_answers)
        chunks: Iterable[bytes]
        if extension in CHART_FORMATS:
            figure = _titled(self.build(parameters), Chart, title).figure
            chunks = [charts.to_svg(figure) if extension == "svg" else charts.to_pdf(figure)]
        else:
            first = self._part(parameters, title, 1)
            rows, caption = self._rows(parameters, first), title + " (includes simulated answers)" * simulated
            chunks = (
                to_csv(first.columns, rows) if extension == "csv" else to_latex(caption, first.columns, rows)
            )
        name = f"{stem}{'-simulated' * simulated}.{extension}"
        audit.record(by, self.study, "exported", name)
        return File(name, FORMATS[extension], chunks)

    def _part(self, parameters: Mapping[str, str], title: str, number: int) -> Table:
        return _titled(self.build(WholeTable(parameters, title, number)), Table, title)

    def _rows(self, parameters: Mapping[str, str], table: Table) -> Iterator[Row]:
        for number in count(2):
            for start in range(0, len(table.rows), ROWS_IN_A_PART):
                yield from _with_passages(self.study, table.rows[start : start + ROWS_IN_A_PART])
            if not any(link.parameters.get("page") == number for link in table.links):
                return
            table = self._part(parameters, table.title, number)


def download(
    by: User | None, study: Study, name: str, parameters: Mapping[str, str], title: str, extension: str
) -> File:
    """The chart or table with this title, from the latest results. A table has the rows of all its pages."""
    latest = analysis.latest(study)
    if not latest:
        raise InputError("This study has no results yet.")
    data = latest.under_pseudonyms
    source = Source(
        study, partial(analysis.offered(study)[name].build, data), data.report["simulated_answers"]
    )
    return source.download(by, parameters, title, extension, f"{study.slug}-{slugify(title)[:80] or name}")


def _titled(blocks: Iterable[Block], kind: type[B], title: str) -> B:
    for block in blocks:
        if isinstance(block, kind) and block.title == title:
            return block
    raise InputError(f"The latest results have no {kind.__name__.lower()} called “{title:.200}”.")


def _with_passages(study: Study, rows: Any) -> Iterator[Row]:
    shown = analysis.shown_items(study, rows)

    def resolved(cell: Cell) -> Cell | Passage:
        if not isinstance(cell, ItemText):
            return cell
        item = shown[cell.item]
        return Passage(item["text"], [(m["start"], m["end"]) for m in item["marks"] if m["role"] != "span"])

    return ([resolved(cell) for cell in row] for row in rows)
