"""Mechanical Turk as a marketplace: a listing is one ExternalQuestion HIT."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

from annotation_app.recruiters.base import (
    Account,
    Arrival,
    Busy,
    Marketplace,
    Offering,
    Payment,
    Refused,
    Report,
    Status,
    Submission,
    Terms,
    Ticket,
    Unclear,
)
from annotation_app.recruiters.mturk.options import LIVE_MASTERS, SANDBOX_MASTERS, MTurkOptions
from annotation_app.recruiters.mturk.wire import RequestRefused, Wire, is_loopback
from proxy_tasks.errors import InputError

CLOSURE = "Amazon closed Mechanical Turk on 2026-09-30"
LIVE = "https://mturk-requester.us-east-1.amazonaws.com"
AMAZON_SANDBOX = "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
# The first receives the form. Any other endpoint is taken to serve its own worker site.
WORKER_SITES = {
    LIVE: ["https://www.mturk.com", "https://worker.mturk.com"],
    AMAZON_SANDBOX: ["https://workersandbox.mturk.com"],
}
ORIGIN = re.compile(r"https?://([a-z0-9-]+(\.[a-z0-9-]+)*|\[::1\])(:\d{1,5})?")
QUESTION_SCHEMA = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"
)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
ID_PATTERNS = {"hitId": "[A-Z0-9]{1,64}", "assignmentId": "[A-Z0-9]{1,64}", "workerId": "A[A-Z0-9]{1,63}"}

FEE_PERCENT, MASTERS_FEE_PERCENT = 20, 5
LONGEST_TITLE, LONGEST_DESCRIPTION, LONGEST_REASON = 128, 2000, 1024
MOST_MINUTES = 365 * 24 * 60
# Short, so that HITs stop being offered soon after the site that serves them is switched off.
LIFETIME = timedelta(days=3)
HOUR = timedelta(hours=1)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)


class MTurk(Marketplace):
    name = "mturk"
    title = "Mechanical Turk"
    summary = f"{CLOSURE}. This publishes HITs to a service with the same API, which an admin names."
    options_type = MTurkOptions
    largest_listing = 9  # From ten places on the fee doubles, and a smaller HIT can never grow to ten.
    listings_expire = True
    overrides_rejections = True
    blocks = True

    endpoint_setting = "SLUICE_MTURK_ENDPOINT"

    @property
    def endpoint(self) -> str:
        """Empty unless the setting is an origin to which credentials can safely be sent."""
        url = self._setting(self.endpoint_setting).rstrip("/").lower()
        safe = ORIGIN.fullmatch(url) and (url.startswith("https:") or is_loopback(url))
        return url if safe else ""

    @property
    def play_money(self) -> bool:
        return self.endpoint == AMAZON_SANDBOX

    def missing(self) -> str:
        if not self._setting(self.endpoint_setting):
            return self._how_to_start()
        if not self.endpoint:
            return (
                f"{self.endpoint_setting} must be a host's address with no path, starting with https:// "
                "or, on this machine, with http://localhost."
            )
        if not all(self._credentials()[:2]):
            return "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        return ""

    def frames(self) -> list[str]:
        return list(WORKER_SITES.get(self.endpoint, [self.endpoint])) if self.endpoint else []

    def check(self, terms: Terms) -> None:
        for what, text, longest in (
            ("title", terms.title, LONGEST_TITLE),
            ("description", terms.description, LONGEST_DESCRIPTION),
        ):
            if not text.strip() or len(text) > longest:
                raise InputError(f"Mechanical Turk needs a {what} of 1 to {longest:,} characters.")
        if terms.reward < 1:
            raise InputError("The reward must be at least $0.01.")
        if not 1 <= terms.minutes_allowed <= MOST_MINUTES:
            raise InputError("Mechanical Turk allows between a minute and a year for an assignment.")
        on_this_machine = is_loopback(self.endpoint) and is_loopback(terms.entry_url)
        if urlsplit(terms.entry_url).scheme != "https" and not on_this_machine:
            raise InputError("Mechanical Turk only frames HTTPS pages. Set SLUICE_URL to an HTTPS address.")
        self._requirements(terms)

    def arrival(self, terms: Terms, query: Mapping[str, str]) -> Arrival | None:
        if query.get("assignmentId") == PREVIEW:
            return None
        for name, pattern in ID_PATTERNS.items():
            if not re.fullmatch(pattern, query.get(name, "")):
                raise InputError(
                    f"This address has no valid {name}, so work done here could not be paid. "
                    f"Open the HIT on {self.title}, and accept it there."
                )
        return Arrival(query["hitId"], query["assignmentId"], query["workerId"])

    def verify(self, arrival: Arrival) -> None:
        """The API never says who holds a place, only whether anyone does, and who has submitted."""
        try:
            if self._hit(arrival.listing)[0]["NumberOfAssignmentsPending"]:
                return
        except RequestRefused as refusal:
            if not refusal.unknown_id:
                raise
        else:
            found = self._assignment(arrival.assignment)
            if found and (found["HITId"], found["WorkerId"]) == (arrival.listing, arrival.worker):
                return
        raise InputError(f"{self.title} does not show this HIT as accepted. Accept it, then reload the page.")

    def hand_off(self, terms: Terms, arrival: Arrival, *, worked: bool) -> dict[str, Any]:
        if not worked:
            return {"advice": "Please return this HIT. Returning does not count against your approval rate."}
        if not self.endpoint:
            raise InputError(f"Your answers are saved, but this site has lost its link to {self.title}.")
        # The address's own turkSubmitTo is anyone's to invent. A form without a second field is refused.
        fields = {"assignmentId": arrival.assignment, "completion_code": terms.completion_code}
        return {
            "advice": "Your answers are saved. Submit the HIT to be paid.",
            "form": {"action": f"{self.frames()[0]}/mturk/externalSubmit", "fields": fields},
        }

    def account(self) -> Account:
        balance = self._wire.read("get_account_balance")["AvailableBalance"]
        return Account(int(Decimal(balance) * 100), "USD")

    def place_cost(self, terms: Terms) -> int:
        return _with_fee(terms.reward, FEE_PERCENT + MASTERS_FEE_PERCENT * terms.options.masters)

    def bonus_cost(self, amount: int) -> int:
        return _with_fee(amount, FEE_PERCENT)

    def find(self, terms: Terms, reference: str) -> str | None:
        hits = self._wire.read_all("list_hits", "HITs")
        return next((hit["HITId"] for hit in hits if hit.get("RequesterAnnotation") == reference), None)

    def create(self, terms: Terms, reference: str, places: int) -> str:
        """The HIT is on offer at once. For 24 hours, a repeat gives the same HIT."""
        self._check_places(places)
        hit_type = self._wire.read(  # Equal terms give the same type, and a type alone offers nothing.
            "create_hit_type",
            Title=terms.title,
            Description=terms.description,
            Keywords=terms.options.keywords,
            Reward=_dollars(terms.reward),
            AssignmentDurationInSeconds=terms.minutes_allowed * 60,
            AutoApprovalDelayInSeconds=terms.options.days_to_decide * 24 * 3600,
            QualificationRequirements=self._requirements(terms),
        )
        try:
            reply = self._wire.write(
                "create_hit_with_hit_type",
                HITTypeId=hit_type["HITTypeId"],
                MaxAssignments=places,
                LifetimeInSeconds=int(LIFETIME.total_seconds()),
                Question=_external_question(terms.entry_url),
                RequesterAnnotation=reference,
                UniqueRequestToken=_token("hit", reference),
            )
        except RequestRefused as refusal:
            if not refusal.repeats_token:
                raise
            return self._created_earlier(terms, reference)
        return str(reply["HIT"]["HITId"])

    def adjust(self, terms: Terms, listing: str, places: int, offering: Offering) -> None:
        self._check_places(places)
        hit, now = self._hit(listing)
        changed = False
        try:
            # Stopping comes first, so that it never waits on funds for more places.
            if offering != Offering.OPEN and hit["Expiration"] > now:
                self._wire.write("update_expiration_for_hit", HITId=listing, ExpireAt=LONG_AGO)
                changed = True
            if hit["MaxAssignments"] < places:
                self._extend(listing, hit["MaxAssignments"], places)
                changed = True
            if offering == Offering.OPEN and hit["Expiration"] < now + LIFETIME - HOUR:
                self._wire.write("update_expiration_for_hit", HITId=listing, ExpireAt=now + LIFETIME)
        except (Busy, Refused) as error:
            if changed:
                raise Unclear(f"The HIT was changed only in part. {error}") from None
            raise

    def report(self, listing: str) -> Report:
        hit, now = self._hit(listing)
        submissions = {
            one["AssignmentId"]: Submission(one["AssignmentId"], one["WorkerId"], _status(one))
            for one in self._wire.read_all("list_assignments_for_hit", "Assignments", HITId=listing)
        }
        in_progress = hit["NumberOfAssignmentsPending"]
        # Work can leave the HIT's counters before it is listed. It must not look abandoned meanwhile.
        if now < hit["Expiration"] + timedelta(seconds=hit["AssignmentDurationInSeconds"]) + HOUR:
            taken = hit["MaxAssignments"] - hit["NumberOfAssignmentsAvailable"]
            in_progress = max(in_progress, taken - len(submissions))
        return Report(list(submissions.values()), in_progress)

    def approve(self, assignment: str, *, override: bool = False) -> Status:
        return self._decide("approve_assignment", assignment, Status.APPROVED, OverrideRejection=override)

    def reject(self, assignment: str, reason: str) -> Status:
        feedback = _reason(reason)
        return self._decide("reject_assignment", assignment, Status.REJECTED, RequesterFeedback=feedback)

    def prepare_bonus(self, payment: Payment) -> Ticket:
        if payment.amount < 1:
            raise Refused("A bonus must be at least $0.01.")
        _reason(payment.reason, _mark(payment))
        found = self._assignment(payment.assignment)
        if not found:
            raise self._not_submitted()
        if found["WorkerId"] != payment.worker:
            raise Refused("Another worker submitted this assignment, so no bonus can be sent for it.")
        return Ticket(payment.reference, self.bonus_cost(payment.amount))

    def send_bonus(self, payment: Payment, ticket: Ticket) -> None:
        if self.count_bonuses(payment):  # A token is forgotten after a day, and the record is not.
            return
        try:
            self._wire.write(
                "send_bonus",
                WorkerId=payment.worker,
                AssignmentId=payment.assignment,
                BonusAmount=_dollars(payment.amount),
                Reason=_reason(payment.reason, _mark(payment)),
                UniqueRequestToken=_token("bonus", payment.reference),
            )
        except RequestRefused as refusal:
            if refusal.repeats_token:
                raise Unclear(f"{self.title} has had this bonus before, but did not list it.") from None
            raise

    def count_bonuses(self, payment: Payment) -> int:
        paid = self._wire.read_all("list_bonus_payments", "BonusPayments", AssignmentId=payment.assignment)
        try:
            return sum(_mark(payment) in bonus.get("Reason", "") for bonus in paid)
        except RequestRefused as refusal:
            if refusal.unknown_id or refusal.wrong_state:
                raise self._not_submitted() from None
            raise

    def block(self, worker: str, reason: str) -> None:
        self._wire.write("create_worker_block", WorkerId=worker, Reason=_reason(reason))

    def unblock(self, worker: str) -> None:
        self._wire.write("delete_worker_block", WorkerId=worker)

    def _setting(self, name: str) -> str:
        return self.environment.get(name, "").strip()

    def _how_to_start(self) -> str:
        return (
            f"{CLOSURE}, so there is no default endpoint. Set {self.endpoint_setting} to a service with "
            "the same API, or try the sandbox."
        )

    def _credentials(self) -> tuple[str, ...]:
        return tuple(map(self._setting, ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")))

    @property
    def _wire(self) -> Wire:
        if problem := self.missing():
            raise Refused(problem)
        return Wire(self.endpoint, *self._credentials())

    def _requirements(self, terms: Terms) -> list[dict[str, Any]]:
        options: MTurkOptions = terms.options
        return options.requirements(LIVE_MASTERS if self.endpoint == LIVE else SANDBOX_MASTERS)

    def _check_places(self, places: int) -> None:
        if places > self.largest_listing:
            raise Refused(f"A HIT has at most {self.largest_listing} places, since more would cost extra.")

    def _hit(self, listing: str) -> tuple[dict[str, Any], datetime]:
        """With the time by the service's clock, which is the one that expires it."""
        reply = self._wire.read("get_hit", HITId=listing)
        date = reply["ResponseMetadata"]["HTTPHeaders"].get("date")
        return reply["HIT"], parsedate_to_datetime(date) if date else datetime.now(UTC)

    def _assignment(self, assignment: str) -> dict[str, Any] | None:
        """None until someone has submitted it."""
        try:
            return dict(self._wire.read("get_assignment", AssignmentId=assignment)["Assignment"])
        except RequestRefused as refusal:
            if refusal.unknown_id or refusal.wrong_state:
                return None
            raise

    def _not_submitted(self) -> Busy:
        return Busy(f"{self.title} does not show this assignment as submitted yet.")

    def _created_earlier(self, terms: Terms, reference: str) -> str:
        """The HIT exists, so no failure to find it may read as if nothing was made."""
        try:
            if listing := self.find(terms, reference):
                return listing
        except (Busy, Refused):
            pass
        raise Unclear(f"{self.title} has this HIT already, but did not list it.")

    def _extend(self, listing: str, had: int, places: int) -> None:
        """The token names the old total alone, so that of all who read that total only one adds to it."""
        try:
            self._wire.write(
                "create_additional_assignments_for_hit",
                HITId=listing,
                NumberOfAdditionalAssignments=places - had,
                UniqueRequestToken=_token("extend", listing, str(had)),
            )
        except RequestRefused as refusal:
            has = self._hit(listing)[0]["MaxAssignments"]
            if has == had and refusal.repeats_token:
                raise Unclear(f"{self.title} has extended this HIT, but does not show that yet.") from None
            if has == had:
                raise
            if has < places:
                self._extend(listing, has, places)

    def _decide(self, operation: str, assignment: str, wanted: Status, **parameters: Any) -> Status:
        try:
            self._wire.write(operation, AssignmentId=assignment, **parameters)
        except RequestRefused as refusal:
            if not (refusal.wrong_state or refusal.unknown_id):
                raise
            found = self._assignment(assignment)  # A second decision fails, even if it is the same one.
            if not found or _status(found) == Status.SUBMITTED:
                raise self._not_submitted() from None
            return _status(found)
        return wanted


