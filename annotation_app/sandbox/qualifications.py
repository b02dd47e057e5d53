"""Amazon's system qualifications, which are the only ones that the sandbox knows."""

import operator
from collections.abc import Callable
from typing import Any

from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.state import Worker

MASTERS, LOCALE = "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6", "00000000000000000071"
# What each is called, and a worker's value for it: None if they lack it.
SYSTEM: dict[str, tuple[str, Callable[[Worker], Any]]] = {
    "000000000000000000L0": ("approval rate", lambda w: w.approval_rate if w.approved >= 100 else 100),
    "00000000000000000040": ("approved HITs", lambda w: w.approved),
    "00000000000000000060": ("adult content", lambda w: int(w.adult_content)),
    LOCALE: ("country", lambda w: w.country),
    MASTERS: ("Masters", lambda w: 1 if w.masters else None),
}
ORDERINGS = {
    "LessThan": operator.lt,
    "LessThanOrEqualTo": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqualTo": operator.ge,
}


def check(requirements: list[dict[str, Any]]) -> None:
    if len(requirements) > 10:
        raise Refusal("A HIT has at most 10 qualification requirements.")
    for requirement in requirements:
        qualification, comparator = requirement["QualificationTypeId"], requirement["Comparator"]
        if qualification not in SYSTEM:
            raise Refusal(
                f"QualificationType {qualification} does not exist.", "QualificationTypeDoesNotExist"
            )
        if "ActionsGuarded" in requirement and "RequiredToPreview" in requirement:
            raise Refusal("ActionsGuarded cannot be combined with RequiredToPreview.")
        by_locale = qualification == LOCALE
        if "Exist" in comparator:
            least = most = 0
        else:
            least, most = 1, (30 if by_locale else 15) if comparator in ("In", "NotIn") else 1
        if (
            requirement.get("IntegerValues" if by_locale else "LocaleValues")
            or (by_locale and comparator in ORDERINGS)
            or not least <= len(_values(requirement)) <= most
        ):
            raise Refusal(f"The values for {qualification} do not suit the comparator {comparator}.")


def unmet(requirements: list[dict[str, Any]], worker: Worker) -> list[str]:
    return [SYSTEM[one["QualificationTypeId"]][0] for one in requirements if not _meets(one, worker)]


def guarding_preview(requirements: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        one
        for one in requirements
        if one.get("RequiredToPreview") or "Preview" in one.get("ActionsGuarded", "")
    ]


def needs_masters(requirements: list[dict[str, Any]]) -> bool:
    return any(one["QualificationTypeId"] == MASTERS for one in requirements)


def _values(requirement: dict[str, Any]) -> list[Any]:
    countries = [locale["Country"] for locale in requirement.get("LocaleValues", [])]
    return countries or requirement.get("IntegerValues", [])


def _meets(requirement: dict[str, Any], worker: Worker) -> bool:
    value, comparator = SYSTEM[requirement["QualificationTypeId"]][1](worker), requirement["Comparator"]
    if value is None or "Exist" in comparator:
        return (value is None) == (comparator == "DoesNotExist")
    if comparator in ORDERINGS:
        return bool(ORDERINGS[comparator](value, _values(requirement)[0]))
    return (value in _values(requirement)) != comparator.startswith("Not")
