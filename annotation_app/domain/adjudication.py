"""Leads' decisions, and the queue of items that want one."""

from annotation_app.models import Results, Study
from proxy_tasks.answers import AGGREGATED, UNRESOLVED


def waiting(study: Study) -> int:
    """How many items the queue holds."""
    report = Results.objects.filter(study=study).values_list("report", flat=True).first() or {}
    counts = [question["sources"] for question in report.get("questions", {}).values()]
    return max((one.get(UNRESOLVED, 0) + one.get(AGGREGATED, 0) for one in counts), default=0)
