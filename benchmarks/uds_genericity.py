"""UDS-Genericity from import to export, scored by a running server's worker, against the published scores.

    python -m benchmarks.uds_genericity [--keep FOLDER]

Needs the `test` extra and the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

import csv
import gzip
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import correlation, mean
from typing import Any

from benchmarks.private_site import private_site
from proxy_tasks.genericity.uds import LAYOUTS
from tests.faults import query
from tests.live import Site
from tests.needs import reference
from tests.services import wait_until

SCORED = """SELECT 1 FROM study JOIN queue ON queue.study_id = id JOIN results ON results.study_id = id
            WHERE slug = ? AND results.revision >= queue.revision"""


@dataclass
class Outcome:
    slug: str
    gold: list[dict[str, Any]]
    seconds: float
    correlations: dict[str, float]
    """Pearson's r with the published scores of the test split."""


def release(unit: str, kind: str) -> Path:
    return reference(f"uds-genericity/{LAYOUTS[unit].prefix.lower()}_{kind}_data.tsv.gz")


def read_tsv(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def item_id(unit: str, row: dict[str, str]) -> str:
    return f"{row['Sentence.ID']}:{row[f'{LAYOUTS[unit].prefix}.Span']}"


def run_corpus(site: Site, unit: str) -> Outcome:
    """`site` must be serving."""
    slug, treebank = f"uds-{unit}", sorted(reference("ud-ewt").glob("*.conllu*"))
    site.run("create_study", slug, "--task", f"genericity-{unit}", "--title", f"UDS-Genericity {unit}")
    began = time.monotonic()
    site.run("import_corpus", slug, release(unit, "long"), *treebank)
    # Any command that needs the scores would compute them itself, so the database is watched instead.
    wait_until(lambda: query(site, SCORED, slug), "the worker's scores", 300)
    gold = site.export(slug, "gold")
    return Outcome(slug, gold, time.monotonic() - began, correlations_of(unit, gold))


def correlations_of(unit: str, gold: list[dict[str, Any]]) -> dict[str, float]:
    ours = {row["id"]: row for row in gold}
    published = {item_id(unit, row): row for row in read_tsv(release(unit, "norm")) if row["Split"] == "test"}
    return {
        each.name: correlation(
            [ours[item][each.name] for item in published],
            [float(row[each.score_column]) for row in published.values()],
        )
        for each in LAYOUTS[unit].properties
    }


def main() -> None:
    found: list[float] = []
    with private_site(__doc__) as site, site.serving():
        for unit in LAYOUTS:
            outcome = run_corpus(site, unit)
            print(f"{unit}: {len(outcome.gold):,} items, {outcome.seconds:.1f} s from import to export")
            for name, r in outcome.correlations.items():
                print(f"  {name:<14}r = {r:.3f}")
            found += outcome.correlations.values()
    print(f"mean r = {mean(found):.3f}")


if __name__ == "__main__":
    main()
