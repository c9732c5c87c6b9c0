"""The app on a user's model: `Explorer(model, X)`, and the Gaussian view's named panels."""

import numpy as np
import pandas as pd
import pytest
from pretending import controls, live, snapshot, touch

import explorer
from explorer import Explorer

X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
INPUTS = {"a": (0, 1), "b": (0, 2), "c": (0, 1)}


def wedge(rows):
    return np.where((rows["a"] > 0) & (rows["b"] > 0), "in", "out")


class Counted:
    runs = 0

    def __call__(self, a, b, c):
        self.runs += 1
        return a * np.sin(3 * b)


@live
async def test_it_shows_what_explain_finds():
    app = Explorer(wedge, X, k=2, queries=1000, seed=3, name="Wedge")
    shown, found = await snapshot(app), explorer.explain(wedge, X, k=2, queries=1000, rng=3)
    assert shown["words"][0] == found.sentence.replace("wedge", "Wedge")
    assert np.array_equal(app.result.loadings.weights, found.loadings.weights)
    assert list(shown["panels"]) == [
        "rows",
        "effects",
        "loadings",
        "interactions",
        "fidelity",
        "agreement",
    ]
    assert all(shown["panels"].values())
    assert app.settings == {"k": 2, "queries": 1000, "seed": 3}
    assert {"Directions k", "Budget", "Download"} <= set(controls(app))
    assert not {"Step", "Pin", "Copy link", "Preset"} & set(controls(app))
    assert "Wedge" in app.to_html()


def test_moving_k_asks_the_model_nothing_more():
    simulator = Counted()
    app = Explorer(simulator, INPUTS, k=1, queries=50, vectorized=False)
    assert app.result.fidelity < 0.999
    controls(app)["Directions k"].value = 2
    found = app.result
    assert simulator.runs == found.queries == 50
    assert str(found) == str(explorer.explain(Counted(), INPUTS, k=2, queries=50, vectorized=False))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 17}, "between 1 and 16"),
        ({"noise": 0.1}, "Unknown setting 'noise'"),
        ({"panels": ["pie"]}, "Unknown panel 'pie'"),
        ({"preset": "adversary"}, "Leave them out|Unknown preset"),
        ({"features": ["p"]}, "these columns have names"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Explorer(wedge, X, **options)


@pytest.mark.parametrize("gaussian", [False, True])
def test_copied_python_reaches_this_model_and_keeps_the_users_names(gaussian):
    if gaussian:
        app = Explorer(explorer.from_model(wedge, X), k=1, queries=1000)
    else:
        app = Explorer(Counted(), INPUTS, k=1, queries=20, vectorized=False)
    names = ["explorer", "f", "model", "X", "options", "result", "found", "table", "experiment"]
    scope, code = dict.fromkeys(names, "mine"), app.to_python()
    exec(code, scope)
    assert {scope[name] for name in names} == {"mine"}
    assert str(list(scope.values())[-1]) == str(app.result)
    app.close()
    with pytest.raises(LookupError, match="is closed"):
        exec(code, scope)


@live
async def test_the_gaussian_panels_show_the_results_own_loadings():
    f = explorer.from_model(wedge, X)
    app = Explorer(f, k=2, queries=3000, panels=["loadings"])
    loadings = app.result.loadings
    drawn = app._controller.drawn()[0].panels["loadings"]
    assert np.array_equal(drawn.traces[1]["x"], loadings.weights[loadings.strongest(10), 0])
    app = Explorer(f, k=1, queries=3000, question="list", rho=0.2)
    ticks = (await snapshot(app))["panels"]["loadings"]["layout"]["yaxis"]["ticktext"]
    assert sorted(ticks) == ["a", "b"]


@live
async def test_a_click_on_a_row_says_why_and_the_row_stays_chosen_while_k_moves():
    named = X.rename(index=lambda place: f"customer {9000 - place}")
    app = Explorer(lambda rows: rows["a"] - 2 * rows["b"] ** 2, named, k=2, queries=300)
    formulas, position = (await snapshot(app))["words"], app.result.held_out.position[7]
    assert all(formula in " ".join(formulas) for formula in app.result.formulas)
    touch(app, "rows", "click", app.result.transform(X.iloc[[position]])[0].tolist())
    for k in (2, 1):
        app.update(k=k)
        words, reason = (await snapshot(app))["words"], app.result.why(X.iloc[position])
        assert words == [f"Row {named.index[position]}: {reason.sentence}", *reason.lines]
    touch(app, "rows", "button", name="back")
    assert (await snapshot(app))["words"][0] == app.result.sentence
