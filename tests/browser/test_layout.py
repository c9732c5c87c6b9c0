"""The app fits its window, from half a laptop's screen to a large monitor."""

import pytest
from driving import App, serving
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
WINDOWS = [(480, 768), (680, 768), (1100, 700), (1366, 768), (1920, 1080), (2560, 1440)]
WHITE = "rgb(255, 255, 255)"
MODEL = """import explorer, numpy as np, pandas as pd
X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 12))).add_suffix(" long name" * 8)
X = X.rename(columns={X.columns[1]: "m" * 40})
explorer.Explorer(lambda rows: rows.iloc[:, 0] * rows.iloc[:, 1:].sum(axis=1) > 0, X, queries=5000)
"""
BROAD_TITLE = """import explorer, numpy as np, pandas as pd
X = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), columns=["a", "b", "m" * 40])
explorer.Explorer(lambda rows: 2 * rows["a"] > rows["b"] * rows["m" * 40], X, queries=5000)
"""
FAR_FROM_ZERO = """import explorer, numpy as np, pandas as pd
X = pd.DataFrame(np.random.default_rng(0).normal([19792, 1.7e9], size=(600, 2)), columns=["a", "b"])
f = lambda rows: 1e6 + (rows.a - pd.Timestamp("2024-03-10")) / pd.Timedelta("1D") * (rows.b - 1.7e9)
explorer.Explorer(f, X.assign(a=pd.to_datetime(X.a, unit="D")), k=2, queries=2000)
"""

# What is wrong with the layout, as a list of sentences.
FAULTS = """async root => {
    const faults = [], box = part => part.getBoundingClientRect();
    const all = (selector, within = root) => [...within.querySelectorAll(selector)];
    const inView = part => {
        const {left, top, width, height} = box(part);
        return part.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    };
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    const sliders = all('.noUi-handle').filter(slider => slider.checkVisibility());
    for (const panel of all('.junta-panel').filter(panel => panel.checkVisibility())) {
        const name = panel.dataset.panel, plot = panel.querySelector('.junta-plot');
        if (Math.abs(box(plot.querySelector('.main-svg')).width - box(plot).width) > 1)
            faults.push(`${name} is drawn for another width`);
        for (const area of all('.nsewdrag', panel)) {
            const least = Math.min(box(area).width, box(area).height);
            if (least < 120) faults.push(`${name} is ${least} px across`);
            for (const slider of [sliders[0], sliders.at(-1)]) {
                area.scrollIntoView({block: 'end'});
                slider.scrollIntoView({block: 'nearest'});
                if (!inView(area) || !inView(slider)) faults.push(`${name} is far from a slider`);
            }
        }
        for (const [key, axis] of Object.entries(plot.layout))
            if (key.includes('axis') && axis.tickvals?.length === 0)
                faults.push(`${name} has no ticks`);
        const texts = all('[class$=tick] text, .infolayer text', panel).filter(t => box(t).width);
        for (const [index, text] of texts.entries()) {
            if (box(text).left < box(plot).left - 1 || box(text).right > box(plot).right + 1)
                faults.push(`${name} cuts off ${text.textContent}`);
            for (const other of texts.slice(0, index))
                if (overlap(box(text), box(other)))
                    faults.push(`${name} prints ${text.textContent} over ${other.textContent}`);
        }
    }
    for (const control of all('button, input, select').filter(part => part.checkVisibility())) {
        control.scrollIntoView({block: 'nearest'});
        if (!inView(control)) faults.push(`${control.outerHTML.slice(0, 99)} takes no click`);
    }
    for (const label of all('.widget-label').filter(label => label.checkVisibility()))
        if (label.scrollWidth > label.clientWidth) faults.push(`${label.textContent} is cut off`);
    const bottom = Math.max(...all('.junta-panel').map(panel => box(panel).bottom));
    const fills = root.matches('.junta-fills'), grid = root.querySelector('.junta-grid');
    if (box(root).right > innerWidth || fills && box(root).bottom > innerHeight)
        faults.push('overflows');
    if (fills && bottom < 0.88 * innerHeight) faults.push('leaves the window empty');
    if (!fills && bottom > box(grid).bottom + 1) faults.push('hides a panel in an inner scroll');
    all('.junta-grid, .junta-controls, .junta-rest').forEach(scroller => scroller.scrollTop = 0);
    return faults;
}"""


def assert_fits(app, windows):
    for width, height in windows:
        app.resize(width, height)
        assert app.root.evaluate(FAULTS) == [], f"at {width} × {height}"


def test_the_opening_view_fits_every_window_with_its_main_controls(app):
    for title in ("Function", "f =", "Noise", "Smoothing t", "Directions k", "Budget"):
        expect(about := app.control(title).locator(".junta-about")).to_be_hidden()
        app.control(title).hover()
        expect(about).to_be_in_viewport(ratio=1)
    expect(app.root.page.locator(".jp-CodeCell .cm-editor")).to_be_hidden()
    assert_fits(app, WINDOWS)
    app.after(app.nudge, "Smoothing t", "End")
    assert_fits(app, WINDOWS[:4])


@pytest.mark.parametrize("preset", ["The paper's tester", "Two equal answers", "The decoy"])
def test_other_panels_fit_too(app, preset):
    assert_fits(app.load(preset), WINDOWS[:4])


def test_lecture_mode_fits_too_and_writes_light_on_dark(page, tmp_path):
    with serving(tmp_path, "--app") as server:
        page.goto(f"{server.url}/?theme=dark&question=test")
        app = App(page).finished()
        assert_fits(app, WINDOWS)
        expect(app.panel("spectrum").locator(".ytick text").first).to_have_css("fill", WHITE)


@pytest.mark.parametrize(
    "source", [MODEL, BROAD_TITLE, FAR_FROM_ZERO], ids=["labels", "title", "ticks"]
)
def test_a_models_explorer_fits_too_with_long_names(lab, page, source):
    lab.notebook("model.ipynb", source)
    lab.run_all(page, "model.ipynb")
    app = App(page)
    app.root.scroll_into_view_if_needed()
    app.finished()
    for width, height in WINDOWS[:5]:
        app.resize(width, height).root.scroll_into_view_if_needed()
        assert app.settled().root.evaluate(FAULTS) == [], f"at {width} × {height}"
    lab.close(page)


def test_a_click_or_a_key_enlarges_a_panel_and_keeps_the_slider_in_use(app):
    page, spectrum = app.root.page, app.panel("spectrum")
    plot, grid = spectrum.locator(".main-svg").first, app.root.locator(".junta-grid")
    usual = plot.bounding_box()
    app.control("Noise").locator(".noUi-handle").focus()
    for enlarge in (spectrum.locator(".junta-enlarger").click, lambda: page.keyboard.press("3")):
        enlarge()
        expect(app.panel("function")).to_be_hidden()
        app.settled()
        # The text above keeps the most lines that it has had, so the plot's height is not fixed.
        assert spectrum.bounding_box()["height"] > grid.bounding_box()["height"] - 5
        assert plot.bounding_box()["width"] > 0.95 * app.root.bounding_box()["width"]
        assert plot.bounding_box()["height"] > 1.5 * usual["height"]
        before = app.data()["spectrum"]
        assert app.after(app.nudge, "Noise").data()["spectrum"] != before
        page.keyboard.press("Escape")
        expect(app.panel("function")).to_be_visible()
    assert_fits(app, WINDOWS[3:4])
