"""The situation entity tasks against the SitEnt corpus: agreement, gold, the proxy rule and the splitter.

    python -m benchmarks.situations [--keep FOLDER]

Needs the `test` and `models` extras, spaCy's English model, and the reference data, in SLUICE_REFERENCE_DIR
or beside the repository in `shared`.
"""

import re
import resource
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from benchmarks.private_site import private_site
from proxy_tasks.corpora.plain_text import read_plain_text
from proxy_tasks.situations import scheme
from proxy_tasks.situations.agreement_page import PAPER_KAPPAS
from proxy_tasks.situations.sitent import read_segments
from proxy_tasks.situations.sitent_files import corpus_files
from proxy_tasks.situations.splitting import split_sentences
from tests.needs import reference

Cells = Mapping[str, Any]
LABELS = (*scheme.TYPES, scheme.UNDECIDED)
PAPER_PERCENTAGES = {
    "MASC": dict(zip(LABELS, (49.8, 24.3, 4.8, 7.3, 3.8, 3.3, 3.2, 2.4), strict=True)),
    "Wikipedia": dict(zip(LABELS, (24.3, 18.9, 0.9, 49.7, 2.5, 0.1, 0.2, 2.1), strict=True)),
}


def percentages(gold: Iterable[Cells]) -> dict[str, dict[str, float]]:
    counts: dict[str, Counter[str]] = {part: Counter() for part in PAPER_PERCENTAGES}
    for row in gold:
        if row[scheme.TYPE]:
            counts["Wikipedia" if row["genre"] == "wiki" else "MASC"][row[scheme.TYPE]] += 1
    return {part: {name: 100 * n[name] / n.total() for name in LABELS} for part, n in counts.items()}


def recovered(gold: Iterable[Cells]) -> Counter[str]:
    """The rule on gold features. They cannot tell a question or a command, nor a report from an event."""
    outcomes: Counter[str] = Counter()
    for row in gold:
        wanted = scheme.EVENT if row[scheme.TYPE] == scheme.REPORT else row[scheme.TYPE]
        if wanted in scheme.TYPES and wanted not in (scheme.QUESTION, scheme.IMPERATIVE):
            found = scheme.infer_type(row)
            outcomes["open" if found is None else "right" if found == wanted else "wrong"] += 1
    return outcomes


def stretches(texts: Iterable[str]) -> list[tuple[int, int]]:
    """Counted in letters and digits, so that it does not matter which side a comma or a quote falls on."""
    ends = list(accumulate(len(re.findall(r"\w", text)) for text in texts))
    return list(zip([0, *ends], ends, strict=False))


def compare_document(path: Path, segments: Sequence[Cells]) -> Counter[str]:
    sentences = list(read_plain_text(path))
    clauses = list(split_sentences(sentences))
    spans = {
        "corpus": stretches(segment["text"] for segment in segments),
        "clauses": stretches(clause.text for clause in clauses),
        "sentences": stretches(sentence.text for sentence in sentences),
    }
    edges = {0, spans["corpus"][-1][1]}  # A document's start and end are no one's achievement.
    boundaries = {name: {start for start, _ in found} - edges for name, found in spans.items()}
    counts = Counter({name: len(found) for name, found in boundaries.items()})
    counts.update({f"right {name}": len(found & boundaries["corpus"]) for name, found in boundaries.items()})
    theirs = dict(zip(spans["corpus"], segments, strict=True))
    for span, clause in zip(spans["clauses"], clauses, strict=True):
        for column in ("main_verb", "main_referent"):
            if word := theirs.get(span, {}).get(column):
                counts[column] += 1
                counts[f"same {column}"] += clause.cells.get(column) == word
    return counts


def measure_splitter(split: str) -> Counter[str]:
    rows = [item.cells for item, _ in read_segments([reference("sitent")]) if item.cells["split"] == split]
    counts: Counter[str] = Counter()
    with corpus_files([reference("sitent")]) as files:
        for document, segments in groupby(rows, lambda cells: cells["document"]):
            counts += compare_document(files[document], list(segments))
    return counts


@contextmanager
def timed(what: str) -> Iterator[None]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    yield
    print(f"{what}: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f} CPU-seconds")


def print_corpus_figures(report: Cells, gold: Sequence[Cells]) -> None:
    panel, shares = report["full_panel"], percentages(gold)
    print(f"\nκ: on all, on the {panel['items']:,} with three answers, paper's; % of gold (paper's)")
    for name in LABELS:
        kappas = ""
        if name in PAPER_KAPPAS:
            ours = [found["per_label"][name]["fleiss_kappa"]["value"] for found in (report, panel)]
            kappas = f"{ours[0]:.3f}  {ours[1]:.3f}  {PAPER_KAPPAS[name]:.2f}"
        parts = [
            f"{part} {shares[part][name]:4.1f} ({PAPER_PERCENTAGES[part][name]:4.1f})" for part in shares
        ]
        print(f"  {scheme.short_name(name):<14}{kappas:<22}{'   '.join(parts)}")
    for split in ("train", "test"):
        outcomes = recovered(row for row in gold if row["split"] == split)
        print(
            f"rule, {split}: {outcomes['right'] / outcomes.total():.1%} of {outcomes.total():,}",
            dict(outcomes),
        )


def main() -> None:
    with private_site(__doc__) as site:
        site.run("create_study", "sitent", "--task", "situations", "--title", "SitEnt")
        with timed("import_corpus"):
            site.run("import_corpus", "sitent", reference("sitent"))
        with timed("report"):
            report = site.run("report", "sitent")["questions"][scheme.TYPE]
        with timed("export"):
            gold = site.export("sitent", "gold")
    print_corpus_figures(report, gold)
    counts = measure_splitter("test")
    print(f"\n{counts['corpus']:,} boundaries in the test split: precision, recall, F1")
    for name in ("sentences", "clauses"):
        right, ours, theirs = counts[f"right {name}"], counts[name], counts["corpus"]
        print(f"  {name:<14}{right / ours:.3f}  {right / theirs:.3f}  {2 * right / (ours + theirs):.3f}")
    for column in ("main_verb", "main_referent"):
        share = counts[f"same {column}"] / counts[column]
        print(f"{column}: {share:.1%} of {counts[column]:,} as in the corpus")


if __name__ == "__main__":
    main()