class Sandbox(MTurk):
    name = "sandbox"
    title = "Mechanical Turk sandbox"
    summary = (
        "A stand-in for Mechanical Turk on this machine. The money is play money, and you are the crowd."
    )

    endpoint_setting = "SLUICE_SANDBOX_URL"

    @property
    def play_money(self) -> bool:
        return True

    def listing_url(self, listing: str) -> str:
        return f"{self.endpoint}/hits/{listing}" if self.endpoint else ""

    def _how_to_start(self) -> str:
        return f"Run `sluice sandbox`, and set {self.endpoint_setting} to the address that it prints."

    def _credentials(self) -> tuple[str, ...]:
        return "play-money-key", "play-money-secret"


def _with_fee(amount: int, percent: int) -> int:
    """The fee is rounded half up, and is at least a cent."""
    return amount + max(1, (amount * percent + 50) // 100)


def _dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def _token(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def _status(assignment: dict[str, Any]) -> Status:
    return Status(assignment["AssignmentStatus"].lower())


def _mark(payment: Payment) -> str:
    """A bonus's record holds no token, so its reason carries the reference."""
    return f" [{payment.reference}]"


def _reason(text: str, ending: str = "") -> str:
    """On one line, since control characters are refused."""
    line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
    if not 1 <= len(line) <= LONGEST_REASON - len(ending):
        raise Refused(f"Give the worker a reason of 1 to {LONGEST_REASON - len(ending):,} characters.")
    return line + ending


def _external_question(url: str) -> str:
    question = ElementTree.Element("ExternalQuestion", xmlns=QUESTION_SCHEMA)
    ElementTree.SubElement(question, "ExternalURL").text = url
    ElementTree.SubElement(question, "FrameHeight").text = "0"  # As tall as the window.
    return ElementTree.tostring(question, encoding="unicode")
