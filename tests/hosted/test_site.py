"""The built site, in Chromium on real Pyodide. Only SciPy is borrowed: see bridge.py."""

import os
from pathlib import Path

import nbformat
import pytest
import static
from driving import PIPELINE, App, cell, new_page
from playwright.sync_api import expect

from explorer import Explorer
from explorer.course.copies import NOTEBOOKS

pytestmark = pytest.mark.hosted
LINK = "?function=slab&noise=0.2&n=20&queries=20000&utm_source=mail"
LESSON = "1-juntas-and-smoothing.ipynb"
CELLS = "jupyterapp.shell.currentWidget.content.widgets"
OWN = """import explorer
f = lambda X: X[:, 0] > 0
display(explorer.estimate(f, n=5, k=1, queries=2000).figure("spectrum"))
explorer.Explorer(f, n=5, k=1, queries=2000, panels=["correlation"])"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fetched = os.getenv("JUNTA_PYODIDE")
    with static.hosting(tmp_path_factory.mktemp("site"), fetched and Path(fetched)) as site:
        yield site


@pytest.fixture
def page(browser, site):
    """It must ask nothing of any other host."""
    page, asked = new_page(browser), []
    page.set_default_timeout(240_000)
    page.context.on("request", lambda request: asked.append(request.url))
    yield page
    page.close()
    assert [url for url in asked if url.startswith("http") and site.origin not in url] == []


def test_a_link_opens_the_running_app_which_answers_during_a_run_and_survives_a_reload(site, page):
    page.goto(site.url + LINK)
    app = App(page).finished()
    assert list(app.data()) == PIPELINE
    native = Explorer(link=LINK)
    assert app.link() == f"{site.url}lab/index.html{native.to_link()}"
    score = float(app.words.partition("has correlation ")[2][:4])
    assert score == pytest.approx(native.result.correlation, abs=0.03)

    app.after(app.choose, "Function", "Halfspace").after(app.choose, "Function", "Slab")
    expect(app.control("Half-width")).to_be_visible()
    app.type("Budget", "2M")
    app.press("Pause")
    expect(app.status).to_contain_text("Paused after")
    words = app.after(app.type, "Budget", "10k").words
    page.reload()
    assert app.finished().words == words


def test_a_lesson_runs_and_keeps_an_answer_through_a_reload(site, page):
    cells = nbformat.read(NOTEBOOKS / LESSON, 4).cells
    exercise = next(i for i, c in enumerate(cells) if c.id == "exercise-1-3")
    shown = next(i for i, c in enumerate(cells) if c.source.startswith("Explorer("))
    page.goto(f"{site.url}lab/index.html?path={LESSON}")
    page.get_by_text("| Idle").wait_for()
    cell(page, exercise).locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text('check("1.3", 3.95)')
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-mod-dirty.lm-TabBar-tab")).to_have_count(0)
    errors = page.evaluate(f"{CELLS}.flatMap(cell => cell.model.outputs?.toJSON() ?? [])")
    assert [output for output in errors if output["output_type"] == "error"] == []
    marked = cell(page, exercise).locator(".jp-OutputArea-output").inner_text()

    page.reload()
    page.get_by_text("Pyodide) |").wait_for()
    expect(cell(page, exercise)).to_contain_text('check("1.3", 3.95)')
    expect(cell(page, exercise)).to_contain_text(marked)
    assert App.in_cell(page, shown).data()

    cell(page, exercise).locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(OWN)
    page.keyboard.press("Control+Enter")
    assert "agrees with f on 100%" in App.in_cell(page, exercise).words
    assert cell(page, exercise).locator(".jp-RenderedPlotly .main-svg").count()
