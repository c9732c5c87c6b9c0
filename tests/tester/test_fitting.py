import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import explorer
from explorer import functions
from explorer.core.oracle import Oracle
from explorer.learning.frames import orthonormal, sine
from explorer.learning.frequencies import frequencies
from explorer.learning.grid import Grid, centres, expectation, smoothed
from explorer.learning.junta import Junta
from explorer.learning.learner import Learner
from explorer.learning.losses import CrossEntropy, SignLoss, SquaredError
from explorer.learning.network import Network
from explorer.learning.polynomial import fit_polynomial
from explorer.learning.regression import kernel_regression
from explorer.tester.polish.memory import Memory
from explorer.tester.polish.sampling import _POOL, disagreement, near_boundary
from explorer.tester.search import SubspaceSearch


def true_correlation(result, clean, flips=0.1):
    points = np.random.default_rng(2**32).standard_normal((20_000, clean.n))
    return (1 - 2 * flips) * (result.witness(points) * clean(points)).mean()


def test_smoothing_on_a_grid_shrinks_a_hermite_polynomial():
    u = centres(200)
    inner = abs(u) < 2
    assert smoothed(u**2 - 1, 0.1)[inner] == pytest.approx(
        np.exp(-0.2) * (u**2 - 1)[inner], abs=0.01
    )
    assert expectation(np.multiply.outer(u**2, u > 0)) == pytest.approx(0.5, abs=0.005)


@given(st.integers(0, 5), st.integers(1, 3), st.integers(0, 2**32))
def test_a_polynomial_is_recovered_whatever_the_weights(degree, k, seed):
    rng = np.random.default_rng(seed)
    points, others = rng.uniform(-5, 5, (2, 400, k))
    slopes = rng.standard_normal(k) / 5
    fit = fit_polynomial(points, (1 + points @ slopes) ** degree, rng.random(400) ** 4, reach=5)
    assert fit(others)[:, 0] == pytest.approx((1 + others @ slopes) ** degree, abs=1e-4)


def test_kernel_regression_finds_the_mean_of_noisy_signs():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((20_000, 1))
    values = np.sign(points[:, 0] + rng.standard_normal(20_000))
    u = np.linspace(-1.5, 1.5, 7)
    found = kernel_regression(points, values).mean(u[:, None])
    assert found == pytest.approx(2 * norm.cdf(u) - 1, abs=0.06)


def test_the_search_turns_to_a_direction_between_the_axes():
    rng = np.random.default_rng(0)
    points, direction = rng.standard_normal((5000, 3)), np.array([[2], [-1], [2]]) / 3
    evidence = SubspaceSearch(points, np.sign(0.7 - abs(points @ direction)[:, 0]), 3, 3, rng)
    assert sine(Oracle(np.sign).finish(evidence.means(1))[0].directions, direction) < 0.03


@given(st.integers(0, 1000), st.integers(1, 4))
def test_a_network_has_the_slopes_of_its_differences(seed, dimension):
    rng = np.random.default_rng(seed)
    network = Network.random(dimension, 5, 1, rng, rng.normal(size=(dimension, 2)))
    points = rng.standard_normal((6, dimension))
    slopes = network.backward(network.forward(points), np.ones((6, 1), np.float32))
    steps = 0.005 * np.eye(dimension)
    differences = np.hstack([network(points + h) - network(points - h) for h in steps]) / 0.01
    assert slopes == pytest.approx(differences, abs=0.01)


@pytest.mark.parametrize("kind", ["signs", "classes", "amounts"])
def test_the_learner_finds_a_direction_from_a_rough_start(kind):
    rng = np.random.default_rng(0)
    points = rng.standard_normal((2000, 12), np.float32)
    u = points[:, 0]
    targets, loss = {
        "signs": (np.sign(u), SignLoss(np.sign(u))),
        "classes": (np.digitize(u, [-0.5, 0.5]), CrossEntropy(3)),
        "amounts": ((u**2 - 1) / 2**0.5, SquaredError()),
    }[kind]
    learner = Learner(orthonormal(np.eye(12)[:, :1] + 0.25), loss, rng, cosines=0.7)
    Oracle(np.sign).finish(learner.fit(points, targets, 400))
    assert sine(orthonormal(learner.directions), np.eye(12)[:, :1]) < 0.04


def test_the_waves_start_at_a_hidden_frequency():
    rng = np.random.default_rng(0)
    points, hidden = rng.standard_normal((1000, 2)), np.array([3, -4])
    found = frequencies(points, np.sign(np.sin(points @ hidden + 1)), 6, rng).T
    assert np.linalg.norm(np.r_[found, -found] - hidden, axis=1).min() < 0.5


def test_most_queries_lie_near_the_boundary_and_some_far_from_it():
    fit = Junta(np.eye(30, 1), Grid.of(lambda u: np.tanh(9 * (u[:, 0] - 0.5)), 1, 200), 0)
    u = near_boundary(fit, 0.05, 5000, np.random.default_rng(0))[:, 0]
    assert (abs(u - 0.5) < 0.2).mean() > 0.6
    assert (u < -0.5).mean() > 0.01


def test_two_halfspaces_disagree_on_their_angle_over_pi():
    link, angle = Grid.of(lambda u: u[:, 0], 1, 200), 0.6
    first, second = (Junta(np.c_[[np.cos(a), np.sin(a), 0]], link, 0) for a in (0, angle))
    coordinates, frame = disagreement(first, second, 10**6, np.random.default_rng(0))
    points = coordinates @ frame.T
    assert (first(points) * second(points) < 0).all()
    assert len(points) / _POOL == pytest.approx(angle / np.pi, abs=0.03)


def test_the_memory_keeps_the_latest_points_with_their_values():
    memory, rng = Memory(500, 10**6), np.random.default_rng(0)
    for start in (0, 10_000):
        points = rng.standard_normal((10_000, 500), np.float32)
        points[:, 0] = start + np.arange(10_000)
        Oracle(lambda X: np.sign(X[:, 1])).finish(memory.ask(points))
    assert sorted(memory.points[:, 0]) == list(range(20_000 - memory.capacity, 20_000))
    assert np.array_equal(memory.values, np.sign(memory.points[:, 1]))


@pytest.mark.slow
def test_queries_that_the_memory_forgets_still_count():
    clean = functions.halfspace(700)
    result = explorer.estimate(clean.with_noise(0.1, "boundary"), k=1, queries=80_000)
    assert sine(result.subspace, clean.directions) < 0.1


def test_a_fine_link_is_resolved():
    assert explorer.estimate(lambda X: np.sin(3 * X).prod(1) > 0, n=3, k=3).correlation > 0.95


def test_a_rare_class_is_not_taken_for_a_constant():
    clean = functions.from_link(lambda u: np.hypot(u[:, 0] - 1, u[:, 1]) < 0.32, n=50)
    assert true_correlation(explorer.estimate(clean.with_noise(0.1)), clean) > 0.79  # against 0.75


def test_polish_loses_nothing_and_its_curve_is_steady():
    result = explorer.estimate(functions.stripes(), k=1, t=0.02, queries=10_000)
    scores = [point.score.value for point in result.history if point.stage != "gradients"]
    assert np.diff(scores).min() > -0.03
    assert scores[-1] > 0.95
