"""The models of the possession, genericity and noun compound papers, each through `sluice train`.

    python -m benchmarks.paper_models [--keep FOLDER]

Needs the `test` and `models` extras, and the reference data, in SLUICE_REFERENCE_DIR or beside the repository
in `shared`. A kept folder's studies and cached vectors are used again.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import uds_genericity, uds_time
from benchmarks.private_site import private_site
from tests.live import Site
from tests.needs import reference

Row = tuple[str, str, float | None, float]
"""A paper, a measure, the paper's figure if it has one, and ours. Figures are × 100."""

POSSESSION, GENERICITY, COMPOUNDS = "Possession", "Genericity", "Noun compounds"
# Weighted F1 for the duration of possessions in text, from the paper's table 5.
POSSESSION_F1 = {"baseline": 61.0, "logistic": 77.0, "network": 82.0, "encoder": None}
# The best ρ and R1 for each property, among all the paper's sets of features.
GENERICITY_FIGURES = {
    "arguments": {"particular": (58.0, 17.2), "kind": (48.4, 13.5), "abstract": (56.2, 15.7)},
    "predicates": {"particular": (28.2, 4.3), "hypothetical": (45.5, 11.8), "dynamic": (38.0, 7.4)},
}


def train(site: Site, slug: str, *options: str) -> dict[str, Any]:
    """The report. What it cost goes to standard error."""
    command = [*site.command, "train", slug, *options, "--json"]
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, env=site.environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        report = json.load(output)
    seconds, megabytes = time.monotonic() - started, usage.ru_maxrss / 1024
    print(slug, *options, f"took {seconds:.0f} s and {megabytes:,.0f} MB", file=sys.stderr)
    site.write(f"{'-'.join([slug, *options[1:2]])}-report.json", json.dumps(report))
    return report


def is_new(site: Site, slug: str, task: str, settings: str = "") -> bool:
    config = site.write(f"{slug}.toml", settings)
    return not site.attempt("create_study", slug, "--task", task, "--config", config).returncode


def weighted_f1(figures: dict[str, Any]) -> float:
    labels = figures["per_label"].values()
    return 100 * sum(one["f1"] * one["items"] for one in labels) / sum(one["items"] for one in labels)


def install_lexicons(site: Site) -> None:
    """WordNet and FrameNet, for this site alone."""
    corpora = site.folder / "nltk_data" / "corpora"
    if not corpora.exists():
        for packed in ("framenet/framenet_v17_subset.tar.gz", "wordnet/wordnet.tar.gz"):
            with tarfile.open(reference(packed)) as tar:
                tar.extractall(corpora, filter="data")
    site.environment["NLTK_DATA"] = str(corpora.parent)


def possession_rows(site: Site) -> Iterator[Row]:
    if is_new(site, uds_time.SLUG, "possession", uds_time.SETTINGS):
        for what, table in zip(("items", "answers"), uds_time.tables(), strict=True):
            site.run(f"import_{what}", uds_time.SLUG, site.write(f"{what}.jsonl", table))
    for model, published in POSSESSION_F1.items():
        figures = train(site, uds_time.SLUG, "--model", model)["test"]["duration"]
        yield POSSESSION, f"{model}: weighted F1, ours on a stand-in", published, weighted_f1(figures)


def genericity_rows(site: Site) -> Iterator[Row]:
    pairs = []
    for unit, properties in GENERICITY_FIGURES.items():
        slug = f"published-{unit}"
        if is_new(site, slug, f"genericity-{unit}"):
            site.run("import_corpus", slug, uds_genericity.release(unit, "norm"), reference("ud-ewt"))
        test = train(site, slug)["test"]
        for name, (rho, r1) in properties.items():
            pairs.append((rho, 100 * test[name]["pearson"]))
            yield GENERICITY, f"{unit}, {name}: ρ", *pairs[-1]
            yield GENERICITY, f"{unit}, {name}: R1", r1, 100 * test[name]["r1"]
    yield GENERICITY, "mean ρ", mean(theirs for theirs, _ in pairs), mean(ours for _, ours in pairs)


def tratz_tables(folder: Path) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Items and answers. The relations become the elements of one frame, which every head can evoke."""
    lines = [
        (split, *line.split("\t"))
        for split, name in (("train", "train"), ("dev", "val"), ("test", "test"))
        for line in (folder / f"{name}.tsv").read_text("utf-8").splitlines()
    ]
    names = {relation: re.sub(r"[^\w-]", "_", relation) for *_, relation in lines}
    elements = [{"name": name, "id": number} for number, name in enumerate(sorted(names.values()))]
    inventory = json.dumps([{"name": "Tratz", "id": 0, "elements": elements}])
    items, answers = [], []
    for number, (split, modifier, head, relation) in enumerate(lines):
        cells = {"text": f"{modifier} {head}", "modifier": modifier, "head": head, "inventory": inventory}
        items.append({"id": str(number), "split": split, **cells})
        answers.append(
            {"item": str(number), "annotator": "Tratz", "frame_element": f"Tratz.{names[relation]}"}
        )
    return items, answers


def compound_rows(site: Site) -> Iterator[Row]:
    for split in ("random", "lexical"):
        slug = f"tratz-{split}"
        if is_new(site, slug, "compounds"):
            tables = tratz_tables(reference(f"tratz/fine_{split}"))
            for what, table in zip(("items", "answers"), tables, strict=True):
                site.run(f"import_{what}", slug, site.write(f"{what}.jsonl", table))
        for model in ("baseline", "ranker"):
            figures = train(site, slug, "--model", model)["test"]["frame_element"]
            yield COMPOUNDS, f"{model}: accuracy on Tratz, {split} split", None, 100 * figures["accuracy"]
            yield COMPOUNDS, f"{model}: weighted F1 on Tratz, {split} split", None, weighted_f1(figures)


def rows(site: Site | None = None) -> Iterator[Row]:
    if site is None:
        with private_site(__doc__) as own:
            yield from rows(own)
        return
    install_lexicons(site)
    for part in (possession_rows, genericity_rows, compound_rows):
        yield from part(site)


def main() -> None:
    for paper, measure, published, ours in rows():
        print(f"{paper:<16}{measure:<50}{'' if published is None else f'{published:.1f}':>6}{ours:>7.1f}")


if __name__ == "__main__":
    main()
