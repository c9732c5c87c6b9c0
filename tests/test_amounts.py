"""Amounts, against the closed forms of the share of variance that k directions explain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer

SMALL = {"n": 8, "queries": 30_000}


def product(X):
    return X[:, 0] * X[:, 1]


def half_silent(X):
    return np.sign(X[:, 0]) * ((X[:, 1:] ** 2).sum(axis=1) > 6.346)  # the median of χ² on 7


@pytest.mark.parametrize(
    ("f", "k", "share"),
    [
        (lambda X: np.tanh(X[:, 0] ** 2), 1, 1),
        (product, 1, 1 / 2),
        (product, 2, 1),
        (lambda X: product(X) > 0, 1, 1 / 3),
        (lambda X: (X**2).sum(axis=1), 2, 2 / 8),
        (lambda X: X[:, 0] * (1 + X[:, 1] * (1 + X[:, 2])), 2, 17 / 24),
        (lambda X: np.floor(X[:, 0]) + 2 * (X[:, 1] > 1), 2, 1),
        (lambda X: abs(X[:, :5]).sum(axis=1), 5, 1),
        (lambda X: product(X) + np.sin(1e9 * X.sum(axis=1)) / 2**0.5, 2, 0.8),
        (half_silent, 1, 1 / 2),
    ],
)
def test_exact_shares(f, k, share):
    assert explorer.estimate(f, k=k, **SMALL).variance.explained == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize(
    ("link", "k"),
    [
        (lambda u: np.exp(2 * u[:, 0]), 1),
        (lambda u: abs(u[:, 0]) ** 3 * np.sin(5 * u[:, 0]), 1),
        (lambda u: u[:, 0] ** 4 * u[:, 1] ** 3, 2),
        (lambda u: u[:, :2].max(axis=1) ** 5, 2),
    ],
)
def test_the_fit_follows_an_amount_into_its_tails(link, k):
    """The share is taken by quadrature, since a sample would seldom reach those tails."""
    axis = np.linspace(-4.8, 4.8, 97)
    points = np.zeros((len(axis) ** k, SMALL["n"]))
    points[:, :k] = np.stack(np.meshgrid(*[axis] * k), axis=-1).reshape(-1, k)
    weights, values = np.exp(-(points**2).sum(axis=1) / 2), link(points)
    errors = explorer.estimate(link, k=k, **SMALL).predict(points) - values
    assert np.average(errors**2, weights=weights) < 0.02 * np.cov(values, aweights=weights, ddof=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "k", "noise", "queries"),
    [
        ("sin(14u)", 1, 0.1, 20_000),
        ("sin(4u)*cos(6v)", 2, 0.1, 20_000),
        ("sin(9u) + v", 2, 0.1, 100_000),
        ("sin(20u) + sin(20v)", 2, 0, 100_000),
    ],
)
def test_fine_detail_is_found_through_noise_and_beside_a_trend(formula, k, noise, queries):
    f = explorer.functions.from_formula(formula, n=60).with_noise(noise)
    results = [explorer.estimate(f, k=k, queries=queries, rng=seed) for seed in range(5)]
    assert sum(result.variance.explained > 0.95 - noise for result in results) >= 4


@pytest.mark.slow
@pytest.mark.parametrize("formula", ["1/u", "exp(2u)", "100(u > 3.3) + v/10"])
def test_a_junta_whose_tails_hide_behind_noise_is_not_rejected(formula):
    for seed in range(4):
        f = explorer.functions.from_formula(formula, n=8, rng=seed).with_noise(0.1)
        k = f.directions.shape[1]
        answer = explorer.tolerant_test(f, k=k, near=0.15, far=0.4, queries=20_000, rng=seed)
        assert answer.verdict != "reject"


@pytest.mark.slow
def test_the_share_is_that_of_the_predictions_and_its_interval_covers_it():
    points, covered = np.random.default_rng(99).standard_normal((100_000, 4)), 0
    for seed in range(20):
        result = explorer.estimate(lambda X: 9 + 4 * product(X), n=4, k=1, queries=8000, rng=seed)
        share = 1 - np.mean((result.predict(points) - 9 - 4 * product(points)) ** 2) / 16
        covered += result.variance.interval[0] <= share <= result.variance.interval[1]
    assert covered >= 17
    assert result.correlation is None and result.score is result.variance
    assert np.array_equal(result.witness(points), result.predict(points))


@given(st.integers(-200, 200), st.sampled_from([-1, 1]), st.sampled_from([0, -3, 1e6]))
def test_the_share_ignores_the_unit_and_the_origin(power, sign, origin):
    def f(X):
        return sign * 10.0**power * (origin + np.sin(X[:, 0]) + 0.3 * X[:, 0])

    result = explorer.estimate(f, n=3, k=1, queries=1500)
    assert result.variance.explained > 0.99 and abs(result.subspace[0, 0]) > 0.999
    assert result.predict([[1, 0, 0]]) / f(np.eye(1, 3)) == pytest.approx(1, abs=0.05)


def test_values_within_one_keep_their_correlation():
    f = explorer.functions.decoy(8)
    result = explorer.estimate(f, k=1, certify=True, **SMALL)
    points = np.random.default_rng(1).standard_normal((50_000, 8))
    assert result.correlation == pytest.approx(
        np.mean(f(points) * result.witness(points)), abs=0.03
    )
    assert result.lower <= 0.55 <= result.upper
    assert result.variance.explained == pytest.approx(0.55**2 / (0.55**2 + 0.45**2), abs=0.04)


def test_a_count_follows_the_variance():
    def f(X):  # one direction has its sign, and 84% of its variance
        return np.tanh(X[:, 0] * np.exp(X[:, 1]))

    count = explorer.count_directions(f, max_k=3, **SMALL)
    assert count.enough == 2 and "share of variance" in count.sentence
    assert [score.value for score in count.scores] == pytest.approx([0, 0.84, 1, 1], abs=0.03)
    assert explorer.count_directions(lambda X: np.tanh(X[:, 0] ** 2), **SMALL).enough == 1


@pytest.mark.slow
def test_a_count_adds_no_direction_for_a_gain_within_the_sampling_error():
    f = explorer.functions.product(8).with_noise(0.3)
    counts = [
        explorer.count_directions(f, max_k=4, target=1, queries=20_000, rng=seed)
        for seed in range(4)
    ]
    assert [count.enough for count in counts].count(2) >= 3


@pytest.mark.parametrize(("f", "k", "word"), [(half_silent, 1, "reject"), (product, 2, "accept")])
def test_a_verdict_is_on_the_unexplained_share_and_never_certified(f, k, word):
    verdict = explorer.tolerant_test(f, n=8, k=k, near=0.05, far=0.6, queries=100_000)
    low, high = verdict.estimate.bound.distance
    assert low <= {"reject": 0.5, "accept": 0}[word] == pytest.approx(high, abs=0.04)
    assert (verdict.verdict, verdict.certified) == (word, False)
    assert "rare, huge value" in verdict.reason


def test_a_list_holds_both_diagonals_of_a_product():
    results = explorer.list_decode(lambda X: 100 * product(X), k=1, rho=0.5, epsilon=0.1, **SMALL)
    found = np.array([result.subspace[:2, 0] for result in results])
    assert abs(found) == pytest.approx(np.full((2, 2), 0.5**0.5), abs=0.12)
    assert sorted(np.sign(found.prod(axis=1))) == [-1, 1]


def test_the_implicit_method_measures_the_share_too():
    result = explorer.estimate(lambda X: 30 * abs(X[:, 0]), n=8, k=1, method="implicit")
    assert result.variance.explained > 0.95


def test_a_sweep_of_amounts_reports_the_share():
    table = explorer.sweep(lambda k, rng: explorer.estimate(product, k=k, **SMALL), k=[1, 2])
    assert table.to_pandas()["explained"].tolist() == pytest.approx([0.5, 1], abs=0.06)
    assert "The mean share of variance" in str(table)


@pytest.mark.slow
def test_a_few_noisy_neighbours_bound_nothing():
    for seed in range(40):
        f = explorer.functions.from_formula("cos(u + v)", n=20, rng=seed).with_noise(0.3)
        upper = explorer.estimate(f, queries=270, certify=True, rng=seed).variance.upper
        assert upper is None or upper >= 0.7
