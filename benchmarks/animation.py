"""Retake the manual's pictures in real JupyterLab: the first screen, and a face being painted.

    python benchmarks/animation.py

Each frame of the animation is a screenshot. They play at an even pace, which is not the app's own.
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

TARGET, MOST_BYTES = ROOT / "docs" / "drawing.gif", 2_000_000
MOVING, RESTING, ENDING = 130, 900, 2500  # milliseconds that a frame stays
_ARC = np.radians(np.linspace(205, 335, 9))
STROKES = [
    np.c_[1.4 * np.cos(_ARC), 1.4 * np.sin(_ARC) + 0.2],
    np.linspace((-0.7, 1.15), (-0.7, 0.55), 3),
    np.linspace((0.7, 1.15), (0.7, 0.55), 3),
]


def frames(app):
    """Pictures of the app, each with the time that it stays."""
    mouse = app.root.page.mouse

    def picture():
        return Image.open(io.BytesIO(app.root.screenshot())).convert("RGB")

    yield picture(), RESTING
    for stroke in STROKES:
        first, *rest = (app.pixel("function", *point) for point in stroke.tolist())
        mouse.move(*first)
        mouse.down()
        for place in rest:
            mouse.move(*place, steps=2)
            yield picture(), MOVING
        mouse.up()
        for _ in range(8):  # of the run, as it sharpens
            yield picture(), 2 * MOVING
            if app.canvas.get_attribute("data-done") == "true":
                break
        app.quiet()
        yield picture(), ENDING if stroke is STROKES[-1] else RESTING
    app.tool("Done").click()
    app.panel("spectrum").wait_for()
    app.quiet()
    yield picture(), ENDING


def main():
    with TemporaryDirectory() as home, serving(Path(home)) as lab, browsing() as browser:
        page = new_page(browser)
        lab.open(page, "explorer.ipynb")
        app = App(page).quiet()
        app.root.screenshot(path=ROOT / "docs" / "app.png")
        app.after(app.choose, "Function", "Draw your own").quiet()
        taken = list(frames(app))
    pictures, times = zip(*taken[-2:], *taken[:-2], strict=True)  # a still shows the whole face
    # One palette for every frame, so that what stays still is stored once.
    palette = Image.fromarray(np.vstack(pictures[:2])).quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    first.save(TARGET, save_all=True, append_images=rest, duration=times, loop=0)
    size = TARGET.stat().st_size
    print(f"{TARGET.name}: {len(pictures)} frames, {sum(times) / 1000:.1f} s, {size:,} bytes")
    assert size < MOST_BYTES


if __name__ == "__main__":
    main()
