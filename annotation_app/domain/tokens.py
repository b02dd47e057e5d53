"""Leads' and admins' API tokens. Each is shown once, and only its hash is kept."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from annotation_app.domain import audit
from annotation_app.domain.database import writing
from annotation_app.models import ApiToken, User
from proxy_tasks.errors import InputError

PREFIX = "sluice_"
LONGEST_NAME, MOST_TOKENS = 100, 100
NOTE_USE_EVERY = timedelta(minutes=1)
"""So that reading does not turn into writing."""


def create(by: User | None, owner: User, name: str) -> str:
    name, token = " ".join(name.split()), PREFIX + secrets.token_hex(32)
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(f"Give the token a name of up to {LONGEST_NAME} characters.")
    if not owner.is_active:
        raise InputError(f"The account “{owner.username}” is disabled.")
    with writing():
        if owner.tokens.count() >= MOST_TOKENS:
            raise InputError(f"An account has at most {MOST_TOKENS} tokens. Revoke one first.")
        if not owner.tokens.get_or_create(name=name, defaults={"digest": _digest(token)})[1]:
            raise InputError(f"There is already a token called “{name}”. Revoke it, or choose another name.")
        audit.record(by, None, "made token", f"{name}, for {owner.username}")
    return token


def revoke(by: User | None, owner: User, name: str) -> None:
    with writing():
        if not name.isprintable() or not owner.tokens.filter(name=name).delete()[0]:
            raise InputError(f"There is no token called “{name:.{LONGEST_NAME}}”.")
        audit.record(by, None, "revoked token", f"{name}, of {owner.username}")


def owner_of(token: str) -> User | None:
    """Nobody, if the token is unknown or its account is disabled."""
    row = ApiToken.objects.filter(digest=_digest(token))
    found, now = row.filter(owner__is_active=True).select_related("owner").first(), timezone.now()
    if found and (not found.used or now - found.used > NOTE_USE_EVERY):
        with writing():
            row.update(used=now)
    return found.owner if found else None


def _digest(token: str) -> str:
    # A slow, salted hash protects what can be guessed, and 256 random bits cannot.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
