from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import accounts, studies
from annotation_app.domain.site import site_url
from annotation_app.management.base import DatabaseCommand
from annotation_app.management.study_options import add_study_options, read_study_options
from proxy_tasks.registry import task_types


class Command(DatabaseCommand):
    help = "Create a study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="a short name, for addresses and commands")
        parser.add_argument("--task", required=True, help=", ".join(task_types()))
        add_study_options(parser)
        parser.add_argument(
            "--lead", action="append", default=[], help="an account that leads it; repeatable"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        leads = [accounts.find_account(name) for name in options["lead"]]
        study = studies.create_study(options["slug"], options["task"], read_study_options(options), leads)
        url = site_url() + study.get_absolute_url()
        return {"slug": study.slug, "task": study.task, "url": url, "message": f"Created {study.slug}: {url}"}
