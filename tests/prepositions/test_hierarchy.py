import pytest

import agreement
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.hierarchy import PARENTS, SUPERSENSES, pair_hierarchy, parse_supersense
from tests.needs import reference


def test_the_tree_is_that_of_snacs():
    lines = reference("streusle/snacs_hierarchy.tsv").read_text().splitlines()[1:]
    assert {name: parent or None for name, parent in (line.split("\t") for line in lines)} == PARENTS
    assert len({supersense.gloss for supersense in SUPERSENSES.values()}) == 52


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("Locus", "Locus|Locus"),
        ("p.Locus|p.Locus", "Locus|Locus"),
        (" locus ~> goal ", "Locus|Goal"),
        ("P.SOCIALREL↝gestalt", "SocialRel|Gestalt"),
        ("start time -> p.Source", "StartTime|Source"),
        ("RateUnit", "SetIteration|SetIteration"),
    ],
)
def test_a_label_is_read_however_it_is_written(written, label):
    assert parse_supersense(written) == label


@pytest.mark.parametrize("written", ["", None, 3, "??", "`$", "Locus|", "Locus|Goal|Path", "n.TIME", "p."])
def test_anything_else_is_refused(written):
    with pytest.raises(InputError, match="not a supersense"):
        parse_supersense(written)


def test_a_slip_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean Beneficiary"):
        parse_supersense("Benificiary|Goal")


def test_a_near_miss_costs_less_agreement_than_a_far_one():
    def alpha_with(second_opinion):
        agreed = ["Goal|Goal", "Time|Time", "Agent|Gestalt", "Whole|Whole"]
        labels = [*agreed, "Goal|Goal", *agreed, second_opinion]
        ratings = agreement.Ratings.from_columns([*range(5)] * 2, ["a"] * 5 + ["b"] * 5, labels)
        return agreement.summarize(ratings, level="hierarchy", hierarchy=pair_hierarchy(labels)).alpha.value

    assert 1 > alpha_with("Goal|Locus") > alpha_with("Source|Source") > alpha_with("Stuff|Stuff")
    assert alpha_with("Goal|Locus") > alpha_with("Goal|Stuff")
