"""Drawing, the probe, the search, the cut and the sweep, from gestures to what is sent back."""

import re
from base64 import b64decode

import numpy as np
import pytest
from pretending import controls, live, snapshot, touch
from scipy.stats import norm

import explorer
from explorer import Explorer, functions
from explorer.functions.drawing import BLANK, CELLS, Drawing
from explorer.questions.registry import QUESTIONS

QUICK = {"n": 6, "queries": 2000}


def press(app, panel, tool):
    touch(app, panel, "button", name=tool)


def stroke(app, start, end):
    for kind, point in (("down", start), ("move", end), ("up", end)):
        touch(app, "function", kind, point)


def drawn_at(app, *points):
    return Drawing.from_text(app.settings["drawing"])(np.array(points)).tolist()


def numbers(packed):
    return np.frombuffer(b64decode(packed["bdata"]), "<f4") if "bdata" in packed else packed


def trace(panel, name):
    found = next(trace for trace in panel["traces"] if trace.get("name", "").startswith(name))
    return numbers(found["x"]), numbers(found["y"])


async def panels(app):
    shown = await snapshot(app)
    assert shown["error"] == ""
    return shown["panels"]


@live
async def test_painting_erasing_undoing_and_clearing():
    app = Explorer(function="halfspace", **QUICK)
    spots = [(-1, 0), (1, 0), (1, 2), (-1, 2)]
    await panels(app)
    press(app, "function", "draw")
    assert (app.settings["k"], drawn_at(app, *spots)) == (2, [-1, 1, 1, -1])
    stroke(app, (-2, 0), (-0.5, 0))
    press(app, "function", "minus")
    stroke(app, (1, 1.5), (1, 2.5))
    assert drawn_at(app, *spots) == [1, 1, -1, -1]
    press(app, "function", "eraser")
    stroke(app, (-2, 2), (2, 2))
    assert drawn_at(app, *spots) == [1, 1, 1, -1]
    press(app, "function", "clear")
    assert app.settings["drawing"] == BLANK
    for expected in ([1, 1, 1, -1], [1, 1, -1, -1], [1, 1, 1, -1], [-1, 1, 1, -1]):
        touch(app, "function", "key", name="Ctrl+z")
        assert drawn_at(app, *spots) == expected
    assert list(await panels(app)) == ["function", "subspace"]
    press(app, "function", "undo")
    assert (app.settings["function"], app.settings["k"]) == ("halfspace", 1)
    await panels(app)
    press(app, "function", "draw")
    press(app, "function", "done")
    assert len(await panels(app)) == 5


def test_even_a_drawing_of_pure_noise_travels_in_links_and_code():
    speckles = Drawing(np.random.default_rng(0).random((CELLS, CELLS)) < 0.5).to_text()
    app, scope = Explorer(function="drawn", drawing=speckles, **QUICK), {}
    assert Explorer(link=app.to_link()).settings == app.settings
    exec(app.to_python(), scope)
    assert scope["result"].history == app.result.history


@live
async def test_a_written_link_gets_the_noise_controls_and_the_truth():
    f = functions.from_link(lambda U: U[:, 0] > U[:, 1] ** 2, n=6).with_noise(0.2)
    app = Explorer(f, queries=2000)
    assert controls(app)["Noise"].value == 0.2
    controls(app)["Noise"].value = 0.05
    assert app.result.function.noise == 0.05
    shown = await panels(app)
    assert trace(shown["correlation"], "known best")[1] == pytest.approx([0.9, 0.9])
    assert "from the hidden ones" in shown["subspace"]["caption"]


