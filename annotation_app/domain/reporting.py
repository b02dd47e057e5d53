"""The names under which pages and commands show a question's coefficients."""

from collections.abc import Mapping
from typing import Any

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


def coefficients(question: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [(title, question[key]) for key, title in NAMES.items() if key in question]


def tally(sources: Mapping[str, int]) -> str:
    return ", ".join(f"{sources[name]:,} {name}" for name in reversed(SOURCES) if sources.get(name)) or "none"
