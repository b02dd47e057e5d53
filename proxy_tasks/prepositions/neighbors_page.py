"""Where the targets of a neighbour study stand, and the talk's comparison of the crowd with the tagger."""

from collections.abc import Iterator, Mapping
from typing import Any

from proxy_tasks.analysis import (
    Block,
    Cell,
    Controls,
    Finding,
    ItemText,
    Notice,
    Share,
    StudyData,
    Table,
    Text,
    choose,
    counted,
    paginate,
)
from proxy_tasks.prepositions import rounds
from proxy_tasks.prepositions.hierarchy import short_name

STAGES = {
    rounds.NEEDS_EXPERT: "Awaiting an expert",
    rounds.FIRST: "Settled in the first round",
    rounds.SECOND: "Settled in the second round",
    rounds.BY_EXPERT: "Settled by an expert",
    rounds.NEEDS_SECOND: "Awaiting a second round",
    rounds.VOTING: "Still voting",
}


def neighbors_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    found = data.report["questions"]["supersense"]
    if "stages" not in found:
        return
    counts = {stage: found["stages"][stage] for stage in STAGES if stage in found["stages"]}
    voted = sum(counts.values())
    labelled = voted - found["sources"]["unresolved"]
    yield Finding(
        f"{labelled:,} of {counted(voted, 'answered target')} have a supersense",
        "A tie or a “None” goes to a second round with other options, then to an expert.",
        [(STAGES[stage], f"{count:,}", "") for stage, count in counts.items()],
    )
    if waiting := counts.get(rounds.NEEDS_EXPERT):
        yield Notice(
            f"{counted(waiting, 'target')} {'awaits' if waiting == 1 else 'await'} an expert. "
            "“Send to experts”, in the Actions tab, puts any new ones in a study for the expert to answer."
        )
    yield _four_cases(found["four_cases"], simulated=bool(data.report["simulated_answers"]))
    stage = choose(parameters, "stage", "Show targets by stage", list(counts))
    yield Controls([stage])
    items = data.scores("item")[data.scores("supersense_stage") == stage.value]
    shown, links = paginate(parameters, len(items))
    rows: list[list[Cell]] = [
        [
            ItemText(row.item),
            short_name(row.labels["supersense"]),
            short_name(row.labels["supersense_combined"]),
            Share(row.labels["supersense_probability"]),
        ]
        for row in data.gold(items[shown].tolist())
    ]
    columns = ["Target", "Supersense", "Votes and tagger combined", "Its probability"]
    yield Table(STAGES[stage.value], columns, rows, links=links)


def _four_cases(cases: list[dict[str, Any]], *, simulated: bool) -> Block:
    counts = ("targets", "tagger", "crowd", "none")
    totals = [sum(case[name] for case in cases) for name in counts]
    if not totals[0]:
        return Text("Targets that come with a gold label are used here to compare the crowd with the tagger.")
    rows: list[list[Cell]] = [
        [
            "Right" if case["tagger_correct"] else "Wrong",
            "Yes" if case["gold_shown"] else "No",
            *(case[name] for name in counts),
        ]
        for case in cases
    ]
    rows.append(["All", "All", *totals])
    return Table(
        f"The {'simulated ' * simulated}crowd against the tagger",
        ["Tagger", "Gold on offer", "Targets", "Tagger right", "Crowd right", "“None”"],
        rows,
        "Finished first rounds about targets with a gold label. The crowd cannot pick one not on offer.",
    )
