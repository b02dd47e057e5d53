from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import batch_files, studies
from annotation_app.management.base import DatabaseCommand
from proxy_tasks.analysis import counted
from proxy_tasks.corpora.writing import write_file
from proxy_tasks.errors import InputError


class Command(DatabaseCommand):
    help = (
        "Export a study as an HTML template and an input CSV, for Turkle or Mechanical Turk's batch format."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "-o", "--output", required=True, type=Path, metavar="PATH", help="a folder, or a .zip file"
        )
        parser.add_argument("--open", action="store_true", help="only the items that still want answers")

    def run(self, **options: Any) -> dict[str, Any]:
        study, output = studies.find_settled_study(options["slug"]), options["output"]
        items = batch_files.items_of(study, only_open=options["open"])
        files = batch_files.batch_files(study, items)
        if output.suffix.lower() == ".zip":
            written = {output: batch_files.zipped(files)}
        else:
            written = {output / name: chunks for name, chunks in files.items()}
            try:
                output.mkdir(exist_ok=True)
            except OSError as error:
                raise InputError(f"{output}: the folder cannot be made ({error.strerror}).") from None
        for path, chunks in written.items():
            write_file(path, chunks)
        count, paths = items.count(), [str(path) for path in written]
        message = f"Wrote a batch of {counted(count, 'item')} to {' and '.join(paths)}."
        return {"files": paths, "items": count, "message": message}
