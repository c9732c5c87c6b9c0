"""Ordinary acts, and functions that fail, leave the app alive."""

import shutil
from pathlib import Path

import nbformat
import psutil
import pytest
from driving import App, cell, new_page, restart_kernel, save, serving
from playwright.sync_api import expect

import explorer

pytestmark = pytest.mark.slow
LESSON = Path(__file__).parents[1] / "samples" / "0.1.0" / "1-juntas-and-smoothing.ipynb"
COUNTS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.executionCount)"

# anywidget starts its two-second clock, and then makes a module of the widget's script.
STALL = """{
    const create = URL.createObjectURL;
    URL.createObjectURL = blob => {
        if (blob.type === 'text/javascript' && !window.stalled) {
            window.stalled = true;
            setTimeout(() => { for (const end = Date.now() + 3000; Date.now() < end; ); });
        }
        return create(blob);
    };
}"""

FRAIL = """import threading, explorer
rows, mended, released = [], threading.Event(), threading.Event()

def f(X):
    if sum(rows) > 8_000 and not mended.is_set():
        mended.set()
        raise ConnectionError("the service is down")
    if sum(rows) > 14_000:
        released.wait()
    rows.append(len(X))
    return X[:, 0] * X[:, 1] > 0

explorer.Explorer(f, n=5, queries=20_000, panels=["spectrum", "correlation"])"""


def run_cell(page, index):
    cell(page, index).locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell(page, index)


def test_the_app_wakes_after_a_restart_with_or_without_a_reload(lab, page):
    lab.open(page, "explorer.ipynb")
    app = App(page)
    for reload in (False, True):
        app.assert_live()
        save(page)
        words = app.words
        restart_kernel(page, reload)
        assert app.finished().words == words
    app.assert_live()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(app.root.locator(".junta-error")).to_contain_text("lost its kernel. Run its cell again")


def test_a_saved_lesson_wakes_but_changed_code_waits_to_be_asked(lab, page):
    shutil.copy(LESSON, path := lab.folder / "saved.ipynb")
    lab.run_all(page, path.name)
    page.wait_for_function(f"{COUNTS}[21]")
    save(page)
    lab.close(page)

    notebook, mark = nbformat.read(path, 4), lab.folder / "my-code-ran"
    notebook.cells[12].source = f"open({mark.name!r}, 'w').close()\n{notebook.cells[12].source}"
    notebook.cells[15].source = f"open({mark.name!r}, 'w').close()"
    nbformat.write(notebook, path)
    page = new_page(page.context.browser)
    lab.open(page, path.name)
    page.wait_for_function(f"{COUNTS}[9] === 3")
    App.in_cell(page, 9).assert_live("Smoothing t")
    wake = cell(page, 12).get_by_role("button", name="Wake it")
    expect(wake).to_be_visible()
    assert not mark.exists()
    wake.click()
    expect(wake).to_be_hidden()
    App.in_cell(page, 12).assert_live()
    assert mark.exists()
    lab.close(page)


def test_the_app_recovers_from_a_page_that_stalls_while_it_loads(lab, page):
    page.add_init_script(STALL)
    lab.open(page, "explorer.ipynb")
    App(page).assert_live()
    assert page.evaluate("window.stalled")
    lab.close(page)


def test_play_retries_a_failed_call_and_a_hung_call_blocks_nothing(lab, page):
    lab.notebook("frail.ipynb", FRAIL, "6 * 7", "released.set()", "sum(rows)")
    lab.open(page, "frail.ipynb")
    app = App(run_cell(page, 0))
    app.root.scroll_into_view_if_needed()
    expect(app.root.locator(".junta-error")).to_contain_text("ConnectionError: the service is down")
    assert 0.4 < app.root.locator("progress").evaluate("bar => bar.value") < 0.7
    assert "spectrum" in app.finished().data()
    assert "Stopped after" in app.download()[1]

    app.press("Play")
    expect(app.status).to_contain_text("Waiting for a call")
    app.press("Pause")
    expect(app.status).to_contain_text("Paused after")
    expect(run_cell(page, 1).locator(".jp-OutputArea-output")).to_have_text("42")
    expect(run_cell(page, 2).locator(".jp-InputPrompt")).to_have_text("[3]:")
    cell(page, 0)
    app.press("Play")
    unbroken = explorer.estimate(lambda X: X[:, 0] * X[:, 1] > 0, n=5, queries=20_000, certify=True)
    assert app.finished().words.replace("\n", " ").startswith(unbroken.sentence)
    expect(run_cell(page, 3).locator(".jp-OutputArea-output")).to_have_text(str(unbroken.queries))
    lab.close(page)


def test_lecture_mode_keeps_its_run_in_the_address_and_leaves_no_kernel(browser, page, tmp_path):
    with serving(tmp_path, "--app") as server:
        kernels, closed = psutil.Process(server.pid).children, new_page(browser)
        closed.goto(f"{server.url}/?function=slab&queries=10000&theme=dark")
        app = App(closed).finished()
        words = app.after(app.nudge, "Noise").words
        assert "noise=0.11" in closed.url and "theme=dark" in closed.url
        closed.context.grant_permissions(["clipboard-read", "clipboard-write"])
        app.press("Copy link")
        expect(app.notice).to_contain_text("Copied. This address is local")
        page.goto(closed.evaluate("navigator.clipboard.readText()"))
        assert App(page).finished().words == words
        closed.reload()
        assert app.finished().words == words

        closed.close()
        for _ in range(120):
            if len(kernels()) == 1:
                break
            page.wait_for_timeout(1000)
        assert len(kernels()) == 1
        app = App(page)
        app.assert_live()  # the tab that stayed open, and idle, keeps its kernel

        words = app.words
        kernels()[0].kill()
        expect(app.root.locator(".junta-error")).to_contain_text("lost its kernel. Reload")
        page.reload()
        assert app.finished().words == words


def test_an_explorer_that_the_page_fails_to_restore_wakes_again(lab, page):
    lab.open(page, "explorer.ipynb")
    App(page).finished()
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    # The kernel keeps the explorer's connection, but leaves it out of the state that it sends.
    page.evaluate(
        "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({code}).done.then(reply => reply.content.status)",
        "import ipywidgets; ipywidgets.widgets.widget._instances.clear()",
    )
    page.reload()
    App(page).assert_live()
    lab.close(page)
