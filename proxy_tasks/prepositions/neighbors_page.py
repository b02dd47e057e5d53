"""Where the targets of a neighbour study stand, and the talk's comparison of the crowd with the tagger."""

from collections.abc import Iterator, Mapping
from typing import Any

from proxy_tasks.analysis import (
    Block,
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

STAGES = (
    rounds.NEEDS_EXPERT,
    rounds.FIRST,
    rounds.SECOND,
    rounds.BY_EXPERT,
    rounds.NEEDS_SECOND,
    rounds.VOTING,
)
CASES = {
    (True, True): "Tagger right, gold label on offer",
    (False, True): "Tagger wrong, gold label on offer",
    (True, False): "Tagger right, gold label not on offer",
    (False, False): "Tagger wrong, gold label not on offer",
}


def neighbors_page(data: StudyData, parameters: Mapping[str, str]) -> Iterator[Block]:
    found = data.report["questions"]["supersense"]
    if "stages" not in found:
        return
    counts = {stage: found["stages"][stage] for stage in STAGES if stage in found["stages"]}
    voted = sum(counts.values())
    yield Finding(
        f"{voted - found['sources']['unresolved']:,} of {counted(voted, 'answered target')} have a supersense",
        "A tie or a “None” goes to a second round with other options, then to an expert.",
        [(stage.capitalize(), f"{count:,}", "") for stage, count in counts.items()],
    )
    if rounds.NEEDS_EXPERT in counts:
        yield Notice("Some targets await an expert. Send them from the Actions tab, and invite one.")
    yield _four_cases(found["four_cases"], simulated=bool(data.report["simulated_answers"]))
    stage = choose(parameters, "stage", "Show targets at", list(counts))
    yield Controls([stage])
    items = data.scores("item")[data.scores("supersense_stage") == stage.value]
    shown, links = paginate(parameters, len(items))
    rows = [
        [
            ItemText(row.item),
            row.labels["supersense"],
            row.labels["supersense_combined"],
            Share(row.labels["supersense_probability"]),
        ]
        for row in data.gold(items[shown].tolist())
    ]
    columns = ["Target", "Supersense", "Votes and tagger combined", "Probability"]
    yield Table(stage.value.capitalize(), columns, rows, links=links)


def _four_cases(cases: list[dict[str, Any]], *, simulated: bool) -> Block:
    counts = ("targets", "tagger", "crowd", "none")
    totals = [sum(case[name] for case in cases) for name in counts]
    if not totals[0]:
        return Text("Targets that come with a gold label are used here to compare the crowd with the tagger.")
    rows = [[CASES[case["tagger_correct"], case["gold_shown"]], *(case[n] for n in counts)] for case in cases]
    return Table(
        f"The {'simulated ' * simulated}crowd against the tagger",
        ["Case", "Targets", "Tagger right", "Crowd right", "“None”"],
        [*rows, ["All", *totals]],
        "Finished first rounds about targets with a gold label. The crowd cannot pick one not on offer.",
    )
