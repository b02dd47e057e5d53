from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import importing, studies
from annotation_app.domain.importing.pipeline import describe
from annotation_app.domain.importing.reading import Reading
from annotation_app.management.base import DatabaseCommand, progress_bar
from proxy_tasks.errors import InputError


def _mapping(pairs: Iterable[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        column, _, name = (part.strip() for part in pair.rpartition("="))
        if not column:
            raise InputError(f"--map takes COLUMN=NAME, such as Sentence=text; not “{pair}”.")
        if mapping.setdefault(column, name) != name:
            raise InputError(f"--map gives the column “{column}” two names.")
    return mapping


class ImportCommand(DatabaseCommand):
    what: importing.What

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("paths", metavar="FILE", nargs="+", type=Path)
        if self.what != "corpus":
            parser.add_argument(
                "--map",
                action="append",
                default=[],
                metavar="COLUMN=NAME",
                help="read a table's COLUMN as NAME, or leave it out if NAME is empty; may be repeated",
            )

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_study(options["slug"])
        reading = Reading(_mapping(options.get("map", ())), options.get("with_rejected", False))
        with progress_bar("Importing") as watcher:
            outcome = importing.import_files(study, self.what, options["paths"], watcher, reading)
        return {**outcome, "message": describe(outcome)}
