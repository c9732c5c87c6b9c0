"""A summary says only what the model's own answers bear out."""

import numpy as np
import pandas as pd
import pytest

import explorer

pytestmark = pytest.mark.slow


def table(seed, rows=2000, names="abcd"):
    cells = np.random.default_rng(seed).normal(size=(rows, len(names)))
    return pd.DataFrame(cells, columns=list(names))


@pytest.mark.parametrize(
    "model", [lambda r: np.exp(2 * r.a) - np.exp(2 * r.b), lambda r: r.a**3 + 4 * abs(r.b)]
)
def test_a_sum_over_correlated_columns_has_no_interaction(model):
    X = table(1).assign(b=lambda rows: 0.9 * rows.a + 0.44 * rows.b)
    found = explorer.explain(model, X, queries=20_000)
    assert found.fidelity > 0.98 and not found.interactions and "depends on" not in str(found)


def test_directions_that_only_memorise_noise_do_not_interact():
    def model(rows):
        return np.digitize(rows.a + np.sin(5000 * rows.d), [-0.6, 0.6]).astype(str)

    pairs = 0
    for seed in range(10):
        X = table(seed, names="abcdefgh")
        pairs += len(explorer.explain(model, X, k=4, queries=1000, rng=seed).interactions)
    assert pairs <= 1


def test_a_small_budget_gives_unread_columns_little_influence():
    stray = []
    for seed in range(9):
        X = table(seed, names="abcdefgh")
        found = explorer.explain(lambda r: r.a > 1.8, X, queries=1500, rng=seed)
        stray.append(1 - found.loadings.to_pandas()["influence"]["a"])
    assert np.median(stray) < 0.01


def test_an_effect_that_turns_back_in_a_tail_is_followed_there():
    X = table(2)
    found = explorer.explain(lambda r: np.where(r.c.between(-2.1, 0.4), "in", "out"), X)
    assert (found.predict(X[X.c < -2.2]) == "out").mean() > 0.9
    assert "up to about" in str(found)


def test_columns_that_only_decide_whether_a_row_is_valid_have_no_influence():
    shares = np.random.default_rng(3).dirichlet([3, 3, 3, 3], 3000)
    X = pd.DataFrame(shares, columns=list("wxyz")).assign(a=table(3, 3000).a)

    def model(rows):
        valid = abs(rows[list("wxyz")].sum(axis=1) - 1) < 1e-6
        return np.where(valid, rows.y / X.y.std() + rows.a, np.nan)

    influence = explorer.explain(model, X, k=1, queries=12_000).loadings.to_pandas()["influence"]
    assert influence.to_dict() == pytest.approx(
        {"w": 0, "x": 0, "y": 0.5, "z": 0, "a": 0.5}, abs=0.07
    )


def test_columns_that_move_together_are_not_taken_for_repeated_rows():
    size = np.exp(2 * table(4).a)
    X = pd.DataFrame({f"cost{i}": size * np.exp(0.02 * table(5 + i).a) for i in range(8)})
    assert "repeat" not in str(explorer.explain(lambda r: r.cost0 > 1, X, k=1, queries=3000))
