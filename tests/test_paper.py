"""The paper's operators and algorithms, against its lemmas and closed forms."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import explorer
from explorer import functions, paper

F = functions.halfspace(6)
NORMAL = F.directions[:, 0]
POINTS = np.random.default_rng(1).standard_normal((12, 6))
T = 0.25


def smoothed_halfspace(points, t):
    return 2 * norm.cdf(points @ NORMAL / np.sqrt(np.exp(2 * t) - 1)) - 1


def gradients(points, t=T):
    scale = np.sqrt(np.exp(2 * t) - 1)
    return np.outer(2 * norm.pdf(points @ NORMAL / scale) / scale, NORMAL)


@given(st.floats(0.01, 2), st.floats(0.01, 2))
def test_the_noise_operator_is_a_semigroup(first, second):
    twice = paper.noise_operator(
        lambda points: smoothed_halfspace(points, first), POINTS, t=second, samples=10_000
    )
    assert twice == pytest.approx(smoothed_halfspace(POINTS, first + second), abs=0.04)


def test_the_noise_operator_on_a_halfspace():
    values = paper.noise_operator(F, POINTS, t=T, samples=20_000)
    assert values == pytest.approx(smoothed_halfspace(POINTS, T), abs=0.025)
    assert np.array_equal(paper.noise_operator(F, POINTS, t=0), F(POINTS))


@pytest.mark.parametrize(
    ("formula", "smoothed"),
    [
        ("u^2", lambda c, u: c**2 * u**2 + 1 - c**2),
        ("u^3 - 3u", lambda c, u: c**3 * (u**3 - 3 * u)),
        ("u + uv + uvw", lambda c, u, v, w: c * u + c**2 * u * v + c**3 * u * v * w),
        ("exp(u)", lambda c, u: np.exp(c * u + (1 - c**2) / 2)),
    ],
)
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_noise_operator_shrinks_each_hermite_level_at_any_scale(formula, smoothed, scale):
    f = functions.from_formula(formula, n=6)
    values = paper.noise_operator(lambda X: scale * f(X), POINTS, t=T, samples=20_000)
    exact = smoothed(np.exp(-T), *(POINTS @ f.directions).T)
    assert values / scale == pytest.approx(exact, abs=0.06, rel=0.02)


@pytest.mark.parametrize(
    ("formula", "subspace", "share"),
    [
        ("u^2", [[1]], 1),
        ("uv", [[1], [0]], 0),
        ("uv", [[1], [1]], 1 / 2),
        ("u + uv + uvw", [[1, 0], [0, 1], [0, 0]], 2 / 3),
        ("u + uv + uvw", [[1, 0], [0, 3**0.5], [0, 1]], 17 / 24),
        ("u^2 + v^2 + w^2", [[1, 0], [1, 1], [0, 2]], 2 / 3),
    ],
)
def test_the_average_keeps_the_exact_share_of_variance(formula, subspace, share):
    link = functions.from_formula(formula).link
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)  # exact for these squares
    grid = np.array(list(product(nodes, repeat=len(subspace))))
    mass = np.prod(list(product(weights, repeat=len(subspace))), axis=1)
    kept = paper.average(link, grid, subspace=subspace, samples=50_000)
    whole, part = (np.cov(values, aweights=mass, ddof=0) for values in (link(grid), kept))
    assert part / whole == pytest.approx(share, abs=0.015)


def test_0_and_1_are_labels_until_a_third_value_comes():
    def at(formula, point):
        return paper.noise_operator(functions.from_formula(formula).link, [[point]], t=0)

    assert at("(sign(u) + 1)/2", -1) == -1
    assert at("floor(u^2/8) * (u < 4) + 7 * (u > 5)", 6) == 7
    assert at("sign(u)", 0) == 0


def test_averaging_obeys_lemma_2_2():
    axes = np.eye(6)

    def average(f, points, count, samples=20_000):
        return paper.average(f, points, subspace=axes[:, :count], samples=samples)

    inside = POINTS[:, :2] @ NORMAL[:2]
    exact = 2 * norm.cdf(inside / np.linalg.norm(NORMAL[2:])) - 1
    assert average(F, POINTS, 2) == pytest.approx(exact, abs=0.025)
    moved = POINTS + 3 * axes[4]
    assert np.array_equal(average(F, moved, 2), average(F, POINTS, 2))  # part 1

    def averaged_on_four(points):
        return 2 * norm.cdf(points[:, :4] @ NORMAL[:4] / np.linalg.norm(NORMAL[4:])) - 1

    assert average(averaged_on_four, POINTS, 2) == pytest.approx(exact, abs=0.025)  # part 3
    points = np.random.default_rng(2).standard_normal((2000, 6))
    g = np.sign(points[:, :2] @ NORMAL[:2])
    assert (g * average(F, points, 2, 4000)).mean() == pytest.approx(
        (g * F(points)).mean(), abs=0.05
    )


@pytest.mark.parametrize(
    ("f", "area"),
    [
        (F, norm.pdf(0)),
        (functions.slab(6, width=1), 2 * norm.pdf(1)),
        (functions.parity(6), 2 * norm.pdf(0)),
    ],
    ids=repr,
)
def test_surface_area_and_proposition_2_8(f, area):
    assert paper.surface_area(f) == pytest.approx(area, rel=0.04)
    assert paper.smoothness(f) == pytest.approx(4 * area / np.sqrt(np.pi), rel=0.07)


@pytest.mark.parametrize("frequency", [60, 600])
def test_fine_stripes_get_a_fine_scale(frequency):
    def f(points):
        return np.sin(frequency * points[:, 0]) > 0

    area = frequency / np.pi  # the density of boundaries on the line
    assert paper.surface_area(f, n=1, samples=100_000) == pytest.approx(area, rel=0.03)
    assert paper.smoothness(f, n=1) == pytest.approx(4 * area / np.sqrt(np.pi), rel=0.07)


@pytest.mark.parametrize("measure", [paper.smoothness, paper.surface_area])
def test_noise_has_no_scale_and_gets_a_warning(measure):
    with pytest.warns(UserWarning, match="has not settled") as caught:
        measure(F.with_noise(0.05), samples=2000)
    assert caught[0].filename == __file__


def test_averaging_keeps_a_function_smooth():
    def f(points):
        return points[:, 0] + points[:, 1] > 0

    def averaged(points):
        return paper.average(f, np.c_[points, points], subspace=[[1], [0]], samples=200)

    exact = paper.smoothness(lambda x: 2 * norm.cdf(x[:, 0]) - 1, n=1, samples=200)
    assert paper.smoothness(averaged, n=1, samples=200) == pytest.approx(exact, rel=0.15)
    assert exact < paper.smoothness(f, n=2) / 2


def test_compute_inner_product():
    exact = gradients(POINTS) @ gradients(POINTS).T
    assert paper.compute_inner_product(F, POINTS, t=T) == pytest.approx(exact, abs=0.07)


def test_project_on_gradient():
    anchors, points = POINTS[:5], POINTS[5:]
    estimates = paper.project_on_gradient(F, anchors, points, t=T, eta=0.1, samples=40_000)
    assert estimates == pytest.approx(points @ gradients(anchors).T, abs=0.06)


def test_implicit_projection_gives_a_unit_vector_along_the_truth():
    projected = paper.implicit_projection(F, t=T, samples=16_000)
    exact = gradients(projected.anchors)
    assert projected.eigenvalues[0] == pytest.approx((exact**2).sum(axis=1).mean(), rel=0.08)
    assert abs(projected.whitening @ exact @ NORMAL) == pytest.approx([1], abs=0.04)  # Lemma 5.2


def test_hypothesis_test_refuses_to_certify():
    with pytest.raises(ValueError, match="no upper bound"):
        paper.hypothesis_test(F, paper.implicit_projection(F, samples=16), certify=True)


def test_hypothesis_test():
    f = functions.slab(30).with_noise(0.1)
    projected = paper.implicit_projection(f)
    assert paper.hypothesis_test(f, projected, k=1).correlation == pytest.approx(0.8, abs=0.05)
    halfspace = paper.hypothesis_test(f, projected, k=1, among="halfspace")
    assert halfspace.correlation == pytest.approx(0.4, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    "f", [functions.parity(12), functions.majority(12), functions.truth_table(12)], ids=repr
)
def test_the_literal_net_agrees_with_the_optimiser(f):
    result = explorer.estimate(f, k=1, among="halfspace")
    winner = paper.net_search(f, result.eigenvectors[:, : result.kept], epsilon=0.1)
    assert result.kept == f.dimension
    assert result.correlation == pytest.approx(winner.correlation, abs=0.03)


def test_a_net_too_big_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"The net has [\d,]+ halfspaces, past the limit"):
        paper.net_search(F, np.eye(6))


def test_the_proofs_parameters():
    nu = 0.1**2 / 100
    lipschitz, eta = 1 / nu, nu**2 / 200
    anchors = (lipschitz / eta) ** 2 * np.log(20 * lipschitz / eta)
    parameters = paper.parameters(k=2, s=1, epsilon=0.1)
    assert b"anchors M = 10^" in str(parameters).encode("cp1252")
    assert 10**parameters.log_eta == pytest.approx(eta)
    assert 10**parameters.log_anchors == pytest.approx(anchors)
    assert parameters.log_log_net == pytest.approx(
        np.log10(2**1600 // 10**480 / np.log(10)) + 480, abs=0.01
    )


@pytest.mark.filterwarnings("error")
def test_a_rare_boundary_gets_more_points_and_its_zeros_are_labels():
    area = paper.surface_area(lambda X: (X[:, 0] > 3.6).astype(int), n=1, samples=200_000)
    assert area == pytest.approx(norm.pdf(3.6), rel=0.25)
