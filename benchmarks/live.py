"""The app in real JupyterLab: latency against FigureWidgets, run times, and the kernel's memory."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isolated import peak_megabytes

import explorer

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
    while not app._playback.session.results:
        app._playback.session.advance()
    return list(app._presenter.scene().panels().values())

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

# Presses a key on the slider. Resolves at the first paint after every plot has been redrawn.
# plotly announces a full redraw with one event, and a redraw of the data alone with the other.
LATENCY = """(handle, key) => new Promise(resolve => {
    const plots = [...document.querySelectorAll('.js-plotly-plot')], waiting = new Set(plots);
    const start = performance.now();
    const redrawn = plot => {
        if (waiting.delete(plot) && !waiting.size)
            requestAnimationFrame(() => resolve(performance.now() - start));
    };
    for (const plot of plots)
        for (const event of ['plotly_afterplot', 'plotly_transitioning'])
            plot.once(event, () => redrawn(plot));
    handle.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
})"""


def latency(page):
    handle = page.locator(".widget-slider", has_text="Noise").locator(".noUi-handle")
    times = []
    for _ in range(MOVES):
        page.wait_for_timeout(2500)
        times.append(handle.evaluate(LATENCY, "ArrowRight"))
    return float(np.median(times))


def computation():
    """Seconds to the first and the last frame, without a browser."""
    app, times = explorer.Explorer(), []
    for move in range(MOVES):
        start = time.perf_counter()
        app.update(noise=0.11 + move / 100)
        while not app._playback.session.results:
            app._playback.session.advance()
        app._draw()
        first = time.perf_counter() - start
        while not app._playback.session.done:
            if app._playback.session.advance():
                app._draw()
        times.append((first, time.perf_counter() - start))
    return np.median(times, axis=0)


def until_finished(app, action):
    run, start = app.run, time.perf_counter()
    action()
    app.finished(run)
    return time.perf_counter() - start


def row(what, figure):
    return {"what": what, "figure": figure}


def rows():
    first, last = computation()
    yield row("First frame computed, after a slider move", f"{1000 * first:.0f} ms")
    yield row("Last frame computed", f"{last:.2f} s")
    with TemporaryDirectory() as home, serving(Path(home)) as server, browsing() as browser:
        page = new_page(browser)
        server.notebook("ours.ipynb", OURS)
        server.run_all(page, "ours.ipynb")
        app = App(page).finished()
        kernel = page.locator(".jp-OutputArea-output", has_text="pid").inner_text().split()[-1]
        ours = latency(page)
        page.wait_for_timeout(2500)
        seconds = until_finished(app, lambda: app.nudge("Noise", "ArrowLeft"))
        yield row("Slider move to last frame on screen", f"{seconds:.1f} s")
        yield row(
            "Kernel's peak memory at the default settings", f"{peak_megabytes(kernel):.0f} MB"
        )

        until_finished(app, lambda: app.choose("Preset", "The paper's tester"))
        until_finished(app, lambda: app.nudge("Dimension n", "End"))
        for title in ("Parity", "Ball (no junta)"):
            seconds = until_finished(app, lambda title=title: app.choose("Function", title))
            assert (
                "3,995,208" in app.words and app.control("Dimension n").get_by_text("10k").count()
            )
            yield row(f"Implicit run at n = 10,000: {title}", f"{seconds:.1f} s")
        yield row("Kernel's peak memory after those", f"{peak_megabytes(kernel):.0f} MB")

        server.notebook("figures.ipynb", FIGURE_WIDGETS)
        server.run_all(page, "figures.ipynb")
        page.locator(".js-plotly-plot").nth(4).wait_for()
        theirs = latency(page)
        figure = (
            f"{ours:.0f} ms, against {theirs:.0f} ms for `FigureWidget`s ({ours / theirs:.2f}×)"
        )
        yield row("Slider move to all five panels repainted", figure)
