"""The published UDS-Genericity corpus, through the commands and a real worker."""

import html
from collections import defaultdict
from statistics import mean

import pytest

from benchmarks.uds_genericity import item_id, read_tsv, release, run_corpus
from proxy_tasks.genericity.uds import LAYOUTS

pytestmark = pytest.mark.long
each_unit = pytest.mark.parametrize("unit", LAYOUTS)


@pytest.fixture(scope="module")
def outcomes(site):
    return {unit: run_corpus(site, unit) for unit in LAYOUTS}


def exported(site, slug, layout):
    path = site.folder / f"{slug}-{layout}.tsv"
    site.run("export", slug, "--what", layout, "-o", path)
    return read_tsv(path)


@pytest.mark.parametrize(("unit", "count"), [("arguments", 37_146), ("predicates", 33_114)])
def test_every_item_is_there_with_the_right_word_highlighted(outcomes, unit, count):
    prefix, gold = LAYOUTS[unit].prefix, outcomes[unit].gold
    marked, checked = {row["id"]: row["text"][row["start"] : row["end"]] for row in gold}, set()
    assert len(gold) == len(marked) == count
    for row in read_tsv(release(unit, "long")):
        # The release names a predicate with a copula by several words, and sometimes leaves its head out.
        head, words = row[f"{prefix}.Token"], html.unescape(row[f"{prefix}.Word"]).split(" ")
        if word := dict(zip(row.get("Ann.Token", head).split(","), words, strict=True)).get(head):
            assert marked[item_id(unit, row)] == word
            checked.add(item_id(unit, row))
    assert len(checked) > 0.95 * count


def test_the_scores_correlate_with_the_published_ones(outcomes):
    found = [r for outcome in outcomes.values() for r in outcome.correlations.values()]
    assert len(found) == 6
    assert min(found) >= 0.82
    assert mean(found) >= 0.86


@each_unit
def test_the_raw_export_gives_back_each_annotators_last_answers(site, outcomes, unit):
    def by_unnamed_annotator(rows):
        answers = defaultdict(dict)
        for row in rows:
            annotator = row.pop("Annotator.ID")
            answers[annotator][item_id(unit, row)] = tuple(row.items())
        return {frozenset(own.values()) for own in answers.values()}

    ours = exported(site, outcomes[unit].slug, "uds-raw")
    count, published = len(ours), by_unnamed_annotator(read_tsv(release(unit, "long")))
    is_same = by_unnamed_annotator(ours) == published  # Pytest would take minutes to show a difference.
    assert is_same
    assert count == sum(map(len, published))


@each_unit
def test_the_normalized_export_has_the_releases_layout_and_the_gold_scores(site, outcomes, unit):
    ours, published = exported(site, outcomes[unit].slug, "uds-normalized"), read_tsv(release(unit, "norm"))
    assert list(ours[0]) == list(published[0])
    gold = {row["id"]: row for row in outcomes[unit].gold}
    assert not {item_id(unit, row) for row in published} - {item_id(unit, row) for row in ours}
    for row in ours:
        for each in LAYOUTS[unit].properties:
            assert float(row[each.score_column]) == gold[item_id(unit, row)][each.name]
