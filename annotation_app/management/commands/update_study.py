from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import background, studies
from annotation_app.management.base import DatabaseCommand
from annotation_app.management.study_options import add_study_options, read_study_options
from annotation_app.models import Study


class Command(DatabaseCommand):
    help = "Change a study's settings, or pause, reopen or close it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--state", choices=Study.State.values)
        add_study_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_study(options["slug"])
        if config := read_study_options(options):
            studies.update_study(study, config)
        if options["state"]:
            studies.set_state(study, options["state"])
        background.finish_lane(study.id, background.RECOUNT.lane)
        return {"slug": study.slug, "state": study.state, "message": f"Saved. {study.slug} is {study.state}."}
