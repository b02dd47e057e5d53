"""Each paper's figures beside ours, for agreement and for the models, as one Markdown table.

    python -m benchmarks.reproduce [--keep FOLDER]

Needs the `test` and `models` extras, spaCy's English model, and the reference data, in SLUICE_REFERENCE_DIR
or beside the repository in `shared`. Figures are × 100. What each training costs goes to
standard error. A kept folder's studies and cached vectors are used again.
"""

from collections.abc import Iterable, Iterator
from statistics import mean

import numpy as np

from benchmarks import paper_models, prepositions, situation_models, situations, uds_genericity, uds_time
from benchmarks.paper_models import GENERICITY, POSSESSION, Row, is_new
from benchmarks.private_site import private_site
from proxy_tasks.genericity.uds import LAYOUTS
from proxy_tasks.learning.encoder import DEFAULT_ENCODER
from proxy_tasks.prepositions.neighbors import NeighborIndex
from proxy_tasks.prepositions.tagger import train_tagger
from proxy_tasks.situations import scheme
from proxy_tasks.situations.agreement_page import PAPER_KAPPAS
from tests.live import Site
from tests.needs import reference

PREPOSITIONS = "Prepositions"
NEIGHBOURS_SHOWN = 3
DURATION_KAPPAS = {"cohen_kappa": ("duration classes", 63.0), "bounds_kappa_linear": ("bounds", 37.0)}


def situation_agreement(site: Site) -> Iterator[Row]:
    situation_models.import_corpus(site)
    paper, slug = situation_models.PAPER, situation_models.SLUG
    ours = site.run("report", slug)["questions"][scheme.TYPE]["full_panel"]["per_label"]
    for label, theirs in PAPER_KAPPAS.items():
        measure = f"Fleiss' κ, {scheme.short_name(label).lower()}"
        yield paper, measure, 100 * theirs, 100 * ours[label]["fleiss_kappa"]["value"]
    shares = situations.percentages(site.export(slug, "gold"))
    for part, label in (("MASC", scheme.STATE), ("Wikipedia", scheme.GENERIC_SENTENCE)):
        measure = f"share of {part} that is {scheme.short_name(label).lower()}"
        yield paper, measure, situations.PAPER_PERCENTAGES[part][label], shares[part][label]


def genericity_scores(site: Site) -> Iterator[Row]:
    found: list[float] = []
    for unit in LAYOUTS:
        if is_new(site, slug := f"answers-{unit}", f"genericity-{unit}"):
            site.run("import_corpus", slug, uds_genericity.release(unit, "long"), reference("ud-ewt"))
        found += uds_genericity.correlations_of(unit, site.export(slug, "gold")).values()
    yield GENERICITY, "mean r of our normalized scores with the published", None, 100 * mean(found)


def duration_agreement(site: Site) -> Iterator[Row]:
    """On the study that the possession models were trained on."""
    ours = site.run("report", uds_time.SLUG)["questions"]["duration"]
    for name, (measure, theirs) in DURATION_KAPPAS.items():
        yield POSSESSION, f"κ on {measure}, ours on a stand-in", theirs, 100 * ours[name]["value"]


def neighbours(site: Site) -> Iterator[Row]:
    """The paper's figures are from a pilot of 40 items, and ours from STREUSLE's dev split."""
    (gold, labels), (dev, truth) = prepositions.corpus("train"), prepositions.corpus("dev")
    tagger = train_tagger(gold, labels, DEFAULT_ENCODER)
    probabilities = tagger.probabilities(dev)
    right = np.mean(np.array(tagger.labels)[probabilities.argmax(axis=1)] == truth)
    index = NeighborIndex(gold, labels, tagger.out_of_fold)
    ranked = index.rank(dev, probabilities, NEIGHBOURS_SHOWN, "per-label")
    offered = mean(label in [labels[at] for at in shown] for label, shown in zip(truth, ranked, strict=True))
    yield PREPOSITIONS, "tagger: accuracy, on other items", 100 * 20 / 40, 100 * right
    yield PREPOSITIONS, "gold label among the neighbours, on other items", 100 * 29 / 40, 100 * offered


def as_markdown(rows: Iterable[Row]) -> str:
    lines = ["| Paper | Measure | Paper's | Ours |", "|---|---|--:|--:|"]
    for paper, measure, theirs, ours in sorted(rows, key=lambda row: row[0]):
        lines.append(f"| {paper} | {measure} | {'' if theirs is None else f'{theirs:.1f}'} | {ours:.1f} |")
    return "\n".join(lines)


def main() -> None:
    agreement = situation_agreement, genericity_scores, duration_agreement
    with private_site(__doc__) as site:
        parts = situation_models.rows, paper_models.rows, *agreement, neighbours
        print(as_markdown(row for part in parts for row in part(site)))


if __name__ == "__main__":
    main()
