"""Prolific, by polling alone. A listing is a study, and an assignment is a submission."""

import math
from collections.abc import Collection, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

import msgspec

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
from annotation_app.recruiters.prolific_api import ID, Api, Declined, Record, checked_id
from annotation_app.recruiters.prolific_draft import (
    PARAMETERS,
    ProlificOptions,
    check_terms,
    draft,
    screeners,
)
from proxy_tasks.errors import InputError

# Any other status, known or not, counts as working: it is not paid, and its place is not given up.
STATUSES = {
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.LAPSED,
    "TIMED-OUT": Status.LAPSED,
    "SCREENED OUT": Status.LAPSED,
}
ENDED = ("AWAITING REVIEW", "COMPLETED")
# For each offering, the action that a study's status calls for. In any other status, Prolific is still busy.
ACTIONS: dict[Offering, dict[str, str | None]] = {
    Offering.OPEN: dict.fromkeys(("ACTIVE", "PUBLISHING", "SCHEDULED", *ENDED))
    | {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"},
    Offering.PAUSED: dict.fromkeys(("UNPUBLISHED", "PAUSED", *ENDED))
    | {"ACTIVE": "PAUSE", "SCHEDULED": "CANCEL_PUBLISH"},
    Offering.CLOSED: dict.fromkeys(("UNPUBLISHED", *ENDED))
    | {"ACTIVE": "STOP", "PAUSED": "STOP", "SCHEDULED": "CANCEL_PUBLISH"},
}
PLACES_PRICED = 100


class Project(msgspec.Struct):
    workspace: str


class Balance(msgspec.Struct):
    available_balance: Decimal
    currency_code: str


class Cost(msgspec.Struct):
    total_cost: Decimal


class ListedStudy(Record):
    internal_name: str | None = None


class Study(Record):
    status: str
    total_available_places: float


class AddressedStudy(Study):
    external_study_url: str = ""


class ListedSubmission(Record):
    participant_id: str
    status: str


class SubmissionDetail(Record):
    status: str
    study_id: str
    participant: str = ""
    bonus_payments: list[Decimal] | None = None


class Bonus(Record):
    total_amount: Decimal
    amount: Decimal | None = None


def _status(name: str) -> Status:
    return STATUSES.get(name, Status.WORKING)


class Prolific(Marketplace):
    name = "prolific"
    title = "Prolific"
    summary = "Screened participants, paid from your Prolific workspace."
    options_type = ProlificOptions
    rejection_frees_place = True
    shortest_rejection = 100
    pays_lapsed = True
    least_hourly_pay = {"GBP": 600, "USD": 800}
    record_delay = timedelta(minutes=30)

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__(environment)
        self._api = Api(environment)

    @property
    def endpoint(self) -> str:
        return self._api.endpoint

    @property
    def play_money(self) -> bool:
        return self._api.is_loopback

    def missing(self) -> str:
        return self._api.missing()

    def check(self, terms: Terms) -> None:
        check_terms(terms)

    def listing_url(self, listing: str) -> str:
        return f"{self._api.website}/researcher/workspaces/studies/{listing}"

    def arrival(self, terms: Terms, query: Mapping[str, str]) -> Arrival:
        ids = [query.get(name, "") for name in PARAMETERS]
        if not all(map(ID.fullmatch, ids)):
            raise InputError(
                "This address lacks your Prolific ids, so you could not be paid. "
                "Please open the study again from Prolific."
            )
        return Arrival(*ids)

    def verify(self, arrival: Arrival) -> None:
        unknown = InputError("Prolific knows of no such submission. Please open the study from Prolific.")
        try:
            found = self._submission(arrival.assignment)
        except Declined as refusal:
            if refusal.status in (400, 403, 404):
                raise unknown from None
            raise
        if (found.study_id, found.participant) != (arrival.listing, arrival.worker):
            raise unknown
        if _status(found.status) in (Status.LAPSED, Status.REJECTED):
            raise InputError(f"Prolific marks this submission as {found.status.lower()}, so it cannot go on.")

    def hand_off(self, terms: Terms, arrival: Arrival, *, worked: bool) -> dict[str, Any]:
        if worked:
            code = terms.completion_code
            advice = (
                "Your answers are saved. To be paid, follow the link to Prolific or enter this code there."
            )
        else:
            code = terms.return_code
            advice = "Please go back to Prolific and return this study. That does not count against you."
        url = f"{self._api.website}/submissions/complete?{urlencode({'cc': code})}"
        return {"advice": advice, "code": code, "url": url}

    def account(self) -> Account:
        workspace = self._api.read(f"/projects/{self._api.project}/", Project).workspace
        balance = self._api.read(f"/workspaces/{checked_id(workspace)}/balance/", Balance)
        return Account(math.floor(balance.available_balance), balance.currency_code)

    def place_cost(self, terms: Terms) -> int:
        # Pricing comes before the terms are fixed, so a misspelt screener can still be mended.
        screeners(self._api, terms.options)
        return self._with_fees(terms.reward)

    def bonus_cost(self, amount: int) -> int:
        return self._with_fees(amount)

    def _with_fees(self, amount: int) -> int:
        """Many places are priced, so that a fraction of a cent in the fee shows, and is rounded up."""
        asked = {"reward": amount, "total_available_places": PLACES_PRICED}
        total = self._api.read("/study-cost-calculator/", Cost, body=asked).total_cost
        if total < amount * PLACES_PRICED:
            raise Refused("Prolific quoted a cost below the reward itself.")
        return math.ceil(total / PLACES_PRICED)

    def find(self, terms: Terms, reference: str) -> str | None:
        return next((one.id for one in self._studies() if one.internal_name == reference), None)

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        found = []
        for one in self._studies():
            if (reference := one.internal_name or "").startswith(OURS) and reference not in of_others:
                study = self._api.read(f"/studies/{checked_id(one.id)}/", AddressedStudy)
                if terms.is_linked_from(study.external_study_url):
                    found.append(Listed(study.id, reference, int(study.total_available_places)))
        return found

    def _studies(self) -> list[ListedStudy]:
        """The project's, oldest first."""
        path = f"/projects/{self._api.project}/studies/"
        return self._api.read_all(path, ListedStudy, ordering="-date_created")[::-1]

    def create(self, terms: Terms, reference: str, places: int) -> str:
        return self._api.write("/studies/", Record, draft(self._api, terms, reference, places)).id

    def adjust(self, terms: Terms, listing: str, places: int, offering: Offering) -> None:
        """Raising places restarts a study that has ended, so they are raised only for an open offering."""
        study = self._study(listing)
        if offering is Offering.OPEN and study.status in ENDED:
            self._refuse_if_stopped(study)
        if offering is not Offering.OPEN or places <= study.total_available_places:
            self._move(study, offering)
            return
        raised = {"total_available_places": places}
        study = self._api.write(f"/studies/{listing}/", Study, raised, method="PATCH")
        try:
            self._move(study, offering)
        except (Busy, Refused) as error:
            raise Unclear(f"The places were raised, but the study may not be open. {error}") from None

    def refuse_if_paused(self, listing: str) -> None:
        if self._study(listing).status == "PAUSED":
            raise Refused(
                "The study was paused on Prolific, so it gets no more places. "
                "Start it there, or pause and resume this batch."
            )

    def _study(self, listing: str) -> Study:
        return self._api.read(f"/studies/{checked_id(listing)}/", Study)

    def _counts(self, listing: str) -> dict[str, int]:
        counts = self._api.read(f"/studies/{checked_id(listing)}/submissions/counts/", dict[str, float])
        return {status: int(count) for status, count in counts.items() if status != "TOTAL"}

    def _refuse_if_stopped(self, study: Study) -> None:
        """A full study and a stopped one have the same statuses. Only a stopped one has places left."""
        taken = sum(n for name, n in self._counts(study.id).items() if _status(name) is not Status.LAPSED)
        if taken >= study.total_available_places:
            return
        if self._study(study.id).status not in ENDED:
            raise Busy("The study has just reopened on Prolific.")
        raise Refused("The study was stopped on Prolific, and Sluice will not restart it. Close this batch.")

    def _move(self, study: Study, offering: Offering) -> None:
        actions = ACTIONS[offering]
        if study.status not in actions:
            raise Busy(f"Prolific is still working on the study, whose status is {study.status}.")
        if not (action := actions[study.status]):
            return
        try:
            moved = self._api.write(f"/studies/{study.id}/transition/", Study, {"action": action})
        except Declined:
            # It may have filled up, or been moved by someone else, since it was read.
            moved = self._study(study.id)
            if moved.status == study.status:
                raise
            if actions.get(moved.status, action):
                raise Busy(f"The study's status on Prolific has just become {moved.status}.") from None
        if actions.get(moved.status, action):
            raise Unclear(f"Prolific has not yet confirmed that the study is {offering}.")

    def report(self, listing: str) -> Report:
        counts = self._counts(listing)
        working = sum(count for name, count in counts.items() if _status(name) is Status.WORKING)
        listed = self._api.read_all("/submissions/", ListedSubmission, study=listing, ordering="started_at")
        submissions = [Submission(one.id, one.participant_id, _status(one.status)) for one in listed]
        if sum(one.status is not Status.WORKING for one in submissions) < sum(counts.values()) - working:
            raise Busy("Prolific listed fewer submissions than it counted.")
        return Report(submissions, working)

    def _submission(self, assignment: str) -> SubmissionDetail:
        return self._api.read(f"/submissions/{checked_id(assignment)}/", SubmissionDetail)

    def approve(self, assignment: str, *, override: bool = False) -> Status:
        status = self._decide(assignment, {"action": "APPROVE"})
        if override and status is Status.REJECTED:
            raise Refused("A rejection can be undone only on Prolific's website.")
        return status

    def reject(self, assignment: str, reason: str) -> Status:
        if len(reason.strip()) < self.shortest_rejection:
            raise Refused(f"Prolific needs a reason of at least {self.shortest_rejection} characters.")
        return self._decide(
            assignment, {"action": "REJECT", "message": reason, "rejection_category": "OTHER"}
        )

    def _decide(self, assignment: str, decision: dict[str, str]) -> Status:
        """Only work that awaits review is decided: any other's place may have gone to someone else."""
        status = _status(self._submission(assignment).status)
        if status is not Status.SUBMITTED:
            return status
        try:
            decided = self._api.write(f"/submissions/{assignment}/transition/", SubmissionDetail, decision)
        except Declined:
            status = _status(self._submission(assignment).status)
            if status is Status.SUBMITTED:
                raise
            return status
        status = _status(decided.status)
        if status in (Status.WORKING, Status.SUBMITTED):
            raise Unclear("Prolific took the decision, but does not show it yet.")
        return status

    def prepare_bonus(self, payment: Payment) -> Ticket:
        if payment.amount < 1:
            raise Refused("A bonus must be more than nothing.")
        # Unlike every other amount, this one is in dollars or pounds.
        amount = Decimal(payment.amount).scaleb(-2)
        asked = {"study_id": payment.listing, "csv_bonuses": f"{checked_id(payment.assignment)},{amount}"}
        bonus = self._api.write("/submissions/bonus-payments/", Bonus, asked)
        if bonus.amount != payment.amount or bonus.total_amount < payment.amount:
            raise Refused(f"Prolific did not confirm the bonus as {amount}, so it was not sent.")
        return Ticket(bonus.id, math.ceil(bonus.total_amount))

    def send_bonus(self, payment: Payment, ticket: Ticket) -> None:
        self._api.write(f"/bulk-bonus-payments/{checked_id(ticket.id)}/pay/", bytes)

    def count_bonuses(self, payment: Payment) -> int:
        """Prolific records only amounts, and minutes late: a count of 0 never proves that none was sent."""
        paid = self._submission(payment.assignment).bonus_payments or []
        return paid.count(Decimal(payment.amount))

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        return [PaidBonus(int(amount), "") for amount in self._submission(assignment).bonus_payments or []]
