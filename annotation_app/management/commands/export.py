from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import exporting, studies
from annotation_app.management.base import DatabaseCommand
from proxy_tasks.analysis import counted
from proxy_tasks.corpora.files import extension
from proxy_tasks.corpora.writing import FORMATS, write_file


class Command(DatabaseCommand):
    help = "Export a study's gold, answers or items."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--what", default="gold", help="gold, answers, items, or a layout of the task's own"
        )
        parser.add_argument(
            "-o", "--output", required=True, type=Path, metavar="FILE", help=", ".join(FORMATS)
        )
        parser.add_argument("--with-surplus", action="store_true", help="add the answers that do not count")

    def run(self, **options: Any) -> dict[str, Any]:
        study, path = studies.find_settled_study(options["slug"]), options["output"]
        exported = exporting.export_file(
            None, study, options["what"], extension(path), with_surplus=options["with_surplus"]
        )
        write_file(path, exported.content)
        if not exported.rows:
            return {"file": str(path), "message": f"Wrote {path}."}
        rows = exported.rows.count
        return {"file": str(path), "rows": rows, "message": f"Wrote {counted(rows, 'row')} to {path}."}
