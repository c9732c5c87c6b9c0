"""An answer may be a vector of amounts, which share their directions."""

import numpy as np
import pandas as pd
import pytest

import explorer

X = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 4)), columns=list("abcd"))


def both(rows):
    return {"load": 1e6 * (rows.a + rows.b), "drift": 1e-4 * rows.c**2}


@pytest.mark.parametrize(
    ("shaped", "as_array"),
    [
        (dict, lambda answer: np.c_[answer["load"], answer["drift"]]),
        (pd.DataFrame, lambda answer: answer[["load", "drift"]].to_numpy()),
        (lambda parts: tuple(parts.values()), np.column_stack),
        (lambda parts: np.column_stack([*parts.values()]), np.asarray),
    ],
)
def test_each_is_followed_whatever_its_scale_and_comes_back_in_the_models_shape(shaped, as_array):
    found = explorer.explain(lambda rows: shaped(both(rows)), X, queries=2000)
    ours, theirs = found.predict(X), shaped(both(X))
    assert type(ours) is type(theirs) and sorted(found.formulas) == ["a + b", "c"]
    assert (abs(as_array(ours) - as_array(theirs)) < 0.05 * as_array(theirs).std(axis=0)).all()
    assert len(found.by_amount) == 2 and min(found.by_amount.values()) > 0.999


def test_the_fidelity_of_each_shows_the_one_that_is_left_out():
    found = explorer.explain(lambda r: {"x": r.a, "y": 3 * r.a, "z": r.b}, X, k=1, queries=2000)
    assert found.by_amount == pytest.approx({"x": 1, "y": 1, "z": 0}, abs=0.1)


def test_a_curve_is_many_amounts_on_few_directions():
    def curve(rows):
        return np.outer(rows.a - rows.d, np.linspace(1, 2, 30)) + np.sin(np.arange(30))

    found = explorer.explain(curve, X, queries=2000)
    assert found.formulas == ["a - d"] and found.predict(X) == pytest.approx(curve(X), abs=0.02)
