"""Typed formulas and amounts, in every panel."""

import json

import pytest
from pretending import controls, live, snapshot, touch

from explorer import Explorer

QUICK = {"n": 5, "queries": 3000}


def fault(app):
    box = app._controls._rows["formula"]._fault
    return "" if box.layout.display == "none" else box.value


@live
async def test_the_run_follows_a_formula_and_stays_while_it_is_bad():
    app = Explorer(**QUICK)
    controls(app)["f ="].value = "U² + v − w"
    assert (app.settings["function"], app.settings["k"]) == ("formula", 3)
    good = app.result
    for text, cause in [("u +", "ends too soon"), ("log(u)", "undefined"), ("<b>", "not a known")]:
        controls(app)["f ="].value = text
        assert cause in fault(app) and "<b>" not in fault(app)
        assert app.result is good and "are of U² + v − w." in fault(app)
    assert (await snapshot(app))["error"] == ""
    app.update(function="slab")
    assert controls(app)["f ="].value == fault(app) == ""


def test_a_formula_travels_in_links_and_code():
    app, scope = Explorer(formula="u*v + sin(3*w) % 2", noise=0.2, **QUICK), {}
    assert Explorer(link=app.to_link()).settings == app.settings
    exec(app.to_python(), scope)
    assert scope["result"].history == app.result.history


@pytest.mark.parametrize(
    "settings",
    [
        {"formula": "1e60 * (5 + u*v)", "search": True},
        {"formula": "1e-60 * exp(u)", "question": "test", "arrows": True},
        {"formula": "(u > 0)(v > 0)", "question": "count", "k": 2},
        {"formula": "u - u + 2", "noise": 0},
        {"formula": "1/(u - v)", "question": "list", "k": 1, "rho": 0},
        {"function": "trained_network", "steps": 30, "question": "count", "k": 2},
        {"function": "bowl", "method": "implicit"},
    ],
    ids=str,
)
@live
async def test_every_panel_draws_amounts_of_any_size(settings):
    app = Explorer(**QUICK | settings)
    touch(app, "function", "click", (0.5, 0.5))
    shown = await snapshot(app)
    assert shown["error"] == ""
    json.dumps(shown["panels"], allow_nan=False)
    picture = shown["panels"]["function"]["traces"][0]
    inside = (picture["zmin"] <= app.result.labels) & (app.result.labels <= picture["zmax"])
    assert inside.mean() > 0.8


@live
async def test_a_sweep_of_amounts_plots_the_share_against_the_controls_title():
    app = Explorer(function="waves", sweep="halfspaces", k=1, certify=False, polish=False, **QUICK)
    assert (await snapshot(app))["panels"]["sweep"]["title"] == (
        "Share of variance against Hidden directions"
    )
