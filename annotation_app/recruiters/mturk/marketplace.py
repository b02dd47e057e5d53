"""Mechanical Turk as a marketplace: a listing is one ExternalQuestion HIT."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from annotation_app.recruiters.base import (
    OURS,
    Account,
    Arrival,
    Busy,
    Listed,
    Marketplace,
    Offering,
    PaidBonus,
    Payment,
    Refused,
    Report,
    Status,
    Submission,
    Terms,
    Ticket,
    Unclear,
)
from annotation_app.recruiters.mturk import formats
from annotation_app.recruiters.mturk.recruiter import MTurkRecruiter
from annotation_app.recruiters.mturk.wire import RequestRefused, Wire
from proxy_tasks.errors import InputError

FEE_PERCENT, MASTERS_FEE_PERCENT = 20, 5
# Short, so that HITs stop being offered soon after the site that serves them is switched off.
LIFETIME = timedelta(days=3)
HOUR = timedelta(hours=1)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)


class MTurk(MTurkRecruiter, Marketplace):
    largest_listing = 9  # From ten places on the fee doubles, and a smaller HIT can never grow to ten.
    listings_expire = True
    overrides_rejections = True
    blocks = True
    names_bonuses = True
    record_delay = timedelta(minutes=1)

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

    def account(self) -> Account:
        balance = self._wire.read("get_account_balance")["AvailableBalance"]
        return Account(formats.cents(balance), "USD")

    def place_cost(self, terms: Terms) -> int:
        return _with_fee(terms.reward, FEE_PERCENT + MASTERS_FEE_PERCENT * terms.options.masters)

    def bonus_cost(self, amount: int) -> int:
        return _with_fee(amount, FEE_PERCENT)

    def find(self, terms: Terms, reference: str) -> str | None:
        hits = self._wire.read_all("list_hits", "HITs")
        return next((hit["HITId"] for hit in hits if hit.get("RequesterAnnotation") == reference), None)

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        hits = [
            hit
            for hit in self._wire.read_all("list_hits", "HITs")
            if hit.get("RequesterAnnotation", "").startswith(OURS) and terms.is_linked_from(hit["Question"])
        ]
        hits.sort(key=lambda hit: hit["CreationTime"])
        return [Listed(hit["HITId"], hit["RequesterAnnotation"], hit["MaxAssignments"]) for hit in hits]

    def create(self, terms: Terms, reference: str, places: int) -> str:
        """The HIT is on offer at once. For 24 hours, a repeat gives the same HIT."""
        self._check_places(places)
        hit_type = self._wire.read(  # Equal terms give the same type, and a type alone offers nothing.
            "create_hit_type",
            Title=terms.title,
            Description=terms.description,
            Keywords=terms.options.keywords,
            Reward=formats.dollars(terms.reward),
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
                Question=formats.external_question(terms.entry_url),
                RequesterAnnotation=reference,
                UniqueRequestToken=formats.token("hit", reference),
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
            one["AssignmentId"]: Submission(one["AssignmentId"], one["WorkerId"], formats.status(one))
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
        feedback = formats.reason(reason)
        return self._decide("reject_assignment", assignment, Status.REJECTED, RequesterFeedback=feedback)

    def prepare_bonus(self, payment: Payment) -> Ticket:
        if payment.amount < 1:
            raise Refused("A bonus must be at least $0.01.")
        formats.reason(payment.reason, formats.mark(payment))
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
                BonusAmount=formats.dollars(payment.amount),
                Reason=formats.reason(payment.reason, formats.mark(payment)),
                UniqueRequestToken=formats.token("bonus", payment.reference),
            )
        except RequestRefused as refusal:
            if refusal.repeats_token:
                raise Unclear(f"{self.title} has had this bonus before, but did not list it.") from None
            raise

    def count_bonuses(self, payment: Payment) -> int:
        paid = self._bonus_payments(payment.assignment)
        try:
            return sum(formats.mark(payment) in bonus.get("Reason", "") for bonus in paid)
        except RequestRefused as refusal:
            if refusal.unknown_id or refusal.wrong_state:
                raise self._not_submitted() from None
            raise

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        try:
            return [
                PaidBonus(formats.cents(one["BonusAmount"]), formats.marked_reference(one.get("Reason", "")))
                for one in self._bonus_payments(assignment)
                if one["WorkerId"] == worker
            ]
        except RequestRefused as refusal:
            if refusal.wrong_state:
                return []
            raise

    def block(self, worker: str, reason: str) -> None:
        self._wire.write("create_worker_block", WorkerId=worker, Reason=formats.reason(reason))

    def unblock(self, worker: str) -> None:
        self._wire.write("delete_worker_block", WorkerId=worker)

    @property
    def _wire(self) -> Wire:
        if problem := self.missing():
            raise Refused(problem)
        return Wire(self.endpoint, *self._credentials())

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

    def _bonus_payments(self, assignment: str) -> Iterator[dict[str, Any]]:
        return self._wire.read_all("list_bonus_payments", "BonusPayments", AssignmentId=assignment)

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
                UniqueRequestToken=formats.token("extend", listing, str(had)),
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
            if not found or formats.status(found) == Status.SUBMITTED:
                raise self._not_submitted() from None
            return formats.status(found)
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
