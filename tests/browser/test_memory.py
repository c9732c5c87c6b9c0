"""A drawing and the settings outlive a reload, a restart, and the browser itself."""

import shutil
from pathlib import Path

import nbformat
import pytest
from driving import App, new_page, restart_kernel, save
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
SAMPLE = Path(__file__).parents[1] / "samples" / "settings" / "1" / "explorer.ipynb"
FAILING = """import explorer

def beam(load, width):
    if 2.0 < width < 2.02:
        raise ArithmeticError("the mesh did not converge")
    return load - 3 * width

explorer.Explorer(beam, {"load": (1, 5), "width": (2, 3)}, k=1, queries=200, vectorized=False)"""


def settings_in(path):
    return nbformat.read(path, 4).cells[0].metadata.get("junta-explorer")


def test_a_tab_that_a_link_opened_keeps_what_was_painted_since(lab, page):
    (folder := lab.folder / "painted").mkdir()
    shutil.copy(lab.folder / "explorer.ipynb", folder)
    link = "function=drawn&n=10&queries=5000&noise=0&utm_source=mail"
    page.goto(f"{lab.address('painted/explorer.ipynb')}&{link}")
    app = App(page)
    expect(app.panel("function")).to_contain_text("Drag here to paint")
    app.finished().settled().after(app.drag, "function", (-1, 1), (-1, -1), (1, -1))
    words = app.quiet().words
    assert "function=" not in page.url

    page.reload()
    assert app.quiet().words == words
    restart_kernel(page)
    assert app.quiet().words == words
    save(page)
    lab.close(page)
    assert "drawing=v1-" in str(settings_in(folder / "explorer.ipynb"))

    lab.open(page := new_page(page.context.browser), "painted/explorer.ipynb")
    assert App(page).quiet().words == words
    lab.close(page)


def test_settings_that_were_saved_in_version_1_open(lab, page):
    shutil.copytree(SAMPLE.parent, lab.folder / "version-1")
    lab.open(page, "version-1/explorer.ipynb")
    link = App(page).finished().link()
    assert "function=drawn&drawing=v1-" in link and "&n=10&" in link
    lab.close(page)


def test_a_lesson_keeps_its_sliders_through_a_restart_until_they_are_reset(lab, page):
    shutil.copy(lab.folder / "1-juntas-and-smoothing.ipynb", path := lab.folder / "moved.ipynb")
    cells = nbformat.read(path, 4).cells
    index = next(i for i, c in enumerate(cells) if "Explorer(" in c.source and '"t"' in c.source)
    lab.run_all(page, path.name)
    app = App.in_cell(page, index)
    box = app.control("Smoothing t").locator("input")
    first = box.input_value()
    app.after(app.type, "Smoothing t", "0.37")
    restart_kernel(page)
    App.in_cell(page, index).tool("Reset the settings").wait_for()
    expect(box).to_have_value("0.37")
    app.tool("Reset the settings").click()
    expect(box).to_have_value(first)
    lab.close(page)


def test_a_row_that_raises_is_skipped_after_the_runs_are_taken_out(lab, page):
    lab.notebook("failing.ipynb", FAILING)
    lab.run_all(page, "failing.ipynb")
    app = App(page).finished()
    expect(app.root.locator(".junta-error")).to_contain_text("did not converge\nPlay tries")
    with page.expect_download() as download:
        app.tool("Download the runs").click()
    heading, *rows = download.value.path().read_text().splitlines()
    assert heading == "load,width,answer"
    expect(app.status).to_contain_text(f"Stopped after {len(rows)} queries")
    app.tool("Skip").click()
    expect(app.root.locator(".junta-words")).to_contain_text("load - 3 width")
    expect(app.root.locator(".junta-error")).to_have_count(0)
    lab.close(page)
