import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

from agreement import DataError, mixed_logistic, normalize_judgements, ridits, z_scores
from agreement.laplace import Design, Likelihood
from tests.needs import reference

pytestmark = pytest.mark.filterwarnings("error")


def simulate(items, answers, annotators=25, seed=0):
    """The columns (item, annotator, yes), and each item's true score."""
    random = np.random.default_rng(seed)
    scores, leaning = random.normal(0.5, 1.5, items), random.normal(0, 0.8, annotators)
    item = np.repeat(np.arange(items), answers)
    annotator = np.sort(random.random((items, annotators)).argsort(axis=1)[:, :answers]).ravel()
    yes = random.random(item.size) < expit(scores[item] + leaning[annotator] - leaning.mean())
    return (item, annotator, yes), scores


def test_ridits_and_z_scores_are_within_each_annotator():
    random = np.random.default_rng(0)
    annotator, value = random.integers(4, size=200), random.integers(5, size=200)
    for who in range(4):
        own = annotator == who
        expected = (stats.rankdata(value[own]) - 0.5) / own.sum()
        assert ridits(annotator, value)[own] == pytest.approx(expected, abs=1e-12)
        assert z_scores(annotator, value)[own] == pytest.approx(stats.zscore(value[own]), abs=1e-12)


def test_someone_who_never_varies_is_neutral_and_missing_stays_missing():
    values = [0.1, None, 0.1, 0.1]
    assert ridits("aaaa", values) == pytest.approx([0.5, np.nan, 0.5, 0.5], nan_ok=True)
    assert z_scores("aaaa", values) == pytest.approx([0, np.nan, 0, 0], nan_ok=True)


@pytest.mark.parametrize("exact", [True, False])
def test_the_gradient_is_that_of_the_likelihood(exact):
    (item, annotator, yes), _ = simulate(60, 3)
    weight = np.random.default_rng(1).uniform(0.2, 2, item.size)
    likelihood = Likelihood(Design(item, annotator, yes * weight, weight), exact)
    likelihood.last_step = 1e-8
    at = np.array([0.3, 0.4, -0.5])
    numerical = optimize.approx_fprime(at, lambda parameters: likelihood(parameters)[0], 1e-5)
    assert likelihood(at)[1] == pytest.approx(numerical, abs=2e-3)


def test_scores_and_errors_match_a_dense_solution():
    (item, annotator, yes), _ = simulate(40, 5, annotators=8)
    weight = np.random.default_rng(1).uniform(0.5, 2, item.size)
    fit = mixed_logistic(item, annotator, yes, weight)
    x = np.hstack([np.ones((item.size, 1)), np.eye(40)[item], np.eye(8)[annotator]])
    effects = np.concatenate([[fit.intercept], fit.item_effects, fit.annotator_effects])
    precision = np.repeat([1 / 25, fit.item_sd**-2, fit.annotator_sd**-2], [1, 40, 8])
    p = expit(x @ effects)
    assert (x.T @ (weight * (yes - p)))[1:] == pytest.approx((precision * effects)[1:], abs=1e-5)
    covariance = np.linalg.inv(x.T * (weight * p * (1 - p)) @ x + np.diag(precision))
    variances = covariance[0, 0] + 2 * covariance[0, 1:41] + np.diag(covariance)[1:41]
    assert fit.standard_errors == pytest.approx(np.sqrt(variances), abs=1e-6)


def test_recovers_the_variances_and_its_errors_are_honest():
    columns, scores = simulate(600, 15)
    fit = mixed_logistic(*columns)
    assert (fit.intercept, fit.item_sd, fit.annotator_sd) == pytest.approx((0.5, 1.5, 0.8), abs=0.2)
    assert 0.92 < np.mean(np.abs(fit.scores - scores) < 1.96 * fit.standard_errors) < 0.98


