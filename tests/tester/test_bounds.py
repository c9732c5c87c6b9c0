"""Each upper bound, against closed forms."""

import numpy as np
import pytest
from generated import case
from scipy.special import ndtri
from scipy.stats import beta

import explorer
from explorer import functions
from explorer.core.oracle import Oracle
from explorer.core.reading import Reading
from explorer.functions.noise import hashed
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.net import StepFunction, best_correlation
from explorer.tester.bounds.noise import Noise
from explorer.tester.bounds.spread import FromGradients, FromGram, FromVectors, Spread
from explorer.tester.bounds.standin import quadric


def certified(f, **options):
    return explorer.estimate(f, certify=True, progress=False, **options)


@pytest.mark.parametrize("mean", [0.01, 0.5])
def test_a_margin_holds_whenever_one_stops(mean):
    rng, missed = np.random.default_rng(0), 0
    for _ in range(60):
        evidence, uppers = BoundedMean(0, 1), []
        for count in (10, 30, 100, 300, 1000):
            evidence.add(1.0 * (rng.random(count) < mean))
            uppers.append(evidence.upper(0.05))
        missed += min(uppers) < mean
    assert missed <= 3
    ones = round(evidence.mean * evidence.count)
    exact = beta.ppf(0.95, ones + 1, evidence.count - ones)  # Clopper and Pearson's, at one time
    assert exact < uppers[-1] < exact + 1.5 * (exact - evidence.mean)


@pytest.mark.parametrize("flips", [0, 0.1, 0.3, 0.5])
def test_the_noise_bound_is_what_flips_leave(flips):
    noise = Noise(5, 40_000, Reading(), False, np.random.default_rng(0))
    Oracle(functions.parity(5).with_noise(flips)).finish(noise.sample(40_000))
    assert 0 <= noise.upper(0.02) - (1 - 2 * flips) < (0.12 if flips == 0.5 else 0.04)
    assert not noise.too_fine


@pytest.mark.parametrize("form", [FromVectors, FromGram])
@pytest.mark.parametrize(
    ("f", "least", "most"),
    [
        (lambda X: np.sign(X[:, 0]), 1, np.inf),
        (lambda X: X[:, 0].clip(-1, 1), 0.718, 0.97),  # ‖f‖, which the bound is on
        (lambda X: np.sign(np.sin(200 * X[:, 0])), 1, np.inf),
        (lambda X: 0.3 * np.sign(X[:, 0] * X[:, 1]), 0.15, 0.5),
        (functions.ball(12), 0.16, 0.7),
    ],
)
def test_the_spread_bound_holds_one_direction_and_no_more(f, least, most, form):
    queries = 100_000 if form is FromVectors else 10**6
    spread = Spread(12, queries, form, Reading(), np.random.default_rng(0))
    Oracle(f).finish(spread.sample())
    assert least <= spread.upper(1, 0.02) <= most


@pytest.mark.parametrize(
    ("link", "dimension", "k", "halfspace", "truth"),
    [
        (lambda u: np.sign(u.prod(axis=1)), 2, 1, False, 0.5),
        (lambda u: np.sign(u.prod(axis=1)), 2, 1, True, 0.25),
        (lambda u: 2.0 * (u > 0).all(axis=1) - 1, 2, 1, False, 0.75),
        (lambda u: np.sign(0.6745 - abs(u[:, 0])), 1, 1, True, 0.5),
        (lambda u: np.sign(u @ [0.3, -0.5, 0.8]) * np.sign(u @ [1, 1, 0.25]), 3, 2, False, 0.97),
    ],
)
def test_the_net_is_just_above_the_best_possible(link, dimension, k, halfspace, truth):
    finish, rng = Oracle(link).finish, np.random.default_rng(0)
    table = finish(StepFunction.of(link, dimension))
    assert truth <= finish(best_correlation(table, k, halfspace, 0.005, rng)) <= truth + 0.06


