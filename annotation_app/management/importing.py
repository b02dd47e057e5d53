from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import importing, studies
from annotation_app.domain.importing.pipeline import describe
from annotation_app.management.base import DatabaseCommand, progress_bar


class ImportCommand(DatabaseCommand):
    what: importing.What

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("paths", metavar="FILE", nargs="+", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_study(options["slug"])
        with progress_bar("Importing") as watcher:
            outcome = importing.import_files(study, self.what, options["paths"], watcher)
        return {**outcome, "message": describe(outcome)}
