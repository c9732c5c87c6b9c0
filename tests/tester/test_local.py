import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import functions
from explorer.core.oracle import Oracle
from explorer.learning.frames import sine
from explorer.tester.local.gradients import Gradient, Offsets
from explorer.tester.local.tangent import TangentPlane, normal_cost
from explorer.tester.local.votes import RADIUS, Segment, Voter, pairs_in_a_cell


def true_correlation(result, clean):
    points = np.random.default_rng(2**32).standard_normal((20_000, clean.n))
    return (result.witness(points) * clean(points)).mean()


def true_correlations(f, clean, seeds=3, **options):
    runs = (explorer.estimate(f, rng=seed, **options) for seed in range(seeds))
    return np.array([true_correlation(result, clean) for result in runs])


def measured_voter(oracle, n):
    voter = Voter(n, np.random.default_rng(0))
    oracle.finish(voter.measure(20_000))
    return voter


@given(st.integers(2, 40), st.integers(0, 100))
def test_offsets_are_orthogonal_and_their_transforms_are_products(size, seed):
    rng = np.random.default_rng(seed)
    offsets, vector = Offsets(size, rng), rng.standard_normal(size)
    matrix = np.concatenate(list(offsets.blocks()))
    assert np.allclose(matrix @ matrix.T, size * np.eye(size))
    assert np.allclose(offsets.times(vector), matrix @ vector)
    assert np.allclose(offsets.mean(vector), vector @ matrix / size)


def test_finite_differences_give_the_gradient():
    rng = np.random.default_rng(0)
    point, weights = rng.standard_normal((2, 30))
    gradient = Gradient(point, RADIUS, rng)
    Oracle(lambda X: np.tanh(np.sin(X) @ weights / 9)).finish(gradient.refine())
    exact = np.cos(point) * weights
    assert gradient.direction == pytest.approx(exact / np.linalg.norm(exact), abs=0.002)


@pytest.mark.parametrize("flips", [0, 0.1, 0.3])
def test_neighbours_measure_the_flips_and_bisection_finds_the_boundary(flips):
    f = functions.halfspace(20).with_noise(flips)
    oracle, normal = Oracle(f), f.directions[:, 0]
    voter = measured_voter(oracle, f.n)
    assert voter.signal == pytest.approx(1 - 2 * flips, abs=0.08)
    segment = Segment(0.7 * normal, -1.9 * normal)
    point = oracle.finish(voter.bisect(segment, RADIUS))
    assert abs(point @ normal) < 4 * RADIUS
    assert oracle.finish(voter.is_sharp(point, segment))


@pytest.mark.parametrize("n", [40, 400])
def test_a_normal_costs_what_theory_predicts_and_knows_its_error(n):
    f, rng = functions.halfspace(n).with_noise(0.1), np.random.default_rng(0)
    oracle, plane = Oracle(f), TangentPlane(np.zeros(n), 0.8, rng)
    while plane.expected_error > 0.01:
        oracle.finish(plane.refine())
    assert sine(plane.direction[:, None], f.directions) == pytest.approx(0.01, rel=0.7)
    assert oracle.queries == pytest.approx(normal_cost(n, 0.8, 0.01), rel=0.3)
    assert abs(plane.threshold) < RADIUS


def test_pairs_in_a_cell_keep_to_one_side_of_each_plane():
    rng, thresholds = np.random.default_rng(0), np.array([0.5, 0, -1])
    normals = rng.standard_normal((9, 3))
    normals /= np.linalg.norm(normals, axis=0)
    first, second = pairs_in_a_cell(normals, thresholds, 0.1, rng)(200) @ normals - thresholds
    assert (first * second > 0.0099).all()


