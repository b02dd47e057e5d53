"""Adaptive redundancy: giving further answers only to the items that `agreement.unsettled` doubts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement import Ratings, unsettled
from annotation_app.domain.background import Run
from annotation_app.domain.database import BATCH
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Lease, Study
from proxy_tasks.answers import Answers
from proxy_tasks.errors import InputError

Further = NDArray[np.int64]
"""For each answered item, by ascending id, how many answers it wants beyond the least."""


def _deciding(study: Study) -> list[str]:
    """The questions that the policy judges: those that everyone answers with one label."""
    questions = task_of(study).questions()
    return [q.name for q in questions if q.required and q.is_one_label]


def check_setting(study: Study) -> None:
    if study.most_answers is None:
        return
    if study.most_answers <= study.redundancy:
        raise InputError(
            f"The most answers for an item ({study.most_answers}) must be above the {study.redundancy} "
            "that each item gets. Leave it out to give all items the same number."
        )
    if not _deciding(study):
        raise InputError("Adaptive stopping needs a required question that is answered with one label.")


def reopen_unsettled(run: Run, study: Study, ratings: Mapping[str, Ratings], answers: Answers) -> Further:
    """Give each doubtful item one more slot, and take back those that are no longer needed."""
    groups, least = answers.by_item(), study.redundancy
    if not study.most_answers:
        return np.zeros(len(groups.items), np.int64)
    doubtful = np.zeros(len(groups.items), bool)
    for name in _deciding(study):
        doubted = ratings[name].items[unsettled(ratings[name], least, study.most_answers)]
        doubtful |= np.isin(groups.items, doubted)
    further = np.clip(groups.sizes + doubtful - least, 0, study.most_answers - least)
    wanted = dict(zip(groups.items[further > 0].tolist(), further[further > 0].tolist(), strict=True))
    stored = dict(
        Item.objects.filter(study=study, further_answers__gt=0).values_list("id", "further_answers")
    )
    changed = sorted(item for item in wanted.keys() | stored.keys() if wanted.get(item) != stored.get(item))
    for start in range(0, len(changed), BATCH):
        with run.writing() as queue:
            # Someone who is at work on an item keeps their slot.
            held = set(Lease.objects.filter(study=study, state="held").values_list("item_id", flat=True))
            items = [
                i
                for i in changed[start : start + BATCH]
                if i not in held or wanted.get(i, 0) > stored.get(i, 0)
            ]
            if items:
                sql = "UPDATE item SET further_answers = %s WHERE id = %s"
                queue.cursor.executemany(sql, [(wanted.get(item, 0), item) for item in items])
                queue.recount(items)
    return further


def savings(study: Study, given: NDArray[Any], wanted: NDArray[Any]) -> dict[str, int]:
    """What the settled items cost, against a fixed design of the most answers for each."""
    most, settled = study.most_answers or study.redundancy, given[given >= wanted]
    return {
        "least": study.redundancy,
        "most": most,
        "unsettled": int(((given >= study.redundancy) & (given < wanted)).sum()),
        "fixed": most * len(settled),
        "saved": int(np.maximum(most - settled, 0).sum()),
    }
