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


def create_account(username: str, *, admin: bool = False) -> User:
    user = User(username=username.strip(), is_superuser=admin)
    user.set_unusable_password()
    with writing():
        if User.objects.filter(username__iexact=user.username).exists():
            raise InputError(f"There is already an account called “{user.username}”.")
        try:
            user.full_clean()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from None
        user.save()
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


def admin_awaiting_password() -> User | None:
    """While no admin can sign in, one who should be offered a link; made if the site is new."""
    admins = list(User.objects.filter(is_superuser=True, is_active=True))
    if any(admin.has_usable_password() for admin in admins):
        return None
    if not admins and not User.objects.filter(username__iexact="admin").exists():
        return create_account("admin", admin=True)
    return admins[0] if admins else None


def change_account(by: User, user: User, *, admin: bool, active: bool) -> None:
    if user == by:
        raise InputError("Another admin must change your own account, so that the site always has one.")
    user.is_superuser, user.is_active = admin, active
    with writing():
        user.save(update_fields=["is_superuser", "is_active"])


def allow_spending(by: User | None, user: User, allowed: bool) -> None:
    user.may_spend = allowed
    with writing():
        user.save(update_fields=["may_spend"])
        audit.record(by, None, "may spend" if allowed else "may not spend", user.username)
