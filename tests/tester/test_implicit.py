import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import functions


def implicit(f, **options):
    return explorer.estimate(f, method="implicit", progress=False, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "build", [functions.halfspace, functions.slab, functions.intersection, functions.parity]
)
def test_accuracy_at_twenty_million_queries(build):
    f = build(20).with_noise(0.1)
    result = implicit(f, k=f.dimension, queries=20_000_000)
    assert result.correlation == pytest.approx(0.8, abs=0.05)
    assert result.subspace is result.witness is result.spectrum.gradients is None


def test_accuracy_and_cost_do_not_depend_on_n():
    small, large = (
        implicit(functions.halfspace(n).with_noise(0.1), k=1, queries=1_500_000) for n in (20, 4000)
    )
    assert min(small.correlation, large.correlation) >= 0.75
    assert small.queries == large.queries


def test_the_queries_do_not_depend_on_the_answers():
    def asked(f):
        log = []
        implicit(lambda X: log.append(X.copy()) or f(X), n=6, t=0.2, queries=100_000)
        return np.concatenate(log)

    first = asked(functions.parity(6))
    assert np.array_equal(first, asked(functions.ball(6)))
    assert np.array_equal(first, asked(functions.product(6)))
    assert np.array_equal(first, asked(lambda points: -np.ones(len(points))))


def test_all_pairs_give_the_result_of_plain_queries():
    f = functions.parity(15).with_noise(0.1)
    fast, plain = implicit(f, queries=300_000), implicit(f.__call__, n=15, queries=300_000)
    assert np.array_equal(fast.spectrum.gram, plain.spectrum.gram)
    assert (fast.correlation, fast.queries) == (plain.correlation, plain.queries)


@given(st.integers(1, 9), st.integers(1, 5), st.integers(1000, 60_000))
def test_every_query_is_counted(n, k, queries):
    seen = []
    result = implicit(
        lambda points: seen.append(len(points)) or points[:, 0] > 0,
        n=n,
        k=min(k, n),
        queries=queries,
    )
    assert sum(seen) == result.queries <= queries
    assert result.interval[0] <= result.correlation <= result.interval[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("f", "k", "truth"),
    [
        (functions.ball(50), 2, 0.119),
        (functions.coin_flips(50), 2, 0),
        (functions.parity(9), 1, 0.5),
    ],
    ids=repr,
)
def test_the_low_end_stays_below_the_truth_when_k_is_too_small(f, k, truth):
    lows = [implicit(f, k=k, queries=400_000, rng=seed).interval[0] for seed in range(12)]
    assert sum(low > truth for low in lows) <= 1


def test_the_link_shows_the_structure():
    link = implicit(functions.slab(30), k=1).link
    assert link([[-2], [-1], [-0.4], [0.4], [1], [2]]).tolist() == [-1, -1, 1, 1, -1, -1]
