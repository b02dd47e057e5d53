"""What a marketplace has on record for a batch, whoever put it there. These calls only read."""

import re
from collections.abc import Collection
from datetime import timedelta
from typing import ClassVar, NamedTuple
from urllib.parse import urlsplit

from annotation_app.recruiters.base import Marketplace, Recruiter, Terms
from annotation_app.recruiters.mturk import MTurk
from annotation_app.recruiters.mturk.wire import RequestRefused
from annotation_app.recruiters.prolific import ListedStudy, Prolific, Study
from annotation_app.recruiters.prolific_api import checked_id

OURS = "sluice-"
"""How the reference of every listing starts."""


class Listed(NamedTuple):
    id: str
    reference: str
    places: int


class PaidBonus(NamedTuple):
    amount: int
    reference: str
    """Empty where the record does not say."""


class Records:
    names_bonuses: ClassVar[bool]
    """Whether a bonus that Sluice sent is on record with its reference."""
    delay: ClassVar[timedelta]
    """How long a payment may take to show."""

    def __init__(self, market: Marketplace) -> None:
        raise NotImplementedError

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        """Those that lead to this batch, oldest first. References `of_others` need no second look."""
        raise NotImplementedError

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        raise NotImplementedError


class MTurkRecords(Records):
    names_bonuses, delay = True, timedelta(minutes=1)

    def __init__(self, market: MTurk) -> None:
        self._wire = market._wire

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        hits = [
            hit
            for hit in self._wire.read_all("list_hits", "HITs")
            if hit.get("RequesterAnnotation", "").startswith(OURS) and _leads_to(terms, hit["Question"])
        ]
        hits.sort(key=lambda hit: hit["CreationTime"])
        return [Listed(hit["HITId"], hit["RequesterAnnotation"], hit["MaxAssignments"]) for hit in hits]

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        try:
            paid = list(self._wire.read_all("list_bonus_payments", "BonusPayments", AssignmentId=assignment))
        except RequestRefused as refusal:
            if refusal.wrong_state:
                return []
            raise
        marks = [re.search(r" \[([A-Za-z0-9-]{1,40})\]$", one.get("Reason", "")) for one in paid]
        return [
            PaidBonus(round(100 * float(one["BonusAmount"])), mark[1] if mark else "")
            for one, mark in zip(paid, marks, strict=True)
            if one["WorkerId"] == worker
        ]


class AddressedStudy(Study):
    external_study_url: str = ""


class ProlificRecords(Records):
    names_bonuses, delay = False, timedelta(minutes=30)

    def __init__(self, market: Prolific) -> None:
        self._api, self._submission = market._api, market._submission

    def listings(self, terms: Terms, of_others: Collection[str]) -> list[Listed]:
        path, found = f"/projects/{self._api.project}/studies/", []
        for one in reversed(self._api.read_all(path, ListedStudy, ordering="-date_created")):
            if (reference := one.internal_name or "").startswith(OURS) and reference not in of_others:
                study = self._api.read(f"/studies/{checked_id(one.id)}/", AddressedStudy)
                if _leads_to(terms, study.external_study_url):
                    found.append(Listed(study.id, reference, int(study.total_available_places)))
        return found

    def bonuses(self, assignment: str, worker: str) -> list[PaidBonus]:
        return [PaidBonus(int(amount), "") for amount in self._submission(assignment).bonus_payments or []]


def kind_for(market: type[Recruiter]) -> type[Records]:
    kinds = {MTurk: MTurkRecords, Prolific: ProlificRecords}
    return next(records for kind, records in kinds.items() if issubclass(market, kind))


def _leads_to(terms: Terms, text: str) -> bool:
    """By the path, which holds the batch's key: the site may have moved."""
    return urlsplit(terms.entry_url).path in text