def test_the_approximation_for_many_annotators_is_close_and_declared():
    columns, _ = simulate(2000, 4, annotators=150)
    exact, quick = (mixed_logistic(*columns, exact=choice) for choice in (True, False))
    assert quick.scores == pytest.approx(exact.scores, abs=0.02)
    assert quick.standard_errors == pytest.approx(exact.standard_errors, abs=0.02)
    assert (len(exact.notes), len(quick.notes)) == (0, 1)


def test_a_weight_of_two_is_an_answer_given_twice_in_any_order():
    columns, _ = simulate(50, 4)
    twice = mixed_logistic(*(np.concatenate([column[::-1], column]) for column in columns))
    assert mixed_logistic(*columns, weights=np.full(200, 2)).scores == pytest.approx(twice.scores)


@pytest.mark.parametrize("annotators", [1, 25])
@pytest.mark.parametrize("items", [6, 5000])
def test_one_answer_an_item_gives_scores_on_the_side_of_the_answer(items, annotators):
    (item, annotator, yes), _ = simulate(items, 1, annotators)
    for fit in (mixed_logistic(item, annotator, yes), normalize_judgements(item, annotator, yes, item % 5)):
        assert 1.4 < fit.item_sd < 2.5
        assert fit.scores[yes].min() > fit.scores[~yes].max()
        assert fit.scores[yes].mean() - fit.scores[~yes].mean() > 0.8


@pytest.mark.parametrize("answer", [True, False])
@pytest.mark.parametrize(("items", "answers"), [(1, 1), (30, 3), (2000, 1)])
def test_all_answers_alike_stay_finite(answer, items, answers):
    (item, annotator, _), _ = simulate(items, answers)
    fit = mixed_logistic(item, annotator, np.full(item.size, answer))
    assert ((fit.scores > 0) == answer).all()
    assert np.abs(fit.scores).max() < 15
    assert np.isfinite(fit.standard_errors).all()


def test_near_perfect_agreement_does_not_run_the_scores_away():
    item, annotator = np.divmod(np.arange(300), 3)
    yes = item % 2 == 0
    yes[0] = False
    fit = mixed_logistic(item, annotator, yes)
    assert fit.item_sd < 6
    assert np.abs(fit.scores).max() < 5
    assert "priors hold" in fit.notes[0]


def test_a_confident_answer_outweighs_a_doubtful_one():
    fit = normalize_judgements("xxyyz", "ababa", [True, False, True, False, None], [4, 0, 0, 4, None])
    assert fit.items.tolist() == ["x", "y"]
    assert fit.scores[0] > 0.3
    assert fit.scores[1] == pytest.approx(-fit.scores[0], abs=1e-3)


def test_no_answers_give_no_scores():
    assert normalize_judgements([], [], [], []).scores.size == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"yes": [2]}, "true or false"),
        ({"yes": ["maybe"]}, "must be a number"),
        ({"yes": [1], "weights": [-1]}, "zero or more"),
        ({"yes": [1], "item_sd_prior": 0}, "prior SD"),
        ({"yes": [1, 0]}, "differ in length"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(DataError, match=message):
        mixed_logistic([1], [1], **options)


def test_matches_lme4():
    answers = pd.read_csv(reference("mixed-model/answers_30000.csv.gz"))
    effects = pd.read_csv(reference("mixed-model/lme4_item_effects_30000.csv.gz"), index_col="item")["effect"]
    fit = mixed_logistic(answers["item"], answers["annotator"], answers["label"])
    assert np.abs(fit.item_effects - effects[fit.items]).max() < 0.002
    assert (fit.intercept, fit.item_sd, fit.annotator_sd) == pytest.approx(
        (0.3208, 1.2071, 0.6917), abs=0.001
    )


def test_pandas_na_is_missing_in_a_plain_list_too():
    assert ridits("aaa", [1, pd.NA, 2]) == pytest.approx([0.25, np.nan, 0.75], nan_ok=True)
