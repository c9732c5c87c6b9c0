import pickle
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from explorer import LinearFirst, functions
from explorer.functions.catalogue import CATALOGUE
from explorer.functions.noise import NOISE_MODELS

AMOUNTS = ["product", "waves", "bowl", "trained_network"]
names = st.sampled_from(sorted(set(CATALOGUE) - {"formula", *AMOUNTS}))
models = st.sampled_from(sorted(NOISE_MODELS))
POINTS = np.random.default_rng(0).standard_normal((60_000, 8))


@given(names, models, st.integers(0, 100), st.integers(1, 299))
def test_a_point_keeps_its_label_in_any_batch(name, model, seed, cut):
    f = CATALOGUE[name].build(8, rng=seed).with_noise(0.2, model)
    points = POINTS[:300]
    pieces = np.r_[f(points[:cut]), f(points[cut:][::-1])[::-1]]
    assert np.array_equal(f(points), pieces)


@given(names, models)
def test_shortcuts_agree_with_plain_queries(name, model):
    f = CATALOGUE[name].build(8).with_noise(0.2, model)
    first, second = POINTS[:20] / 2, POINTS[20:50]
    assert np.array_equal(f.all_sums(first, second), f((first[:, None] + second).reshape(-1, 8)))
    assert np.array_equal(f.mixtures(first, second[:8] / 2), f(first @ second[:8] / 2))


@given(names, models)
def test_a_test_function_survives_pickling(name, model):
    f = CATALOGUE[name].build(8, rng=None).with_noise(0.2, model)
    assert np.array_equal(pickle.loads(pickle.dumps(f))(POINTS[:200]), f(POINTS[:200]))


@pytest.mark.parametrize("model", NOISE_MODELS)
@pytest.mark.parametrize("name", sorted(set(CATALOGUE) - {"drawn", "formula", *AMOUNTS}))
def test_noise_flips_the_stated_share(name, model):
    clean = CATALOGUE[name].build(8)
    flipped = clean(POINTS) != clean.with_noise(0.15, model)(POINTS)
    assert flipped.mean() == pytest.approx(0.15, abs=0.012)


def test_each_noise_model_flips_where_it_says():
    clean = functions.halfspace(8)
    flipped = {m: POINTS[clean(POINTS) != clean.with_noise(0.1, m)(POINTS)] for m in NOISE_MODELS}
    distance = {model: abs(points @ clean.directions).mean() for model, points in flipped.items()}
    assert distance["random"] == pytest.approx(np.sqrt(2 / np.pi), abs=0.03)
    assert distance["boundary"] < 0.25
    tail_mean = norm.pdf(norm.ppf(0.9)) / 0.1
    assert np.linalg.norm(flipped["adversarial"].mean(axis=0)) == pytest.approx(tail_mean, abs=0.03)


@pytest.mark.parametrize(
    ("f", "mass"),
    [
        (functions.halfspace(8, threshold=1), norm.sf(1)),
        (functions.intersection(8, angle=60), 1 / 3),
        (functions.intersection(8, k=3, threshold=-0.5), norm.cdf(0.5) ** 3),
        (functions.majority(8, k=5), 0.5),
        (functions.slab(8), 0.5),
        (functions.ball(8), 0.5),
        (functions.coin_flips(8), 0.5),
    ],
    ids=repr,
)
def test_the_positive_class_has_its_mass(f, mass):
    assert (f(POINTS) > 0).mean() == pytest.approx(mass, abs=0.008)


@given(st.integers(1, 5), st.integers(0, 1000))
def test_every_direction_of_a_truth_table_matters(k, seed):
    f, points = functions.truth_table(8, k=k, rng=seed), POINTS[:1000]
    assert np.allclose(f.directions.T @ f.directions, np.eye(k))
    for axis in f.directions.T:
        assert (f(points) != f(points - 2 * np.outer(points @ axis, axis))).any()


def test_optima_are_exact_only_when_they_are():
    assert functions.ball(50).optimum(1).value == pytest.approx(0.078, abs=0.001)
    assert functions.ball(50).optimum(2).value == pytest.approx(0.119, abs=0.001)
    assert functions.parity().with_noise(0.1).optimum(1) == (0.4, True)
    assert functions.parity().with_noise(0.1, "adversarial").optimum(2) == (0.8, False)
    assert functions.majority().optimum(2) is None


def test_linear_first_is_the_head_after_the_matrix():
    matrix = POINTS[:8, :3]
    f = LinearFirst(matrix, lambda mapped: np.tanh(mapped).mean(axis=1))
    sums = (POINTS[:4, None] + POINTS[4:9]).reshape(-1, 8)
    assert np.allclose(f.all_sums(POINTS[:4], POINTS[4:9]), np.tanh(sums @ matrix).mean(axis=1))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: functions.parity(2, k=3), "3 hidden directions, but n = 2"),
        (lambda: functions.halfspace().with_noise(0.7), "noise rate = 0.7"),
        (lambda: functions.halfspace().with_noise(0.1, "loud"), "Unknown noise model 'loud'"),
        (lambda: functions.parity(2).with_noise(0.1, "adversarial"), "spare direction"),
        (lambda: functions.intersection(k=3, angle=150), "angle = 150"),
        (lambda: functions.halfspace(5)(np.zeros((3, 4))), r"shape \(3, 4\)"),
    ],
)
def test_bad_definitions_name_the_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_no_truth_table_is_a_majority_in_disguise():
    corners = np.array(list(product([-1.0, 1.0], repeat=3)))
    majorities = np.sign(corners @ corners.T).tolist()  # one for each choice of signs
    for seed in range(60):
        f = functions.truth_table(3, rng=seed)
        assert f(corners @ f.directions.T).tolist() not in majorities


def test_boundary_noise_reaches_its_rate_where_a_class_is_rare():
    clean = functions.intersection(8)
    for rate in (0.4, 0.5):
        flipped = clean(POINTS) != clean.with_noise(rate, "boundary")(POINTS)
        assert flipped.mean() == pytest.approx(rate, abs=0.01)
