"""The part of a marketplace that only reads what it has on record for a batch."""

from datetime import timedelta
from typing import ClassVar

from annotation_app.recruiters.base import Listed, Marketplace, PaidBonus, Recruiter

__all__ = ["Listed", "PaidBonus", "Records", "kind_for"]


class Records:
    names_bonuses: ClassVar[bool]
    delay: ClassVar[timedelta]

    def __init__(self, market: Marketplace) -> None:
        self.listings, self.bonuses = market.listings, market.bonuses


def kind_for(market: type[Recruiter]) -> type[Records]:
    assert issubclass(market, Marketplace)
    return type("Records", (Records,), {"names_bonuses": market.names_bonuses, "delay": market.record_delay})
