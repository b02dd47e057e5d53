"""A release in plain sentences: what it must declare, and a methods paragraph for a paper."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotation_app.domain import money
from proxy_tasks.analysis import counted, decimal
from proxy_tasks.answers import ADJUDICATED, AGGREGATED, IMPORTED, UNANIMOUS, UNRESOLVED
from proxy_tasks.learning.splits import SPLITS

Summary = Mapping[str, Any]
ORIGINS = {
    UNANIMOUS: "unanimous",
    AGGREGATED: "aggregated from the answers",
    ADJUDICATED: "adjudicated",
    IMPORTED: "imported",
}
SHARE_SLACK = 10
"""Percentage points by which a split may miss its share without a remark."""


def paragraph(summary: Summary) -> str:
    parts = (_collection, _quality, pay, _labels, _agreement, splitting, declarations)
    return " ".join(sentence for part in parts for sentence in part(summary))


def declarations(summary: Summary) -> Iterator[str]:
    """Whatever is not the work of this study's annotators."""
    options = summary["options"]
    if summary["simulated_answers"]:
        yield (
            f"Simulated or model-made answers, which no person gave, make up "
            f"{summary['simulated_answers']:,} of the {summary['answers']:,}. They bear on the agreement "
            f"figures and on the gold of {counted(summary['simulated_items'], 'item')}."
        )
    if options["model_made"]:
        yield "Some or all of the imported labels or answers were made by a model, not by people."
    for question in summary["questions"]:
        if question["by_model"]:
            yield f"A model ({question['method']}) inferred {question['name']} from the answers."
    if summary["reference"]:
        yield f"The labels draw on the reference corpus “{summary['reference']}”."
    if imported := summary["imported_items"]:
        yield f"Gold was imported for {counted(imported, 'item')}, wholly or in part. It is not our work."
    if credit := " ".join(options["credit"].split()):
        yield f"Credit for the imported material: {credit.removesuffix('.')}."


def cautions(summary: Summary) -> Iterator[str]:
    if summary["short_items"]:
        yield (
            f"The gold of {counted(summary['short_items'], 'item')} rests on fewer than the "
            f"{summary['redundancy']} answers planned."
        )
    yield from _single_answers(summary)
    sizes, shares = dict(summary["splits"]), summary["options"]["shares"]
    actual = [round(100 * sizes.get(name, 0) / summary["gold"]) for name in SPLITS]
    is_off = any(abs(found - share) >= SHARE_SLACK for found, share in zip(actual, shares, strict=True))
    if is_off and summary["imported_splits"] < summary["gold"]:
        found, asked = ("/".join(map(str, parts)) for parts in (actual, shares))
        yield (
            f"Train, dev and test have {found} percent of the gold, not {asked}, because too few items "
            f"could be moved without parting those of one {summary['grouped_by']} or changing a given split."
        )


def pay(summary: Summary) -> Iterator[str]:
    for one in summary["pay"]:
        paid, hourly = (money.show(one[name] or 0, one["currency"]) for name in ("paid", "hourly"))
        rate = f", at a measured median of {hourly} an hour" if one["hourly"] else ""
        yield f"Annotators were paid {paid} for {counted(one['assignments'], 'assignment')}{rate}."


def splitting(summary: Summary) -> Iterator[str]:
    sizes = _listed([f"{name} ({count:,})" for name, count in summary["splits"]])
    imported, group_by = summary["imported_splits"], summary["grouped_by"]
    if imported == summary["gold"]:
        yield f"The labelled items keep their imported splits: {sizes}."
        return
    together = "" if group_by == "id" else f" and keeping items with the same {group_by} together"
    yield (
        f"The labelled items are split into {sizes}, at random (seed {summary['options']['seed']}), "
        f"stratified by label{together}."
    )
    if imported:
        yield f"Imported splits were kept for {counted(imported, 'item')}."
    if summary["splits_from"]:
        yield f"Items that were in release {summary['splits_from']} keep the split that they had there."


