"""How far along a study is, and what to do next. It never waits for fresh results."""

from datetime import datetime
from typing import Any, NamedTuple

from annotation_app.domain import batches, next_steps, pace, results
from annotation_app.models import Results, Study


class Overview(NamedTuple):
    report: dict[str, Any] | None
    computed: datetime | None
    stale: bool
    """The study has changed since that report."""
    pace: pace.Pace | None
    batches: list[batches.Outlook]
    steps: list[next_steps.Step]


def of_study(study: Study) -> Overview:
    latest = Results.objects.defer("scores", "details").filter(study=study).first()
    report, outlook = results.report(study, latest) if latest else None, batches.outlook(study)
    return Overview(
        report=report,
        computed=latest.computed if latest else None,
        stale=not latest or latest.revision < study.queue.revision,
        pace=pace.of_study(study),
        batches=outlook,
        steps=list(next_steps.of_study(study, report, outlook)),
    )
