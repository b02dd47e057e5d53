"""A batch as its recruiter sees it."""

import os
from functools import cache
from typing import cast

import msgspec

from annotation_app.models import Batch
from annotation_app.recruiters import RECRUITERS
from annotation_app.recruiters.base import Marketplace, Recruiter, Refused, Terms


@cache
def recruiter(name: str) -> Recruiter:
    """One for each process, which keeps its connections open."""
    return RECRUITERS[name](os.environ)


def pays(batch: Batch) -> bool:
    return issubclass(RECRUITERS[batch.recruiter], Marketplace)


def marketplace(batch: Batch) -> Marketplace:
    """The service that the batch was published on, and never another that the settings now name."""
    market = cast(Marketplace, recruiter(batch.recruiter))
    if missing := market.missing():
        raise Refused(missing)
    if market.endpoint != batch.endpoint and not (batch.play_money and market.play_money):
        raise Refused(f"This batch is on {batch.endpoint}, but the settings now name {market.endpoint}.")
    return market


def minutes_allowed(batch: Batch) -> int:
    return 4 * batch.minutes + 20


def terms(batch: Batch) -> Terms:
    return Terms(
        title=batch.title,
        description=batch.description,
        reward=batch.reward,
        minutes=batch.minutes,
        minutes_allowed=minutes_allowed(batch),
        entry_url=batch.entry_url,
        completion_code=batch.completion_code,
        return_code=batch.return_code,
        options=msgspec.convert(batch.options, RECRUITERS[batch.recruiter].options_type),
    )
