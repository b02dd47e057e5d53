from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import people, studies
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Make personal links for annotators."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--count", type=int, metavar="N", help="this many numbered annotators")
        parser.add_argument("--name", action="append", default=[], help="one by name; repeatable")

    def run(self, **options: Any) -> list[dict[str, str]]:
        names, count = options["name"], options["count"]
        unnamed = int(not names) if count is None else count
        invited = people.invite(studies.find_study(options["slug"]), names, unnamed)
        return [{"name": one.name, "url": people.link(one), "token": people.token(one)} for one in invited]

    def show(self, result: list[dict[str, str]]) -> None:
        for invitation in result:
            self.stdout.write(f"{invitation['name']}\t{invitation['url']}")
