import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.special import digamma, softmax

from agreement import METHODS, DataError, Ratings, aggregate
from agreement.aggregation import blend, candidates, dawid_skene, mace
from tests.agreement.samples import N, ratings_of, records, shuffled, simulate
from tests.needs import reference

LEARNING = [method for method in METHODS if method != "majority"]
MIXED_CROWD = [0.9, 0.85, 0.8, 0.1, 0.1, 0.05, 0.0]

pytestmark = pytest.mark.filterwarnings("error")


def accuracy(result, truth):
    """A tie counts as wrong."""
    return np.mean(np.array(result.labels, float) == truth[result.items.astype(int)])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("matrix", [["x", "y"], ["xy", "yx"], ["xx", "yy", "xy", "yx"]])
def test_a_split_that_nothing_can_break_stays_a_tie(method, matrix):
    result = aggregate(ratings_of(matrix), method)
    assert (result.labels[0], result.tied[0]) == (None, True)
    assert result.confidence[0] == pytest.approx(0.5)


def test_the_default_keeps_a_tie_between_people_with_equal_records():
    assert aggregate(ratings_of(["xxyzz", "yxyzz"])).labels == [None, "x", "y", "z", "z"]


@pytest.mark.parametrize("method", METHODS)
def test_row_order_and_label_spelling_change_nothing(method):
    rows = [row for row in records(simulate(0, [0.7, 0.6, 0.5, 0.3], 60, 3, 0.3)[0]) if row[2] == row[2]]
    names = {0: "z", 1: "nan", 2: "a", None: None}
    original = aggregate(Ratings.from_records(rows), method)
    other = aggregate(Ratings.from_records((i, who, names[v]) for i, who, v in shuffled(rows)), method)
    assert other.labels == [names[label] for label in original.labels]
    assert other.confidence == pytest.approx(original.confidence, abs=1e-9)


@pytest.mark.parametrize("method", LEARNING)
def test_finds_the_few_who_know_among_guessers(method):
    matrix, truth = simulate(0, MIXED_CROWD, 300, 4, 0.1)
    result = aggregate(ratings_of(matrix), method)
    assert accuracy(result, truth) > accuracy(aggregate(ratings_of(matrix), "majority"), truth) + 0.08
    assert result.reliability == pytest.approx([a + (1 - a) / 4 for a in MIXED_CROWD], abs=0.08)
    assert result.posteriors.sum(axis=1) == pytest.approx(1)
    assert result.posteriors.max(axis=1) == pytest.approx(result.confidence)


@pytest.mark.parametrize("method", LEARNING)
def test_gold_shows_that_the_majority_is_wrong(method):
    truth = np.arange(80) % 2
    gold = dict(enumerate(truth[:70].tolist()))
    ratings = ratings_of([truth, 1 - truth, 1 - truth])
    assert accuracy(aggregate(ratings, method), truth) == 0
    assert accuracy(aggregate(ratings, method, gold), truth) == 1


@pytest.mark.parametrize("method", METHODS)
def test_gold_is_held_and_overruling_is_flagged(method):
    result = aggregate(ratings_of(["xy", "xy"]), method, {0: "new", 1: None, "absent": "x"})
    assert result.labels == ["new", "y"]
    assert result.confidence[0] == pytest.approx(1)
    assert result.overruled.tolist() == [True, False]


@pytest.mark.parametrize(
    ("gold", "message"), [({"0": "y"}, "different types"), ({0: "Y"}, "'Y' is not among")]
)
def test_gold_that_cannot_be_meant_is_refused(gold, message):
    with pytest.raises(DataError, match=message):
        aggregate(ratings_of(["xy", "xy"], order="xy"), gold=gold)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables(method):
    assert aggregate(ratings_of([]), method).labels == []
    assert aggregate(ratings_of(["xx", "xx"], order="xyz"), method).labels == ["x", "x"]
    assert aggregate(ratings_of(["xy"]), method).labels == ["x", "y"]


