"""A score comes from points that no fit has seen, and a run keeps to its budget."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import explorer
from explorer import functions, paper

F = functions.parity(5).with_noise(0.1)


class Recorded:
    """`f`, with a log of its queries. The queries numbered in `flipped` get the wrong answer."""

    n = F.n

    def __init__(self, f, flipped=()):
        self.f, self.flipped, self.points = f, flipped, np.empty((0, self.n))

    def __call__(self, points):
        numbers = len(self.points) + np.arange(len(points))
        self.points = np.concatenate([self.points, points])
        return self.f(points) * np.where(np.isin(numbers, self.flipped), -1, 1)


@pytest.mark.parametrize("options", [{}, {"polish": False}, {"among": "intersection"}])
def test_the_explicit_witness_ignores_the_answers_that_score_it(options):
    result = explorer.estimate(f := Recorded(F), queries=5000, **options)
    distances, scored = KDTree(f.points @ result.subspace).query(result.points)
    assert distances.max() < 1e-5 and len(set(scored)) >= 400
    again = explorer.estimate(Recorded(F, flipped=scored), queries=5000, **options)
    assert again.correlation == pytest.approx(-result.correlation) and result.correlation > 0.3
    assert np.array_equal(again.witness(f.points), result.witness(f.points))


def test_the_implicit_witness_ignores_the_answers_that_score_it():
    def telling(points):  # each point has a value of its own
        return np.tanh(points[:, 0])

    options = {"k": 1, "t": 0.2, "method": "implicit", "queries": 20_000}
    result = explorer.estimate(f := Recorded(telling), **options)
    scored = KDTree(telling(f.points)[:, None]).query(result.labels[:, None])[1]
    again = explorer.estimate(Recorded(telling, flipped=scored), **options)
    assert again.correlation == pytest.approx(-result.correlation) and result.correlation > 0.3
    assert np.array_equal(
        again.fit(again.scores.coordinates), result.fit(result.scores.coordinates)
    )


def test_the_winner_of_a_net_is_not_scored_on_the_points_that_chose_it():
    f, plane = functions.coin_flips(2), np.eye(2)
    scores = [paper.net_search(f, plane, epsilon=0.3, samples=50, rng=seed) for seed in range(20)]
    assert abs(np.mean([winner.correlation for winner in scores])) < 0.1  # it would be 0.35


@pytest.mark.parametrize(
    "options",
    [
        {"t": "auto"},
        {"t": "auto", "certify": True},
        {"certify": True, "polish": False, "k": 3},
        {"tolerance": 0.001, "queries": 22_000},
        {"s": 3},
        {"method": "implicit", "certify": True},
    ],
    ids=str,
)
def test_every_query_is_counted_and_within_the_budget(options):
    options = {"queries": 6001} | options
    result = explorer.estimate(f := Recorded(F), **options)
    assert 0.8 * options["queries"] < len(f.points) == result.queries <= options["queries"]


@pytest.mark.parametrize("queries", range(480, 560, 10))
def test_a_budget_that_barely_allows_polish_is_kept_on_smooth_amounts(queries):
    def f(points):
        return np.tanh(3 * points[:, :4].min(axis=1) + 3)

    assert explorer.tolerant_test(f, n=49, k=4, queries=queries).estimate.queries <= queries
