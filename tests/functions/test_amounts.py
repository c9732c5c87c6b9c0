"""Test functions that give amounts."""

import numpy as np
import pytest

from explorer import functions
from explorer.functions import trained
from explorer.functions.noise import NOISE_MODELS

POINTS = np.random.default_rng(0).standard_normal((100_000, 8))


def explained(values, coordinate):
    """The share of the variance that means over 400 quantiles of one coordinate hold."""
    return values[coordinate.argsort()].reshape(400, -1).mean(axis=1).var() / values.var()


@pytest.mark.parametrize("model", NOISE_MODELS)
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_noise_is_the_stated_share_of_the_variance_at_any_scale(model, scale):
    f = functions.from_formula(f"{scale} * (5 + u*v)", n=8)
    clean, noisy = f(POINTS) / scale, f.with_noise(0.2, model)(POINTS) / scale
    assert np.mean((noisy - clean) ** 2) / noisy.var() == pytest.approx(0.2, abs=0.015)
    assert f.with_noise(0.2, model).optimum(2) == (0.8, model == "random")


@pytest.mark.parametrize(
    ("f", "mix"),
    [
        (functions.product(8), [1, 1]),
        (functions.waves(8), [1, 0, 0]),
        (functions.decoy(8), [1, 0]),
        (functions.halfspace(8, threshold=1), [1]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_best_direction_explains_the_known_share(f, mix, noise):
    noisy = f.with_noise(noise)
    share = explained(noisy(POINTS), POINTS @ f.directions @ mix)
    assert share == pytest.approx(noisy.variance_optimum(1).value, abs=0.025)


def test_the_bowl_is_the_squared_length():
    assert functions.bowl(8)(POINTS) == pytest.approx((POINTS**2).sum(axis=1))


def test_no_optimum_is_claimed_where_the_variance_is_not_known():
    assert functions.from_formula("1/u").with_noise(0.1).optimum(1) is None
    assert functions.from_formula("u - u + 2").optimum(1) is None


def test_the_network_learns_the_junta_and_then_memorises_the_flips():
    start, best, late = (functions.trained_network(30, steps=s) for s in (0, 400, 4000))
    assert start.test_accuracy < 0.56
    assert best.test_accuracy > late.test_accuracy > 0.65
    assert late.train_accuracy > 0.97 > best.train_accuracy
    points = np.random.default_rng(0).standard_normal((4000, 30))
    agreement = np.mean((best(points) > 0) == ((points @ best.plane).prod(axis=1) > 0))
    assert agreement == pytest.approx(best.test_accuracy, abs=0.03)


def test_a_network_does_not_depend_on_which_were_trained_before():
    first = functions.trained_network(8, steps=250)(POINTS[:50])
    trained._state.cache_clear()
    functions.trained_network(8, steps=130)
    assert np.array_equal(functions.trained_network(8, steps=250)(POINTS[:50]), first)
