from argparse import SUPPRESS
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation_app.domain import accounts, people, site
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Create or migrate the database, and print how to sign in. `serve` does this by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load a small study for each task")
        parser.add_argument("--for-serve", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> dict[str, str]:
        if options["for_serve"] and not settings.REDIS_URL:
            from annotation_app import broker

            broker.reset_embedded()
        guests = []
        if options["demo"]:
            from annotation_app.domain.demo import load_demo

            guests = load_demo()
        if admin := accounts.admin_awaiting_password():
            lines = [
                f"Choose a password for {admin.username}, and sign in:",
                f"  {accounts.password_link(admin)}",
            ]
        else:
            lines = [
                f"Sign in at {site.site_url()}/",
                "`sluice account NAME` prints a link that resets a password.",
            ]
        if guests:
            lines += ["", "Or try a task as an annotator:"]
            lines += [f"  {guest.study.title}\n    {people.link(guest)}" for guest in guests]
        return {"message": "\n".join(lines)}
