"""A result's words say what was measured, and no more."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

import explorer
from explorer import functions
from explorer.questions import sentences

QUICK = {"queries": 8000, "polish": False}


def test_the_finding_leads_with_directions_and_agreement():
    result = explorer.estimate(functions.halfspace(5, threshold=1).with_noise(0.1), k=1, **QUICK)
    agreement, constant = (1 + result.correlation) / 2, (1 + result.baseline) / 2
    assert (agreement, constant) == pytest.approx((0.9, 0.1 + 0.8 * norm.cdf(1)), abs=0.04)
    assert sentences.headline(result) == (
        f"A function of 1 direction (out of 5) agrees with f on {agreement:.0%} of random points, "
        f"against {constant:.0%} for the best constant."
    )
    assert f"correlation {result.correlation:.2f} ± " in sentences.details(result)
    assert result.sentence == f"{sentences.headline(result)} {sentences.details(result)}"
    assert f"best constant  {result.baseline:.3f}" in repr(result)


@pytest.mark.parametrize(
    ("f", "options"),
    [(lambda X: np.tanh(X[:, 0]), {"among": "halfspace"}), (lambda X: X[:, 0] > 0, {"s": 0.45})],
)
def test_agreement_is_measured_where_the_correlation_does_not_give_it(f, options):
    result = explorer.estimate(f, n=3, k=1, **QUICK, **options)
    points = np.random.default_rng(1).standard_normal((20_000, 3))
    agreement = np.mean(np.sign(result.witness(points)) == np.sign(points[:, 0]))
    assert result.sign_agreement == pytest.approx(agreement, abs=0.03)
    assert result.sign_agreement > (1 + result.correlation) / 2 + 0.05
    assert "agrees in sign with f" in result.sentence


@pytest.mark.parametrize(
    ("f", "opening"),
    [
        (lambda X: 0 * X[:, 0] + 7, "f has the same value at every point"),
        (lambda X: X[:, 0] > 99, "f has the same label at every point"),
        (lambda X: np.sin(1e9 * X.sum(axis=1)), "No function of 2 directions was found that"),
        (functions.halfspace(4, threshold=5).with_noise(0.15), "f has the same label on 8"),
        (functions.coin_flips(4), "No function of 2 directions was found to beat a constant"),
    ],
)
def test_where_a_constant_does_as_well_the_finding_says_so(f, opening):
    assert explorer.estimate(f, n=4, **QUICK).sentence.startswith(opening)


def test_a_member_of_a_class_is_not_said_to_count_the_directions():
    result = explorer.estimate(functions.slab(5), k=2, among="intersection", **QUICK)
    opening = "The best member found in the class (an intersection of 2 halfspaces) agrees with f"
    assert result.sentence.startswith(opening)


def test_a_wide_gap_between_the_bounds_promises_nothing():
    result = explorer.estimate(functions.ball(20), certify=True, queries=8000)
    assert f"with 2 directions is {sentences.between(result.lower, result.upper, 2)}" in str(result)
    assert "leaves open whether a better function exists" in sentences.details(result)
    assert sentences.between(0.119, 0.521, 2) == "between 0.11 and 0.53"


ROWS = np.random.default_rng(0).normal(size=(1000, 3))


def test_points_without_a_sign_are_neither_right_nor_wrong():
    options = {"n": 3, "k": 1, "among": "halfspace", **QUICK}
    result = explorer.estimate(lambda X: np.sign(X[:, 0]) * (abs(X[:, 0]) > 1), **options)
    constant = result.scores.correlations.baseline_agreement
    assert (result.sign_agreement, constant) == pytest.approx((1, 0.5), abs=0.1)
    assert "of random points where f is not 0, against" in result.sentence


def test_a_threshold_far_from_zero_keeps_its_digits():
    f = explorer.from_model(lambda rows: 101_325 + rows[:, 0], ROWS, threshold=101_325.5)
    assert "above 101325.5 against" in str(explorer.estimate(f, k=1, **QUICK))


@pytest.mark.parametrize(
    "f", [functions.parity(6).with_noise(0.1), functions.ball(6), functions.product(6)], ids=repr
)
@pytest.mark.slow
def test_all_that_is_printed_can_be_encoded_as_on_windows(f):
    options = {"queries": 6000, "k": 1}
    answers = [
        explorer.estimate(f, tolerance=0.01, **options),
        explorer.tolerant_test(f, **options),
        explorer.count_directions(f, max_k=3, queries=20_000),
        explorer.list_decode(f, rho=0.1, **options),
        explorer.tolerant_test(functions.decoy(6), surface_area=0.1, **options),
        explorer.sweep(lambda rng: explorer.estimate(f, queries=500)),
        explorer.paper.parameters(k=2, s=1, epsilon=0.1),
    ]
    assert str(answers).encode("cp1252").decode("cp1252") == str(answers)


def test_a_constant_only_seems_enough_while_its_interval_allows_less():
    count = explorer.count_directions(lambda X: X[:, 0] > 2, n=2, max_k=1, **QUICK)
    low, _ = count.scores[0].interval
    assert replace(count, target=low - 0.001).sentence.startswith("0 directions are enough")
    assert replace(count, target=low + 0.001).sentence.startswith("0 directions seem enough")


def test_implicit_intervals_allow_for_a_rare_class_that_few_groups_meet():
    options = {"n": 6, "k": 1, "method": "implicit", "queries": 20_000}
    runs = [explorer.estimate(lambda X: X[:, 0] > 2, rng=seed, **options) for seed in range(40)]
    lows, highs = np.transpose([run.scores.correlations.baseline.interval for run in runs])
    assert np.sum((lows <= 1 - 2 * norm.sf(2)) & (highs >= 1 - 2 * norm.sf(2))) >= 36
