"""Annotators: their links, and the pseudonyms that exports use."""

import re
import secrets
from collections.abc import Sequence
from hashlib import sha256
from itertools import count, islice
from typing import NamedTuple

import msgspec
from django.core import signing
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation_app.domain import slots
from annotation_app.domain.site import site_url
from annotation_app.models import Annotator, Study
from proxy_tasks.errors import InputError

MOST_INVITED_AT_ONCE = 5000
LONGEST_NAME = 200
_PSEUDONYM = re.compile(r"anon-[0-9a-f]{12}")
_signer = signing.Signer(salt="annotator", sep=".")


class LinkRefused(InputError):
    def __init__(self) -> None:
        super().__init__("This link does not work any more. Ask whoever invited you for a new one.")


class Credential(NamedTuple):
    """What a token says. It is good while the annotator still has this nonce."""

    study_id: int
    annotator_id: int
    nonce: str
    assignment_id: int | None = None


def token(annotator: Annotator) -> str:
    return signed(Credential(annotator.study_id, annotator.id, annotator.nonce))


def signed(credential: Credential) -> str:
    return _signer.sign(".".join(str(part) for part in credential if part is not None))


def link(annotator: Annotator) -> str:
    # Browsers keep a fragment to themselves, so the token reaches no log and no referrer.
    return f"{site_url()}{reverse('annotate')}#{token(annotator)}"


def read_token(text: str) -> Credential:
    try:
        study_id, annotator_id, nonce, *assignment = _signer.unsign(text).split(".")
    except signing.BadSignature:
        raise LinkRefused from None
    if not nonce:
        raise LinkRefused
    return Credential(int(study_id), int(annotator_id), nonce, *map(int, assignment))


def holder(credential: Credential) -> Annotator:
    try:
        annotators = Annotator.objects.select_related("study__queue")
        return annotators.get(id=credential.annotator_id, nonce=credential.nonce)
    except Annotator.DoesNotExist:
        raise LinkRefused from None


def pseudonym(study: Study, name: str) -> str:
    """Stable within a study, and unchanged if the name is one already, so that exports import again."""
    if _PSEUDONYM.fullmatch(name):
        return name
    alias = name
    while alias is name or digest(alias) in study.retired_pseudonyms:
        alias = "anon-" + salted_hmac("pseudonym", f"{study.id}:{alias}", algorithm="sha256").hexdigest()[:12]
    return alias


def digest(alias: str) -> str:
    return sha256(alias.encode()).hexdigest()[:16]


def invite(study: Study, names: Sequence[str] = (), unnamed: int = 0) -> list[Annotator]:
    names = [" ".join(name.split()) for name in names if name.strip()]
    if unnamed < 0 or not 0 < len(names) + unnamed <= MOST_INVITED_AT_ONCE:
        raise InputError(f"Invite between 1 and {MOST_INVITED_AT_ONCE:,} people at a time.")
    with slots.locked(study.id):
        taken = set(study.annotator_set.values_list("name", flat=True))
        taken.update(study.annotator_set.values_list("pseudonym", flat=True))
        for name in names:
            if len(name) > LONGEST_NAME:
                raise InputError(f"“{name:.30}…” is longer than {LONGEST_NAME} characters.")
            if name in taken:
                raise InputError(f"This study already has someone called “{name}”.")
            taken.add(name)
        numbered = (f"Annotator {number}" for number in count(1))
        names += islice((name for name in numbered if name not in taken), unnamed)
        now = timezone.now()
        return Annotator.objects.bulk_create(
            Annotator(study=study, name=name, pseudonym=pseudonym(study, name), nonce=_nonce(), invited=now)
            for name in names
        )


def renew_link(annotator: Annotator) -> None:
    """Give someone a new link, which ends any that they had."""
    _require_personal_link(annotator)
    annotator.nonce, annotator.invited = _nonce(), timezone.now()
    with slots.locked(annotator.study_id):
        annotator.save(update_fields=["nonce", "invited"])


def revoke(annotator: Annotator) -> None:
    """End someone's link and free the item that they hold. Their answers stay."""
    _require_personal_link(annotator)
    annotator.nonce = ""
    with slots.locked(annotator.study_id) as queue:
        annotator.save(update_fields=["nonce"])
        queue.release(annotator.lease_set.all())


def _require_personal_link(annotator: Annotator) -> None:
    if annotator.simulated:
        raise InputError("A simulated annotator has no link.")
    if annotator.assignments.exists():  # Ending their token would cut them off from their pay.
        raise InputError(
            "This person came through a batch, and has no link of their own. Exclude them instead."
        )


def admit(queue: slots.LockedQueue, name: str) -> Credential:
    """Someone from a marketplace, known from before or new. A crowd waits for this, so it is plain SQL."""
    study_id, nonce = queue.study_id, _nonce()
    (retired,) = queue.run("SELECT retired_pseudonyms FROM study WHERE id = %s", study_id).fetchone()
    alias = pseudonym(Study(id=study_id, retired_pseudonyms=msgspec.json.decode(retired)), name)
    sql = """UPDATE annotator SET epoch = 0, nonce = coalesce(nullif(nonce, ''), %s)
             WHERE study_id = %s AND pseudonym = %s RETURNING id, nonce"""
    if known := queue.run(sql, nonce, study_id, alias).fetchone():
        return Credential(study_id, *known)
    new = Annotator.objects.create(study_id=study_id, name=name, pseudonym=alias, epoch=0, nonce=nonce)
    return Credential(study_id, new.id, nonce)


def _nonce() -> str:
    return secrets.token_hex(8)
