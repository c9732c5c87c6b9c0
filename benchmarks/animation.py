"""Retake the manual's pictures in real JupyterLab: the first screen, a tour, and a painted face.

    python benchmarks/animation.py

Each frame of an animation is a screenshot. They play at an even pace, which is not the app's own.
"""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests" / "browser"))
from driving import App, browsing, new_page, serving  # noqa: E402

MOST_BYTES = 1_500_000
TURNING, MOVING, RESTING, ENDING = 60, 130, 1100, 2500  # milliseconds that a frame stays
_ARC = np.radians(np.linspace(205, 335, 9))
STROKES = [
    np.c_[1.4 * np.cos(_ARC), 1.4 * np.sin(_ARC) + 0.2],
    np.linspace((-0.7, 1.15), (-0.7, 0.55), 3),
    np.linspace((0.7, 1.15), (0.7, 0.55), 3),
]


def picture(app):
    return Image.open(io.BytesIO(app.root.screenshot())).convert("RGB")


def running(app):
    """The run as it sharpens, and then at rest."""
    for _ in range(4):
        yield picture(app), 2 * MOVING
        if app.canvas.get_attribute("data-done") == "true":
            break
    app.quiet().root.get_by_role("button", name="Replay").wait_for()
    yield picture(app), RESTING


def turning(app):
    """To a random plane, and back."""
    slider, away = app.panel("subspace").get_by_role("slider"), []
    for notch in range(100, -1, -10):
        slider.fill(str(notch))
        slider.blur()
        away.append(picture(app))
    slider.fill("100")
    for pictures in (away, away[::-1]):
        yield from ((each, TURNING) for each in pictures[:-1])
        yield pictures[-1], RESTING


def tour(app):
    """Pictures of the app, each with the time that it stays."""
    yield picture(app), RESTING
    yield from turning(app)
    for title in ("Stripes", "Trained network"):
        app.root.get_by_role("radio", name=title).click()
        app.root.page.mouse.move(0, 0)
        yield from running(app)
    for keys in ("|u|", "+|v|", "<1.5"):
        app.control("f =").locator("input").press_sequentially(keys)
        yield from running(app)
    yield from turning(app)


def painting(app):
    mouse = app.root.page.mouse
    yield picture(app), RESTING
    for stroke in STROKES:
        first, *rest = (app.pixel("function", *point) for point in stroke.tolist())
        mouse.move(*first)
        mouse.down()
        for place in rest:
            mouse.move(*place, steps=2)
            yield picture(app), MOVING
        mouse.up()
        yield from running(app)
    yield picture(app), ENDING


def save(name, frames):
    (first, *rest), times = zip(*frames, strict=True)
    target = ROOT / "docs" / name
    first.save(target, save_all=True, append_images=rest, duration=times, quality=75, kmax=0)
    size = target.stat().st_size
    print(f"{name}: {len(times)} frames, {sum(times) / 1000:.1f} s, {size:,} bytes")
    assert size < MOST_BYTES


def main():
    with TemporaryDirectory() as home, serving(Path(home)) as lab, browsing() as browser:
        page = new_page(browser)
        lab.open(page, "explorer.ipynb")
        app = App(page).quiet()
        app.root.get_by_role("button", name="Replay").wait_for()
        app.root.screenshot(path=ROOT / "docs" / "app.png")
        save("app.webp", tour(app))
        app.after(app.choose, "Function", "Draw your own").quiet()
        frames = list(painting(app))
    save("drawing.webp", [frames[-1], *frames[:-1]])  # a still shows the whole face


if __name__ == "__main__":
    main()
