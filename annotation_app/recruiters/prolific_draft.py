"""A batch's terms as a Prolific study: its options, screeners, codes and description."""

import difflib
import html
import math
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from annotation_app.recruiters.base import Options, Refused, Terms
from annotation_app.recruiters.prolific_api import Api
from proxy_tasks.errors import InputError

# In the order of an Arrival's fields. Prolific's session is a submission.
PARAMETERS = ("STUDY_ID", "SESSION_ID", "PROLIFIC_PID")
DEVICES = ("desktop", "tablet", "mobile")
RETURN_REASON = "No work was done in this submission. Please return it, which does not count against you."


class ProlificOptions(Options, kw_only=True):
    submissions_each: Annotated[
        int,
        Meta(
            ge=0,
            le=10_000,
            title="Assignments that one person may take",
            description="0 sets no limit. Nobody is given the same item twice.",
        ),
    ] = 1
    countries: Annotated[
        list[str],
        Meta(
            title="Countries of residence",
            description="One on each line, as Prolific names them, such as United Kingdom. Empty allows all.",
        ),
    ] = []
    first_languages: Annotated[
        list[str],
        Meta(title="First languages", description="One on each line, such as English. Empty allows all."),
    ] = []
    least_approval_rate: Annotated[
        int, Meta(ge=0, le=100, title="Least approval rate", description="In percent. 0 allows everyone.")
    ] = 0
    desktop: Annotated[bool, Meta(title="Allow computers")] = True
    tablet: Annotated[bool, Meta(title="Allow tablets")] = True
    mobile: Annotated[bool, Meta(title="Allow phones")] = True

    @property
    def devices(self) -> list[str]:
        return [device for device in DEVICES if getattr(self, device)]


class Filter(msgspec.Struct):
    filter_id: str = ""
    choices: dict[str, Any] | None = None


class Filters(msgspec.Struct):
    results: list[Filter]


def check_terms(terms: Terms) -> None:
    if not terms.title.strip() or not terms.description.strip():
        raise InputError("Prolific needs a title and a description.")
    if terms.reward < 1 or terms.minutes < 1:
        raise InputError("Prolific needs a reward, and an expected time of a minute or more.")
    least = math.ceil(2 + 2 * terms.minutes + 2 * math.sqrt(terms.minutes))
    if terms.minutes_allowed < least:
        raise InputError(f"For a {terms.minutes}-minute assignment, allow at least {least} minutes.")
    if terms.completion_code == terms.return_code:
        raise InputError("The completion code and the return code must differ.")
    # Prolific would take an empty list for all devices.
    if not terms.options.devices:
        raise InputError("Allow at least one kind of device.")


def _choice_ids(screener: str, names: list[str], offered: list[Filter]) -> list[str]:
    choices = next((one.choices for one in offered if one.filter_id == screener), None)
    if not choices:
        raise Refused(f"Prolific does not offer the screener {screener} to this account.")
    labels = {str(label).strip().casefold(): (choice, label) for choice, label in choices.items()}
    chosen = []
    for name in names:
        folded = name.strip().casefold()
        if folded not in labels:
            close = difflib.get_close_matches(folded, labels, n=1)
            advice = f"Did you mean “{labels[close[0]][1]}”?" if close else "Write its full English name."
            raise Refused(f"Prolific's screener {screener} has no choice “{name}”. {advice}")
        chosen.append(labels[folded][0])
    return list(dict.fromkeys(chosen))


def screeners(api: Api, options: ProlificOptions) -> list[dict[str, Any]]:
    named = {"current-country-of-residence": options.countries, "first-language": options.first_languages}
    offered = api.read("/filters/", Filters).results if any(named.values()) else []
    filters: list[dict[str, Any]] = [
        {"filter_id": screener, "selected_values": _choice_ids(screener, names, offered)}
        for screener, names in named.items()
        if names
    ]
    if least := options.least_approval_rate:
        filters.append({"filter_id": "approval_rate", "selected_range": {"lower": least, "upper": 100}})
    return filters


def draft(api: Api, terms: Terms, reference: str, places: int) -> dict[str, Any]:
    # Prolific fills the placeholders in only if they are not URL-encoded.
    query = "&".join(name + "={{%" + name + "%}}" for name in PARAMETERS)
    lines = filter(None, map(str.strip, terms.description.splitlines()))
    return {
        "project": api.project,
        "name": terms.title,
        "internal_name": reference,
        "description": "".join(f"<p>{html.escape(line, quote=False)}</p>" for line in lines),
        "external_study_url": f"{terms.entry_url}?{query}",
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": terms.minutes,
        "maximum_allowed_time": terms.minutes_allowed,
        "reward": terms.reward,
        "completion_codes": [
            {
                "code": terms.completion_code,
                "code_type": "COMPLETED",
                "actions": [{"action": "MANUALLY_REVIEW"}],
            },
            {
                "code": terms.return_code,
                "code_type": "OTHER",
                "actions": [{"action": "REQUEST_RETURN", "return_reason": RETURN_REASON}],
            },
        ],
        "device_compatibility": terms.options.devices,
        "filters": screeners(api, terms.options),
        "submissions_config": {"max_submissions_per_participant": terms.options.submissions_each or -1},
        "study_labels": ["annotation"],
    }
