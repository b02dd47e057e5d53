from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain.backups.making import back_up
from annotation_app.management.base import DatabaseCommand, progress_bar


class Command(DatabaseCommand):
    help = "Write the whole site to one file: its database, stored files and secret key. It may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        path = options["file"]
        with progress_bar("Backing up") as report:
            manifest = back_up(path, report)
        return {
            "file": str(path),
            **manifest.summary(),
            "message": f"Wrote {path}. It holds every answer and the site's secret key, so keep it private.",
        }
