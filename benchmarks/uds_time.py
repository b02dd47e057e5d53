"""The duration analysis on a stand-in: crowd answers on how long events last, not possessions.

    python -m benchmarks.uds_time [--keep FOLDER]

The answers are UDS-Time's (Vashishtha, Van Durme and White 2019). Each is one unit of time, which becomes
bounds from one of that unit to one of the next. The event takes the possessee's place.

Needs the `test` extra and the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from agreement import Coefficient
from benchmarks.private_site import private_site
from benchmarks.uds_genericity import read_tsv
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.files import plain_name
from proxy_tasks.possession.dips import suggest_cut_offs
from proxy_tasks.questions.duration import CLASSES
from proxy_tasks.questions.time_spans import to_minutes
from tests.live import Site
from tests.needs import reference

SLUG = "uds-time"
SETTINGS = """
title = "Event durations from UDS-Time (a stand-in)"
duration_prompt = "How long does {possessee} last?"
ask_co_possession = false
"""
_UNITS = [f"1 {unit}" for unit in ("second", "minute", "hour", "day", "week", "month", "year")]
_STEPS = [*_UNITS, "10 years", "100 years", "1000 years"]
# By the release's code: 0 is instantaneous, 1 to 9 are seconds to centuries, and 10 is forever.
BOUNDS = [(_STEPS[0], _STEPS[0]), *pairwise(_STEPS), (_STEPS[-1], _STEPS[-1])]
COEFFICIENTS = ("cohen_kappa", "fleiss_kappa", "alpha", "bounds_kappa", "bounds_kappa_linear")

Rows = list[dict[str, Any]]


def tables() -> tuple[Rows, Rows]:
    """An item table and an answer table. A row of the release times two events."""
    treebank = {
        f"{plain_name(path)} {number}": sentence
        for path in reference("ud-ewt").glob("*.conllu*")
        for number, sentence in enumerate(read_conllu(path), 1)
    }
    items, answers = {}, []
    for row in read_tsv(reference("uds-time/time_eng_ud_v1.2_2015_10_30.tsv.gz")):
        for side in (1, 2):
            event, sentence = row[f"Event{side}.ID"], treebank[row[f"Sentence{side}.ID"]]
            word = sentence.words[int(row[f"Pred{side}.Token"])]  # counted from 0
            items[event] = {
                "id": event,
                "text": sentence.text,
                "start": word.start,
                "end": word.end,
                "part_of_speech": word.upos,
                "split": row["Split"],
            }
            lower, upper = BOUNDS[int(row[f"Pred{side}.Duration"])]
            answers.append({"item": event, "annotator": row["Annotator.ID"], "lower": lower, "upper": upper})
    return list(items.values()), answers


def print_figures(site: Site, title: str) -> None:
    duration = site.run("report", SLUG)["questions"]["duration"]
    labels = Counter(row["duration"] for row in site.export(SLUG, "gold"))
    undecided = labels.pop(None, 0)
    print(f"\n{title}")
    print("  " + ", ".join(f"{name} {labels[name] / labels.total():.1%}" for name in CLASSES), end="")
    print(f"; {undecided:,} items undecided; {duration['shared_items']:,} have two or more answers")
    for name in COEFFICIENTS:
        print(f"  {name:<21}{Coefficient(**duration[name])}")


def main() -> None:
    with private_site(__doc__) as site:
        items, answers = tables()
        site.run("create_study", SLUG, "--task", "possession", "--config", site.write("time.toml", SETTINGS))
        print("A stand-in for the possession corpus: event durations from UDS-Time.")
        print(site.run("import_items", SLUG, site.write("items.jsonl", items))["message"])
        print(site.run("import_answers", SLUG, site.write("answers.jsonl", answers))["message"])
        print_figures(site, "Default cut-offs")

        counted = site.export(SLUG, "answers")
        minutes = np.array([(to_minutes(row["lower"]) + to_minutes(row["upper"])) / 2 for row in counted])
        medium, long = suggest_cut_offs(np.log(minutes))
        moved = site.write("moved.toml", f'medium_from = "{medium}"\nlong_from = "{long}"')
        site.run("update_study", SLUG, "--config", moved)
        print_figures(site, f"Suggested cut-offs: {medium} and {long}")


if __name__ == "__main__":
    main()
