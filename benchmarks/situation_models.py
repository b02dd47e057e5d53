"""The situation entity models on the SitEnt corpus's test split, with what each costs to train.

    python -m benchmarks.situation_models [--keep FOLDER]

Needs the `test` and `models` extras, spaCy's English model, and the reference data, in SLUICE_REFERENCE_DIR
or beside the repository in `shared`.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from annotation_app.management.model_report import format_report
from benchmarks.private_site import private_site
from proxy_tasks.situations.scheme import TYPE
from tests.live import Site
from tests.needs import reference

SLUG = "sitent"
# Each model's options, and the paper's accuracy and macro F1 on this split, if it gives them.
MODELS = {
    "encoder": ([], "74.7 / 69.3"),
    "crf": ([], "74.7 / 69.3"),
    "maxent": (["--quick"], "–"),
    "words": (["--quick"], "–"),
    "baseline": (["--quick"], "44.7 / 8.8"),
}


def import_corpus(site: Site) -> None:
    """A kept folder may have the study already."""
    if not site.attempt("create_study", SLUG, "--task", "situations").returncode:
        site.run("import_corpus", SLUG, reference("sitent"))


def train(site: Site, slug: str, *options: str) -> dict[str, Any]:
    """The report. It also goes to standard error as text, with what the command cost."""
    began, command = time.monotonic(), [*site.command, "train", slug, *options, "--json"]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE) as process:
        output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Training on {slug} failed.")
    report, seconds = json.loads(output), time.monotonic() - began
    cost = (
        f"{seconds:.0f} s, {sum(usage[:2]):.0f} s of processor time, {usage.ru_maxrss / 1024:,.0f} MB at most"
    )
    print(f"\n{format_report(report)}\n\n{cost}\n", file=sys.stderr)
    return report


def rows(site: Site) -> Iterator[tuple[str, str, str, str]]:
    import_corpus(site)
    for name, (options, theirs) in MODELS.items():
        report = train(site, SLUG, "--model", name, *options)
        ours = "{:.1f} / {:.1f}".format(*(100 * report["test"][TYPE][m] for m in ("accuracy", "macro_f1")))
        yield "Situation entities", f"{report['title']}: accuracy / macro F1", theirs, ours


if __name__ == "__main__":
    with private_site(__doc__) as site:
        for row in rows(site):
            print(*row[1:], sep="\t")
