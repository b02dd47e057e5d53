from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain.backups.restoring import restore
from annotation_app.management.base import DatabaseCommand, progress_bar


class Command(DatabaseCommand):
    help = "Restore a backup, on SQLite or PostgreSQL. The site must be stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace all that this site holds")

    def run(self, **options: Any) -> dict[str, Any]:
        with progress_bar("Restoring") as report:
            manifest, held = restore(options["file"], overwrite=options["overwrite"], report=report)
        lines = [f"Restored the site as it was on {manifest.made:%Y-%m-%d at %H:%M} UTC."]
        if held:
            lines.append(
                f"Paid batches on hold: {held:,}. None spends until it has been compared with its "
                "marketplace, and someone has confirmed that on its page."
            )
        lines.append(
            "Any batch that was made after the backup must be stopped on its marketplace's own site."
        )
        return {**manifest.summary(), "held_batches": held, "message": "\n".join(lines)}
