from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import accounts
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print a link with which an account's owner chooses a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--create", choices=["lead", "admin"], help="create the account first")

    def run(self, **options: Any) -> dict[str, str]:
        name, role = options["username"], options["create"]
        user = accounts.create_account(name, admin=role == "admin") if role else accounts.find_account(name)
        url = accounts.issue_password_link(None, user)
        return {
            "username": user.username,
            "url": url,
            "message": f"{user.username} chooses a password at {url}",
        }
