"""A batch's settings on Mechanical Turk, and the system qualifications that they stand for."""

import re
from typing import Annotated, Any

from msgspec import Meta

from annotation_app.recruiters.base import Options
from proxy_tasks.errors import InputError

APPROVAL_RATE = "000000000000000000L0"
APPROVED_COUNT = "00000000000000000040"
ADULT_CONTENT = "00000000000000000060"
LOCALE = "00000000000000000071"
LIVE_MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH"
SANDBOX_MASTERS = "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"

# Someone with fewer assignments than this counts as 100% approved.
RATED_FROM = 100
MOST_COUNTRIES = 30


class MTurkOptions(Options, kw_only=True):
    least_approval_rate: Annotated[
        int, Meta(ge=0, le=100, title="Least approval rate", description="In percent. 0 admits everyone.")
    ] = 95
    least_approved: Annotated[
        int,
        Meta(
            ge=0,
            le=1_000_000,
            title="Least number of approved HITs",
            description=f"With an approval rate it must be {RATED_FROM} or more.",
        ),
    ] = RATED_FROM
    countries: Annotated[
        str,
        Meta(title="Countries", description="Two-letter codes, such as US, CA, GB. Leave it empty for all."),
    ] = ""
    masters: Annotated[bool, Meta(title="Masters only", description="Adds 5% of the reward to the fee.")] = (
        False
    )
    adult_content: Annotated[
        bool, Meta(title="May contain adult content", description="Only workers who agreed to that see it.")
    ] = False
    keywords: Annotated[
        str, Meta(max_length=1000, title="Keywords", description="What workers can search for.")
    ] = "language, annotation"
    days_to_decide: Annotated[
        int,
        Meta(
            ge=1,
            le=30,
            title="Days to decide",
            description="After that, Mechanical Turk approves and pays submitted work by itself.",
        ),
    ] = 7

    def requirements(self, masters_id: str) -> list[dict[str, Any]]:
        if self.least_approval_rate and self.least_approved < RATED_FROM:
            raise InputError(
                f"Workers with under {RATED_FROM} HITs count as 100% approved. Ask for at least "
                f"{RATED_FROM} approved HITs, or set the approval rate to 0."
            )
        locales = [{"Country": code} for code in self._country_codes()]
        at_least = "GreaterThanOrEqualTo"
        possible: list[tuple[object, str, str, dict[str, Any]]] = [
            (
                self.least_approval_rate,
                APPROVAL_RATE,
                at_least,
                {"IntegerValues": [self.least_approval_rate]},
            ),
            (self.least_approved, APPROVED_COUNT, at_least, {"IntegerValues": [self.least_approved]}),
            (locales, LOCALE, "In", {"LocaleValues": locales}),
            (self.masters, masters_id, "Exists", {}),
            (
                self.adult_content,
                ADULT_CONTENT,
                "EqualTo",
                {"IntegerValues": [1], "ActionsGuarded": "PreviewAndAccept"},
            ),
        ]
        return [
            {"QualificationTypeId": qualification, "Comparator": comparator, **values}
            for wanted, qualification, comparator, values in possible
            if wanted
        ]

    def _country_codes(self) -> list[str]:
        codes = list(dict.fromkeys(re.findall(r"[^\s,;]+", self.countries.upper())))
        for code in codes:
            if code == "UK":
                raise InputError("The United Kingdom's country code is GB.")
            if not re.fullmatch("[A-Z]{2}", code):
                raise InputError(f"“{code}” is not a two-letter country code, such as US or GB.")
        if len(codes) > MOST_COUNTRIES:
            raise InputError(f"Mechanical Turk takes at most {MOST_COUNTRIES} countries.")
        return codes
