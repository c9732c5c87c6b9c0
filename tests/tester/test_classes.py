from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi, norm

import explorer
from explorer import Family, functions, paper
from explorer.core.oracle import Oracle
from explorer.learning.grid import REACH, Grid, centres
from explorer.learning.junta import Junta
from explorer.tester.classes import class_of
from explorer.tester.classes.small_area import grid_area, small_area
from explorer.tester.search import SubspaceSearch


def smoothness_on_a_line(link):
    """Definition 2.6 by quadrature, independently of the library's own measures."""
    u = norm.ppf((np.arange(1500) + 0.5) / 1500)
    y = norm.ppf((np.arange(200) + 0.5) / 200)
    ratios = []
    for t in np.geomspace(0.001, 3, 20):
        around = np.exp(-t) * u[:, None] + np.sqrt(1 - np.exp(-2 * t)) * y
        smooth = link(around.reshape(-1, 1)).reshape(around.shape).mean(axis=1)
        ratios.append(abs(link(u[:, None]) - smooth).mean() / np.sqrt(t))
    return max(ratios)


@pytest.mark.parametrize(
    ("f", "s", "t"), [(functions.halfspace(10), 0.45, None), (functions.stripes(10), 1, 0.02)]
)
def test_s_constrains_the_witness_and_is_used_up(f, s, t):
    link = explorer.estimate(f, k=1, s=s, t=t, queries=30_000).link
    assert 0.95 * s < smoothness_on_a_line(link) <= 1.01 * s


@pytest.mark.slow
@pytest.mark.parametrize("k", [2, 3])
def test_bounds_hold_in_more_directions(k):
    f, options = functions.parity(10, k=k), {"k": k, "queries": 30_000, "polish": k == 2}
    smooth = explorer.estimate(f, s=0.8, **options)
    assert paper.smoothness(smooth.link, n=k, samples=3000) <= 0.8 * 1.08  # it errs upwards
    assert smooth.correlation > 0.3
    small = explorer.estimate(f, surface_area=0.5, **options)
    assert paper.surface_area(small.link, n=k, samples=200_000) <= 0.5 * 1.04
    assert set(small.link(small.points)) == {-1, 1}


@pytest.mark.parametrize(("option", "bound"), [("s", 2.5), ("surface_area", 1.5)])
def test_bounds_hold_past_the_grids(option, bound):
    """A parity of 6 has an area of 2.4, and no correlation with any function of 5 directions."""
    f = functions.parity(6, k=6)
    points = np.random.default_rng(0).standard_normal((4000, 6))
    evidence = SubspaceSearch(points, f(points), 6, 1, np.random.default_rng(1))
    evidence.polished = Junta(np.eye(6), f, 0)
    witnesses = class_of(**{"s": None, "surface_area": None, option: bound}, among=None, n=6)
    best = max(Oracle(f).finish(witnesses.members(evidence, 6)), key=lambda fit: fit.merit)
    measure = paper.smoothness if option == "s" else paper.surface_area
    assert measure(best, n=6, samples=3000 if option == "s" else 50_000) <= 1.04 * bound
    assert best.merit > 0.4


@given(st.integers(0, 1000), st.floats(0.05, 1.5))
def test_the_cuts_on_a_line_are_the_best_of_all(seed, area):
    mean = np.random.default_rng(seed).uniform(-1, 1, 10)
    edges = (np.arange(1, 10) - 5) * (2 * REACH / 10)
    weights = np.diff(norm.cdf([-np.inf, *edges, np.inf])) * mean
    signs = np.array(list(product([-1, 1], repeat=10)))
    areas = (np.diff(signs) != 0) @ norm.pdf(edges)
    link = Oracle(np.sign).finish(small_area(mean, area, thorough=True))
    found = link(centres(10)[:, None])
    assert (np.diff(found) != 0) @ norm.pdf(edges) <= area
    assert found @ weights >= (signs[areas <= 0.99 * area] @ weights).max() - 1e-9


@pytest.mark.parametrize("dimension", [2, 3])
def test_the_area_of_a_sphere_on_a_grid(dimension):
    grid = Grid.of(lambda u: 1.5 - np.linalg.norm(u, axis=1), dimension, 36)
    assert grid_area(grid.values) == pytest.approx(chi(dimension).pdf(1.5), rel=0.02)


def test_a_loose_bound_costs_nothing():
    def score(f, **options):
        return explorer.estimate(f, k=f.dimension, queries=20_000, **options).correlation

    assert score(functions.halfspace(5), s=1) > 0.99
    assert score(functions.halfspace(5), surface_area=0.4) > 0.99
    assert score(functions.majority(5), s=3) > 0.96


