"""Distributions over substitutes: for each instance, and by gold supersense as in the talk."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proxy_tasks import charts
from proxy_tasks.analysis import (
    Block,
    Chart,
    Controls,
    Finding,
    ItemText,
    Notice,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    paginate,
)
from proxy_tasks.prepositions.base_task import KNOWN
from proxy_tasks.prepositions.hierarchy import short_name
from proxy_tasks.prepositions.instances import preposition
from proxy_tasks.prepositions.substitutes import Distribution, distribution, mean_distributions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABELS_DRAWN, SUBSTITUTES_LISTED = 12, 6


class Instance(NamedTuple):
    """Without its text, since the page remembers every instance of the study."""

    item: int
    shares: Distribution
    known: str | None
    inferred: str | None
    likeliest: str | None
    probability: float | None


class Means(NamedTuple):
    named: list[str]
    """The commonest substitutes: one list for both charts, so that each keeps its colour."""
    by_kind: Mapping[str, tuple[Mapping[str, Distribution], Counter[str]]]
    """For gold and for inferred labels, each one's mean distribution and number of instances."""


def substitutes_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    def by_word() -> dict[str, list[Instance]]:
        return data.remember("instances", lambda: _instances(data))

    sizes = data.remember("words", lambda: {word: len(found) for word, found in by_word().items()})
    if not sizes:
        return
    yield _inference(data)
    word = choose(parameters, "preposition", "Preposition", sorted(sizes, key=lambda w: (-sizes[w], w)))
    yield Controls([word])
    instances, means = data.remember(
        ("word", word.value), lambda: (found := by_word()[word.value], _means(found))
    )
    yield from _charts(word.value, means)
    shown, links = paginate(parameters, len(instances))
    rows = [
        [
            ItemText(one.item),
            _listed(one.shares),
            short_name(one.likeliest),
            Share(one.probability) if one.probability else None,
            short_name(one.known),
        ]
        for one in instances[shown]
    ]
    columns = ["Instance", "Its substitutes", "Likeliest supersense", "Probability", "Gold"]
    yield Table(f"Instances of “{word.value}”", columns, rows, links=links)


def _listed(shares: Distribution) -> str:
    entries = [f"{word} {share:.0%}" for word, share in list(shares.items())[:SUBSTITUTES_LISTED]]
    return ", ".join(entry.replace(" ", "\N{NO-BREAK SPACE}") for entry in entries) or "nothing fits"


def _instances(data: StudyData) -> dict[str, list[Instance]]:
    given = data.answers().values_by_item("substitutes")
    by_word: dict[str, list[Instance]] = {}
    for item, cells, labels in data.gold():
        if item in given:
            inferred = [labels.get(f"supersense{part}") for part in ("", "_likeliest", "_probability")]
            instance = Instance(item, distribution(given.pop(item)), cells.get(KNOWN), *inferred)
            by_word.setdefault(preposition(cells), []).append(instance)
    return by_word


def _inference(data: StudyData) -> Block:
    found = data.report["inferred"].get("supersense")
    if not found:
        return Notice(
            "No supersense is inferred: that takes answered targets, and a reference study with gold."
        )
    labelled, targets = found["sources"]["aggregated"], sum(found["sources"].values())
    title = f"{labelled:,} of {counted(targets, 'answered target')} have an inferred supersense"
    rest = "For the others, no label reaches the least probability in Settings. " * (labelled < targets)
    if found["accuracy"] is None:
        return Finding(title, f"{rest}There is no cross-validated accuracy yet. {found['accuracy_reason']}")
    name = "Cross-validated accuracy" + " on simulated answers" * bool(data.report["simulated_answers"])
    remark = f"of the likeliest label, over {counted(found['known'], 'instance')} with a gold label"
    return Finding(title, rest, [(name, f"{found['accuracy']:.0%}", remark)])


def _means(instances: list[Instance]) -> Means:
    known = [(one.known, one.shares) for one in instances]
    inferred = [(one.inferred, one.shares) for one in instances]
    by_kind = {}
    for kind, pairs in (("gold", known), ("inferred", inferred)):
        if labelled := [(short_name(label), shares) for label, shares in pairs if label and shares]:
            means = dict(list(mean_distributions(labelled).items())[:LABELS_DRAWN])
            by_kind[kind] = means, Counter(label for label, _ in labelled)
    commonest = mean_distributions(("", one.shares) for one in instances)[""]
    return Means(list(commonest)[: len(charts.COLOURS) - 1], by_kind)


def _charts(word: str, found: Means) -> Iterator[Chart]:
    half = len(found.by_kind) == 2
    for kind, (means, sizes) in found.by_kind.items():
        figure = _figure(means, sizes, found.named, half=half)
        leading = "; ".join(f"“{next(iter(mean))}” for {label}" for label, mean in means.items())
        description = f"Each label's mean distribution, with its number of instances. Most given: {leading}."
        yield Chart(f"“{word}” by {kind} supersense", figure, description, half=half)


def _figure(
    means: Mapping[str, Distribution], sizes: Counter[str], named: list[str], *, half: bool
) -> "Figure":
    shares = np.array([[mean.get(substitute, 0) for substitute in named] for mean in means.values()])
    parts = named
    if any(mean.keys() - named for mean in means.values()):
        parts, shares = [*named, "others"], np.column_stack([shares, 1 - shares.sum(axis=1)])
    width = charts.HALF_WIDTH if half else charts.FULL_WIDTH
    figure = charts.stacked_shares(list(means), parts, shares, charts.COLOURS, width)
    # Labels take two lines and the legend several, since one of each would be cut off on a phone.
    (axes,), columns = figure.axes, 3 if max(map(len, parts)) <= len("on behalf of") else 2
    axes.set_yticklabels([f"{label} ({sizes[label]})".replace("|", "|\n") for label in means])
    figure.legends.clear()
    charts.add_legend(figure, axes.containers, parts, columns)
    figure.set_figheight(0.5 + 0.2 * -(-len(parts) // columns) + 0.36 * len(means))
    return figure
