"""The situation entity models on the SitEnt corpus's test split, with what each costs to train.

    python -m benchmarks.situation_models [--keep FOLDER]

Needs the `test` and `models` extras, spaCy's English model, and the reference data, in SLUICE_REFERENCE_DIR
or beside the repository in `shared`.
"""

import sys
from collections.abc import Iterator
from importlib.util import find_spec

from annotation_app.management.model_report import format_report
from benchmarks.paper_models import Row, is_new, train
from benchmarks.private_site import private_site
from proxy_tasks.corpora.plain_text import DEFAULT_MODEL
from proxy_tasks.situations.scheme import TYPE
from tests.live import Site
from tests.needs import need, reference

PAPER, SLUG = "Situation entities", "sitent"
MEASURES = {"accuracy": "accuracy", "macro_f1": "macro F1"}
# Each model's options, and the paper's accuracy and macro F1 on this split, if it gives them.
MODELS = {
    "encoder": ([], (74.7, 69.3)),
    "crf": ([], (74.7, 69.3)),
    "maxent": (["--quick"], (None, None)),
    "words": (["--quick"], (None, None)),
    "baseline": (["--quick"], (44.7, 8.8)),
}


def import_corpus(site: Site) -> None:
    if is_new(site, SLUG, "situations"):
        site.run("import_corpus", SLUG, reference("sitent"))


def rows(site: Site) -> Iterator[Row]:
    need(find_spec(DEFAULT_MODEL), f"spaCy's English model: python -m spacy download {DEFAULT_MODEL}")
    import_corpus(site)
    for name, (options, published) in MODELS.items():
        report = train(site, SLUG, "--model", name, *options)
        print(format_report(report), file=sys.stderr)
        for (measure, title), theirs in zip(MEASURES.items(), published, strict=True):
            yield PAPER, f"{name}: {title}", theirs, 100 * report["test"][TYPE][measure]


if __name__ == "__main__":
    with private_site(__doc__) as site:
        for row in rows(site):
            print(f"{row[1]:<24}{row[3]:.1f}")