def test_the_default_keeps_every_unanimous_label():
    for seed in range(20):
        matrix = simulate(seed, [0.9, 0.5, 0.0, 0.0], 80, 2 + seed % 4, missing=0.5)[0]
        matrix[3, ~np.isnan(matrix[3])] = 0
        result = aggregate(ratings_of(matrix))
        answered = matrix[:, result.items.astype(int)]
        lowest, highest = np.nanmin(answered, axis=0), np.nanmax(answered, axis=0)
        assert (result.unanimous == (lowest == highest)).all()
        assert (np.array(result.labels, float) == lowest)[result.unanimous].all()
        assert not result.overruled.any()


def test_the_default_is_less_sure_of_one_answer_than_of_three():
    matrix = simulate(0, [0.7] * 3, 100, 3)[0]
    matrix[:, :2] = [[1, 1], [N, 1], [N, 1]]
    lone, unanimous = aggregate(ratings_of(matrix)).confidence[:2]
    assert 0.6 < lone < 0.9 < unanimous


@pytest.mark.parametrize("labels", [2, 7, 150])
def test_with_three_experts_on_twenty_items_the_default_follows_the_vote(labels):
    followed = []
    for seed in range(40):
        ratings = ratings_of(simulate(seed, [0.85] * 3, 20, labels)[0])
        both = zip(aggregate(ratings).labels, aggregate(ratings, "majority").labels, strict=True)
        followed += [ours == vote for ours, vote in both if vote is not None]
    assert np.mean(followed) > 0.995


@pytest.mark.parametrize(
    ("people", "knowing", "items", "labels", "most_lost"),
    [(300, 0.07, 40, 3, 0.05), (30, 0.25, 20, 5, 0.02), (3, 0.4, 20, 2, 0.02)],
)
def test_the_default_does_not_take_noise_for_skill_among_equals(people, knowing, items, labels, most_lost):
    """Among equals nothing beats the vote, so all that a model can do is lose little."""
    gains = []
    for seed in range(30):
        matrix, truth = simulate(seed, [knowing] * people, items, labels)
        ratings = ratings_of(matrix)
        gains.append(accuracy(aggregate(ratings), truth) - accuracy(aggregate(ratings, "majority"), truth))
    assert np.mean(gains) > -most_lost


def test_the_default_sees_through_a_shared_bias():
    truth = np.random.default_rng(0).integers(2, size=600)
    matrix = truth * (np.random.default_rng(1).random((9, 600)) < 0.45)
    assert accuracy(aggregate(ratings_of(matrix), "majority"), truth) < 0.75
    assert accuracy(aggregate(ratings_of(matrix)), truth) > 0.9


