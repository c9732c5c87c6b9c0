import asyncio
import re
from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pytest
from pretending import Browser, controls, in_view, live, snapshot, until

import explorer
from explorer import Explorer, functions
from explorer.app.canvas import glossary
from explorer.app.presets import PRESETS
from explorer.functions.catalogue import CATALOGUE
from explorer.plots.registry import PANELS, panel
from explorer.plots.style import Panel
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import known_optimum

QUICK = {"n": 4, "queries": 2000}


@pytest.fixture
def few_sizes(monkeypatch):
    swept = QUESTIONS["scaling"].swept | {"n": (10, 30)}
    monkeypatch.setitem(QUESTIONS, "scaling", replace(QUESTIONS["scaling"], swept=swept))


def test_without_a_browser_the_result_is_that_of_estimate():
    expected = explorer.estimate(functions.parity().with_noise(0.1), queries=8000, certify=True)
    assert Explorer(queries=8000).result.history == expected.history


def test_a_slider_starts_a_new_run():
    app = Explorer(n=4, queries=8000)
    controls(app)["Noise"].value = 0.2
    assert app.settings["noise"] == 0.2
    assert app.result.correlation == pytest.approx(0.6, abs=0.1)


def test_the_main_controls_are_in_view_with_those_that_a_preset_or_a_question_is_about():
    app, about_f = Explorer(), ["Function", "f =", "Hidden directions"]
    main = ["Noise", "Smoothing t", "Dimension n", "Directions k", "Budget"]
    assert list(in_view(app))[:-1] == ["Preset", "Pause", "Step", *about_f, *main]
    in_view(app)["Preset"].value = "blurred"
    app.update(t=0.1, question="test")
    assert {"Polish", "Near", "Far", *main} <= set(in_view(app))
    assert {"Seed", "Download"} <= set(controls(app))


@pytest.mark.parametrize(
    ("given", "fact"),
    [
        ({"function": "majority"}, "depends on only 3 hidden directions"),
        ({"function": "ball"}, "is built not to be a junta"),
        ({"f": lambda points: points[:, 0] > 0}, "Is it a junta"),
    ],
)
def test_the_opening_sentence_says_only_what_is_known_to_be_hidden(given, fact):
    app = Explorer(**given, n=4, queries=1000)
    assert app.result and fact in app._controller.scene().intro


def test_every_row_of_the_glossary_reaches_the_app():
    page = (Path(__file__).parents[2] / "docs" / "glossary.md").read_text(encoding="utf-8")
    rows = page.count("\n| ") - 2 * page.count("\n| Term |")
    assert len(set(glossary().values())) == rows > 30
    assert all(re.fullmatch(r"[\w -]+", term) for term in glossary())  # they go into a pattern


def test_only_the_controls_that_apply_show():
    app = Explorer(function="stripes")
    assert {"Frequency", "Smoothness s", "Question", "Method", "Class"} <= set(controls(app))
    assert not {"Threshold", "Near", "Show in 3D"} & set(controls(app))
    controls(app)["Function"].value = "majority"
    assert {"Hidden directions", "Show in 3D"} <= set(controls(app))
    assert (app.settings["k"], app.settings["t"]) == (3, "auto")
    assert list(controls(Explorer(controls=["t", "step"]))) == ["Step", "Smoothing t"]
    own = controls(Explorer(lambda points: points[:, 0] > 0, n=4))
    assert not {"Function", "Noise", "Dimension n", "Preset"} & set(own)


