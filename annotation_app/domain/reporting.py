"""The words in which pages and commands show a question's coefficients."""

from collections.abc import Mapping
from typing import Any

from agreement.summary import FEW_ITEMS
from proxy_tasks.analysis import counted
from proxy_tasks.answers import SOURCES

NAMES = {
    "alpha": "Krippendorff's α",
    "fleiss_kappa": "Fleiss' κ",
    "cohen_kappa": "Cohen's κ",
    "weighted_kappa": "Cohen's κ, weighted",
    "bounds_kappa": "κ on bounds, log scale",
    "bounds_kappa_linear": "κ on bounds, linear scale",
    "gwet_ac1": "Gwet's AC1",
    "observed": "Observed agreement",
}
# Krippendorff 2004.
RELIABLE, TENTATIVE = 0.8, 0.667


def coefficients(question: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [(title, question[key]) for key, title in NAMES.items() if key in question]


def tally(sources: Mapping[str, int]) -> str:
    return ", ".join(f"{sources[name]:,} {name}" for name in reversed(SOURCES) if sources.get(name)) or "none"


def advice(question: Mapping[str, Any]) -> str:
    """What α means for the work. It goes by the interval, which a few items make too narrow."""
    alpha = question["alpha"]
    if question["shared_items"] < FEW_ITEMS:
        return f"It is too early to be sure, with {counted(question['shared_items'], 'item')} compared."
    if alpha["low"] >= RELIABLE:
        return "People agree well enough to rely on these answers."
    if alpha["low"] >= TENTATIVE:
        if alpha["value"] >= RELIABLE:
            return "People probably agree well enough to rely on these answers."
        return "People agree well enough for tentative conclusions."
    if has_low_agreement(question):
        return (
            "One answer is not enough to go by here. Clearer instructions or more answers an item would help."
        )
    return "It is borderline: people may or may not agree well enough to draw conclusions."


def first_answers_note(report: Mapping[str, Any]) -> str:
    if not (adaptive := report.get("adaptive")):
        return ""
    least = counted(adaptive["least"], "answer")
    return f"Agreement is computed on each item's first {least}, since only items in doubt get more."


def has_low_agreement(question: Mapping[str, Any]) -> bool:
    alpha = question["alpha"]
    return question["shared_items"] >= FEW_ITEMS and alpha["value"] is not None and alpha["high"] < TENTATIVE
