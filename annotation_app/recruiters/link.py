"""A link with a completion code, for CloudResearch Connect, SONA and volunteers. Sluice pays nobody here."""

import re
import secrets
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import quote

from msgspec import Meta

from annotation_app.recruiters.base import Arrival, Options, Recruiter, Terms
from proxy_tasks.errors import InputError

SLOT = "{id}"
# It leaves out the brackets and percent signs of an unfilled placeholder, which all visitors would share.
VISITOR_ID = re.compile(r"\w[\w.@+:=-]{0,63}")
HTTPS_ADDRESS = re.compile(r"https://[A-Za-z0-9.-]+(:\d{1,5})?([/?#]\S*)?")


class LinkOptions(Options, kw_only=True):
    id_parameter: Annotated[
        str,
        Meta(
            max_length=64,
            pattern=r"^[A-Za-z0-9_.\-]*\Z",
            title="Parameter that holds the participant's id",
            description="participantId for CloudResearch Connect. For SONA, the name that you put before "
            "=%SURVEY_CODE% in the study's address. Leave it empty for volunteers, who each get a random id.",
        ),
    ] = ""
    code: Annotated[
        str,
        Meta(
            max_length=100,
            title="Completion code",
            description="Shown to those who finish. Leave it empty, and Sluice makes one.",
        ),
    ] = ""
    redirect: Annotated[
        str,
        Meta(
            max_length=2000,
            title="Completion address",
            description="In place of a code: the https address that those who finish are sent to. "
            f"Write {SLOT} where the participant's id belongs.",
        ),
    ] = ""


class Link(Recruiter):
    name = "link"
    title = "A link"
    summary = "For CloudResearch Connect, SONA or volunteers. Any pay or credit is given outside Sluice."
    options_type = LinkOptions

    def check(self, terms: Terms) -> None:
        options: LinkOptions = terms.options
        redirect = options.redirect
        if not redirect:
            return
        if options.code:
            raise InputError("Give a completion code or a completion address, not both.")
        if not HTTPS_ADDRESS.fullmatch(redirect):
            raise InputError("The completion address must be https:// and a fixed host, with no spaces.")
        if re.search("[{}]", redirect.replace(SLOT, "")):
            raise InputError(f"The only slot that a completion address can have is {SLOT}.")
        if "survey_code=" in redirect and f"survey_code={SLOT}" not in redirect:
            raise InputError(f"SONA gives no credit unless the completion address has survey_code={SLOT}.")
        if SLOT in redirect and not options.id_parameter:
            raise InputError(f"The completion address has {SLOT}, so name the parameter that holds the id.")

    def arrival(self, terms: Terms, query: Mapping[str, str]) -> Arrival:
        parameter = terms.options.id_parameter
        visitor = query.get(parameter, "").strip() if parameter else secrets.token_hex(12)
        if not VISITOR_ID.fullmatch(visitor):
            raise InputError(
                f"This address lacks a valid participant id ({parameter}), so your work could not be "
                "credited. Please open the study again from the site that sent you here."
            )
        return Arrival("", visitor, visitor)

    def hand_off(self, terms: Terms, arrival: Arrival, *, worked: bool) -> dict[str, Any]:
        options: LinkOptions = terms.options
        if not worked:
            return {"advice": "If another site sent you here, please return or cancel the study there."}
        if options.redirect:
            return {
                "advice": "Your answers are saved. Follow the link to have your work credited.",
                "url": options.redirect.replace(SLOT, quote(arrival.worker, safe="")),
            }
        return {
            "advice": "Your answers are saved. If you were asked for a completion code, this is it.",
            "code": options.code or terms.completion_code,
        }
