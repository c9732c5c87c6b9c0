"""What a caption says, against what is known of the function."""

import re

import numpy as np
import pandas as pd
import pytest
from pretending import controls, live, snapshot, touch

from explorer import Explorer
from explorer.course import mystery


async def caption(app, panel):
    return (await snapshot(app))["panels"][panel]["caption"]


@pytest.mark.parametrize("limit", [{"among": "halfspace"}, {"s": 0.3}], ids=str)
@live
async def test_the_cut_scores_the_runs_own_class(limit):
    app = Explorer(function="slab", noise=0, n=5, queries=30_000, certify=False, **limit)
    assert app.result.correlation < 0.55  # any function of one direction reaches 1
    touch(app, "spectrum", "move", (1.5, 0))
    score = float(re.search(r"give (\S+)\. ", await caption(app, "spectrum"))[1])
    assert score == pytest.approx(app.result.correlation, abs=0.08)


@live
async def test_a_cut_gives_the_lemmas_bound_only_where_it_limits_something():
    app = Explorer(noise=0, n=6, t=0.3, queries=20_000, polish=False, certify=False)
    bound = np.sqrt(2 * app.result.eigenvalues[1])
    touch(app, "spectrum", "move", (1.5, 0))
    said = re.search(r"at most (\S+) of", await caption(app, "spectrum"))
    assert float(said[1]) == pytest.approx(bound, abs=0.05)
    app.update(t=0.02)
    assert np.sqrt(2 * app.result.eigenvalues[1]) > 1
    touch(app, "spectrum", "move", (1.5, 0))
    said = await caption(app, "spectrum")
    assert said.startswith("With 1 kept") and "at most" not in said


@pytest.mark.parametrize("seed", range(3))
@live
async def test_the_balls_gradients_are_never_said_to_keep_to_a_few_directions(seed):
    app = Explorer(function="ball", noise=0, n=30, queries=30_000, polish=False, seed=seed)
    assert re.search("No direction stands out|or more", await caption(app, "gradients"))


@live
async def test_a_witness_of_more_directions_than_were_kept_is_explained():
    app = Explorer(queries=10_000, certify=False)
    assert app.result.kept < app.result.used
    assert f"and uses {app.result.used}" in await caption(app, "spectrum")


@live
async def test_the_large_bounds_say_when_they_leave_out_fine_detail():
    app = Explorer(formula="sin(30000u) > 0", noise=0, n=4, k=1, queries=30_000)
    score = (await snapshot(app))["score"]
    assert score["high"] == 1 or score["span"].endswith("fine detail aside")


@live
async def test_a_preset_puts_the_gradient_tool_down():
    app = Explorer(n=4, queries=2000)
    touch(app, "function", "click", (0, 1))
    assert "one gradient" in await caption(app, "function")
    controls(app)["Preset"].value = "starved"
    assert "one gradient" not in await caption(app, "function")


@pytest.mark.parametrize("given", [{"preset": "blurred"}, {"f": mystery(1)}], ids=["vote", "box"])
@live
async def test_a_hidden_function_gives_nothing_away(given):
    app = Explorer(**given, queries=5000)
    shown = await snapshot(app)
    seen = str([shown["words"], shown["panels"], app._controls.intro.value]).lower()
    assert not re.search("stripes(?! 0)|hidden|known best|specks", seen)
    assert "Function" not in controls(app)


@live
async def test_a_download_keeps_the_finding_and_leaves_out_the_chosen_row():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    app = Explorer(lambda rows: rows.a > rows.b, X, k=1, queries=1000)
    finding = app.result.sentence
    touch(app, "rows", "click", (0, 0))
    assert (await snapshot(app))["words"][0].startswith("Row ")
    page = app.to_html()
    assert finding.partition(" with ")[0] in page and '"this row"' not in page
