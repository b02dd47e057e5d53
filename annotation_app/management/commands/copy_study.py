from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import copying, studies
from annotation_app.domain.site import site_url
from annotation_app.management.base import DatabaseCommand, progress_bar
from annotation_app.management.study_options import add_study_options, read_study_options


class Command(DatabaseCommand):
    help = "Copy a study's items, images and settings, with any changes and without its answers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("new_slug", help="the copy's short name")
        add_study_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_settled_study(options["slug"])
        with progress_bar("Copying") as watcher:
            outcome = copying.copy_now(study, options["new_slug"], read_study_options(options), watcher)
        copy = studies.find_study(options["new_slug"])
        return {**outcome, "slug": copy.slug, "url": site_url() + copy.get_absolute_url()}