@pytest.mark.parametrize(
    ("f", "options", "exact"),
    [
        (functions.halfspace(6), {"surface_area": 0.3}, 0.45),
        (functions.slab(6), {"surface_area": 0.3}, 0.45),
        (functions.slab(6), {"surface_area": 0.3, "k": 2}, 0.45),
        (functions.parity(6), {"surface_area": 0.41, "k": 2}, 0.5),  # one quadrant
        (functions.intersection(6), {"among": "halfspace"}, 0.75),
        (functions.parity(6), {"among": "halfspace"}, 0.25),
        (functions.slab(6), {"among": "halfspace"}, 0.5),
    ],
    ids=repr,
)
def test_exact_values(f, options, exact):
    result = explorer.estimate(f, queries=200_000, **{"k": 1} | options)
    assert result.correlation == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_intersections_at_any_angle(method):
    f = functions.intersection(20, angle=50, threshold=0.4).with_noise(0.1)
    result = explorer.estimate(f, among="intersection", method=method)
    assert result.correlation == pytest.approx(0.8, abs=0.035)


def test_a_list_of_links():
    links = [lambda u: u[:, 0] > 0, lambda u: u[:, 0] * u[:, 1] > 0]
    result = explorer.estimate(functions.parity(6), among=links, queries=20_000)
    assert result.correlation > 0.98
    assert "among[1]" in str(result) and not result.averaged
    assert np.array_equal(result.link(result.points) > 0, links[1](result.points))


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.slow
def test_a_parametric_family(method):
    slabs = Family(lambda u, p: abs(u[:, 0]) < p[0], bounds=[(0, 3)])
    result = explorer.estimate(functions.slab(20, width=1.2), k=1, among=slabs, method=method)
    assert result.correlation > 0.95
    assert result.parameters == pytest.approx([1.2], rel=0.1)


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.slow
def test_the_best_member_may_leave_the_recovered_subspace(method):
    """Against sign(u), the member's second direction is one that f ignores."""
    links = [lambda u: np.sign(u[:, 0]) * np.sign(u[:, 1] + 1)]
    result = explorer.estimate(functions.halfspace(20), among=links, method=method)
    mean = 2 * norm.cdf(1) - 1
    assert result.averaged
    assert "averaged" in str(result)
    assert result.correlation == pytest.approx(mean, abs=0.04)
    assert abs(result.link([[0.8, 0], [-0.8, 5]])) == pytest.approx(mean, abs=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"among": "cube"}, "Unknown class among='cube'"),
        ({"among": []}, "is no class"),
        ({"among": [3]}, "is no class"),
        ({"s": 1, "among": "halfspace"}, "s and among each name a class"),
        ({"s": 1, "surface_area": 1}, "s and surface_area"),
        ({"among": [lambda u: 3 + 0 * u[:, 0]]}, r"link in among= returned 3, outside"),
        ({"among": [lambda u: np.nan * u[:, 0]]}, "link in among= returned NaN"),
        ({"among": [lambda u: u]}, "link in among= returned shape"),
    ],
)
def test_bad_classes_name_the_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.estimate(functions.parity(5), **options)


def test_bad_bounds_of_a_family():
    with pytest.raises(ValueError, match="finite .low, high. pair"):
        Family(lambda u, p: u[:, 0] > p[0], [(2, 1)])


@pytest.mark.parametrize("reach", [3, 10_000])
@pytest.mark.slow
def test_generous_bounds_do_not_hide_a_member(reach):
    def between(u, ends):
        return (u[:, 0] > ends[0]) & (u[:, 0] < ends[1])

    among = Family(between, [(-reach, reach)] * 2)
    verdict = explorer.tolerant_test(
        lambda x: between(x, (-0.5, 0.9)), n=4, k=1, among=among, queries=10_000
    )
    assert (verdict.verdict, verdict.certified) == ("accept", True)
    assert np.ptp(verdict.estimate.parameters) == pytest.approx(1.4, abs=0.05)


@pytest.mark.slow
def test_a_member_that_is_nearly_constant_is_not_overlooked():
    """Its rare class is too small to find, but on any direction it agrees on 99.4% of points."""
    links = [lambda u: u[:, 0] > 0, lambda u: u[:, 0] > norm.isf(0.003)]
    f = functions.halfspace(60, threshold=norm.isf(0.003)).with_noise(0.1)
    for seed in range(4):
        result = explorer.estimate(f, k=1, among=links, queries=5000, rng=seed)
        assert "among[1]" in str(result) and result.correlation == pytest.approx(0.79, abs=0.08)
