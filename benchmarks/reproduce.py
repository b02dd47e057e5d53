"""Each paper's figures beside ours, for agreement and for the models, as one Markdown table.

    python -m benchmarks.reproduce [--keep FOLDER]

Needs the `test` and `models` extras, spaCy's English model, and the reference data, in SLUICE_REFERENCE_DIR
or beside the repository in `shared`. Each model's full report goes to standard error.
"""

from collections.abc import Iterable, Iterator
from statistics import mean

import numpy as np

from benchmarks import paper_models, prepositions, situation_models, situations, uds_genericity, uds_time
from benchmarks.private_site import private_site
from proxy_tasks.genericity.uds import LAYOUTS
from proxy_tasks.learning.encoder import DEFAULT_ENCODER
from proxy_tasks.prepositions.neighbors import NeighborIndex
from proxy_tasks.prepositions.tagger import train_tagger
from proxy_tasks.situations import scheme
from proxy_tasks.situations.agreement_page import PAPER_KAPPAS
from tests.live import Site

Row = tuple[str, str, str, str]
NEIGHBOURS_SHOWN = 3


def situation_agreement(site: Site) -> Iterator[Row]:
    situation_models.import_corpus(site)
    paper, slug = "Situation entities", situation_models.SLUG
    ours = site.run("report", slug)["questions"][scheme.TYPE]["full_panel"]["per_label"]
    for label, theirs in PAPER_KAPPAS.items():
        kappa = ours[label]["fleiss_kappa"]["value"]
        yield paper, f"Fleiss' κ, {scheme.short_name(label).lower()}", f"{theirs:.2f}", f"{kappa:.2f}"
    shares = situations.percentages(site.export(slug, "gold"))
    for part, label in (("MASC", scheme.STATE), ("Wikipedia", scheme.GENERIC_SENTENCE)):
        measure = f"% of gold in {part} that is {scheme.short_name(label).lower()}"
        yield paper, measure, f"{situations.PAPER_PERCENTAGES[part][label]}", f"{shares[part][label]:.1f}"


def genericity_scores(site: Site) -> Iterator[Row]:
    with site.serving():
        found = [r for unit in LAYOUTS for r in uds_genericity.run_corpus(site, unit).correlations.values()]
    yield "Genericity", "Mean r of the normalized scores with the published ones", "1", f"{mean(found):.2f}"


def duration_agreement(site: Site) -> Iterator[Row]:
    slug, (items, answers) = "durations", uds_time.tables()
    site.run(
        "create_study", slug, "--task", "possession", "--config", site.write("time.toml", uds_time.SETTINGS)
    )
    site.run("import_items", slug, site.write("items.jsonl", items))
    site.run("import_answers", slug, site.write("answers.jsonl", answers))
    ours = site.run("report", slug)["questions"]["duration"]
    for measure, name, theirs in (
        ("duration classes", "cohen_kappa", "0.63"),
        ("bounds", "bounds_kappa_linear", "0.37"),
    ):
        yield "Possession", f"κ on {measure} (ours on a stand-in)", theirs, f"{ours[name]['value']:.2f}"


def neighbours() -> Iterator[Row]:
    """The paper's figures are from a pilot of 40 items, and ours from STREUSLE's dev split."""
    (gold, labels), (dev, truth) = prepositions.corpus("train"), prepositions.corpus("dev")
    tagger = train_tagger(gold, labels, DEFAULT_ENCODER)
    probabilities = tagger.probabilities(dev)
    right = np.mean(np.array(tagger.labels)[probabilities.argmax(axis=1)] == truth)
    ranked = NeighborIndex(gold, labels, tagger.out_of_fold).rank(
        dev, probabilities, NEIGHBOURS_SHOWN, "per-label"
    )
    offered = mean(label in [labels[at] for at in shown] for label, shown in zip(truth, ranked, strict=True))
    yield "Prepositions", "% that the tagger gets right", f"{100 * 20 / 40:.1f}", f"{100 * right:.1f}"
    yield "Prepositions", "% with the gold label on offer", f"{100 * 29 / 40:.1f}", f"{100 * offered:.1f}"


def as_markdown(rows: Iterable[Row]) -> str:
    table = [("Paper", "Measure", "Paper's", "Ours"), ("---", "---", "--:", "--:")]
    return "\n".join(
        f"| {' | '.join(map(str, row))} |" for row in [*table, *sorted(rows, key=lambda row: row[0])]
    )


def main() -> None:
    with private_site(__doc__) as site:
        parts = situation_agreement, genericity_scores, duration_agreement, situation_models.rows
        rows = [row for part in parts for row in part(site)]
    print(as_markdown([*rows, *neighbours(), *paper_models.rows()]))


if __name__ == "__main__":
    main()
