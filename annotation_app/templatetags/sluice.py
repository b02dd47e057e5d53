"""Template filters."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from agreement import reading
from annotation_app.domain import wording
from annotation_app.domain.markdown import render
from annotation_app.domain.reporting import advice, coefficients, first_answers_note, tally
from annotation_app.views.navigation import navigation
from proxy_tasks.analysis import counted
from proxy_tasks.registry import task_types

register = template.Library()
register.filter(reading)
register.filter(coefficients)
register.filter(tally)
register.filter(advice)
register.filter(first_answers_note)
register.filter(counted)
register.filter("cell", wording.of_value)
register.simple_tag(navigation)
CONTEXT_CHARACTERS = 200
SECONDS_IN = {"month": 2_629_800, "day": 86_400, "hour": 3600, "minute": 60}


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(render(text))


@register.filter
def task_title(name: str) -> str:
    return task_types()[name].title if name in task_types() else name


@register.filter
def marked(shown: Mapping[str, Any]) -> SafeString:
    """An item's text around its highlights."""
    text, marks = shown["text"], [mark for mark in shown["marks"] if mark["role"] != "span"]
    edges = sorted({mark[side] for mark in marks for side in ("start", "end")})
    edges = edges or [0, CONTEXT_CHARACTERS // 2]
    first, last = max(0, edges[0] - CONTEXT_CHARACTERS), min(len(text), edges[-1] + CONTEXT_CHARACTERS)
    pieces: list[str] = ["…"] * (first > 0)
    for start, end in pairwise([first, *edges, last]):
        role = next((mark["role"] for mark in marks if mark["start"] <= start < end <= mark["end"]), None)
        pieces.append(
            format_html('<mark class="{}">{}</mark>', role, text[start:end]) if role else text[start:end]
        )
    return format_html_join("", "{}", zip(pieces + ["…"] * (last < len(text)), strict=True))


@register.filter
def percent(share: float | None) -> int:
    """Rounded down, so that 100 means finished."""
    return int(round(100 * (share or 0), 6))


@register.filter
def along_scale(value: float) -> str:
    """Where a coefficient lies on a line from 0 to 1."""
    return f"{100 * min(max(value, 0), 1):.1f}%"


@register.filter
def is_recent(moment: datetime) -> bool:
    return timezone.now() - moment < timedelta(minutes=10)


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if (timezone.now() - moment).total_seconds() < 60 else str(naturaltime(moment))


@register.filter
def duration(seconds: float) -> str:
    """Roughly, in the largest unit of which there are at least two."""
    unit = next((unit for unit, length in SECONDS_IN.items() if seconds >= 2 * length), "second")
    return counted(_rounded(seconds / SECONDS_IN.get(unit, 1)), unit)


@register.filter
def rate(an_hour: float) -> str:
    return f"{_rounded(an_hour):,} an hour" if an_hour >= 2 else f"{_rounded(24 * an_hour)} a day"


def _rounded(estimate: float) -> int:
    """To two figures, which also keeps a live page from changing at every look."""
    return max(1, round(float(f"{estimate:.2g}")))
