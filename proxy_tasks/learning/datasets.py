"""From a study's items and gold to a sample with its splits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from proxy_tasks.errors import InputError
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import NO_LABEL, Cells, Sample, Target, objects
from proxy_tasks.learning.splits import SPLITS, document_column, group_name
from proxy_tasks.learning.trial import TOO_FEW, Round, Trial, cross_validation

FEWEST_ITEMS = 5
"""A target with less gold than this is left out."""
_SPLITS = {
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class Example(NamedTuple):
    cells: Cells
    gold: Mapping[str, Any]
    """By target. A label or score that is missing or None is not known."""


def has_gold(targets: Iterable[Target], gold: Mapping[str, Any]) -> bool:
    return any(_usable(target, gold) is not None for target in targets)


def document_numbers(items: Sequence[Cells]) -> np.ndarray:
    column = document_column(dict.fromkeys(column for cells in items for column in cells))
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(group_name(cells, column), len(numbers)) for cells in items], np.intp)


def unlabelled_sample(
    model: Model, targets: Sequence[Target], items: Sequence[Cells], resources: Resources
) -> Sample:
    targets = [
        one._replace(labels=[*one.labels, *sorted({*model.further_labels(one, items)} - {*one.labels})])
        for one in targets
    ]
    return Sample(targets, objects(items), document_numbers(items), model.features(items, resources), {})


def prepare(
    model: Model, targets: Sequence[Target], examples: Sequence[Example], resources: Resources
) -> Trial:
    """One round if there is a test split, and otherwise cross-validation."""
    columns = {target.name: [_usable(target, one.gold) for one in examples] for target in targets}
    targets = [
        target if target.is_score else target._replace(labels=_labels(target, columns[target.name]))
        for target in targets
        if sum(value is not None for value in columns[target.name]) >= FEWEST_ITEMS
    ]
    if not targets:
        raise InputError(
            f"A model needs at least {FEWEST_ITEMS} items with gold. Collect more answers first."
        )
    labelled = [one for one in examples if has_gold(targets, one.gold)]
    kept = examples if model.reads_documents else labelled
    splits = np.array([split_of(one.cells) for one in kept])
    with_gold = {split_of(one.cells) for one in labelled}
    if "test" in with_gold and "train" not in with_gold:
        raise InputError("Some items of the test split have gold, but none of the train split has.")
    sample = unlabelled_sample(model, targets, [one.cells for one in kept], resources)
    targets = sample.targets
    for target in targets:
        sample.gold[target.name] = _coded(target, [_usable(target, one.gold) for one in kept])
    if "test" in with_gold:
        rounds = [Round(*(np.flatnonzero((splits == s) & (s in with_gold)) for s in SPLITS))]
    else:
        rounds = cross_validation(sample.documents)
    learnable = [t for t in targets if all(t.known(sample.gold[t.name][one.train]).any() for one in rounds)]
    if not learnable:
        raise InputError(TOO_FEW)
    return Trial(replace(sample, targets=learnable), rounds)


def split_of(cells: Cells) -> str:
    """An item in no other split is there to be learned from."""
    return _SPLITS.get(str(cells.get("split")).strip().lower(), "train")


def _usable(target: Target, gold: Mapping[str, Any]) -> Any:
    value = gold.get(target.name)
    return None if value == "" or (target.labels and value not in target.labels) else value


def _labels(target: Target, values: Iterable[Any]) -> list[str]:
    found = set(values) - {None}
    return [label for label in target.labels if label in found] or sorted(found)


def _coded(target: Target, values: Sequence[Any]) -> np.ndarray:
    if target.is_score:
        return np.array(values, float)
    codes = {label: code for code, label in enumerate(target.labels)}
    return np.array([codes.get(value, NO_LABEL) for value in values], np.intp)
