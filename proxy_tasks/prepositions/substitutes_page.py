"""Distributions over substitutes: for each instance, and by gold supersense as in the talk."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from proxy_tasks import charts
from proxy_tasks.analysis import (
    Block,
    Chart,
    Controls,
    Finding,
    GoldRow,
    ItemText,
    Notice,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    paginate,
)
from proxy_tasks.prepositions.base_task import EXPERT
from proxy_tasks.prepositions.instances import preposition
from proxy_tasks.prepositions.substitutes import Distribution, distribution, mean_distributions

LABELS_DRAWN, SUBSTITUTES_LISTED = 12, 6
Instance = tuple[GoldRow, Distribution]


def substitutes_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    by_word = data.remember("instances", lambda: _instances(data))
    if not by_word:
        return
    yield _inference(data)
    word = choose(
        parameters, "preposition", "Preposition", sorted(by_word, key=lambda w: (-len(by_word[w]), w))
    )
    yield Controls([word])
    instances = by_word[word.value]
    known = [(row.cells[EXPERT], shares) for row, shares in instances if EXPERT in row.cells and shares]
    inferred = [
        (row.labels["supersense"], shares) for row, shares in instances if row.labels.get("supersense")
    ]
    for kind, labelled in (("gold", known), ("inferred", inferred)):
        if labelled:
            yield _chart(word.value, kind, labelled, half=bool(known and inferred))
    shown, links = paginate(parameters, len(instances))
    rows = [
        [
            ItemText(row.item),
            ", ".join(f"{w} {share:.0%}" for w, share in list(shares.items())[:SUBSTITUTES_LISTED])
            or "nothing fits",
            row.labels.get("supersense_likeliest"),
            Share(p) if (p := row.labels.get("supersense_probability")) else None,
            row.cells.get(EXPERT),
        ]
        for row, shares in instances[shown]
    ]
    columns = ["Instance", "Share of its substitutes", "Likeliest supersense", "Probability", "Gold"]
    yield Table(f"Instances of “{word.value}”", columns, rows, links=links)


def _instances(data: StudyData) -> dict[str, list[Instance]]:
    given = data.answers().values_by_item("substitutes")
    by_word: dict[str, list[Instance]] = {}
    for row in data.gold():
        if row.item in given:
            by_word.setdefault(preposition(row.cells), []).append((row, distribution(given[row.item])))
    return by_word


def _inference(data: StudyData) -> Block:
    found = data.report["inferred"].get("supersense")
    if not found:
        return Notice(
            "No supersense is inferred: that takes answered targets, and a reference study with gold."
        )
    labelled, targets = found["sources"]["aggregated"], sum(found["sources"].values())
    title = f"{labelled:,} of {counted(targets, 'answered target')} have an inferred supersense"
    if found["accuracy"] is None:
        return Finding(title, f"There is no cross-validated accuracy yet. {found['accuracy_reason']}")
    name = "Cross-validated accuracy" + " on simulated answers" * bool(data.report["simulated_answers"])
    remark = f"of the likeliest label, over {counted(found['known'], 'instance')} with a gold label"
    return Finding(title, figures=[(name, f"{found['accuracy']:.0%}", remark)])


def _chart(word: str, kind: str, labelled: list[tuple[str, Distribution]], *, half: bool) -> Chart:
    sizes = Counter(label for label, _ in labelled)
    means = dict(list(mean_distributions(labelled).items())[:LABELS_DRAWN])
    overall = mean_distributions(("", shares) for shares in means.values())[""]
    named = list(overall)[: len(charts.COLOURS) - 1]
    shares = np.array([[mean.get(substitute, 0) for substitute in named] for mean in means.values()])
    rest = np.maximum(1 - shares.sum(axis=1, keepdims=True), 0)
    groups = [f"{label} ({sizes[label]})" for label in means]
    figure = charts.stacked_shares(
        groups, [*named, "others"], np.hstack([shares, rest]), _colours(len(named))
    )
    leading = "; ".join(f"{label}: {next(iter(mean), 'nothing fits')}" for label, mean in means.items())
    description = (
        f"The mean distribution for each label, with its number of instances. Most often chosen: {leading}."
    )
    return Chart(f"Substitutes for “{word}” by {kind} supersense", figure, description, half=half)


def _colours(named: int) -> list[str]:
    return [*charts.COLOURS[:named], charts.COLOURS[-1]]
