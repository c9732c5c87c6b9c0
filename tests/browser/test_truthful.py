"""What the app shows is what it does, under real keys and clicks."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from explorer.app.canvas import glossary

pytestmark = pytest.mark.slow
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.type)"
REDRAW_FROM_NOTHING = """async () => {
    const Plotly = await juntaExplorer.loading;
    for (const plot of document.querySelectorAll('.junta-plot'))
        await Plotly.newPlot(plot, plot.data, plot.layout, {displayModeBar: false});
}"""
# No hand can be timed so well, so the page presses the button as the last snapshot is drawn.
PRESS_AS_IT_ENDS = """canvas => {
    const {run} = canvas.dataset, play = canvas.closest('.junta').querySelector('.junta-runs');
    new MutationObserver((_, observer) => {
        if (canvas.dataset.run === run || canvas.dataset.done !== 'true') return;
        observer.disconnect();
        play.click();
    }).observe(canvas, {attributes: true});
}"""


def test_keys_on_a_menu_choose_and_leave_the_notebook_alone(app):
    page, menu = app.root.page, app.control("Function").locator("select")
    cells = page.evaluate(CELLS)
    menu.focus()
    app.after(page.keyboard.press, "m")
    assert app.chosen("Function").startswith("Majority")
    app.after(page.keyboard.press, "ArrowDown")
    assert not app.chosen("Function").startswith("Majority")
    page.wait_for_timeout(1100)  # a menu joins letters that are typed within a second
    app.after(page.keyboard.press, "b")
    assert app.chosen("Function").startswith("Ball")
    app.control("Noise").locator(".noUi-handle").focus()
    page.keyboard.type("abddm")
    assert page.evaluate(CELLS) == cells


def test_a_term_shows_its_definition_when_pointed_at_focused_or_tapped(app):
    page, tip = app.root.page, app.root.get_by_role("tooltip")
    app.after(app.choose, "Function", "Slab")  # the preset's line makes way for the usual one
    app.root.locator(".junta-intro").get_by_text("junta", exact=True).hover()
    expect(tip).to_have_text(glossary()["junta"])
    page.mouse.move(0, 0)
    expect(tip).to_be_hidden()
    app.root.locator(".junta-intro").get_by_text("black box").press("Tab")
    expect(tip).to_have_text(glossary()["noise"])
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    box = app.panel("spectrum").locator(".junta-term", has_text="noise floor").last.bounding_box()
    screen, finger = page.context.new_cdp_session(page), {"x": box["x"] + 9, "y": box["y"] + 5}
    for kind, points in (("touchStart", [finger]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(tip).to_have_text(glossary()["noise floor"])
    expect(tip).to_be_in_viewport(ratio=1)


def test_a_typed_number_is_used_or_refused(app):
    app.after(app.type, "Budget", "12,345")
    app.after(app.type, "Dimension n", "37")
    app.after(app.type, "Smoothing t", "0.07")
    app.after(app.type, "Noise", "0.125")
    assert "t = 0.07" in app.panel("function").inner_text()
    app.type("Dimension n", "lots")
    expect(app.root.locator(".junta-error")).to_contain_text("Dimension n stays as it was")
    expect(app.control("Dimension n").locator("input")).to_have_value("37")
    expect(app.control("Dimension n").locator("input")).to_be_focused()
    app.press("Copy as Python")
    expect(app.notice).to_contain_text("Copied")
    code = app.root.page.evaluate("navigator.clipboard.readText()")
    for part in ("parity(n=37", "noise(0.125", "t=0.07", "queries=12345"):
        assert part in code


def test_a_question_takes_its_k_away_with_it(app):
    app.after(app.type, "Budget", "10k")
    k = app.control("Directions k").locator("input")
    app.after(app.choose, "Question", "How many directions?")
    expect(k).to_have_value("5")
    app.after(app.choose, "Question", "Near or far?")
    expect(k).to_have_value("2")


def test_a_lists_headline_gives_the_list(app):
    headline = app.load("Two equal answers").root.locator(".junta-headline").inner_text()
    scores = app.panel("gallery").locator("[class^=g-x] text").all_text_contents()
    assert len(scores) == 2 and headline.startswith("2 witnesses")
    assert all(score.removeprefix("correlation ")[:4] in headline for score in scores)


def test_coin_flips_are_drawn_as_coin_flips(app):
    app.after(app.type, "Budget", "5000")
    app.after(app.type, "Noise", "0")
    app.after(app.choose, "Function", "Coin flips (no junta)")
    source = app.panel("function").locator("image").first.get_attribute("href")
    orange = np.array(Image.open(BytesIO(b64decode(source.partition(",")[2]))))[..., 0] > 128
    for neighbours_differ in (np.diff(orange, axis=0), np.diff(orange, axis=1)):
        assert neighbours_differ.mean() == pytest.approx(0.5, abs=0.05)


def test_the_decoys_labels_outlive_a_change_of_t_and_the_presets_line_does_not(app):
    app.load("The decoy")
    expect(app.root.locator(".junta-look")).to_contain_text("u or v?")
    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        app.after(app.nudge, "Smoothing t", key)
        labels = app.panel("spectrum").locator(".textpoint text").all_text_contents()
        assert sorted(label.lstrip("≈") for label in labels[:2]) in (["u", "v"], ["uv", "uv"])
    expect(app.root.locator(".junta-look")).to_be_hidden()


def test_redrawing_only_the_data_gives_the_picture_of_a_full_redraw(app):
    page = app.root.page
    for function in ("Slab", "Parity"):
        app.after(app.choose, "Function", function)
        app.after(app.nudge, "Noise")
        app.root.locator(".junta-cloud").evaluate_all("all => all.forEach(path => path.remove())")
        quick = app.data()  # of what plotly draws
        page.evaluate(REDRAW_FROM_NOTHING)
        assert app.data() == quick


def test_a_slow_replay_can_be_paused_and_its_download_says_so(app):
    finished_name, finished_page = app.download()
    words, run = app.words, app.run
    app.press("Replay")
    expect(app.canvas).not_to_have_attribute("data-run", run)
    app.press("Pause")
    expect(app.status).to_contain_text("Paused after")
    paused_name, paused_page = app.download()
    assert "Paused after" in paused_page and "Paused after" not in finished_page
    assert paused_name != finished_name and paused_name.startswith("junta-parity-")
    app.press("Play")
    assert app.finished().words == words


def test_pause_pressed_just_as_a_run_ends_starts_no_other(app):
    run = int(app.run)
    app.canvas.evaluate(PRESS_AS_IT_ENDS)
    app.after(app.nudge, "Noise")
    expect(app.root.get_by_role("button", name="Replay")).to_be_visible()
    assert int(app.quiet().run) == run + 1


def test_pin_keeps_the_old_noise_floor_and_writes_plain_numbers(app):
    app.after(app.type, "Budget", "1000")
    app.press("Pin")
    app.after(app.type, "Budget", "200k")
    assert re.search(r"at 2\d0× the cost", app.words)
    assert "its noise floor" in app.panel("spectrum").inner_text()
    heights = (
        app.panel("spectrum")
        .locator(".js-line")
        .evaluate_all("lines => lines.map(line => [line.style.stroke, line.getBBox().y])")
    )
    pink, grey = (dict(heights)[f"rgb({colour})"] for colour in ("204, 121, 167", "138, 138, 138"))
    assert pink < grey - 10  # the floor of fewer queries is higher
    app.press("Unpin")