def _collection(summary: Summary) -> Iterator[str]:
    yield (
        f"Release {summary['number']} of “{summary['title']}” covers {counted(summary['items'], 'item')} "
        f"and was made with Sluice {summary['sluice']}."
    )
    if not summary["answers"]:
        return
    simulated = f" ({summary['simulated_annotators']:,} simulated)" * bool(summary["simulated_annotators"])
    yield (
        f"It holds {counted(summary['answers'], 'answer')} from "
        f"{counted(summary['annotators'], 'annotator')}{simulated}."
    )
    if elsewhere := summary["answers"] - summary["collected_answers"]:
        share = "All" if elsewhere == summary["answers"] else f"{elsewhere:,}"
        yield f"{share} of them came from outside Sluice, by import."
    if summary["collected_answers"]:
        further = f", and up to {summary['most_answers']} while in doubt" if summary["most_answers"] else ""
        yield f"We asked for {counted(summary['redundancy'], 'answer')} for each item{further}."


def _quality(summary: Summary) -> Iterator[str]:
    """What happens in the browser is claimed only for the answers that were given there."""
    if summary["collected_answers"]:
        guides = summary["items_left_out"]
        who = "Annotators" if summary["collected_answers"] == summary["answers"] else "Annotators in Sluice"
        if summary["consented"]:
            yield f"{who} agreed to a consent form."
        steps = {
            "practice": counted(guides.get("practice", 0), "practice item"),
            "test": f"an entry test of {counted(guides.get('test', 0), 'item')}",
            "check": f"a hidden check in every {summary['check_every']} items, "
            f"from a pool of {guides.get('check', 0):,}",
        }
        if used := [step for status, step in steps.items() if status in guides]:
            is_marked = summary["pass_mark"] and guides.keys() & {"test", "check"}
            mark = f", with a pass mark of {summary['pass_mark']}%" if is_marked else ""
            yield f"The study had {_listed(used)}{mark}."
    if excluded := summary["excluded_annotators"]:
        yield f"We excluded {counted(excluded, 'annotator')}, whose answers are not counted."


def _labels(summary: Summary) -> Iterator[str]:
    sources = summary["sources"]
    origins = _listed([f"{sources[name]:,} {words}" for name, words in ORIGINS.items() if sources[name]])
    yield f"Gold is given for {counted(summary['gold'], 'item')}: {origins}."
    if sources[UNRESOLVED]:
        yield f"We left out {counted(sources[UNRESOLVED], 'unresolved item')}."
    yield from _single_answers(summary)
    by_method: dict[str, list[str]] = {}
    for question in summary["questions"]:
        if question["method"] and not question["by_model"]:
            by_method.setdefault(question["method"], []).append(question["name"])
    if by_method and sources[UNANIMOUS] + sources[AGGREGATED]:
        methods = "; ".join(f"{method} for {_listed(names)}" for method, names in by_method.items())
        yield f"The method of aggregation was {methods}."


def _single_answers(summary: Summary) -> Iterator[str]:
    if summary["one_answer_items"]:
        yield f"The gold of {counted(summary['one_answer_items'], 'item')} rests on a single answer."


def _agreement(summary: Summary) -> Iterator[str]:
    figures = [
        f"{decimal(alpha['value'])} for {question['name']} ({question['level']}; {_interval(alpha)}"
        f"{counted(question['shared_items'], 'item')})"
        for question in summary["questions"]
        if (alpha := question["alpha"]) and alpha["value"] is not None
    ]
    if figures:
        basis = f"On the first {summary['redundancy']} answers to each item" * bool(summary["most_answers"])
        yield f"{basis or 'Before any adjudication'}, Krippendorff's α was {_listed(figures)}."
    elif summary["answers"]:
        yield "Agreement could not be measured on these answers."


def _interval(found: Mapping[str, Any]) -> str:
    return "" if found.get("low") is None else f"95% CI {decimal(found['low'])} to {decimal(found['high'])}; "


def _listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else parts[0]
