from typing import Any

from django.core.management.base import CommandParser
from django.urls import reverse

from annotation_app.domain import proposals, studies
from annotation_app.domain.site import site_url
from annotation_app.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import items from tables, CoNLL-U or plain text, with any images in zip files or folders."
    what = "items"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--accept", action="store_true", help="accept proposed candidates without review")

    def run(self, **options: Any) -> dict[str, Any]:
        outcome = super().run(**options)
        study = studies.find_study(options["slug"])
        if options["accept"]:
            outcome["accepted"] = proposals.accept_all(study)
            outcome["message"] += f" Accepted {outcome['accepted']:,}."
        elif outcome["proposed"]:
            page = site_url() + reverse("review", args=[study.slug])
            outcome["message"] += f" Review them at {page}, or run this again with --accept."
        return outcome