@pytest.mark.slow
@pytest.mark.parametrize("function", sorted(set(CATALOGUE) - {"trained_network"}))
def test_each_test_function_opens_on_settings_that_suit_it(function):
    result = Explorer(function=function, n=20).result
    optimum = known_optimum(result)
    assert result.score.value == pytest.approx(optimum.value, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
@live
async def test_each_preset_fills_its_panels(preset, few_sizes):
    app = Explorer()
    controls(app)["Preset"].value = preset
    shown = await snapshot(app)
    assert PRESETS[preset].settings.items() <= app.settings.items()
    assert shown["error"] == ""
    assert all(panel["traces"] for panel in shown["panels"].values())


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"function": "intersection", "angle": 60, "noise_model": "boundary", "seed": 7},
        {"function": "slab", "s": 0.6, "polish": False},
        {"method": "implicit", "among": "halfspace", "queries": 50_000},
        {"function": "halfspace", "surface_area": 0.3, "question": "test"},
        {"question": "list", "k": 1, "rho": 0.3},
        {"question": "count", "k": 3, "target": 0.6},
    ],
)
def test_copied_python_and_links_reproduce_the_run(settings):
    app, scope = Explorer(**{"n": 10, "queries": 10_000} | settings), {}
    exec(app.to_python(), scope)
    pick = {
        "estimate": lambda result: result,
        "test": lambda verdict: verdict.estimate,
        "list": lambda results: results[0],
        "count": lambda count: count.results[count.enough - 1],
    }[app.settings["question"]]
    assert pick(scope["result"]).history == app.result.history
    assert Explorer(link=app.to_link()).settings == app.settings


@live
async def test_a_fault_of_ours_is_not_blamed_on_the_function(monkeypatch):
    def f(points):
        return points[:, 0] > {}["missing"]

    assert (await snapshot(Explorer(f, n=3)))["error"].startswith("The function raised KeyError")
    monkeypatch.setattr("explorer.questions.running.results_of", lambda *_: {}["missing"])
    assert (await snapshot(Explorer(**QUICK)))["error"].startswith("A fault in junta-explorer")


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("?noise=2", "noise = 2 is out of range"),
        ("?noise=nan", "noise = nan"),
        ("?function=__import__('os')", "Unknown function"),
        ("?n=5000", "between 2 and 1,000"),
        ("?n=1", "between 2 and 1,000"),
        ("?queries=1e18", "2,000,000"),
        ("?seed=" + "9" * 500, "seed = 999"),
        ("?" + "k=1&" * 1000, "past the limit of 4,000"),
    ],
)
@live
async def test_a_bad_link_gets_a_message_and_the_defaults(link, message):
    app, usual = (Explorer(link=text, panels=[], polish=False, **QUICK) for text in (link, ""))
    assert message in (await snapshot(app))["error"]
    assert app.settings == usual.settings


@live
async def test_an_error_shows_in_place_and_the_controls_keep_working():
    app = Explorer(**QUICK)
    controls(app)["Dimension n"].value = 2
    controls(app)["Directions k"].value = 3
    assert "k = 3 is more than the n = 2" in (await snapshot(app))["error"]
    controls(app)["Directions k"].value = 2
    assert (await snapshot(app))["error"] == ""
    assert "ZeroDivisionError" in (await snapshot(Explorer(lambda points: 1 / 0, n=3)))["error"]


@live
async def test_near_and_far_push_each_other_and_keep_the_run():
    app = Explorer(question="test", **QUICK)
    before = app.result
    controls(app)["Near"].value = 0.3
    assert (app.settings["near"], app.settings["far"]) == (0.3, 0.31)
    controls(app)["Far"].value = 0.05
    assert (controls(app)["Near"].value, app.settings["far"]) == (0.04, 0.05)
    shown = await snapshot(app)
    assert shown["error"] == "" and len(shown["panels"]) == 5 and app.result is before
    levels = {trace["name"]: trace["y"] for trace in shown["panels"]["correlation"]["traces"]}
    assert levels["near = 0.04, at 0.92"] + levels["far = 0.05, at 0.90"] == pytest.approx(
        [0.92, 0.92, 0.9, 0.9]
    )
    with pytest.raises(ValueError, match="near < far"):
        app.update(near=0.3, far=0.2)


