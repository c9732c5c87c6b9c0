"""Start real servers on loopback, and drive the app in Chromium. The benchmarks use this too."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
# Another environment's Python may serve the pages, such as one built from binder/.
PYTHON = os.environ.get("JUNTA_SERVER_PYTHON", sys.executable)
TOKEN = "local-test"
PIPELINE = ["function", "gradients", "spectrum", "subspace", "correlation"]
LAPTOP = {"width": 1366, "height": 768}
THEMES = {"light": "JupyterLab Light", "dark": "JupyterLab Dark"}
expect.set_options(timeout=60_000)


@dataclass
class Server:
    url: str
    folder: Path  # of the notebooks
    pid: int

    def notebook(self, name, *cells):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)

    def address(self, name):
        """Of a notebook, alone in its own workspace."""
        return f"{self.url}/lab/workspaces/w{time.monotonic_ns()}/tree/{name}?token={TOKEN}"

    def open(self, page, name):
        """Open a notebook, and wait for its kernel."""
        page.goto(self.address(name))
        page.get_by_text("| Idle").wait_for()

    def close(self, page):
        """Close a page, and stop the kernel of its notebook."""
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.close()

    def run_all(self, page, name):
        self.open(page, name)
        page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")


@contextmanager
def serving(home, *arguments, theme="light"):
    """`junta-explorer` with its own settings and notebooks under `home`."""
    settings = {
        "apputils-extension/themes": {"theme": THEMES[theme]},
        "docmanager-extension/plugin": {"autosave": False},  # or a file depends on a test's speed
    }
    for name, values in settings.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    port = free_port()
    command = [PYTHON, "-c", "from explorer.cli import main; main()", "--no-browser"]
    command += [f"--port={port}", *arguments]
    if "--app" not in arguments:
        command += [f"--IdentityProvider.token={TOKEN}", "--expose-app-in-browser"]
        command += ["--LabApp.extension_manager=readonly"]  # the default one goes online
        command += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    folders = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "workspaces"}
    folders |= {"JUPYTER_CONFIG_DIR": "config", "JUPYTER_DATA_DIR": "data", "IPYTHONDIR": "ipython"}
    environment = os.environ | {name: str(home / folder) for name, folder in folders.items()}
    with (home / "server.log").open("w") as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        wait_for_server(port, process, home / "server.log")
        yield Server(f"http://localhost:{port}", home / "junta-notebooks", process.pid)
    finally:
        process.terminate()
        process.wait(60)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_server(port, process, log):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def new_page(browser):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(90_000)
    return page


def cell(page, index):
    """Scroll to a cell, since JupyterLab may keep it out of the page until then."""
    page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i, 'center')", index)
    return page.locator(_CELL.format(index))


def save(page):
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")


def restart_kernel(page, reload=False):
    """It returns once the explorers of the old kernel have left the page."""
    page.evaluate("document.querySelectorAll('.junta').forEach(app => app.dataset.old = '')")
    page.get_by_role("button", name=re.compile("^Restart the kernel( \\(|$)")).click()
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    if reload:
        page.reload()
    expect(page.locator(".junta[data-old]")).to_have_count(0)


class App:
    """One explorer on a page."""

    def __init__(self, page, index=0):
        self.root = page.locator(".junta").nth(index)
        self.canvas = self.root.locator(".junta-canvas")
        self.notice = self.root.locator(".junta-notice")
        self.status = self.root.locator(".junta-status")

    @classmethod
    def in_cell(cls, page, index):
        """Keep a cell's explorer in sight until its run is over.

        It works only while it is in sight, and outputs that are drawn above it push it away.
        """
        page.wait_for_function(_KEPT_IN_SIGHT, arg=index, polling=250)
        return cls(page.locator(_CELL.format(index)))

    @property
    def run(self):
        return self.canvas.get_attribute("data-run")

    @property
    def words(self):
        return self.root.locator(".junta-words").inner_text()

    def finished(self, after=None):
        """Wait until a run other than `after` is complete and drawn."""
        self.root.locator(f'.junta-canvas[data-done="true"]:not([data-run="{after}"])').wait_for()
        return self

    def after(self, action, *arguments):
        """Do something that starts a run, and wait for its end."""
        run = self.run
        action(*arguments)
        return self.finished(run)

    def assert_live(self, slider="Noise"):
        """A key on a slider redraws every panel."""
        before = self.finished().data()
        after = self.after(self.nudge, slider).data()
        assert before and [name for name in before if after[name] == before[name]] == []

    def settled(self):
        """Wait until every plot is drawn at the size that it has, for several frames on end."""
        self.root.evaluate(_SETTLED)
        return self

    def quiet(self):
        """Wait until the run is over, and the kernel has sent nothing new for a while."""
        seen = None
        while seen != (seen := self.finished().canvas.get_attribute("data-snapshot")):
            self.root.page.wait_for_timeout(700)
        return self.settled()

    def resize(self, width, height):
        self.root.page.set_viewport_size({"width": width, "height": height})
        return self.settled()

    def load(self, preset):
        """Choose a preset that needs another run, unless the app is at that preset."""
        if self.chosen("Preset") != preset:
            self.after(self.choose, "Preset", preset)
        return self

    def chosen(self, title):
        return (
            self.control(title)
            .locator("select")
            .evaluate("menu => menu.value")
            .replace("\xa0", " ")
        )

    def control(self, title):
        label = self.root.page.locator(f'label:text-is("{title}")')
        return self._revealed(self.root.locator(".junta-control, .junta-bar").filter(has=label))

    def button(self, label):
        return self._revealed(self.root.locator(".widget-button", has_text=label))

    def more(self, wanted):
        """Open or close "More settings and buttons"."""
        rest = self.root.locator(".junta-rest")
        if rest.is_visible() != wanted:
            self.root.locator(".junta-more").click()
            expect(rest).to_be_visible(visible=wanted)
        return self

    def _revealed(self, part):
        if part.evaluate("part => part.closest('.junta-rest') !== null"):
            self.more(True)
        return part

    def nudge(self, title, key="ArrowRight"):
        self.control(title).locator(".noUi-handle").press(key)

    def type(self, title, text):
        box = self.control(title).locator("input")
        box.click()
        for keys in ("Control+a", "Delete"):
            box.press(keys)
        box.press_sequentially(text)
        box.press("Enter")

    def choose(self, title, label):
        self.control(title).locator("select").select_option(label=label)

    def press(self, label):
        self.button(label).press("Enter")

    def link(self):
        self.button("Copy link").click()
        return self.notice.locator("textarea").input_value()

    def download(self):
        """The name and the text of the file."""
        with self.root.page.expect_download() as download:
            self.button("Download").click()
        expect(self.notice).to_contain_text(download.value.suggested_filename)
        return download.value.suggested_filename, download.value.path().read_text()

    def panel(self, name):
        return self.root.locator(f"[data-panel={name}]")

    def pixel(self, name, x, y, subplot=0):
        """Where a point of a panel's plot is in the window, for the mouse."""
        return self.panel(name).locator(".junta-plot").evaluate(_PIXEL, [x, y, subplot])

    def tool(self, label):
        return self.root.locator(".junta-tool").get_by_text(label, exact=True)

    def drag(self, name, start, *points):
        """Move the mouse through points of a panel's plot, with its button down."""
        mouse, places = self.root.page.mouse, [self.pixel(name, *point) for point in points]
        mouse.move(*self.pixel(name, *start))
        mouse.down()
        for place in places:
            mouse.move(*place, steps=4)
        mouse.up()

    def clouds(self):
        """Where the witness's panel draws the points of each colour, in the window."""
        return map(np.array, self.panel("subspace").locator(".junta-cloud").evaluate_all(_CENTRES))

    def data(self):
        """The shapes, pictures and text that are drawn in each panel that shows something."""
        return self.root.locator(".junta-panel:not(.junta-empty)").evaluate_all(_DRAWN)


