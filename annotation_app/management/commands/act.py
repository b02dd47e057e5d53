from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import actions, studies
from annotation_app.management.base import DatabaseCommand, progress_bar
from proxy_tasks.corpora.files import BLOCK_BYTES
from proxy_tasks.corpora.writing import write_file
from proxy_tasks.errors import InputError


class Command(DatabaseCommand):
    help = "Run one of a task's actions, such as building the next study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("action")
        parser.add_argument("options", metavar="OPTION=VALUE", nargs="*")
        parser.add_argument("--file", type=Path, help="for an action that applies the gold to a file")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="where such an action writes")

    def run(self, **options: Any) -> dict[str, Any]:
        given = dict(option.partition("=")[::2] for option in options["options"])
        study, source, output = (
            studies.find_settled_study(options["slug"]),
            options["file"],
            options["output"],
        )
        if not source and not output:
            with progress_bar("Working") as watcher:
                return actions.run_now(study, options["action"], given, watcher)
        if not source or not output:
            raise InputError("Give both --file and --output.")
        content, _, message = actions.convert(study, options["action"], given, source)
        with content:
            write_file(output, iter(partial(content.read, BLOCK_BYTES), b""))
        return {"message": f"{message} Wrote {output}.", "study": None, "file": str(output)}

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            result["message"] + (f" That study is {result['study']}." if result["study"] else "")
        )
