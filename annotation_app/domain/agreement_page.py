"""The Agreement page of any study: by question, by label, between annotators and over time."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from agreement import Coefficient, Ratings, reading
from agreement.cohen import THIN_OVERLAP
from agreement.fleiss import MOST_LABELS_LISTED
from agreement.summary import FEW_ITEMS
from annotation_app.domain import agreement_charts as charts
from annotation_app.domain import agreement_details as details
from annotation_app.domain.reporting import NAMES, advice, coefficients, first_answers_note
from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Controls,
    Finding,
    Share,
    Table,
    Text,
    choose,
    counted,
    decimal,
    is_whole,
    paginate,
)

if TYPE_CHECKING:
    from annotation_app.domain.analysis import StoredStudy

MATRIX, PAIRS = "Confusion matrix", "Pairs of annotators"
LABELS_TABULATED, LABELS_DRAWN, ANNOTATORS_DRAWN = 10, 15, 15
ERASED = "(erased)"
Found = Mapping[str, Any]


def build(data: "StoredStudy", parameters: Mapping[str, str]) -> Iterator[Block]:
    questions = data.report["questions"]
    if not any(found["answers"] for found in questions.values()):
        return
    by_use = sorted(questions, key=lambda name: not questions[name]["shared_items"])
    chosen = choose(parameters, "question", "Question", by_use)
    name, found = chosen.value, questions[chosen.value]
    if len(questions) > 1:
        yield _by_question(questions)
        yield Controls([chosen])
    yield _finding(name, found, data.report)
    stored = data.agreement_details(name)
    if not stored:
        return

    def ratings() -> Ratings:
        return data.remember(("compared", name), lambda: data.compared(name))

    yield _overall(found)
    yield from _by_label(found, parameters)
    matrix = details.confusion(ratings()) if is_whole(parameters, MATRIX) else stored["confusion"]
    yield from _confusion(found, stored["confusion"], matrix, is_whole(parameters, MATRIX))
    pairs = stored["pairs"]
    if is_whole(parameters, PAIRS):
        pairs = details.pairs(ratings(), found["level"], details.STEPS_IN_A_DOWNLOAD)
    yield from _pairs(pairs, stored["annotators_in_download"], data.annotator_names(), parameters)
    yield from _trend(stored["trend"])


def _by_question(questions: Mapping[str, Found]) -> Table:
    shown = ("alpha", "fleiss_kappa", "observed")
    rows: list[list[Cell]] = [
        [name, *(Coefficient(**q[key]) for key in shown), q["shared_items"], reading(q["alpha"]["value"])]
        for name, q in questions.items()
    ]
    columns = ["Question", *(NAMES[key] for key in shown), "Items compared", "Reading of α"]
    return Table("By question", columns, rows)


def _finding(name: str, found: Found, report: Found) -> Finding:
    alpha = found["alpha"]
    if alpha["value"] is None:
        return Finding(f"No agreement figure for {name} yet", alpha["reason"])
    figures = [
        (NAMES["alpha"], decimal(alpha["value"]), f"{decimal(alpha['low'])} to {decimal(alpha['high'])}"),
        ("Two answers match", f"{found['observed']['value']:.0%}", "of the time"),
        ("Items compared", f"{found['shared_items']:,}", f"of {found['items']:,} answered"),
        ("Annotators", f"{found['annotators']:,}", ""),
    ]
    text = " ".join(filter(None, [advice(found), first_answers_note(report)]))
    return Finding(f"{reading(alpha['value']).capitalize()} on {name}", text, figures)


def _overall(found: Found) -> Table:
    rows: list[list[Cell]] = [[title, Coefficient(**one)] for title, one in coefficients(found)]
    note = " ".join([f"With 95% intervals. The level of α is {found['level']}.", *found["notes"]])
    return Table("Coefficients", ["Coefficient", "Value"], rows, note)


def _by_label(found: Found, parameters: Mapping[str, str]) -> Iterator[Block]:
    labels = sorted(
        (
            (label, one["count"], Coefficient(**one["fleiss_kappa"]))
            for label, one in found["per_label"].items()
        ),
        key=lambda row: (-row[1], row[0]),
    )
    if drawn := [row for row in labels if row[2].value is not None][:LABELS_DRAWN]:
        figure = charts.intervals([row[0] for row in drawn], [row[2] for row in drawn], "Fleiss' κ")
        which = f"the {len(drawn)} most used labels" if len(labels) > LABELS_DRAWN else "each label"
        description = f"κ of {which} against all the others, with its 95% interval."
        yield Chart("Agreement by label", figure, description, half=True)
    shown, note = _leading(parameters, "By label", len(labels), LABELS_DRAWN, "most used")
    rows: list[list[Cell]] = [
        [label, count, Share(count / found["answers"]), kappa] for label, count, kappa in labels[shown]
    ]
    yield Table("By label", ["Label", "Answers", "Share", "Fleiss' κ"], rows, note, half=bool(drawn))


def _leading(
    parameters: Mapping[str, str], title: str, count: int, most: int, which: str
) -> tuple[slice, str]:
    if count <= most or is_whole(parameters, title):
        return slice(None), ""
    return slice(most), f"The {most} {which} of {count:,}. The download has them all."


def _confusion(found: Found, drawn: Found, matrix: Found, whole: bool) -> Iterator[Block]:
    counts = np.array(drawn["counts"])
    shares = (counts + np.diag(counts.diagonal())) / np.array(drawn["totals"])[:, None]
    description = "When one person gives a row's label, how often another gives the column's."
    description += " Stronger colour is more."
    if drawn["used"] > len(drawn["labels"]):
        description += f" Only the {len(drawn['labels'])} most used of {drawn['used']:,} are drawn."
    figure = charts.grid(drawn["labels"], shares, "{:.0%}".format)
    yield Chart("What is confused with what", figure, description, half=True)

    has_ranking = len(matrix["labels"]) > 3 and bool(found["confused"])
    if has_ranking:
        ranked: list[list[Cell]] = [
            [*map(details.answer_name, one["labels"]), one["count"]] for one in found["confused"]
        ]
        note = "The instructions may need an example that tells these apart."
        yield Table("Most often confused", ["Label", "With", "Pairs of answers"], ranked, note, half=True)

    by_use = np.argsort(np.negative(matrix["totals"]), kind="stable")
    kept = sorted(by_use[: None if whole else LABELS_TABULATED].tolist())
    labels = [matrix["labels"][place] for place in kept]
    rows: list[list[Cell]] = [[matrix["labels"][a], *(matrix["counts"][a][b] for b in kept)] for a in kept]
    note = "How many pairs of answers to the same item had these two labels."
    if matrix["used"] > len(kept):
        rest = "them all" if matrix["used"] <= MOST_LABELS_LISTED else f"the first {MOST_LABELS_LISTED}"
        note += f" The {len(kept)} most used of {matrix['used']:,}. The download has {rest}."
    yield Table(MATRIX, ["Label", *labels], rows, note, half=not has_ranking)


def _pairs(
    pairs: Found, in_download: int, names: Mapping[int, str], parameters: Mapping[str, str]
) -> Iterator[Block]:
    measure = NAMES["weighted_kappa" if pairs["weighted"] else "cohen_kappa"]
    # A κ on a handful of items is mostly luck, so those pairs come last.
    ranked = sorted(pairs["rows"], key=lambda row: (row[3] is None, row[2] < THIN_OVERLAP, row[3], -row[2]))
    solid = [row for row in ranked if row[3] is not None and row[2] >= THIN_OVERLAP]
    paired = {annotator for row in solid for annotator in row[:2]}
    drawn = [annotator for annotator in pairs["annotators"] if annotator in paired][:ANNOTATORS_DRAWN]
    place, values = {one: n for n, one in enumerate(drawn)}, np.full((len(drawn),) * 2, np.nan)
    for first, second, _, kappa in solid:
        if first in place and second in place:
            values[place[first], place[second]] = values[place[second], place[first]] = kappa
    if has_chart := bool(np.isfinite(values).any()):
        description = (
            f"{measure}: green is above chance and orange below. Blank where two people share fewer than "
            f"{THIN_OVERLAP} items. The busiest come first"
        )
        description += f", {len(drawn)} of {pairs['of']:,}." if len(drawn) < pairs["of"] else "."
        figure = charts.grid([names.get(one, ERASED) for one in drawn], values)
        yield Chart("Agreement between annotators", figure, description, half=True)

    shown, links = (slice(None), []) if is_whole(parameters, PAIRS) else paginate(parameters, len(ranked))
    rows: list[list[Cell]] = [
        [names.get(first, ERASED), names.get(second, ERASED), overlap, kappa]
        for first, second, overlap, kappa in ranked[shown]
    ]
    note = (
        f"{counted(len(ranked), 'pair')}, lowest first. Any that share under {THIN_OVERLAP} items come last."
    )
    note = note if rows else "No two of them share more than one item."
    if len(pairs["annotators"]) < pairs["of"]:
        note += f" These are among the {len(pairs['annotators'])} busiest of {pairs['of']:,} annotators."
        note += f" The download covers {'everyone' if in_download == pairs['of'] else f'{in_download:,}'}."
    yield Table(PAIRS, ["Annotator", "With", "Shared items", measure], rows, note, links, has_chart)


def _trend(trend: Found) -> Iterator[Block]:
    periods = trend["periods"]
    if not periods:
        least = counted(2 * details.LEAST_ITEMS_IN_A_PERIOD, "item")
        yield Text(f"The trend over time appears once {least} have two answers.")
        return
    alphas = [Coefficient(**period["alpha"]) for period in periods]
    totals = list(accumulate(period["items"] for period in periods))
    times = [period["ended"] and datetime.fromisoformat(period["ended"]) for period in periods]
    clock = [f"{time.day} {time:%b}\n{time:%H:%M}" for time in times if time]
    if len(set(clock)) == len(periods):
        figure = charts.trend(clock, alphas, "End of each run of items, UTC")
    else:
        figure = charts.trend([f"{total:,}" for total in totals], alphas, "Items so far")
    description = f"α ({trend['level']}) and its 95% interval."
    if periods[0]["items"] >= FEW_ITEMS:
        description += _direction(alphas[0], alphas[-1])
    yield Chart("Agreement over time", figure, description, half=True)
    rows: list[list[Cell]] = [
        [
            f"{total - period['items'] + 1:,} to {total:,}",
            f"{time:%Y-%m-%d %H:%M}" if time else "imported",
            alpha,
        ]
        for period, total, time, alpha in zip(periods, totals, times, alphas, strict=True)
    ]
    note = "Items in the order of their last answer."
    if not all(times):
        note += " Imported answers have no time, and keep the order of their file."
    yield Table("Over time", ["Items", "Ended, UTC", "α"], rows, note, half=True)


def _direction(first: Coefficient, last: Coefficient) -> str:
    if first.low is None or first.high is None or last.low is None or last.high is None:
        return ""
    if last.high < first.low or last.low > first.high:
        return f" It is clearly {'lower' if last.high < first.low else 'higher'} now than at the start."
    return " The first and the latest items show no clear difference."