_CELL = '.jp-Cell[data-windowed-list-index="{}"]'
_KEPT_IN_SIGHT = """index => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const canvas = notebook.widgets[index].node.querySelector('.junta-canvas');
    if (canvas?.checkVisibility()) canvas.scrollIntoView({block: 'nearest'});
    else notebook.scrollToItem(index, 'center');
    return canvas?.dataset.done === 'true';
}"""
_SETTLED = """async root => {
    const plots = [...root.querySelectorAll('.junta-panel:not(.junta-empty) .junta-plot')];
    const fits = plot => !plot.clientWidth
        || plot.layout.width === plot.clientWidth && plot.layout.height === plot.clientHeight;
    for (let calm = 0, frame = 0, sizes; calm < 12; frame++) {
        if (frame > 2000) throw new Error('The layout never settles.');
        await new Promise(requestAnimationFrame);
        const now = plots.map(plot => [plot.clientWidth, plot.clientHeight]).join();
        [calm, sizes] = [now === sizes && plots.every(fits) ? calm + 1 : 0, now];
    }
}"""
_PIXEL = """(plot, [x, y, subplot]) => {
    const suffix = subplot ? subplot + 1 : '', box = plot.getBoundingClientRect();
    const [across, up] = ['xaxis', 'yaxis'].map(name => plot._fullLayout[name + suffix]);
    return [box.left + across._offset + across.d2p(x), box.top + up._offset + up.d2p(y)];
}"""
_CENTRES = """paths => paths.map(path =>
    [...path.getAttribute('d').matchAll(/M([-.\\d]+),([-.\\d]+)/g)]
        .map(([, x, y]) => new DOMPoint(+x, +y).matrixTransform(path.getScreenCTM()))
        .map(({x, y}) => [x, y]))"""
_DRAWN = """panels => Object.fromEntries(panels.map(panel => [
    panel.dataset.panel,
    [...panel.querySelectorAll('.main-svg :is(path, image, text)')]
        .filter(mark => mark.getAttribute('d') !== 'M0,0Z' && mark.getAttribute('d') !== '')
        .map(mark => ['d', 'transform', 'x', 'y', 'href'].map(name => mark.getAttribute(name))
            .join().replace(/\\d+\\.\\d+/g, number => +(+number).toFixed(4)) + mark.textContent)
        .sort(),
]))"""
