"""Values are read as labels or as amounts, and never as a mixture of the two."""

import numpy as np
import pytest
from scipy.stats import norm

import explorer
from explorer import functions, paper

SMALL = {"n": 6, "queries": 6000}


def checkerboard(X):
    return X[:, 0] * X[:, 1] > 0


def rare(X):
    return X[:, 0] > 2.7


@pytest.mark.parametrize("dtype", [int, np.uint8, np.float16, float])
@pytest.mark.parametrize("f", [checkerboard, rare, lambda X: ~rare(X)])
def test_zeros_and_ones_give_the_result_of_booleans(f, dtype):
    result = explorer.estimate(lambda X: f(X).astype(dtype), certify=True, **SMALL)
    assert result.history == explorer.estimate(f, certify=True, **SMALL).history
    assert not result.amounts and set(result.labels) <= {-1, 1}


@pytest.mark.parametrize("negative", [0, -1])
def test_the_witness_gives_signs_and_predict_gives_the_functions_own_labels(negative):
    result = explorer.estimate(lambda X: np.where(X[:, 0] > 0, 1, negative), k=1, **SMALL)
    points = np.outer([-1, 1], np.eye(6)[0])
    assert result.witness(points).tolist() == [-1, 1]
    assert result.predict(points).tolist() == [negative, 1]


def test_so_they_do_in_a_class_and_in_the_papers_operators():
    def link(U):
        return 1 * (U[:, 0] > 0)

    result = explorer.estimate(functions.halfspace(6), k=1, among=[link], **SMALL)
    assert result.correlation > 0.95
    assert paper.noise_operator(link, [[-4.0], [4.0]], t=0.1).tolist() == [-1, 1]
    assert paper.surface_area(link, n=1, samples=99_999) == pytest.approx(norm.pdf(0), abs=0.03)
    assert paper.noise_operator(lambda X: (X[:, 0] - 6).clip(0), [[0.0]], t=0.1) == 0


@pytest.mark.parametrize(("late", "bounded"), [(0.5, True), (-1, True), (3, False)])
def test_a_value_that_contradicts_the_labels_starts_the_run_again(late, bounded):
    def f(X):
        seen.append(len(X))
        return np.where((X[:, 1] > 2) & (sum(seen) > 1000), late, 1.0 * (X[:, 0] > 0))

    seen = []
    result = explorer.estimate(f, n=4, queries=20_000)
    assert result.amounts and (result.correlation is not None) == bounded
    assert result.predict([[-1, 0, 0, 0], [1, 2.6, 0, 0]]) == pytest.approx([0, late], abs=0.25)
    assert sum(seen) == result.queries <= 20_000


def test_a_contradiction_that_leaves_no_queries_is_an_error():
    def f(X):
        seen.append(len(X))
        return np.where(sum(seen) > 5950, 0.25, 1.0 * (X[:, 0] > 0))

    seen = []
    with pytest.raises(ValueError, match="f gave labels at first, and then 0.25"):
        explorer.estimate(f, k=1, **SMALL)


def test_a_class_is_refused_for_amounts_that_no_member_can_reach():
    with pytest.raises(ValueError, match=r"members of a class have values in \[-1, 1\]"):
        explorer.estimate(lambda X: 5 * X[:, 0], among="halfspace", **SMALL)


def with_shared_threshold(rng):
    return lambda X: X[:, 0] > 0.5 * rng.normal()


def with_dropout_and_flips(rng):
    return lambda X: (X @ (rng.random(X.shape[1]) < 0.6) > 0) ^ (rng.random(len(X)) < 0.1)


def with_shared_offset(rng):
    return lambda X: X[:, 0] + rng.normal(0, 0.3) + rng.normal(0, 0.3, len(X))


def with_batch_statistics(rng):
    return lambda X: X[:, 0] - X[:, 0].mean()


def with_a_rare_bad_call(rng):
    return lambda X: (X[:, 0] > 0) ^ (rng.random() < 0.05)


SHARING = [with_shared_threshold, with_dropout_and_flips, with_shared_offset, with_batch_statistics]


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.parametrize("build", [*SHARING, with_a_rare_bad_call])
def test_randomness_that_rows_share_withholds_the_bounds(build, method):
    withheld = 0
    for seed in range(5):
        f = build(np.random.default_rng(seed))
        verdict = explorer.tolerant_test(f, n=4, k=1, method=method, queries=60_000, rng=seed)
        score, said = verdict.estimate.score, "share some randomness" in verdict.reason
        withheld += said and verdict.verdict == "undecided" and score.lower is score.upper is None
    assert withheld >= 4


@pytest.mark.parametrize("tolerance", [None, 0.02])
def test_a_rare_bad_call_that_the_pilot_misses_shows_in_the_score(tolerance):
    wrong = 0
    for seed in range(10):
        f = with_a_rare_bad_call(np.random.default_rng(seed))
        options = {"queries": 4000, "certify": True, "tolerance": tolerance, "rng": seed}
        result = explorer.estimate(f, n=3, k=1, **options)
        assert (result.lower is None) == ("share some randomness" in result.sentence)
        wrong += result.lower is not None and result.lower > 0.9
    assert wrong <= 3


@pytest.mark.parametrize("queries", [700, 1000, 4000])
def test_a_small_budget_keeps_points_for_a_score_that_allows_for_it(queries):
    result = explorer.estimate(with_batch_statistics(None), n=20, k=1, queries=queries)
    assert result.options.reading.shared and result.queries <= queries
    assert 0 <= result.variance.interval[0] <= result.variance.interval[1] <= 1


def test_the_interval_allows_for_that_randomness():
    covered, truth = 0, 2 / np.pi * np.arctan(2)
    for seed in range(20):
        f = with_shared_threshold(np.random.default_rng(seed))
        result = explorer.estimate(f, n=2, k=1, queries=20_000, polish=False, rng=seed)
        points = np.random.default_rng(seed).standard_normal((20_000, 2))
        own = result.witness(points) @ (2 * norm.cdf(2 * points[:, 0]) - 1) / len(points)
        assert own < truth + 0.02
        covered += result.interval[0] <= own <= result.interval[1]
    assert covered >= 17


@pytest.mark.slow
def test_rows_with_randomness_of_their_own_keep_their_bounds():
    held = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        result = explorer.estimate(
            lambda X, rng=rng: X[:, 0] > 0.5 * rng.normal(size=len(X)),
            k=1,
            certify=True,
            rng=seed,
            **SMALL,
        )
        held += result.lower <= 2 / np.pi * np.arctan(2) <= result.upper
    assert held >= 9