@pytest.mark.parametrize("method", ["default", "dawid-skene", "mace"])
def test_memory_does_not_grow_with_annotators_times_labels_squared(method):
    random = np.random.default_rng(0)
    item, truth = np.repeat(np.arange(10_000), 3), random.integers(150, size=10_000)
    label = np.where(random.random(30_000) < 0.8, truth[item], random.integers(150, size=30_000))
    ratings = Ratings.from_columns(item, random.integers(500, size=30_000), label)
    tracemalloc.start()
    result = aggregate(ratings, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 150**2 * 8 / 3
    assert accuracy(result, truth) > 0.89


def test_the_default_names_the_model_that_it_fell_back_on(monkeypatch):
    ratings = ratings_of(["xy", "xx"])
    assert aggregate(ratings).method == "blend"
    monkeypatch.setattr(blend, "MOST_LINKS", 1)
    assert aggregate(ratings).method == "one-coin"


@pytest.fixture
def one_hot(monkeypatch):
    """Ratings and their annotators × items × labels array, for checking against the formulas as printed."""
    monkeypatch.setattr(candidates, "TOLERANCE", 0)
    matrix = simulate(1, [0.8, 0.6, 0.5, 0.2, 0.1], 50, 3, 0.1)[0]
    return ratings_of(matrix), (matrix[..., None] == np.arange(3)).astype(float)


def test_dawid_skene_follows_its_formula(one_hot):
    ratings, y = one_hot
    q = votes = y.sum(axis=0) / y.sum(axis=(0, 2))[:, None]
    for _ in range(dawid_skene.ROUNDS):
        counts = 1 + 3 * np.eye(3) + np.einsum("ik,jil->jkl", q, y)
        log_confusion = digamma(counts) - digamma(counts.sum(axis=2, keepdims=True))
        q = softmax(digamma((votes + q).sum(axis=0)) + np.einsum("jil,jkl->ik", y, log_confusion), axis=1)
    result = aggregate(ratings, "dawid-skene")
    assert result.posteriors == pytest.approx(q, abs=1e-9)
    assert result.confusion(2) == pytest.approx(q.T @ y[2], abs=1e-9)


def test_ebcc_follows_its_formula(one_hot, monkeypatch):
    monkeypatch.setattr(dawid_skene, "RESTARTS", 1)
    monkeypatch.setattr(dawid_skene, "EBCC_ROUNDS", 20)
    ratings, y = one_hot
    votes = y.sum(axis=0) / y.sum(axis=(0, 2))[:, None]
    r = votes[..., None] * np.random.default_rng(0).dirichlet(np.ones(10), 50)[:, None]
    for _ in range(20):
        nu, eta = votes.sum(axis=0) + r.sum(axis=(0, 2)), 0.01 + r.sum(axis=0)
        mu = (1 + 3 * np.eye(3))[:, None] + np.einsum("ikm,jil->jkml", r, y)
        answers = np.einsum("jil,jkml->ikm", y, digamma(mu) - digamma(mu.sum(axis=3, keepdims=True)))
        r = softmax((digamma(nu) - digamma(eta.sum(axis=1)))[:, None] + digamma(eta) + answers, axis=(1, 2))
    assert aggregate(ratings, "ebcc").posteriors == pytest.approx(r.sum(axis=2), abs=1e-9)


def test_mace_follows_its_formula(one_hot):
    ratings, y = one_hot
    q, odds = y.sum(axis=0) / y.sum(axis=(0, 2))[:, None], np.ones((5, 3))
    for _ in range(mace.ROUNDS):
        knew = odds / (1 + odds) * np.einsum("ik,jik->jk", q, y)
        guessed = y.sum(axis=1) - knew
        h, s = (np.exp(digamma(0.5 + counts.sum(axis=1, keepdims=True))) for counts in (knew, guessed))
        xi = np.exp(digamma(10 + guessed) - digamma((10 + guessed).sum(axis=1, keepdims=True)))
        odds = h / (s * xi)
        q = softmax(np.einsum("jik,jk->ik", y, np.log1p(odds)), axis=1)
    assert aggregate(ratings, "mace").posteriors == pytest.approx(q, abs=1e-9)


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(DataError, match="dawid-skene"):
        aggregate(ratings_of(["x"]), "magic")


def test_on_real_crowds_the_default_beats_crowd_kit_and_never_falls_far_below_the_vote():
    peers = pd.read_csv(reference("crowd/peer_accuracy.csv"), index_col="set")
    ours = {}
    for name in peers.index:
        folder = reference(f"crowd/{name}")
        result = aggregate(Ratings.from_frame(pd.read_csv(next(folder.glob("answers.csv*")))))
        truth = pd.read_csv(folder / "truth.csv", index_col="item")["label"]
        ours[name] = 100 * (pd.Series(result.labels, result.items).reindex(truth.index) == truth).mean()
    assert pd.Series(ours).drop("fact").mean() > peers["crowdkit_DawidSkene"].drop("fact").mean()
    assert (pd.Series(ours) - peers["crowdkit_MajorityVote"]).min() > -2.5
