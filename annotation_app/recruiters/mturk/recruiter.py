"""All of Mechanical Turk that needs no call: its settings, its terms, and how workers arrive and leave."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from annotation_app.recruiters.base import Arrival, Recruiter, Terms
from annotation_app.recruiters.mturk.options import LIVE_MASTERS, SANDBOX_MASTERS, MTurkOptions
from annotation_app.recruiters.mturk.wire import is_loopback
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
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
ID_PATTERNS = {"hitId": "[A-Z0-9]{1,64}", "assignmentId": "[A-Z0-9]{1,64}", "workerId": "A[A-Z0-9]{1,63}"}

LONGEST_TITLE, LONGEST_DESCRIPTION = 128, 2000
MOST_MINUTES = 365 * 24 * 60


class MTurkRecruiter(Recruiter):
    name = "mturk"
    title = "Mechanical Turk"
    summary = f"{CLOSURE}. This publishes HITs to a service with the same API, which an admin names."
    options_type = MTurkOptions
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

    def _setting(self, name: str) -> str:
        return self.environment.get(name, "").strip()

    def _how_to_start(self) -> str:
        return (
            f"{CLOSURE}, so there is no default endpoint. Set {self.endpoint_setting} to a service with "
            "the same API, or try the sandbox."
        )

    def _credentials(self) -> tuple[str, ...]:
        return tuple(map(self._setting, ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")))

    def _requirements(self, terms: Terms) -> list[dict[str, Any]]:
        options: MTurkOptions = terms.options
        return options.requirements(LIVE_MASTERS if self.endpoint == LIVE else SANDBOX_MASTERS)