def test_the_result_holds_points_on_a_circle_and_their_normals():
    f = functions.from_link(lambda u: np.hypot(*u.T) > 1.2, n=30)
    runs = [explorer.estimate(f.with_noise(0.1), queries=8000, rng=seed) for seed in range(3)]
    radii = np.concatenate([run.boundary_points for run in runs]) @ f.directions @ f.directions.T
    cosines = np.vecdot(radii / 1.2, np.concatenate([run.normals for run in runs]))
    assert np.median(abs(np.linalg.norm(radii, axis=1) - 1.2)) < 0.01 and np.median(cosines) > 0.99
    assert explorer.estimate(f, queries=1000, polish=False).normals is None


@pytest.mark.parametrize(
    ("clean", "queries"),
    [
        (functions.halfspace(), 2000),
        (functions.intersection(), 6000),
        (functions.truth_table(k=5), 20_000),
        (functions.parity(k=8), 40_000),
        (functions.stripes(frequency=20), 25_000),
        pytest.param(functions.parity(1000), 60_000, marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_queries_are_linear_in_k_and_n_whatever_the_link(clean, queries):
    scores = true_correlations(clean.with_noise(0.1), clean, k=clean.dimension, queries=queries)
    assert np.median(scores) > 0.96


@pytest.mark.slow
def test_a_parity_survives_forty_percent_of_flips():
    clean = functions.parity(30)
    assert np.median(true_correlations(clean.with_noise(0.4), clean, queries=100_000)) > 0.9


@pytest.mark.slow
def test_smooth_values_give_their_subspace_by_finite_differences():
    f = functions.from_link(lambda u: np.sin(u + np.roll(u, 1, axis=1) ** 2).mean(axis=1), k=4)
    runs = [explorer.estimate(f, k=4, queries=1500, rng=seed) for seed in range(3)]
    assert np.median([sine(result.subspace, f.directions) for result in runs]) < 0.01


def test_a_soft_boundary_gives_no_normal_and_is_learned_all_the_same():
    clean = functions.parity(30)
    f = clean.with_noise(0.1, "boundary")
    runs = [explorer.estimate(f, queries=5000, rng=seed) for seed in range(3)]
    assert np.median([len(result.normals) for result in runs]) == 0
    assert np.median([true_correlation(result, clean) for result in runs]) > 0.92


def test_bent_normals_mislead_neither_the_score_nor_the_witness():
    """A ripple of height 0.003 changes almost no label, but turns the normals towards itself."""

    def f(X):
        return np.sign(X[:, 0] + 0.003 * np.sin(2000 * X[:, 1]))

    result = explorer.estimate(f, n=20, k=1, queries=20_000)
    points = np.random.default_rng(1).standard_normal((20_000, 20))
    assert (result.witness(points) * f(points)).mean() == pytest.approx(
        result.correlation, abs=0.02
    )
    assert result.correlation > 0.95


@pytest.mark.slow
def test_a_parity_with_rounded_corners_is_fitted_by_its_planes():
    f = functions.from_link(lambda u: u.prod(axis=1) > 1e-4, k=7, n=20)
    scores = true_correlations(f, f, seeds=5, k=7, queries=20_000)
    assert (scores > 0.9).sum() >= 4  # the planes themselves score 0.94


def bfloat16(values):
    bits = values.astype(np.float32).view(np.uint32)
    return ((bits + 0x8000) & 0xFFFF0000).view(np.float32)


@pytest.mark.parametrize(
    ("rounded", "least"),
    [(np.float16, 0.996), (lambda X: X.round(3), 0.996), (bfloat16, 0.99)],
    ids=["float16", "3 decimals", "bfloat16"],
)
@pytest.mark.slow
def test_a_fit_does_not_stall_on_rounded_inputs(rounded, least):
    clean = functions.parity(30)
    scores = true_correlations(lambda X: clean(rounded(X)), clean, seeds=5, n=30, queries=50_000)
    assert (scores > least).sum() >= 4


def test_a_small_budget_leaves_points_to_fit_the_link():
    clean = functions.halfspace(4)
    assert true_correlations(clean.with_noise(0.2), clean, seeds=8, k=1, queries=800).mean() > 0.92
