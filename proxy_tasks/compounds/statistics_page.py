"""The dataset's statistics, as in the paper's sections 4.3 and 5, and what became of the candidates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import NamedTuple

from agreement import Ratings, alpha
from proxy_tasks.analysis import (
    Block,
    Cell,
    Controls,
    Finding,
    Notice,
    Share,
    StudyData,
    Table,
    choose,
    counted,
    paginate,
)
from proxy_tasks.compounds.dataset import Entry, gold_entries
from proxy_tasks.compounds.inventory import generalize
from proxy_tasks.compounds.questions import DROP, FRAME_ELEMENT, NO_ELEMENT, is_element
from proxy_tasks.questions.choice import fold

IN_THE_PAPER = {
    "Compounds, once for each element": 2600,
    "Modifiers": 818,
    "Heads": 806,
    "Distinct words": 1401,
    "Words that are both": 223,
    "Frames": 409,
    "Frame elements": 893,
    "Frames that a head can evoke": 3.27,
}
OUTCOMES = ACCEPTED, CHOSEN, UNFITTED, DROPPED, DISPUTED, WAITING = (
    "Kept as proposed",
    "Kept, with an element that annotators chose",
    "No element fits",
    "Dropped",
    "Disputed",
    "Not answered yet",
)
EXAMPLES = 3


class Compound(NamedTuple):
    modifier: str
    head: str
    label: str | None


@dataclass
class Survey:
    candidates: list[Compound] = field(default_factory=list)
    frames: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """What each head can evoke."""
    proposals: dict[int, str | None] = field(default_factory=dict)
    """For each answered item."""
    outcomes: Counter[str] = field(default_factory=Counter)
    kept: list[Entry] = field(default_factory=list)


def statistics_page(
    general_frames: Collection[str], data: StudyData, parameters: Mapping[str, str]
) -> Iterator[Block]:
    def survey() -> Survey:
        return data.remember("compounds", lambda: _survey(data))

    summary, kept = data.remember("summary", lambda: ([*_summary(data, survey())], len(survey().kept)))
    yield from summary
    if not kept:
        return
    groupings: dict[str, Callable[[Entry], Iterable[str]]] = {
        "frame element": lambda entry: [entry.label],
        "generalized element": lambda entry: [generalize(entry.label, entry.element, general_frames)],
        "every inherited element": lambda entry: [entry.label, *entry.element.ancestors],
        "frame": lambda entry: [entry.frame.name],
        "head": lambda entry: [fold(entry.head)],
    }
    by = choose(parameters, "by", "Group the compounds by", list(groupings))
    yield Controls([by])
    groups = data.remember(("groups", by.value), lambda: _groups(survey().kept, groupings[by.value]))
    page, links = paginate(parameters, len(groups))
    rows: list[list[Cell]] = [[name, size, Share(size / kept), such] for name, size, such in groups[page]]
    yield Table(f"Compounds by {by.value}", ["Group", "Compounds", "Share", "Such as"], rows, links=links)


def _summary(data: StudyData, survey: Survey) -> Iterator[Block]:
    yield _finding(data, survey)
    if frameless := sorted(head for head, frames in survey.frames.items() if not frames):
        shown = ", ".join(frameless[:10]) + ", …" * bool(frameless[10:])
        yield Notice(
            f"FrameNet has no frame for {counted(len(frameless), 'head')}: {shown}. "
            "Their compounds can be given a type and a paraphrase, but no element."
        )
    yield _size(survey)
    total = survey.outcomes.total()
    rows: list[list[Cell]] = [
        [name, n, Share(n / total)] for name in OUTCOMES if (n := survey.outcomes[name])
    ]
    yield Table("What became of the candidates", ["Outcome", "Items", "Share"], rows, half=True)


def _outcome(label: str | None, proposed: str | None) -> str:
    return {None: DISPUTED, DROP: DROPPED, NO_ELEMENT: UNFITTED}.get(label) or (
        ACCEPTED if label == proposed else CHOSEN
    )


def _survey(data: StudyData) -> Survey:
    survey, kept = Survey(), []
    for row in data.gold():
        head, proposed, label = (
            fold(row.cells["head"]),
            row.cells.get("proposed"),
            row.labels.get(FRAME_ELEMENT),
        )
        survey.candidates.append(Compound(fold(row.cells["modifier"]), head, proposed))
        survey.frames[head].update(row.cells["frames"])
        if row.labels["answers"]:
            survey.proposals[row.item] = proposed
        survey.outcomes[_outcome(label, proposed) if label or row.labels["answers"] else WAITING] += 1
        if is_element(label):
            kept.append(row)
    survey.kept = gold_entries(kept)
    return survey


def _finding(data: StudyData, survey: Survey) -> Finding:
    candidates = counted(len(survey.candidates), "candidate")
    if not survey.kept:
        return Finding(
            "No compound has been kept yet", f"The study has {candidates} for annotators to check."
        )
    types = Counter(entry.type for entry in survey.kept)
    figures = [
        (name, f"{types[code]:,}", f"{types[code] / len(survey.kept):.0%}")
        for code, name in (("PN", "Nominalization"), ("PD", "Predicate deletion"), (None, "Type disputed"))
        if code or types[code]
    ]
    answers = data.answers().to([FRAME_ELEMENT])
    verdicts = [
        _outcome(label, survey.proposals.get(item))
        for item, label in zip(answers.items.tolist(), answers.columns[FRAME_ELEMENT], strict=True)
    ]
    agreed = alpha(Ratings.from_columns(answers.items, answers.annotators, verdicts))
    if agreed.value is not None:
        figures.append(("α on accept, change or drop", f"{agreed.value:.2f}", ""))
    checked = survey.outcomes.total() - survey.outcomes[WAITING]
    title = f"{counted(len(survey.kept), 'compound')} with a frame element"
    return Finding(title, f"Annotators have checked {checked:,} of {candidates}.", figures)


def _figures(compounds: Sequence[Compound], frames: Mapping[str, set[str]]) -> list[Cell]:
    modifiers, heads = {one.modifier for one in compounds}, {one.head for one in compounds}
    labels = {one.label for one in compounds if one.label}
    counts: list[Sized] = [set(compounds), modifiers, heads, modifiers | heads, modifiers & heads]
    counts += [{label.partition(".")[0] for label in labels}, labels]
    return [*map(len, counts), sum(len(frames[head]) for head in heads) / len(heads) if heads else None]


def _size(survey: Survey) -> Table:
    kept = [Compound(fold(entry.modifier), fold(entry.head), entry.label) for entry in survey.kept]
    columns = _figures(survey.candidates, survey.frames), _figures(kept, survey.frames)
    rows = list(zip(IN_THE_PAPER, *columns, IN_THE_PAPER.values(), strict=True))
    note = "The last column is the dataset of Ponkiya, Patel, Bhattacharyya and Palshikar (2018)."
    return Table("Size", ["Count", "Candidates", "Kept", "Paper"], rows, note, half=True)


def _groups(kept: Sequence[Entry], groups_of: Callable[[Entry], Iterable[str]]) -> list[tuple[str, int, str]]:
    """Each group's name, size and examples, the largest first."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in kept:
        for name in groups_of(entry):
            groups[name].append(entry)
    return [
        (name, len(members), ", ".join(f"{entry.modifier} {entry.head}" for entry in members[:EXAMPLES]))
        for name, members in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]