@pytest.mark.parametrize(
    ("f", "k", "truth", "most", "name"),
    [
        (functions.halfspace(10).with_noise(0.2), 1, 0.6, 0.64, "noise"),
        (functions.parity(10), 1, 0.5, 0.56, "stand-in"),
        (functions.ball(100), 2, 0.083, 0.75, "spread"),
        pytest.param(functions.ball(30), 2, 0.155, 0.5, "stand-in", marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_the_two_bounds_hold_the_truth(f, k, truth, most, name):
    result = certified(f, k=k)
    assert result.interval[0] < truth < result.upper < most
    assert result.bound.name == name and result.queries <= 200_000
    assert "is between" in result.sentence
    assert "finer than 0.0001 of a standard deviation" in str(result)


def test_without_certify_there_is_no_upper_bound():
    result = explorer.estimate(functions.halfspace(5), queries=1000)
    assert result.upper is result.bound is result.converged is None


def test_a_witness_that_scores_below_zero_leaves_the_lower_bound_at_zero():
    results = [certified(functions.coin_flips(5), queries=500, rng=seed) for seed in range(6)]
    assert min(result.correlation for result in results) < 0
    assert min(result.lower for result in results) == 0


def test_a_faint_function_is_bounded_by_its_ceiling():
    result = certified(lambda X: 0.01 * np.sign(X[:, 0]), n=5, k=1, queries=50_000)
    assert 0.01 <= result.upper < 0.015 and result.variance.upper == 1


@pytest.mark.slow
def test_a_plane_that_a_corner_bent_does_not_cost_the_bound():
    """About one run in five takes a normal at a corner, and must measure it again."""
    seeds = range(100, 116)
    runs = [certified(functions.majority(30, k=9, rng=seed), k=2, rng=seed) for seed in seeds]
    assert sum(run.upper <= 0.88 for run in runs) >= 14


def test_a_tolerance_stops_the_run_or_says_that_it_did_not():
    f = functions.halfspace(10).with_noise(0.1)
    early = explorer.estimate(f, k=1, tolerance=0.1, queries=10**6)
    assert early.converged and early.queries < 10**5 and "are within 0.1" in early.sentence
    assert early.upper - 0.1 <= early.interval[0] < 0.8 < early.upper
    late = explorer.estimate(f, k=1, tolerance=0.001, queries=25_000)
    assert late.converged is False and 24_000 < late.queries <= 25_000
    assert "are not within 0.001" in late.sentence


@pytest.mark.parametrize("tolerance", np.geomspace(0.05, 0.2, 15).round(3))
def test_a_run_stops_at_the_first_checkpoint_that_meets_its_tolerance(tolerance):
    f = functions.halfspace(10).with_noise(0.1)
    *earlier, last = explorer.iterate(f, k=1, tolerance=tolerance)
    gaps = [each.upper - each.lower for each in earlier if each.stage == "certify"]
    assert last.upper - last.lower <= tolerance < min(gaps, default=1)


def test_an_early_stop_does_not_pay_for_measuring_t_at_the_cap():
    """These stripes need a short t. A share of the cap would take 8,400 queries to find it."""
    f = functions.from_formula("sin(8*u) > 0", n=3)
    runs = [explorer.estimate(f, k=1, tolerance=0.2, queries=400_000, rng=rng) for rng in range(5)]
    assert all(run.converged for run in runs)
    assert np.median([run.queries for run in runs]) < 8400


def test_certifying_keeps_the_implicit_method_non_adaptive():
    def asked(f):
        log = []
        recorded = lambda points: log.append(points.copy()) or f(points)  # noqa: E731
        certified(recorded, n=2, k=1, queries=10_000, method="implicit", t=0.2)
        return np.concatenate(log)

    others = functions.coin_flips(2), functions.decoy(2), lambda X: 9 * X.prod(axis=1)
    assert all(np.array_equal(asked(functions.parity(2)), asked(f)) for f in others)


def test_the_implicit_bound_is_free_of_n():
    small, large = (
        certified(functions.ball(n), method="implicit", queries=10**6) for n in (100, 1000)
    )
    assert small.queries == large.queries
    assert large.upper < min(small.upper + 0.03, 0.9)


@pytest.mark.filterwarnings("ignore:f returned only")
@pytest.mark.parametrize("seed", range(12))
def test_a_slice_of_the_soundness_benchmark(seed):
    near = case(seed, share=0.03)
    verdict = explorer.tolerant_test(near.f, **near.options)
    assert verdict.verdict != "reject" and verdict.estimate.upper >= near.score
    assert verdict.estimate.queries <= near.options["queries"]


def effects(X):
    """Its effects carry 2/3, 1/6 and 1/6 of the variance."""
    return 2 * X[:, 0] + (X[:, 1] ** 2 + X[:, 2] ** 2) / 2**0.5


def slopes(X):
    return np.c_[np.full(len(X), 2), 2**0.5 * X[:, 1:3], 0 * X[:, 3:]]


def shares_of(f, form, queries, seed, gradient=None):
    spread = Spread(6, queries, form, Reading([-1, 1, 3]), np.random.default_rng(seed))
    Oracle(f, gradient=gradient).finish(spread.sample())
    return spread.shares(0.025)


@pytest.mark.parametrize(
    ("form", "queries", "excess"),
    [(FromVectors, 30_000, 0.08), (FromGradients, 2000, 0.08), (FromGram, 200_000, 0.3)],
)
def test_the_shares_of_a_sum_are_just_above_those_of_its_largest_effects(form, queries, excess):
    shares = np.array([shares_of(effects, form, queries, seed, slopes)[:2] for seed in range(20)])
    errors = shares - [2 / 3, 5 / 6]
    assert (errors > 0).sum(axis=0).min() >= 18 and np.median(errors) < excess


@pytest.mark.parametrize(
    ("hidden", "form"),
    [(lambda u: 6 * np.sin(300 * u), FromVectors), (lambda u: 18**0.5 * np.sign(u), FromGradients)],
    ids=["fine detail", "a jump"],
)
def test_variance_that_the_matrix_misses_may_lie_in_one_direction(hidden, form):
    def f(X):
        return effects(X) + hidden(X[:, 3])

    assert sum(shares_of(f, form, 30_000, seed, slopes)[0] > 3 / 4 for seed in range(10)) >= 9


@pytest.mark.parametrize("scale", [1e-200, 1, -1e200])
def test_the_bounds_on_a_noisy_amount_hold_in_any_unit(scale):
    def f(X):
        return scale * (50 + effects(X) + 2**0.5 * ndtri(hashed(X[:, 3])))

    result = certified(f, n=5, k=1, queries=30_000)
    assert 0.4 < result.variance.lower < 0.52 and 0.5 < result.variance.upper < 0.68
    assert result.bound.shares[0] == result.variance.upper and not result.bound.proved
    assert result.bound.shares[2:] == pytest.approx([0.78] * 3, abs=0.05)  # what the noise allows


@pytest.mark.parametrize("f", [lambda X: X[:, 0] / X[:, 1], lambda X: np.exp(4 * X[:, 0])])
def test_heavy_tails_withhold_the_bounds(f):
    runs = [certified(f, n=2, k=1, queries=3000, rng=seed) for seed in range(5)]
    withheld = [run for run in runs if run.variance.lower is run.variance.upper is None]
    assert len(withheld) >= 4 and all("tails are too heavy" in run.sentence for run in withheld)


def test_a_quadric_stands_in_for_many_weak_directions_and_soon_gives_up_on_others():
    f, points = functions.ball(12), np.random.default_rng(1).standard_normal((5000, 12))
    h = Oracle(f).finish(quadric(12, 10_000, 1, np.random.default_rng(0)))
    assert np.mean(h(points) * f(points) > 0) > 0.97
    oracle = Oracle(functions.parity(12, k=5))
    assert oracle.finish(quadric(12, 10_000, 1, np.random.default_rng(0))) is None
    assert oracle.queries == 1000


def test_a_stand_in_of_four_directions_is_bounded_by_its_spread():
    result = certified(functions.parity(8, k=4), k=3, queries=60_000)
    assert 0.75**0.5 < result.upper < 0.96 and result.bound.name == "stand-in"  # M = I/4
    assert result.bound.shares[:4] == pytest.approx(np.arange(1, 5) / 4 + 0.075, abs=0.076)


@pytest.mark.slow
@pytest.mark.parametrize(("flips", "model"), [(0.4, "random"), (0.35, "boundary")])
def test_a_count_does_not_overestimate_what_the_noise_allows(flips, model):
    f = functions.halfspace(4).with_noise(flips, model)
    counts = [explorer.count_directions(f, max_k=1, queries=50_000, rng=seed) for seed in range(5)]
    assert sum(count.enough == 1 for count in counts) >= 4
