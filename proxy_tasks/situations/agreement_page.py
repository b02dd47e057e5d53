"""Which types people agree on, beside the paper's annotators, and which they confuse."""

from collections import Counter
from collections.abc import Iterator, Mapping
from sys import intern
from typing import Any

from agreement import Coefficient, reading
from proxy_tasks.analysis import (
    Block,
    Cell,
    Controls,
    Finding,
    ItemText,
    Link,
    Notice,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    decimal,
    paginate,
)
from proxy_tasks.situations.scheme import TYPE, TYPES, short_name

PAPER_KAPPAS = dict(zip(TYPES, (0.67, 0.74, 0.80, 0.68, 0.43, 0.91, 0.94), strict=True))


def agreement_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    report = data.report["questions"][TYPE]
    if not report["answers"]:
        return
    if not (panel := report.get("full_panel")):
        yield Notice("Agreement needs clauses that two or more people have answered.")
        return
    yield _weakest(report)
    rows: list[list[Cell]] = [
        [
            short_name(name),
            report["per_label"].get(name, {}).get("count", 0),
            _kappa(report, name),
            _kappa(panel, name),
            PAPER_KAPPAS[name],
        ]
        for name in TYPES
    ]
    note = (
        f"Fleiss' κ of each type against the rest: on all {counted(report['shared_items'], 'clause')} with "
        f"two or more answers, and on the full panel, the {panel['items']:,} with at least "
        f"{panel['answers_each']}. The paper's annotators were trained."
    )
    yield Table("Agreement on each type", ["Type", "Answers", "κ", "κ, full panel", "Paper's κ"], rows, note)
    if report["confused"]:
        yield from _confusions(report, data, parameters)


def _kappa(report: Mapping[str, Any], name: str) -> Coefficient | None:
    found = report["per_label"].get(name)
    return Coefficient(**found["fleiss_kappa"]) if found else None


def _weakest(report: Mapping[str, Any]) -> Finding:
    overall = report["fleiss_kappa"]
    if overall["value"] is None:
        return Finding("No agreement figure yet", overall["reason"])
    text = f"Over all types, Fleiss' κ is {decimal(overall['value'])}: {reading(overall['value'])}."
    kappas = {name: k.value for name in TYPES if (k := _kappa(report, name)) and k.value is not None}
    if not kappas or not report["confused"]:
        return Finding(reading(overall["value"]).capitalize(), text)
    worst = min(kappas, key=kappas.__getitem__)
    text += f" For {short_name(worst)} it is {decimal(kappas[worst])}."
    return Finding(f"{short_name(worst)} is the hardest type to agree on", text)


def _confusions(report: Mapping[str, Any], data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    pairs = {" and ".join(map(short_name, one["labels"])): one for one in report["confused"]}
    disputed, clauses = data.remember("disputed", lambda: _disputed(data, pairs))
    rows: list[list[Cell]] = [
        [
            Link(name, {"pair": name}),
            pair["count"],
            len(clauses[name]),
            Share(len(clauses[name]) / max(len(disputed), 1)),  # Answers may be newer than the report.
        ]
        for name, pair in pairs.items()
    ]
    columns = ["Types", "Pairs of answers", "Clauses", "Of disputed clauses"]
    yield Table(
        "The types most confused", columns, rows, f"People disagreed on {counted(len(disputed), 'clause')}."
    )
    chosen = choose(parameters, "pair", "Show the clauses called both", list(pairs))
    yield Controls([chosen])
    shown, links = paginate(parameters, len(clauses[chosen.value]))
    examples: list[list[Cell]] = [[ItemText(item), disputed[item]] for item in clauses[chosen.value][shown]]
    yield Table(chosen.value, ["Clause", "Answers"], examples, links=links)


def _disputed(data: StudyData, pairs: Mapping[str, Any]) -> tuple[dict[int, str], dict[str, list[int]]]:
    """Each disputed clause's votes in words, and the clauses that were given both labels of each pair."""
    given = data.answers().values_by_item(TYPE)
    disputed = {item: Counter(given[item]) for item in sorted(given) if len(set(given[item])) > 1}
    clauses = {
        name: [item for item, votes in disputed.items() if all(label in votes for label in pair["labels"])]
        for name, pair in pairs.items()
    }
    in_words = {
        item: intern(", ".join(f"{short_name(label)}: {n}" for label, n in votes.most_common()))
        for item, votes in disputed.items()
    }
    return in_words, clauses