@live
async def test_a_probe_shows_its_cloud_and_the_true_gradient_and_changes_no_number():
    app, spreads = Explorer(function="halfspace", **QUICK), []
    touch(app, "function", "click", (0.3, 1))
    for t in (0.05, 0.5):
        app.update(t=t)
        before, shown = app.result, (await panels(app))["function"]
        named = {t["name"].split()[0]: t["name"] for t in shown["traces"] if t.get("name")}
        true, estimate = (eval(named[name].partition(" ")[2]) for name in ("true", "estimate"))
        scale = np.sqrt(np.exp(2 * t) - 1)
        exact = 0.8 * 2 * norm.pdf(0.3 / scale) / scale
        assert true == pytest.approx((exact, 0), abs=0.04)
        assert estimate == pytest.approx((exact, 0), abs=0.3 / scale)
        cloud = [t for t in shown["traces"] if "line" in t.get("marker", {}) and "xaxis" not in t]
        spreads.append(np.concatenate([numbers(t["y"]) for t in cloud]).std())
        assert "120 extra queries" in shown["caption"]
        assert app.result is before
    assert spreads == pytest.approx(np.sqrt(1 - np.exp([-0.1, -1])), rel=0.2)


@live
async def test_pointing_at_a_gradient_lights_it_in_both_panels():
    app = Explorer(function="halfspace", noise=0, arrows=True, n=6, queries=20_000)
    result = app.result
    steepest = np.linalg.norm(result.spectrum.gradients[:100], axis=1).argmax()
    place = result.spectrum.anchors[steepest] @ result.function.plane
    assert abs(place[0]) < 0.5  # near the halfspace's edge
    touch(app, "function", "hover", place.tolist())
    shown = await panels(app)
    ring, tip = (shown[name]["traces"][-1] for name in ("function", "gradients"))
    assert [*numbers(ring["x"]), *numbers(ring["y"])] == pytest.approx(place, abs=1e-5)
    assert numbers(tip["x"]) == pytest.approx(
        [np.linalg.norm(result.spectrum.gradients[steepest])], rel=0.1
    )


@live
async def test_the_search_shows_a_paritys_two_diagonals():
    app = Explorer(function="parity", noise=0, k=1, n=4, queries=60_000, polish=False, search=True)
    result, search = app.result, (await panels(app))["search"]
    angles, scores = trace(search, "best single direction")
    assert scores == pytest.approx([0.5, 0.5], abs=0.04)
    assert np.diff(angles) == pytest.approx([90], abs=8)
    touch(app, "search", "down", (float(angles[0]) + 45, 0))
    title = (await panels(app))["subspace"]["caption"]
    assert float(re.match(r"Exploratory: correlation (\S+) along", title)[1]) < 0.2
    press(app, "subspace", "back")
    assert "Exploratory" not in (await panels(app))["subspace"]["caption"]
    assert app.result is result
    touch(app, "search", "key", name="ArrowRight")
    app.update(**QUICK)
    assert "Exploratory" not in (await panels(app))["subspace"]["caption"]


@live
async def test_cutting_the_decoy_to_its_top_eigenvector_costs_a_fifth_of_its_variance():
    app, scores = Explorer(function="decoy", noise=0, n=6, t=0.02, polish=False, certify=False), []
    assert app.result.kept == 2
    for place in (2.6, 1.4):
        touch(app, "spectrum", "move", (place, 0))
        spectrum = (await panels(app))["spectrum"]
        note = spectrum["caption"]
        assert f"keep {int(place)} direction" in spectrum["title"]
        scores.append(float(re.search(r"give (\S+)\. ", note)[1]))
    assert scores == pytest.approx([0.6, 0.39], abs=0.05)


@live
async def test_extra_queries_of_a_users_function_are_the_ones_that_are_named():
    seen = []
    app = Explorer(lambda X: seen.append(len(X)) or X[:, 0] * X[:, 1] > 0, **QUICK)
    await panels(app)
    before = sum(seen)
    touch(app, "function", "click", (1, 0))
    press(app, "subspace", "search")
    shown = await panels(app)
    named = [re.findall(r"(\d+) extra queries(?! draw)", shown[p]["caption"]) for p in shown]
    assert sum(seen) - before == sum(map(int, sum(named, []))) == 320


