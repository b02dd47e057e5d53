import random
from collections import Counter

import pytest

from proxy_tasks.errors import InputError
from proxy_tasks.learning.splits import Member, assign_splits, document_column, member

SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}


def singles(labels):
    return [Member(str(n), [label]) for n, label in enumerate(labels)]


def test_each_label_is_divided_by_the_shares():
    labels = ["common"] * 900 + ["scarce"] * 80 + ["rare"] * 20
    found = Counter(zip(labels, assign_splits(singles(labels)), strict=True))
    for label, count in Counter(labels).items():
        assert all(abs(found[label, split] - share * count) <= 1 for split, share in SHARES.items())


@pytest.mark.parametrize("uses", [1, 4, 7])
def test_many_rare_labels_do_not_skew_the_sizes(uses):
    found = Counter(assign_splits(singles(n // uses for n in range(1400))))
    assert all(abs(found[split] - share * 1400) <= 20 for split, share in SHARES.items())


def test_documents_stay_whole_and_labels_balanced_though_they_cluster():
    draw = random.Random(0)
    members = []
    for document in range(200):
        leaning = draw.random() ** 3
        members += [Member(str(document), [draw.random() < leaning]) for _ in range(draw.randint(1, 60))]
    splits = assign_splits(members)
    assert len({(one.group, split) for one, split in zip(members, splits, strict=True)}) == 200
    for label in (True, False):
        found = Counter(split for one, split in zip(members, splits, strict=True) if label in one.strata)
        assert {split: n / found.total() for split, n in found.items()} == pytest.approx(SHARES, abs=0.01)


def test_the_seed_decides_and_the_order_does_not():
    members = singles("ABC"[n % 3] for n in range(200))
    assert assign_splits(members) == assign_splits(members[::-1])[::-1] != assign_splits(members, seed=1)


def test_a_fixed_split_is_kept_and_draws_its_document_with_it():
    fixed = [
        ("a", "test"),
        ("a", ""),
        ("b", "dev"),
        ("b", "held out"),
        ("b", "held out"),
        ("b", ""),
        ("c", ""),
    ]
    splits = assign_splits([Member(group, ["A"], split) for group, split in fixed], (100, 0, 0))
    assert splits == ["test", "test", "dev", "held out", "held out", "held out", "train"]
    assert assign_splits([Member("a", [], "dev")]) == ["dev"] and assign_splits([]) == []


def test_a_row_is_grouped_by_its_document_or_else_its_text():
    assert (document_column(["doctor", "Doc_ID"]), document_column(["doctor"])) == ("Doc_ID", "text")
    labels = {"score": 1.6, "ticked": ["a", "b"], "open": None}
    found = [member({"text": "x", "doc": name}, labels, "doc") for name in (None, "", "x", 0)]
    assert [one.group == found[0].group for one in found] == [True, True, False, False]
    assert found[0].strata == [("score", 2), ("ticked", "a"), ("ticked", "b")]


@pytest.mark.parametrize("shares", [(80, 20), (80, 10, 5), (110, -10, 0)])
def test_shares_must_be_three_percentages(shares):
    with pytest.raises(InputError, match="add up to 100"):
        assign_splits([], shares)
