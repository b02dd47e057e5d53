"""Values as Mechanical Turk's API writes them."""

import hashlib
import re
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

from annotation_app.recruiters.base import Payment, Refused, Status

QUESTION_SCHEMA = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"
)
LONGEST_REASON = 1024


def dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def cents(amount: str) -> int:
    return int(Decimal(amount) * 100)


def token(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def status(assignment: dict[str, Any]) -> Status:
    return Status(assignment["AssignmentStatus"].lower())


def mark(payment: Payment) -> str:
    """A bonus's record holds no token, so its reason carries the reference."""
    return f" [{payment.reference}]"


def marked_reference(reason: str) -> str:
    """Empty for a bonus that Sluice did not send."""
    found = re.search(r" \[([A-Za-z0-9-]{1,40})\]$", reason)
    return found[1] if found else ""


def reason(text: str, ending: str = "") -> str:
    """On one line, since control characters are refused."""
    line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
    if not 1 <= len(line) <= LONGEST_REASON - len(ending):
        raise Refused(f"Give the worker a reason of 1 to {LONGEST_REASON - len(ending):,} characters.")
    return line + ending


def external_question(url: str) -> str:
    question = ElementTree.Element("ExternalQuestion", xmlns=QUESTION_SCHEMA)
    ElementTree.SubElement(question, "ExternalURL").text = url
    ElementTree.SubElement(question, "FrameHeight").text = "0"  # As tall as the window.
    return ElementTree.tostring(question, encoding="unicode")
