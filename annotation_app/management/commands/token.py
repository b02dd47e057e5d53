from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import accounts, tokens
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "List an account's API tokens, make one, or revoke one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--create", metavar="NAME", help="make a token, and print it this once")
        action.add_argument("--revoke", metavar="NAME")

    def run(self, **options: Any) -> dict[str, Any]:
        owner = accounts.find_account(options["username"])
        if options["create"] is not None:
            token = tokens.create(None, owner, options["create"])
            return {"token": token, "message": token}
        if options["revoke"] is not None:
            tokens.revoke(None, owner, options["revoke"])
        names = list(owner.tokens.order_by("id").values_list("name", flat=True))
        return {"tokens": names, "message": "\n".join(names) or f"{owner.username} has no tokens."}
