"""`Explorer(model, X)` in JupyterLab, on a simulator that fails once and then hangs once."""

import pytest
from driving import App, cell
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
FRAIL = """
import math, threading, explorer
runs, released = [], threading.Event()

def simulator(a, b):
    runs.append(a)
    if len(runs) == 30:
        raise ConnectionError("no licence")
    if len(runs) == 40:
        released.wait()
    return a * math.exp(b)

explorer.Explorer(simulator, {"a": (-1, 1), "b": (-2, 2)}, k=1, queries=50, vectorized=False)
"""


def run(page, index):
    cell(page, index).locator(".cm-content").press("Control+Enter")
    return cell(page, index)


def test_a_frail_simulator_loses_no_run(lab, page):
    lab.notebook("explaining.ipynb", FRAIL, "released.set(); 6 * 7", "len(runs)")
    lab.open(page, "explaining.ipynb")
    app = App(run(page, 0))
    app.root.scroll_into_view_if_needed()
    expect(app.root.locator(".junta-error")).to_contain_text("It fails on the row: a = ")
    assert "after 31 queries. The run had not ended." in app.download()[1]

    app.press("Play")
    expect(app.status).to_contain_text("Waiting for a call")
    app.press("Pause")
    expect(app.status).to_contain_text("Paused after 37")  # less two bad calls, and one check
    expect(run(page, 1).locator(".jp-OutputArea-output")).to_have_text("42")
    app.root.scroll_into_view_if_needed()
    app.press("Play")
    assert app.finished().words.startswith("1 direction follows simulator")
    assert app.after(app.nudge, "Directions k").words.startswith("2 directions follow simulator")
    assert set(app.data()) >= {"loadings", "effects", "rows", "fidelity", "agreement"}
    assert "Direction 2: " in app.words
    before = app.settled().data()
    app.panel("rows").locator(".junta-plot").click()
    expect(app.root.locator(".junta-headline")).to_contain_text("The explanation gives")
    after = app.quiet().data()
    assert [name for name in before if before[name] != after[name]] == ["rows", "effects"]
    app.tool("Back").click()
    expect(app.root.locator(".junta-headline")).to_contain_text("2 directions follow")
    expect(run(page, 2).locator(".jp-OutputArea-output")).to_have_text("52")  # 2 gave no answer
    lab.close(page)
