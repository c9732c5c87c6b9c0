"""The app in real JupyterLab: latency against FigureWidgets, run times, and the kernel's memory."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isolated import peak_megabytes

from explorer import Explorer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
from driving import App, browsing, new_page, serving  # noqa: E402

MOVES = 12

OURS = "import os, explorer\nprint(f'pid {os.getpid()}')\nexplorer.Explorer()"

# The same first frame, from the same code, pushed into one FigureWidget for each panel.
FIGURE_WIDGETS = """
import ipywidgets as widgets, plotly.graph_objects as go, explorer
app = explorer.Explorer()

def first_frame(noise):
    app.update(noise=noise)
    while not app._playback.session.latest:
        app._playback.session.advance()
    return list(app._controller.drawn()[0].panels.values())

def move(change):
    for figure, panel in zip(figures, first_frame(change.new)):
        with figure.batch_update():
            for trace, spec in zip(figure.data, panel.traces):
                trace.update({key: value for key, value in spec.items() if key != "type"})
            figure.update_layout(panel.layout)

size = {"width": 300, "height": 220, "showlegend": False, "margin": dict(l=40, r=8, t=5, b=33)}
figures = [go.FigureWidget(p.traces, p.layout | size) for p in first_frame(0.1)]
slider = widgets.FloatSlider(0.1, min=0, max=0.5, step=0.01, description="Noise")
slider.observe(move, "value")
widgets.VBox([slider, widgets.HBox(figures[:3]), widgets.HBox(figures[3:])])
"""

# Presses a key on the slider, and gives the seconds to two paints: the one after every plot has
# been redrawn, and the one after the explorer's last snapshot, if the page has an explorer.
# plotly announces a full redraw with one event, and a redraw of the data alone with the other.
# A plot in which only pictures and clouds are new gets neither.
MOVE = """handle => {
    const start = performance.now(), canvas = document.querySelector('.junta-canvas');
    const painted = () => new Promise(resolve =>
        requestAnimationFrame(() => resolve((performance.now() - start) / 1000)));
    const redrawn = [...document.querySelectorAll('.js-plotly-plot')].map(plot => new Promise(
        resolve => {
            ['plotly_afterplot', 'plotly_transitioning'].forEach(e => plot.once(e, resolve));
            const swapped = changes => changes.some(c => c.attributeName === 'href') && resolve();
            if (canvas)
                new MutationObserver(swapped).observe(plot, {attributes: true, subtree: true});
        }
    ));
    const run = canvas?.dataset.run, finished = canvas && new Promise(resolve =>
        new MutationObserver(() => canvas.dataset.run !== run && canvas.dataset.done === 'true'
            && resolve()).observe(canvas, {attributes: true}));
    handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
    const paints = [Promise.all(redrawn), finished].map(async wait => (await wait, painted()));
    const late = new Promise((_, reject) => setTimeout(reject, 30000, 'A plot was never redrawn.'));
    return Promise.race([Promise.all(paints), late]);
}"""


def move(page):
    page.wait_for_timeout(2000)
    handle = page.locator(".widget-slider", has_text="Noise").locator(".noUi-handle")
    return handle.evaluate(MOVE)


def computation(noise):
    """The seconds that the app's run takes in a script, with nothing drawn."""
    app = Explorer(noise=noise)
    start = time.perf_counter()
    assert app.result
    return time.perf_counter() - start


def seconds_to_finish(app, *action):
    start = time.perf_counter()
    app.after(*action)
    return time.perf_counter() - start


def row(what, figure):
    return {"what": what, "figure": figure}


def rows():
    with TemporaryDirectory() as home, serving(Path(home)) as server, browsing() as browser:
        page, rival = new_page(browser), new_page(browser)
        server.notebook("ours.ipynb", OURS)
        server.run_all(page, "ours.ipynb")
        app = App(page).finished()
        kernel = page.locator(".jp-OutputArea-output", has_text="pid").inner_text().split()[-1]
        server.notebook("figures.ipynb", FIGURE_WIDGETS)
        server.run_all(rival, "figures.ipynb")
        rival.locator(".js-plotly-plot").nth(4).wait_for()

        # In turns, so that any other load on the machine falls on all three alike.
        noises = 0.1 + np.arange(1, MOVES + 1) / 100
        times = [(*move(page), move(rival)[0], computation(noise)) for noise in noises]
        first, last, theirs, work = np.median(times, axis=0)
        yield row(
            "Slider move to all five panels repainted",
            f"{1000 * first:.0f} ms, against {1000 * theirs:.0f} ms for `FigureWidget`s "
            f"({first / theirs:.2f}×)",
        )
        yield row(
            "Slider move to the finished run on screen",
            f"{last:.2f} s, for {work:.2f} s of computing ({last / work:.1f}×)",
        )
        yield row(
            "Kernel's peak memory at the default settings", f"{peak_megabytes(kernel):.0f} MB"
        )

        app.load("The paper's tester").after(app.nudge, "Dimension n", "End")
        for title in ("Parity", "Ball (no junta)"):
            seconds = seconds_to_finish(app, app.choose, "Function", title)
            assert app.control("Dimension n").locator("input").input_value() == "10k"
            yield row(
                f"Implicit run at n = 10,000, with the `LinearFirst` shortcut: {title}",
                f"{seconds:.1f} s",
            )
        yield row("Kernel's peak memory after those", f"{peak_megabytes(kernel):.0f} MB")
