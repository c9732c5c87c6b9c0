"""What the app shows is what it does, under real keys and clicks."""

import re
from base64 import b64decode
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from driving import TOKEN, App
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.tour
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.type)"
REDRAW_FROM_NOTHING = """async () => {
    const Plotly = await juntaExplorer.loading;
    for (const plot of document.querySelectorAll('.junta-plot'))
        await Plotly.newPlot(plot, plot.data, plot.layout, {displayModeBar: false});
}"""
# No hand can be timed so well, so the page presses the button as the last snapshot is drawn.
PRESS_AS_IT_ENDS = """canvas => {
    const {run} = canvas.dataset, play = canvas.closest('.junta').querySelector('.widget-button');
    new MutationObserver((_, observer) => {
        if (canvas.dataset.run === run || canvas.dataset.done !== 'true') return;
        observer.disconnect();
        play.click();
    }).observe(canvas, {attributes: true});
}"""
ON_BINDER = """import os, explorer
os.environ["BINDER_LAUNCH_HOST"] = "https://binder.example/"
os.environ["BINDER_PERSISTENT_REQUEST"] = "v2/gh/owner/repository/abc123"
explorer.Explorer(function="slab", noise=0.2, queries=10_000)"""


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


def test_a_typed_number_is_used_or_refused(app):
    app.after(app.type, "Budget", "12,345")
    app.after(app.type, "Dimension n", "37")
    app.after(app.type, "Smoothing t", "0.07")
    app.after(app.type, "Noise", "0.125")
    assert "of 37 directions" in app.words
    assert "t = 0.07" in app.panel("function").inner_text()
    app.type("Dimension n", "lots")
    expect(app.root.locator(".junta-error")).to_contain_text("Dimension n stays as it was")
    expect(app.control("Dimension n").locator("input")).to_have_value("37")
    expect(app.control("Dimension n").locator("input")).to_be_focused()
    app.press("Copy as Python")
    expect(app.notice).to_contain_text("Copied")
    code = app.root.page.evaluate("navigator.clipboard.readText()")
    assert all(part in code for part in ("parity(37", "noise(0.125", "t=0.07", "queries=12345"))


def test_a_question_takes_its_k_away_with_it(app):
    app.after(app.type, "Budget", "10k")
    k = app.control("Directions k").locator("input")
    app.after(app.choose, "Question", "How many directions?")
    expect(k).to_have_value("5")
    app.after(app.choose, "Question", "Near or far?")
    expect(k).to_have_value("2")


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
    expect(app.root.locator(".junta-look")).to_be_visible()
    for key in ("ArrowRight", "ArrowLeft"):
        app.after(app.nudge, "Smoothing t", key)
        labels = app.panel("spectrum").locator(".textpoint text").all_text_contents()
        assert sorted("".join(labels).replace(" ", "")) == ["u", "v"]
        expect(app.root.locator(".junta-look")).to_be_hidden()


def test_redrawing_only_the_data_gives_the_picture_of_a_full_redraw(app):
    page = app.root.page
    for function in ("Slab", "Parity"):
        app.after(app.choose, "Function", function)
        app.after(app.nudge, "Noise")
        quick = app.data()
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
    assert "at 200× the cost" in app.words
    assert "its floor" in app.panel("spectrum").inner_text()
    heights = (
        app.panel("spectrum")
        .locator(".js-line")
        .evaluate_all("lines => lines.map(line => [line.style.stroke, line.getBBox().y])")
    )
    pink, grey = (dict(heights)[f"rgb({colour})"] for colour in ("204, 121, 167", "138, 138, 138"))
    assert pink < grey - 10  # the floor of fewer queries is higher
    app.press("Unpin")


def test_a_link_is_a_whole_address_that_opens_the_same_run(app, lab):
    app.after(app.choose, "Function", "Slab")
    app.after(app.type, "Budget", "20k")
    app.root.get_by_role("button", name="Copy link").click()
    expect(app.notice).to_contain_text("Copied. This address is local")
    address = app.root.page.evaluate("navigator.clipboard.readText()")
    assert address.startswith(f"{lab.url}/lab/tree/explorer.ipynb?function=slab&")
    assert "token" not in address
    words = app.words
    app.after(app.choose, "Function", "Parity")
    app.root.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    app.root.page.goto(address)
    expect(app.root.locator(".junta-words")).to_have_text(words, use_inner_text=True)


def test_on_binder_a_link_starts_a_new_server_and_a_refused_clipboard_is_no_dead_end(lab, page):
    page.add_init_script("delete Navigator.prototype.clipboard")  # as on a plain http address
    lab.notebook("binder.ipynb", ON_BINDER)
    lab.run_all(page, "binder.ipynb")
    app = App(page).finished()
    app.press("Copy link")
    expect(app.notice).to_contain_text("press Ctrl+C or ⌘C. It starts a new Binder server.")
    expect(app.notice.locator("textarea")).to_be_focused()
    address, words = app.notice.locator("textarea").input_value(), app.words
    assert address.startswith("https://binder.example/v2/gh/owner/repository/abc123?urlpath=")
    assert TOKEN not in address

    # Binder opens the path on the new server, with that server's token.
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(f"{lab.url}/{parse_qs(urlsplit(address).query)['urlpath'][0]}&token={TOKEN}")
    opened = page.locator(".jp-NotebookPanel:visible .junta-words")
    expect(opened).to_have_text(words, use_inner_text=True)
    expect(page).to_have_title(re.compile("^explorer"))