@live
async def test_a_registered_panel_works_everywhere_and_may_have_nothing_to_show(request):
    request.addfinalizer(lambda: PANELS.pop("labels"))

    @panel("labels")
    def labels_panel(result):
        histogram = {"type": "histogram", "x": result.labels}
        return Panel("Values of f", "", [histogram], {}) if result.options.k == 1 else None

    app = Explorer(k=1, panels=["labels", "spectrum"], **QUICK)
    assert (await snapshot(app))["panels"]["labels"]["title"] == "Values of f"
    assert np.array_equal(app.result.figure("labels").data[0].x, app.result.labels)
    app.update(k=2)
    shown = await snapshot(app)
    assert list(shown["panels"]) == ["spectrum"]
    assert shown["words"][-1] == "The panel 'labels' has nothing to show here."
    with pytest.raises(ValueError, match="'labels' has nothing to show"):
        app.result.figure("labels")


@pytest.mark.parametrize(
    "arguments", [{"panels": ["pie"]}, {"controls": ["pie"]}, {"preset": "pie"}]
)
def test_unknown_names_are_refused(arguments):
    with pytest.raises(ValueError, match="Unknown .* 'pie'"):
        Explorer(**arguments)


def test_a_users_n_is_not_held_to_the_apps_limit():
    app = Explorer(lambda points: points[:, 0] > 0, n=1500, method="implicit")
    app.update(method="explicit", queries=1000)
    assert app.result.subspace.shape == (1500, 2)


def test_a_late_crash_is_not_passed_off_as_a_result():
    seen = []

    def f(points):
        seen.append(len(points))
        return points[:, 0] > 0 if sum(seen) < 4000 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        Explorer(f, n=3, queries=5000).to_html()


def test_two_classes_at_once_are_refused():
    with pytest.raises(ValueError, match="each name a class"):
        Explorer(s=1, among="halfspace")


@live
async def test_a_pinned_run_stays_beside_the_next():
    app = Explorer(**QUICK)
    before = app.result
    controls(app)["Pin"].click()
    app.update(queries=4000)
    shown = await snapshot(app)
    assert (
        f"Pinned run: correlation {before.correlation:.2f} after {before.queries:,} queries"
        in shown["words"][-1]
    )
    assert f"This run: correlation {app.result.correlation:.2f} at" in shown["words"][-1]
    assert f"{app.result.queries / before.queries:.2g}× the cost" in shown["words"][-1]
    for name in ("spectrum", "correlation"):
        assert "pinned" in [trace["name"] for trace in shown["panels"][name]["traces"]]


def test_closing_frees_every_widget():
    registry = widgets.widget._instances
    before = set(registry)
    app = Explorer()
    app.update(method="implicit")
    app.close()
    assert set(registry) <= before


def test_dragging_builds_no_backlog_and_the_last_frame_arrives(monkeypatch):
    monkeypatch.setattr("explorer.app.canvas._LOST", 1000)

    async def drag():
        app = Explorer(**QUICK)
        browser = Browser(app)
        browser.see()
        await until(lambda: browser.snapshots)
        for noise in np.linspace(0.11, 0.3, 20):
            controls(app)["Noise"].value = noise
            await asyncio.sleep(0.002)
        await until(lambda: app.result.stage == "score")
        assert len(browser.snapshots) == 1
        await until(lambda: browser.draw() or browser.snapshots[-1]["done"])
        assert len(browser.snapshots) <= 3
        assert Explorer(noise=0.3, **QUICK).result.sentence in " ".join(
            browser.snapshots[-1]["words"]
        )

    asyncio.run(drag())


def test_only_explorers_on_screen_work_and_pause_stops_the_queries():
    calls = {"seen": 0, "unseen": 0}

    def counting(name):
        def f(points):
            calls[name] += 1
            return points[:, 0] > 0

        return f

    async def watch():
        seen, _ = (Explorer(counting(name), n=5, queries=30_000) for name in calls)
        Browser(seen).see()
        await until(lambda: calls["seen"])
        controls(seen)["Pause"].click()
        paused = calls["seen"]
        await asyncio.sleep(0.2)
        assert calls == {"seen": paused, "unseen": 0}
        controls(seen)["Play"].click()
        await until(lambda: seen.result.stage == "score")
        unbroken = explorer.estimate(counting("seen"), n=5, queries=30_000, certify=True)
        assert seen.result.history == unbroken.history

    asyncio.run(watch())