@live
async def test_a_sweep_fills_in_is_reproduced_by_its_code_and_loads_a_clicked_run():
    app = Explorer(function="halfspace", sweep="noise", polish=False, certify=False, **QUICK)
    scope = {}
    shown = (await panels(app))["sweep"]
    noises, scores = trace(shown, "correlation")
    assert trace(shown, "known best")[1] == pytest.approx(1 - 2 * noises)
    exec(app.to_python(), scope)
    assert scope["table"].to_pandas().correlation.tolist() == pytest.approx(scores, abs=1e-6)
    touch(app, "sweep", "click", (0.31, 0.9))
    assert app.settings["noise"] == 0.3
    assert app.result.correlation == pytest.approx(scores[6])
    touch(app, "sweep", "key", name="ArrowLeft")
    assert app.settings["noise"] == 0.25


@live
async def test_a_point_that_cannot_run_is_named_and_a_sweep_ends_with_its_setting():
    app = Explorer(function="slab", sweep="k", n=2, queries=1000)
    assert "6 cannot run: k = 3 is more than" in (await panels(app))["sweep"]["caption"]
    app.update(sweep="width")
    app.update(function="parity")
    assert app.settings["sweep"] == "off"
    with pytest.raises(ValueError, match="does not apply"):
        app.update(sweep="width")


@pytest.mark.parametrize(
    ("function", "finding"),
    [("parity", "the explicit method is ahead at n = 10"), ("coin_flips", "neither method")],
)
@live
async def test_accuracy_against_n_spends_the_budget_and_names_only_a_clear_lead(
    function, finding, monkeypatch
):
    monkeypatch.setitem(QUESTIONS["scaling"].swept, "n", (10,))
    app, scope = Explorer(function=function, question="scaling", n=10, queries=20_000), {}
    shown = await snapshot(app)
    assert shown["words"][0].startswith(f"At 20,000 queries, {finding}")
    exec(app.to_python(), scope)
    curves = [trace(shown["panels"]["scaling"], name)[1][0] for name in ("explicit", "implicit")]
    assert curves == pytest.approx(scope["table"].to_pandas().correlation.tolist(), abs=1e-6)
    touch(app, "scaling", "key", name="ArrowUp")
    assert (app.settings["method"], app.settings["queries"]) == ("implicit", 20_000)
    assert isinstance(scope["table"], explorer.Sweep)
    assert app.result.correlation == scope["table"].to_pandas().correlation[1]


@live
async def test_step_offers_the_probe_and_no_brush():
    app = Explorer(function="drawn", **QUICK)
    await panels(app)
    controls(app)["Step"].click()
    tools = (await snapshot(app))["panels"]["function"]["buttons"]
    assert [name for name, *_ in tools] == ["probe", "arrows"]


@live
async def test_a_sweep_says_how_many_runs_listed_nothing():
    options = {"question": "list", "k": 1, "rho": 0.9, "polish": False, "certify": False}
    app, scope = Explorer(function="halfspace", sweep="noise", **options, **QUICK), {}
    shown = (await panels(app))["sweep"]
    gaps = np.isnan(trace(shown, "correlation")[1]).sum()
    assert 8 <= gaps <= 10  # 1 − 2p is under 0.85 from p = 0.1 on
    assert f"{gaps} list no witness" in shown["caption"]
    exec(app.to_python(), scope)
    assert f"{gaps} listed no witness" in str(scope["table"])


@pytest.mark.parametrize(("polish", "fifth"), [(True, "5 of 7. Boundary"), (False, "5 of 6. Fit")])
@live
async def test_step_shows_the_normals_only_where_they_are_sought(polish, fifth):
    app = Explorer(function="halfspace", polish=polish, **QUICK)
    for label in ["Step", *["Next step"] * 4]:
        controls(app)[label].click()
    shown = await snapshot(app)
    assert shown["words"][0].startswith(f"Step {fifth}")
    assert ("normals" in shown["panels"]) == polish


@live
async def test_the_score_panel_gives_the_same_agreement_as_the_finding():
    app = Explorer(functions.halfspace(6).with_noise(0.005), queries=20_000)
    (share,) = re.findall(r"99\.\d%", app.result.sentence)
    assert f"That is {share} agreement" in (await panels(app))["correlation"]["caption"]
