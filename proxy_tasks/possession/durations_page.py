"""Deriving duration classes from the answers, as in sections 3.1.1 and 3.2 of the paper."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from agreement import Coefficient, cohen_kappa, reading
from proxy_tasks.analysis import (
    Block,
    Cell,
    Chart,
    Control,
    Controls,
    Finding,
    Link,
    Slider,
    StudyData,
    Table,
    counted,
    decimal,
)
from proxy_tasks.answers import Answers
from proxy_tasks.charts import COLOURS, INK, add_legend, new_figure
from proxy_tasks.errors import InputError
from proxy_tasks.possession import dips
from proxy_tasks.possession.dips import ROUND_DURATIONS, Floats, log_minutes
from proxy_tasks.possession.time_axis import label_time_axis
from proxy_tasks.questions import Duration
from proxy_tasks.questions.duration import CLASSES
from proxy_tasks.questions.time_spans import canonical

CUT_OFFS = {"medium_from": "Medium from", "long_from": "Long from"}
PAPERS_CUT_OFFS = ("6 hours", "10 months")
PAPERS_KAPPAS = {"classes": 0.63, "co_possession": 0.65, "bounds": 0.37}
BIN_WIDTH = 0.5


def given_bounds(saved: Duration, data: StudyData) -> Answers:
    return data.remember("bounds", lambda: data.answers().to(saved.columns))


def durations_page(saved: Duration, data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    answers = given_bounds(saved, data)
    if not len(answers):
        return
    minutes = data.remember("minutes", lambda: saved.mean_minutes(answers))
    found = data.remember("dips", lambda: dips.suggest_cut_offs(np.log(minutes)))
    typed = {name: parameters.get(name, getattr(saved, name)) for name in CUT_OFFS}
    try:
        tried, problem = _with_cut_offs(saved, [canonical(text) for text in typed.values()]), ""
    except InputError as error:
        tried, problem = saved, f"Check the cut-offs: {error}."
    kappa = cohen_kappa(tried.ratings(answers))
    shares = _class_shares(tried, answers, kappa)
    yield shares
    yield _histogram(tried, minutes, found)
    # The figures are repeated beside the sliders, since on a phone the others are out of sight.
    brief = ", ".join(f"{name.partition(',')[0]} {value}" for name, value, _ in shares.figures)
    state = "These cut-offs are saved." if _cut_offs(tried) == _cut_offs(saved) else "Not saved yet."
    note = "" if problem else f"{brief}. {state}"
    settings = dict(zip(CUT_OFFS, _cut_offs(tried), strict=True))
    yield Controls(_sliders(typed, settings), settings, _offers(saved, found), note, problem)
    yield _agreement(data, kappa)


def _cut_offs(duration: Duration) -> list[str]:
    return [canonical(getattr(duration, name)) for name in CUT_OFFS]


def _with_cut_offs(duration: Duration, cut_offs: Sequence[str]) -> Duration:
    changed = replace(duration, medium_from=cut_offs[0], long_from=cut_offs[1])
    changed.__post_init__()  # Not every version of msgspec checks a copy.
    return changed


def _class_shares(tried: Duration, answers: Answers, kappa: Coefficient) -> Finding:
    labels = tried.gold(answers).columns[tried.name]
    counts = {name: int((labels == name).sum()) for name in CLASSES}
    decided, commonest = sum(counts.values()), max(counts, key=lambda name: counts[name])
    medium, long = _cut_offs(tried)
    ranges = f"under {medium}", f"from {medium}", f"from {long}"
    figures = [
        (f"{name.capitalize()}, {span}", f"{count / max(decided, 1):.1%}", counted(count, "item"))
        for (name, count), span in zip(counts.items(), ranges, strict=True)
    ]
    figures.append(("Cohen's κ", "–" if kappa.value is None else decimal(kappa.value), "on these classes"))
    title = (
        f"{counts[commonest] / decided:.0%} of items are {commonest}" if decided else "No item has a class"
    )
    text = "An item takes the class of its median answer."
    if undecided := len(labels) - decided:
        text += f" Left out, because annotators split evenly: {counted(undecided, 'item')}."
    if kappa.value is None:
        return Finding(title, f"{text} {kappa.reason}", figures)
    return Finding(f"{title}; annotators reach {_in_words(kappa.value)}", text, figures)


def _in_words(kappa: float) -> str:
    words = reading(kappa)
    return words if words.endswith("agreement") else f"agreement {words}"


def _histogram(tried: Duration, minutes: Floats, found: Sequence[str]) -> Chart:
    figure, axes = new_figure(height=2.6)
    logarithms, classes = np.log(minutes), tried.classify(minutes)
    cuts = [log_minutes(text) for text in _cut_offs(tried)]
    low, high = np.floor(logarithms.min()), np.floor(logarithms.max()) + 1
    edges = np.arange(low, high + BIN_WIDTH, BIN_WIDTH)
    below, handles = np.zeros(edges.size - 1), []
    for name, colour in zip(CLASSES, COLOURS, strict=False):
        top = below + np.histogram(logarithms[classes == name], edges)[0]
        handles.append(axes.stairs(top, edges, baseline=below, fill=True, color=colour, alpha=0.85, lw=0))
        below = top
    points, heights = dips.smoothed(logarithms)
    heights = heights * BIN_WIDTH / (dips.BANDWIDTH * np.sqrt(2 * np.pi))
    axes.plot(points, heights, color=INK, linewidth=1.2)
    for place in cuts:
        axes.axvline(place, color=INK, linestyle="--", linewidth=1)
    if places := [log_minutes(text) for text in found]:
        tips = np.interp(places, points, heights) + 0.06 * below.max()
        handles += axes.plot(places, tips, "v", color=COLOURS[3], markersize=8)
    axes.set(ylabel="Answers", xlabel="Mean of the bounds, on a log scale", ylim=(0, None))
    axes.yaxis.get_major_locator().set_params(integer=True, nbins=5)
    label_time_axis(axes)
    add_legend(figure, handles, [*CLASSES, "dip"][: len(handles)], 4)
    dipping = f"It dips near {' and '.join(found)}." if found else "It has no clear dip."
    description = (
        f"Dashed lines are the cut-offs. The curve smooths the {counted(logarithms.size, 'answer')}."
    )
    return Chart("Where the durations fall", figure, f"{description} {dipping}")


def _sliders(typed: Mapping[str, str], shown: Mapping[str, str]) -> list[Control]:
    controls = []
    for name, label in CUT_OFFS.items():
        position = ROUND_DURATIONS.index(dips.nearest_round(log_minutes(shown[name])))
        controls.append(Control(name, label, typed[name], slider=Slider(ROUND_DURATIONS, position)))
    return controls


def _offers(saved: Duration, found: Sequence[str]) -> list[Link]:
    offers = {"the suggested": _completed(found, _cut_offs(saved))} if found else {}
    offers["the paper's"] = list(PAPERS_CUT_OFFS)
    return [
        Link(f"Try {whose} {' and '.join(pair)}", dict(zip(CUT_OFFS, pair, strict=True)))
        for whose, pair in offers.items()
    ]


def _completed(found: Sequence[str], saved: Sequence[str]) -> list[str]:
    """A single dip takes the place of the nearer cut-off."""
    if len(found) > 1:
        return list(found)
    farther = max(saved, key=lambda text: abs(log_minutes(text) - log_minutes(found[0])))
    return sorted([found[0], farther], key=log_minutes)


def _agreement(data: StudyData, on_classes: Coefficient) -> Table:
    reports = data.report["questions"]
    kappas: list[tuple[str, Coefficient, float | None]] = [
        ("Duration classes", on_classes, PAPERS_KAPPAS["classes"])
    ]
    if shared := reports.get("co_possession"):
        kappas.append(("Co-possession", Coefficient(**shared["cohen_kappa"]), PAPERS_KAPPAS["co_possession"]))
    kappas += [
        ("Bounds, log scale", Coefficient(**reports["duration"]["bounds_kappa"]), None),
        (
            "Bounds, linear scale",
            Coefficient(**reports["duration"]["bounds_kappa_linear"]),
            PAPERS_KAPPAS["bounds"],
        ),
    ]
    rows: list[list[Cell]] = [
        [name, kappa, published, kappa.reason or reading(kappa.value)] for name, kappa, published in kappas
    ]
    note = (
        "The paper is Chinnappa, Murugan and Blanco (2020), with two annotators. It compares bounds on the "
        "linear scale, where a few long durations swamp the rest."
    )
    return Table("Agreement", ["On", "κ here, 95% interval", "κ in the paper", "Reading"], rows, note)
