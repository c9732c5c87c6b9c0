"""Calls as groups of points: when they are told apart, and the errors of means over them."""

import numpy as np
import pytest

from explorer.core.oracle import Oracle
from explorer.tester.means import RunningMeans
from explorer.tester.samples import HeldOut
from explorer.tester.sharing import calls_differ


@pytest.mark.parametrize("size", [2, 6, 50])
@pytest.mark.parametrize("rate", [0.003, 0.1, 0.5])
def test_errors_that_fall_at_random_are_not_taken_for_sharing(size, rate):
    errors = np.random.default_rng(0).random((500, 40 * size)) < rate
    assert not any(calls_differ(4.0 * run, size) for run in errors)


def test_one_bad_call_shows_and_so_does_a_faint_offset_in_each():
    rng = np.random.default_rng(0)
    assert calls_differ(np.repeat(4.0 * (np.arange(32) == 9), 6), 6)
    offsets = np.repeat(rng.normal(0, 0.7, 32), 200)
    errors = (offsets + rng.standard_normal(len(offsets))) ** 2
    assert calls_differ(errors, 200) and not calls_differ(rng.permutation(errors), 200)


def test_equal_groups_give_the_usual_standard_error():
    quantities, means = np.random.default_rng(0).exponential(size=(3, 60)), RunningMeans(3)
    for part in np.split(quantities, [15], axis=1):
        means.add(part, 5)
    of_groups = (2 * quantities[0] - quantities[2]).reshape(12, 5).mean(axis=1)
    assert means.values == pytest.approx(quantities.mean(axis=1)) and means.groups == 12
    assert means.error([0, 2], np.array([2, -1])) == pytest.approx(of_groups.std(ddof=1) / 12**0.5)


def test_unequal_groups_give_the_error_of_the_mean_of_all_points():
    rng, squares = np.random.default_rng(0), []
    for _ in range(300):
        means = RunningMeans(1)
        for size in (1, 20):
            means.add(rng.standard_normal((1, 30)).repeat(size, axis=1), size)
        squares.append(means.error([0], np.ones(1)) ** 2)
    assert np.mean(squares) == pytest.approx(30 * (1 + 20**2) / 630**2, rel=0.06)


def test_no_call_for_held_out_points_lies_in_two_groups():
    sizes, held_out = [], HeldOut(4, np.random.default_rng(0))
    oracle = Oracle(lambda X: sizes.append(len(X)) or X[:, 0])
    for count in (6, 6, 13):
        coordinates, values = oracle.finish(held_out.along(np.eye(2), count))
    assert sizes == [4, 2, 2, 4, 1] and np.array_equal(coordinates[:, 0], values)
