"""Instances from a short notation, and the demo's reference corpus."""

import csv

from tests.needs import ROOT, reference

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def instance(marked, **cells):
    """The target is in square brackets."""
    start, end = marked.index("["), marked.index("]") - 1
    text = marked.replace("[", "").replace("]", "")
    return {"id": marked, "text": text, "start": start, "end": end, "target": text[start:end], **cells}


def demo_reference():
    """Instances with their cells as text, as they come from a table, and their labels."""
    with (ROOT / "proxy_tasks/prepositions/supersense/items.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["supersense"]]
    return rows, [row.pop("supersense") for row in rows]


def streusle(split):
    return reference(f"streusle/streusle.ud_{split}.conllulex.gz")
