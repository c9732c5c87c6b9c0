import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles

import explorer
from explorer import functions
from explorer.functions.planted import Planted


def sine(result, directions):
    return np.sin(subspace_angles(result.subspace, directions).max())


@pytest.mark.parametrize(
    ("f", "options", "exact"),
    [
        (functions.halfspace(50), {"k": 1, "s": 0.45}, 0.666),
        (functions.stripes(50), {"k": 1, "s": 1, "t": 0.02}, 0.28),
        (functions.intersection(50), {"k": 1}, 0.75),
        (functions.parity(50), {"k": 1}, 0.5),
        (functions.slab(50), {"k": 1}, 1),
        (functions.decoy(50), {"k": 1, "t": 0.05}, 0.55),
        (functions.ball(50), {"k": 1}, 0.078),
        (functions.ball(50), {"k": 2}, 0.119),
        (functions.coin_flips(50), {"k": 2}, 0),
        (functions.halfspace(50).with_noise(0.1), {"k": 1}, 0.8),
        (functions.slab(50).with_noise(0.1), {"k": 1}, 0.8),
        (functions.intersection(50).with_noise(0.1), {"k": 2}, 0.8),
        (functions.parity(50).with_noise(0.1), {"k": 2}, 0.8),
    ],
    ids=repr,
)
@pytest.mark.slow
def test_exact_values(f, options, exact):
    result = explorer.estimate(f, queries=1_000_000, **options)
    assert result.correlation == pytest.approx(exact, abs=0.03)
    assert result.resolved == (exact > 0)


def test_the_search_passes_over_the_decoy():
    f = functions.decoy(20)
    result = explorer.estimate(f, k=1, t=0.05, queries=500_000, polish=False)
    u, v = f.directions.T
    assert abs(result.eigenvectors[:, 0] @ v) > 0.9
    assert abs(result.subspace[:, 0] @ u) > 0.99


@pytest.mark.slow
def test_eigenvalues_match_the_closed_form_without_bias():
    f, c = functions.halfspace(200).with_noise(0.1), np.exp(-0.15)
    exact = 0.64 * 2 / np.pi * c**2 / np.sqrt(1 - c**4)
    results = [explorer.estimate(f, k=1, queries=12_000, polish=False, rng=s) for s in range(60)]
    tops = np.array([result.eigenvalues[0] for result in results])
    errors = np.array([result.spectrum.errors[0] for result in results])
    assert tops.mean() == pytest.approx(exact, rel=0.07)
    assert tops.std() < errors.mean() < 1.5 * tops.std()  # a little wide where noise leads
    assert sum(result.kept == 1 for result in results) >= 57


@pytest.mark.slow
def test_the_interval_covers_the_witness_true_correlation():
    f, covered = functions.intersection(10).with_noise(0.1), 0
    fresh = np.random.default_rng(999).standard_normal((100_000, 10))
    truth = 0.8 * functions.intersection(10)(fresh)
    for seed in range(120):
        result = explorer.estimate(f, queries=20_000, polish=seed < 15, rng=seed)
        low, high = result.interval
        assert high - low < 0.15
        covered += low <= (result.witness(fresh) * truth).mean() <= high
    assert 108 <= covered <= 119


@pytest.mark.slow
@pytest.mark.parametrize(
    ("f", "most", "error"),
    [
        (functions.halfspace(), 0.002, 0.02),
        (functions.parity(), 0.008, 0.02),
        (functions.parity(k=3), 0.02, 0.05),
        (functions.intersection(threshold=0.95), 0.03, 0.02),
    ],
    ids=repr,
)
def test_polish_is_accurate_at_the_default_budget(f, most, error):
    result = explorer.estimate(f.with_noise(0.1), k=f.dimension)
    plain = explorer.estimate(f.with_noise(0.1), k=f.dimension, polish=False)
    assert sine(result, f.directions) < min(most, sine(plain, f.directions) / 5)
    assert result.correlation == pytest.approx(0.8, abs=error)
    assert "polish" not in {point.stage for point in plain.history}


def test_a_curved_boundary():
    f = Planted("Hyperbola", lambda u: np.sign(u[:, 0] ** 2 - 2 * u[:, 1] ** 2 - 1), 2, 60, 0)
    result = explorer.estimate(f)
    assert result.correlation > 0.98
    assert sine(result, f.directions) < 0.02


def test_five_directions():
    f = functions.majority(20, k=5)
    result = explorer.estimate(f, k=5, queries=100_000)
    assert result.correlation > 0.95
    assert sine(result, f.directions) < 0.05


def test_a_larger_k_costs_little_and_pads_the_subspace():
    f = functions.parity(30).with_noise(0.1)
    needed, larger = (explorer.estimate(f, k=k) for k in (2, 5))
    assert larger.correlation > needed.correlation - 0.03
    assert larger.used == 2
    plain = explorer.estimate(f, k=5, polish=False)
    assert sine(plain, plain.eigenvectors[:, :5]) < 1e-6


@given(st.integers(1, 12), st.integers(1, 5), st.integers(100, 6000), st.booleans())
def test_a_result_keeps_its_shape_at_any_size(n, k, queries, polish):
    k, seen = min(k, n), []

    def f(points):
        seen.append(len(points))
        return points[:, 0] > 0.3

    result = explorer.estimate(f, n=n, k=k, queries=queries, polish=polish)
    points = np.random.default_rng(0).standard_normal((50, n))
    assert sum(seen) == result.queries <= queries
    assert np.allclose(result.subspace.T @ result.subspace, np.eye(k))
    assert len(result.eigenvalues) >= min(n, k + 2)
    assert (np.diff(result.eigenvalues) <= 0).all()
    assert result.interval[0] <= result.correlation <= result.interval[1]
    assert np.array_equal(result.witness(points), result.link(points @ result.subspace))


def test_a_starved_run_says_so():
    result = explorer.estimate(functions.parity(1000), queries=2000)
    assert not result.resolved
    assert "may have missed some directions" in str(result)


@pytest.mark.slow
def test_memory_holds_no_square_of_n_and_ignores_the_budget():
    def peak(n, queries):
        tracemalloc.start()
        explorer.estimate(functions.halfspace(n), k=1, queries=queries)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    explorer.estimate(functions.halfspace(10), k=1)  # fills the caches
    assert peak(6000, 2000) < 6000**2 * 8 / 4
    assert peak(10, 5_000_000) < 1.2 * peak(10, 2_000_000)
