"""Drawing, the probe, the search, the cut and the sweep, by real mouse, finger and keys."""

import re

import driving
import numpy as np
import pytest
from playwright.sync_api import expect

# A sign for each of some places in the window, from the colour of the panel's picture there.
SIGNS = """async (panel, places) => {
    const drawn = panel.querySelector('.imagelayer image'), box = drawn.getBoundingClientRect();
    const picture = Object.assign(new Image(), {src: drawn.href.baseVal});
    await picture.decode();
    const pen = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d');
    pen.drawImage(picture, box.left, box.top, box.width, box.height);
    const colours = places.map(([x, y]) => pen.getImageData(x, y, 1, 1).data);
    return colours.map(([red, green, blue]) => red > blue ? '+' : '-').join('');
}"""
ELL = [(-0.8, 1.2), (-0.8, -0.8), (1, -0.8)]
SPOTS = [(-0.8, 0.8), (0.6, -0.8), (0.6, 0.6)]  # on the L's two arms, and beside them


def signs(app, panel, points=SPOTS):
    return app.panel(panel).evaluate(SIGNS, [app.pixel(panel, *point) for point in points])


def caption(app, panel):
    return app.panel(panel).locator(".junta-caption")


def number(pattern, locator):
    expect(locator).to_contain_text(re.compile(pattern))
    return float(re.search(pattern, locator.inner_text())[1])


def pink(app, panel):
    """What is drawn in the colour of the user's own choice."""
    return app.panel(panel).locator(".main-svg path[style*='stroke: rgb(204, 121, 167)']")


@pytest.fixture
def easel(app):
    app.after(app.choose, "Function", "Draw your own").after(app.type, "Noise", "0")
    app.tool("Clear").click()  # the app keeps an earlier test's drawing
    expect(app.panel("function")).to_contain_text("Drag here to paint")
    return app.quiet()


@pytest.mark.slow
def test_a_shape_painted_with_the_mouse_comes_back_out_of_100_dimensions(easel):
    app = easel
    assert signs(app, "function") == "---"
    app.drag("function", *ELL)
    assert signs(app.quiet(), "function") == signs(app, "subspace") == "++-"
    assert app.words.startswith("A function of 2 directions")


