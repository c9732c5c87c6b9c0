import numpy as np
import pytest
from scipy.stats import norm

import explorer
from explorer import Family, functions, paper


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
    link = explorer.estimate(f, k=1, s=s, t=t).link
    assert 0.95 * s < smoothness_on_a_line(link) <= 1.01 * s


@pytest.mark.parametrize("k", [2, 3])
def test_bounds_hold_in_more_directions(k):
    f, options = functions.parity(10, k=k), {"k": k, "queries": 60_000}
    smooth = explorer.estimate(f, s=0.8, **options)
    assert paper.smoothness(smooth.link, n=k, samples=3000) <= 0.8 * 1.04
    assert smooth.correlation > 0.3
    small = explorer.estimate(f, surface_area=0.5, **options)
    assert paper.surface_area(small.link, n=k, samples=200_000) <= 0.5 * 1.04
    assert set(small.link(small.points)) == {-1, 1}


def test_a_loose_bound_costs_nothing():
    assert explorer.estimate(functions.halfspace(10), k=1, s=1).correlation > 0.99
    assert explorer.estimate(functions.halfspace(10), k=1, surface_area=0.4).correlation > 0.99
    assert explorer.estimate(functions.majority(10), k=3, s=3).correlation > 0.96


@pytest.mark.parametrize(
    ("f", "options", "exact"),
    [
        (functions.halfspace(20), {"surface_area": 0.3}, 0.45),
        (functions.intersection(20), {"among": "halfspace"}, 0.75),
        (functions.parity(20), {"among": "halfspace"}, 0.25),
        (functions.slab(20), {"among": "halfspace"}, 0.5),
    ],
    ids=repr,
)
def test_exact_values(f, options, exact):
    result = explorer.estimate(f, k=1, queries=1_000_000, **options)
    assert result.correlation == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_intersections_at_any_angle(method):
    f = functions.intersection(20, angle=50, threshold=0.4).with_noise(0.1)
    result = explorer.estimate(f, among="intersection", method=method)
    assert result.correlation == pytest.approx(0.8, abs=0.035)


def test_a_list_of_links():
    links = [lambda u: u[:, 0] > 0, lambda u: u[:, 0] * u[:, 1] > 0]
    result = explorer.estimate(functions.parity(20), among=links)
    assert result.correlation > 0.98
    assert (result.member, result.averaged) == (1, False)
    assert np.array_equal(result.link(result.points) > 0, links[1](result.points))


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_parametric_family(method):
    slabs = Family(lambda u, p: abs(u[:, 0]) < p[0], bounds=[(0, 3)])
    result = explorer.estimate(functions.slab(20, width=1.2), k=1, among=slabs, method=method)
    assert result.correlation > 0.95
    assert result.parameters == pytest.approx([1.2], rel=0.1)


@pytest.mark.parametrize("method", ["explicit", "implicit"])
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
