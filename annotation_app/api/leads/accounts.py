"""Leads' and admins' accounts."""

from datetime import datetime
from typing import Annotated

from msgspec import Struct

from annotation_app import models
from annotation_app.api.routing import ADMINS, Topic
from annotation_app.api.shapes import Given, Object, Page, Paging, Rows, about, extended, page_of
from annotation_app.domain import accounts
from annotation_app.domain.database import writing

call = Topic("Accounts", prefix="")
ACCOUNT = "accounts/<int:account_id>"


class Account(Struct):
    id: int
    username: str
    is_admin: bool
    is_active: bool
    may_spend: Annotated[bool, about("An admin always may.")]
    last_login: datetime | None


class NewAccount(Given):
    username: str
    is_admin: bool = False


class AccountChanges(Given):
    is_admin: bool | None = None
    is_active: Annotated[bool | None, about("A disabled account cannot sign in or use its tokens.")] = None
    may_spend: bool | None = None


class PasswordLink(Struct):
    url: Annotated[str, about("Pass it on to the account's owner. It works once, for three days.")]


@call("GET", "me", Account)
def me(by: models.User) -> Object:
    """The account that the token belongs to."""
    return get_account(by)


@call("GET", "accounts", Page[Account], access=ADMINS)
def list_accounts(query: Paging) -> Rows:
    """Every account, for admins."""
    page = page_of(models.User.objects.all(), query)
    return page._replace(rows=[*map(get_account, page.rows)])


@call("POST", "accounts", Account, 201, access=ADMINS)
def create_account(by: models.User, body: NewAccount) -> Object:
    """Add a lead or an admin. They have no password until they use a password link."""
    return get_account(accounts.create_account(body.username, admin=body.is_admin, by=by))


@call("GET", ACCOUNT, Account, access=ADMINS)
def get_account(account: models.User) -> Object:
    """One account, for admins."""
    is_admin = account.is_superuser
    return extended(account, is_admin=is_admin, may_spend=is_admin or account.may_spend)


@call("PATCH", ACCOUNT, Account, access=ADMINS)
def change_account(by: models.User, account: models.User, body: AccountChanges) -> Object:
    """Change another account's role, disable it, or let it spend. Whatever is left out stays."""
    with writing():
        accounts.change_account(by, account, admin=body.is_admin, active=body.is_active)
        if body.may_spend is not None:
            accounts.allow_spending(by, account, body.may_spend)
    return get_account(account)


@call("POST", f"{ACCOUNT}/password-link", PasswordLink, access=ADMINS)
def make_password_link(by: models.User, account: models.User) -> PasswordLink:
    """A link with which the account's owner chooses a new password."""
    return PasswordLink(accounts.issue_password_link(by, account))