@pytest.mark.slow
def test_painting_by_finger_and_keys_then_erasing_undoing_and_sharing(easel, lab, page):
    app, keyboard = easel, easel.root.page.keyboard
    screen = app.root.page.context.new_cdp_session(app.root.page)
    for kind, points in [("Start", ELL[:1]), ("Move", ELL[1:2]), ("Move", ELL[2:]), ("End", [])]:
        touches = [dict(zip("xy", app.pixel("function", *p), strict=True)) for p in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    assert signs(app.quiet(), "function") == "++-"

    for key in ["ArrowUp"] * 2 + ["Shift+ArrowRight"] * 4:  # a quarter of a unit each
        keyboard.press(key)
    assert signs(app.quiet(), "function") == "+++"
    for tool, spot, left in (("Eraser", SPOTS[0], "-++"), ("Paint −", SPOTS[1], "--+")):
        app.tool(tool).click()
        app.drag("function", spot)
        assert signs(app.quiet(), "function") == left
    for key, left in (("Delete", "---"), ("Control+z", "--+"), ("Control+z", "-++")):
        keyboard.press(key)
        assert signs(app.quiet(), "function") == left
    app.tool("Paint +").click()

    app.press("Copy link")
    expect(app.notice).to_contain_text("Copied")
    link = app.root.page.evaluate("navigator.clipboard.readText()")
    app.root.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    app.tool("Clear").click()
    page.goto(f"{link}&token={driving.TOKEN}")  # a second tab, on the same kernel
    expect(driving.App(page).panel("function")).to_contain_text("Your drawing")
    assert signs(driving.App(page).quiet(), "function") == "-++"
    assert signs(app.quiet(), "function") == "---"
    app.tool("Paint +").press("Control+z")
    assert signs(app.quiet(), "function") == "-++"


@pytest.mark.slow
def test_a_click_probes_a_gradient_and_pointing_lights_one_in_both_panels(app):
    words, run, page = app.words, app.run, app.root.page
    function = app.panel("function")
    page.mouse.click(*app.pixel("function", 0, 1.5))
    assert number(r"true \((\S+),", function) > 0.8  # across the edge u = 0
    assert (app.words, app.run) == (words, run)
    expect(function).to_contain_text("120 extra queries")

    def spread():
        cloud = function.locator(".subplot.xy .point").all()
        return np.std([point.bounding_box()["y"] for point in cloud[::4]])

    narrow = spread()
    app.after(app.type, "Smoothing t", "1")
    assert spread() > 1.4 * narrow
    app.after(app.type, "Smoothing t", "0.15")
    for key in ["ArrowDown"] * 24 + ["ArrowLeft"] * 24 + ["ArrowRight"] * 12 + ["Enter"]:
        function.press(key)  # to a corner, and along the bottom to u = 0
    assert number(r"true \((-\S+),", function) < -0.8

    app.tool("Gradient").click()
    app.tool("Arrows").click()
    expect(function).to_contain_text("sampled gradients")
    expect(pink(app, "gradients")).to_have_count(0)
    page.mouse.move(*app.settled().pixel("gradients", 0.7, 0))
    expect(pink(app, "gradients")).to_have_count(1)
    expect(pink(app, "function")).to_have_count(2)  # the arrow, and a ring at its foot
    page.mouse.move(0, 0)
    expect(pink(app, "function")).to_have_count(0)
    app.tool("Gradient").click()
    cloud = function.locator(".subplot.xy .point")
    expect(function).to_contain_text("120 extra queries")
    drawn = cloud.count()
    page.mouse.move(*app.settled().pixel("gradients", 0.7, 0))  # changes only the other picture
    expect(pink(app, "gradients")).to_have_count(1)
    assert cloud.count() == drawn >= 120
    app.tool("Gradient").click()
    app.tool("Arrows").click()


@pytest.mark.slow
def test_dragging_the_search_and_the_cut_shows_why_the_decoys_top_eigenvector_loses(app):
    words = app.load("The decoy").quiet().words
    expect(app.panel("search").locator(".junta-legend")).to_be_in_viewport(ratio=1)
    subspace = caption(app, "subspace")
    app.drag("search", (40, 0.2), (0, 0.2))
    first = number(r"variance (\S+) along 0°", subspace)
    app.drag("search", (88, 0.2))
    app.root.page.keyboard.press("ArrowRight")
    assert number(r"variance (\S+) along 90°", subspace) > first + 0.05

    app.drag("spectrum", (2.5, 0.3), (1.5, 0.3))
    assert number(r"(\S+) within PCA's top 1", subspace) == pytest.approx(first, abs=0.02)
    expect(app.panel("spectrum")).to_contain_text("PCA: keep 1 direction")
    app.root.page.keyboard.press("ArrowRight")
    assert number(r"(\S+) within PCA's top 2", subspace) > first + 0.05
    app.tool("Back").click()
    expect(subspace).not_to_contain_text("Exploratory")
    assert app.words == words


@pytest.mark.slow
def test_a_sweep_fills_in_and_a_click_or_an_arrow_loads_a_run(app):
    app.load("One hidden direction").after(app.type, "Budget", "10000")
    app.choose("Sweep", "Noise")
    app.panel("sweep").wait_for()
    app.quiet()
    expect(app.panel("sweep").locator(".junta-legend")).to_be_in_viewport(ratio=1)
    expect(app.panel("sweep").locator(".point")).to_have_count(11 + 11 + 1)  # scores, exact, ring
    app.after(app.root.page.mouse.click, *app.pixel("sweep", 0.2, 0.6))
    expect(app.control("Noise").locator("input")).to_have_value("0.2")
    app.after(app.root.page.keyboard.press, "ArrowLeft")
    expect(app.control("Noise").locator("input")).to_have_value("0.15")


@pytest.mark.slow
def test_accuracy_against_n_draws_both_methods_and_names_no_winner_on_coin_flips(app):
    app.after(app.choose, "Function", "Coin flips (no junta)")
    app.choose("Question", "Accuracy against n")
    expect(app.control("Budget").locator("input")).to_have_value("50k")
    app.type("Budget", "2000")
    expect(app.canvas).to_contain_text("At 2,000 queries, neither method is clearly ahead")
    expect(app.panel("scaling").locator(".junta-legend")).to_contain_text("implicit")
    app.after(app.root.page.mouse.click, *app.pixel("scaling", 1000, 0))
    expect(app.control("Dimension n").locator("input")).to_have_value("1000")
