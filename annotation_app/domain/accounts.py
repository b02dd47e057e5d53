"""Leads' and admins' accounts. A password is only ever chosen by its owner, through a link."""

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotation_app.domain import audit
from annotation_app.domain.database import writing
from annotation_app.domain.site import site_url
from annotation_app.models import User
from proxy_tasks.errors import InputError


def create_account(username: str, *, admin: bool = False, by: User | None = None) -> User:
    user = User(username=username.strip(), is_superuser=admin)
    user.set_unusable_password()
    if "\0" in username:  # PostgreSQL could not look it up.
        raise InputError("A username cannot hold a NUL character.")
    with writing():
        if User.objects.filter(username__iexact=user.username).exists():
            raise InputError(f"There is already an account called “{user.username}”.")
        try:
            user.full_clean()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from None
        user.save()
        audit.record(by, None, "made account", f"{user.username}, as {_role(user)}")
    return user


def find_account(username: str) -> User:
    try:
        return User.objects.get(username=username)
    except User.DoesNotExist:
        raise InputError(f"There is no account called “{username}”.") from None


def password_link(user: User) -> str:
    """Works once, for three days."""
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return site_url() + reverse("choose-password", args=arguments)


def issue_password_link(by: User | None, user: User) -> str:
    """Whoever holds the link can take the account, so the audit log names who asked for it."""
    if not user.is_active:
        raise InputError(f"The account “{user.username}” is disabled. Enable it first.")
    audit.record(by, None, "made password link", f"For {user.username}")
    return password_link(user)


def admin_awaiting_password() -> User | None:
    """While no admin can sign in, one who should be offered a link; made if the site is new."""
    admins = list(User.objects.filter(is_superuser=True, is_active=True))
    if any(admin.has_usable_password() for admin in admins):
        return None
    if not admins and not User.objects.filter(username__iexact="admin").exists():
        return create_account("admin", admin=True)
    return admins[0] if admins else None


def change_account(
    by: User | None, user: User, *, admin: bool | None = None, active: bool | None = None
) -> None:
    """Whatever is None stays as it is."""
    if user == by:
        raise InputError("Another admin must change your own account, so that the site always has one.")
    with writing():
        if admin is not None and admin != user.is_superuser:
            user.is_superuser = admin
            user.save(update_fields=["is_superuser"])
            audit.record(by, None, "changed role", f"{user.username}, to {_role(user)}")
        if active is not None and active != user.is_active:
            user.is_active = active
            user.save(update_fields=["is_active"])
            audit.record(by, None, "enabled account" if active else "disabled account", user.username)


def allow_spending(by: User | None, user: User, allowed: bool) -> None:
    user.may_spend = allowed
    with writing():
        user.save(update_fields=["may_spend"])
        audit.record(by, None, "may spend" if allowed else "may not spend", user.username)


def _role(user: User) -> str:
    return "admin" if user.is_superuser else "lead"
