from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import background
from annotation_app.management.base import DatabaseCommand
from annotation_app.management.model_options import add_model_options, put_to_work


class Command(DatabaseCommand):
    help = "Have the items that a model is least certain of annotated first."

    def add_arguments(self, parser: CommandParser) -> None:
        add_model_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        return put_to_work(background.PRIORITIZE, options)[1]
