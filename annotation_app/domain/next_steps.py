"""What in a study needs a lead's attention, the most pressing first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.urls import reverse

from annotation_app.domain import adjudication, proposals
from annotation_app.domain.batches import Outlook
from annotation_app.domain.reporting import has_low_agreement
from annotation_app.models import Study
from proxy_tasks.analysis import counted


class Step(NamedTuple):
    text: str
    action: str
    url: str


def of_study(study: Study, report: Mapping[str, Any] | None, batches: Sequence[Outlook]) -> Iterator[Step]:
    """`report` is the latest, if there is one, and `batches` is the study's `batches.outlook`."""

    def step(text: str, action: str, route: str, suffix: str = "") -> Step:
        return Step(text, action, reverse(route, args=[study.slug]) + suffix)

    for batch, _, waiting in batches:
        if batch.problem:
            yield Step(
                f"“{batch.title}” has a problem: {batch.problem}", "Open the batch", batch.get_absolute_url()
            )
        elif waiting:
            text = f"“{batch.title}” has {counted(waiting, 'thing')} waiting for you."
            yield Step(text, "Open the batch", batch.get_absolute_url())
    if proposals.waiting(study).exists():
        yield step("Candidate items are waiting for you.", "Review them", "review")
    elif not study.queue.item_count:
        yield step("This study has no items yet.", "Import items", "import")
    if not study.queue.item_count:
        return

    report = report or {}
    is_complete = report.get("revision") == study.queue.revision and not report["answers_wanted"]
    wants_people = study.state == Study.State.OPEN and not is_complete and not batches
    if wants_people and not study.annotator_set.exclude(nonce="").exists():
        yield step("Nobody has a link to this study yet.", "Invite annotators", "people")
        yield step("Or find and pay people on a marketplace.", "Publish a batch", "batches")
    if suspects := report.get("suspect_annotators"):
        text = f"The quality figures of {counted(suspects, 'annotator')} need a look."
        yield step(text, "See who", "people")
    if low := [name for name, found in report.get("questions", {}).items() if has_low_agreement(found)]:
        text = f"Agreement is low on {', '.join(low[:3])}{' and others' * bool(low[3:])}."
        yield step(text, "See where people differ", "agreement", f"?question={low[0]}")
    if skips := report.get("skips"):
        yield step(f"People have made {counted(skips, 'skip')}.", "See their reasons", "skipped")
    if undecided := adjudication.waiting(study):
        yield step(f"The adjudication queue holds {counted(undecided, 'item')}.", "Adjudicate", "adjudicate")
    if is_complete:
        if not study.releases.exists():
            yield step("Every item has its answers.", "Make a release", "releases")
        yield step("The labels so far can be downloaded at any time.", "Export the gold", "exports")
