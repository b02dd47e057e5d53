from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import actions, studies
from annotation_app.management.base import DatabaseCommand, progress_bar


class Command(DatabaseCommand):
    help = "Run one of a task's actions, such as building the next study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("action")
        parser.add_argument("options", metavar="OPTION=VALUE", nargs="*")

    def run(self, **options: Any) -> dict[str, Any]:
        given = dict(option.partition("=")[::2] for option in options["options"])
        with progress_bar("Working") as watcher:
            return actions.run_now(
                studies.find_settled_study(options["slug"]), options["action"], given, watcher
            )

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            result["message"] + (f" That study is {result['study']}." if result["study"] else "")
        )
