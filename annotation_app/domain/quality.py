"""Figures on each annotator, the signs that call for a look, and what a lead can do about them."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from agreement import Ratings, aggregate, conduct, paces
from annotation_app.domain import audit, guides, people, slots, standing
from annotation_app.domain.database import by_id, published
from annotation_app.models import Annotator, Results, Study, User
from proxy_tasks.answers import Answers
from proxy_tasks.task import Task

Figures = dict[str, Any]
SIGNS = {
    "straight-lining": "Gives nearly always the same answer, where others do not.",
    "disagrees": "Agrees with others far less than most people do.",
    "hasty": "Answers over three times as fast as most people, or too fast to read.",
    "clockwork": "Takes almost exactly the same time over each item, as a script would.",
}
ORDERS = {"answers": -1, "agreement": 1, "reliability": 1, "seconds": 1}
ENOUGH_ANSWERS = 15
FASTEST_READING_SECONDS = 0.5


def measure(
    task: Task, ratings: Mapping[str, Ratings], answers: Answers, seconds: NDArray[np.float64]
) -> dict[str, Figures]:
    """Each annotator's figures, by id. Agreement and reliability are means over the questions."""
    everyone, given = np.unique(answers.annotators, return_counts=True)
    compared, agreeing, by_chance, judged, reliable = np.zeros((5, len(everyone)))
    habitual = np.zeros(len(everyone), bool)
    for question in task.questions():
        if not len(rated := ratings[question.name]):
            continue
        at, found = np.searchsorted(everyone, rated.annotators), conduct(rated)
        compared[at] += found.compared
        agreeing[at] += found.compared * found.agreement
        by_chance[at] += found.compared * found.chance
        habitual[at] |= (
            (found.compared >= ENOUGH_ANSWERS) & (found.habit >= 0.9) & (found.habit - found.crowd >= 0.35)
        )
        if question.is_one_label:
            judged[at] += found.compared
            reliable[at] += found.compared * aggregate(rated, "one-coin").reliability
    kappa = (agreeing - by_chance) / np.maximum(compared - by_chance, 1e-9)
    known = (compared >= ENOUGH_ANSWERS) & (given >= ENOUGH_ANSWERS)
    usual_kappa = float(np.median(kappa[known])) if known.sum() >= 3 else 0
    timed = paces(answers.annotators, seconds)
    usual_seconds = median(pace for _, pace, _ in timed.values()) if len(timed) >= 3 else 0
    figures = {}
    for n, person in enumerate(everyone.tolist()):
        count, pace, spread = timed.get(person, (0, 0, 0))
        shown = {
            "straight-lining": habitual[n],
            "disagrees": known[n] and usual_kappa >= 0.3 and kappa[n] < usual_kappa / 3,
            "hasty": count >= ENOUGH_ANSWERS and pace < max(usual_seconds / 3, FASTEST_READING_SECONDS),
            "clockwork": count >= ENOUGH_ANSWERS and spread < 0.03 * pace,
        }
        figures[str(person)] = {
            "answers": int(given[n]),
            "agreement": round(agreeing[n] / compared[n], 4) if compared[n] else None,
            "reliability": round(reliable[n] / judged[n], 4) if judged[n] else None,
            "seconds": round(pace, 2) if count else None,
            "signs": [sign for sign, is_shown in shown.items() if is_shown],
        }
    return figures


def latest(study: Study) -> dict[int, Figures]:
    stored = Results.objects.filter(study=study).values_list("details__annotators", flat=True).first()
    return {int(person): figures for person, figures in (stored or {}).items()}


class Record(NamedTuple):
    annotator: Annotator
    figures: Figures
    checks: tuple[int, int] | None
    """Passed and answered."""
    link: str


def ranked(study: Study, figures: Mapping[int, Figures], order: str) -> list[int]:
    """Everyone's id: by a figure, lowest first, or else those who need a look and then those with links."""
    everyone = published(Annotator, study.id).order_by(F("invited").desc(nulls_last=True), "id")

    def place(person: int) -> Any:
        theirs = figures.get(person, {})
        if order in ORDERS:
            return theirs.get(order) is None, ORDERS[order] * (theirs.get(order) or 0)
        return not theirs.get("signs")

    return sorted(everyone.values_list("id", flat=True), key=place)


def records(study: Study, ids: Sequence[int], figures: Mapping[int, Figures]) -> list[Record]:
    found, checks = by_id(Annotator, study.id, ids).in_bulk(), guides.check_scores(study.id, ids)
    return [
        Record(
            one,
            figures.get(one.id, {}),
            checks.get(one.id),
            people.link(one) if one.nonce and one.invited else "",
        )
        for one in map(found.__getitem__, ids)
    ]


def set_excluded(by: User | None, annotator: Annotator, excluded: bool) -> None:
    """Set someone's answers aside and reopen their items, or undo that. What they are owed is untouched."""
    with slots.locked(annotator.study_id, changes=True) as queue:
        if Annotator.objects.filter(id=annotator.id, excluded=not excluded).update(excluded=excluded):
            queue.release(annotator.lease_set.all())
            standing.review(queue, annotator.answer_set.all())
            audit.record(by, annotator.study, "excluded" if excluded else "included", annotator.pseudonym)
    annotator.excluded = excluded


def let_continue(by: User | None, annotator: Annotator) -> None:
    """Overrule the entry test or the checks for one person."""
    with slots.locked(annotator.study_id):
        if Annotator.objects.filter(id=annotator.id, stopped__in=guides.FAILURES).update(
            stopped="", trusted=True
        ):
            audit.record(by, annotator.study, "let continue", annotator.pseudonym)
