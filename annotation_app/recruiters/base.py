"""What Sluice needs of a marketplace. Money is in whole cents or pence, and nothing here touches the ORM."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

import msgspec

from proxy_tasks.errors import InputError

OURS = "sluice-"
"""How the reference of every listing starts."""


class MarketError(InputError):
    """Its message is shown to leads, so it never holds a credential."""


class Busy(MarketError):
    """The call was certainly not carried out, and may work later: throttling, or no connection."""


class Refused(MarketError):
    """The call was certainly not carried out, and something must change first."""


class Unclear(MarketError):
    """The call may have been carried out: a timeout, a lost reply, or a fault in the service."""


class Offering(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Status(StrEnum):
    WORKING = "working"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"
    LAPSED = "lapsed"
    """Returned, timed out or screened out."""


class Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A recruiter's own settings, such as qualifications. Titled fields become its form."""


@dataclass(frozen=True)
class Terms:
    """What a batch offers. They never change once it is published."""

    title: str
    description: str
    reward: int
    minutes: int
    """How long an assignment should take."""
    minutes_allowed: int
    entry_url: str
    """Where workers arrive. It has no query string."""
    completion_code: str
    return_code: str
    """For someone who leaves without having done any work."""
    options: Any

    def is_linked_from(self, text: str) -> bool:
        """By the path, which holds the batch's key: the site may have moved."""
        return urlsplit(self.entry_url).path in text


class Account(NamedTuple):
    balance: int
    currency: str


class Arrival(NamedTuple):
    """What an address claims. `listing` is empty where the recruiter has no listings."""

    listing: str
    assignment: str
    worker: str


class Submission(NamedTuple):
    assignment: str
    worker: str
    status: Status


class Report(NamedTuple):
    submissions: list[Submission]
    in_progress: int
    """How many people could still submit, counted before the submissions were read."""


class Payment(NamedTuple):
    """A bonus. Its `reference` is unique to it, and has at most 40 letters, digits and hyphens."""

    listing: str
    assignment: str
    worker: str
    amount: int
    reason: str
    reference: str


class Ticket(NamedTuple):
    """A bonus that is ready to be sent, and what it will cost with fees."""

    id: str
    cost: int


class Listed(NamedTuple):
    id: str
    reference: str
    places: int


class PaidBonus(NamedTuple):
    amount: int
    reference: str
    """Empty where the record does not say."""


class Recruiter:
    """A way for strangers to arrive and to leave. No method of this class but `verify` calls a service."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    options_type: ClassVar[type[Options]] = Options

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment

    def missing(self) -> str:
        """What an admin has to set before it can be used, as a sentence, or nothing."""
        return ""

    def frames(self) -> list[str]:
        """The origins that may frame the worker's page, and receive its form."""
        return []

    def check(self, terms: Terms) -> None:
        """Raise an InputError for terms that the service would refuse."""

    def arrival(self, terms: Terms, query: Mapping[str, str]) -> Arrival | None:
        """None for a preview. An InputError tells the worker what is wrong with the address."""
        raise NotImplementedError

    def verify(self, arrival: Arrival) -> None:
        """Raise an InputError if the service knows of no such arrival."""

    def hand_off(self, terms: Terms, arrival: Arrival, *, worked: bool) -> dict[str, Any]:
        """How someone leaves: a sentence of `advice`, and any of `code`, `url`, and `form`.

        A `form` has an `action` and `fields`. Someone who has not `worked` is asked to return the assignment.
        """
        raise NotImplementedError


class Marketplace(Recruiter):
    """A recruiter that pays. Its calls raise `Busy`, `Refused` or `Unclear`, and never retry a write.

    A listing is one HIT or one Prolific study. Each call but `create` and `send_bonus` is safe to repeat.
    """

    largest_listing: ClassVar[int | None] = None
    """The most places on one listing, where nobody may take two. None if a batch is a single listing."""
    rejection_frees_place: ClassVar[bool] = False
    listings_expire: ClassVar[bool] = False
    """Whether an open listing has to be adjusted each day to stay open."""
    shortest_rejection: ClassVar[int] = 1
    overrides_rejections: ClassVar[bool] = False
    blocks: ClassVar[bool] = False
    pays_lapsed: ClassVar[bool] = False
    """Whether a bonus can be sent for an assignment that was never submitted."""
    least_hourly_pay: ClassVar[dict[str, int]] = {}
    """By currency."""
    names_bonuses: ClassVar[bool] = False
    """Whether a bonus that Sluice sent is on record with its reference."""
    record_delay: ClassVar[timedelta]
    """How long a payment may take to show."""

    @property
    def endpoint(self) -> str:
        """The address of its API. A batch only ever talks to the one that it was published on."""
        raise NotImplementedError

    @property
    def play_money(self) -> bool:
        return False

    def account(self) -> Account:
        raise NotImplementedError

    def place_cost(self, terms: Terms) -> int:
        """One assignment's reward with all fees. No approval ever costs more."""
        raise NotImplementedError

    def bonus_cost(self, amount: int) -> int:
        raise NotImplementedError

    def find(self, terms: Terms, reference: str) -> str | None:
        """The listing that an earlier `create` made, if it did."""
        raise NotImplementedError

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        """All that lead to this batch, oldest first. References `of_others` need no second look."""
        raise NotImplementedError

    def create(self, terms: Terms, reference: str, places: int) -> str:
        """Make a listing and return its id. `adjust` always follows."""
        raise NotImplementedError

    def adjust(self, terms: Terms, listing: str, places: int, offering: Offering) -> None:
        """Bring a listing to this total of places, which never falls, and to this state."""
        raise NotImplementedError

    def refuse_if_paused(self, listing: str) -> None:
        """For a listing that Sluice left open. Whoever has paused it since must not be overruled."""

    def report(self, listing: str) -> Report:
        raise NotImplementedError

    def approve(self, assignment: str, *, override: bool = False) -> Status:
        """Return the status that is true afterwards, also when it had been decided already."""
        raise NotImplementedError

    def reject(self, assignment: str, reason: str) -> Status:
        raise NotImplementedError

    def prepare_bonus(self, payment: Payment) -> Ticket:
        """Moves no money."""
        raise NotImplementedError

    def send_bonus(self, payment: Payment, ticket: Ticket) -> None:
        raise NotImplementedError

    def count_bonuses(self, payment: Payment) -> int:
        """How many of the bonuses on the service's record could be this one."""
        raise NotImplementedError

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        """All on the service's record, whoever sent them."""
        raise NotImplementedError

    def block(self, worker: str, reason: str) -> None:
        raise NotImplementedError

    def unblock(self, worker: str) -> None:
        raise NotImplementedError

    def listing_url(self, listing: str) -> str:
        """Where a lead can see a listing on the service, if anywhere."""
        return ""
