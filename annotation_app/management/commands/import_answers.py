from django.core.management.base import CommandParser

from annotation_app.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import answers collected elsewhere: a table of them, or results from Mechanical Turk or Turkle."
    what = "answers"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--with-rejected", action="store_true", help="import rejected assignments too")
