"""What the lessons' folded answers say of their explorers, after the move that they ask for."""

import nbformat
import pytest
from pytest import approx

from explorer import Explorer
from explorer.cli import NOTEBOOKS

# The lesson, which of its explorers, the move, and what the text then quotes.
CLAIMS = [
    (1, 0, {"function": "slab"}, {"used": 1}),
    (2, 0, {"halfspaces": 3}, {"kept": 3, "top": approx(0.2, abs=0.05)}),
    (2, 1, {}, {"kept": 2, "noise_floor": approx(0.1, abs=0.02)}),
    (2, 1, {"queries": 5000}, {"kept": 0, "resolved": False}),
    (2, 2, {"angle": 20}, {"top": approx(0.75, abs=0.05)}),
    (3, 0, {"noise": 0.25, "noise_model": "adversarial"}, {"kept": 2}),
    (3, 1, {"noise": 0.2, "queries": 2000}, {"resolved": False}),
    (3, 2, {"s": 0.45}, {"correlation": approx(0.65, abs=0.02)}),
    (3, 3, {"s": 1}, {"correlation": approx(0.27, abs=0.02)}),
    (4, 0, {"n": 1000}, {"kept": 0, "correlation": approx(0.3, abs=0.1)}),
    (4, 1, {}, {"kept": 1, "correlation": approx(0.8, abs=0.025)}),
    (5, 0, {"among": "halfspace"}, {"correlation": approx(0.5, abs=0.02)}),
    (5, 1, {"among": "halfspace"}, {"correlation": approx(0.75, abs=0.02)}),
    (6, 0, {}, {"kept": 2, "correlation": approx(0.55, abs=0.02)}),
    (6, 1, {}, {"kept": 0, "resolved": True, "correlation": approx(0, abs=0.02)}),
    (6, 1, {"t": 0.05}, {"kept": 1, "correlation": approx(1, abs=0.02)}),
    (6, 2, {}, {"kept": 0, "resolved": False, "noise_floor": approx(0.75, abs=0.05)}),
    (6, 3, {"n": 50}, {"kept": 10, "correlation": approx(0.12, abs=0.02)}),
]


@pytest.mark.parametrize(("lesson", "index", "move", "quoted"), CLAIMS)
def test_an_explorer_shows_what_its_lesson_says(lesson, index, move, quoted):
    cells = nbformat.read(next(NOTEBOOKS.glob(f"{lesson}-*.ipynb")), 4).cells
    source = [cell.source for cell in cells if cell.source.startswith("Explorer(")][index]
    app = eval(source, {"Explorer": Explorer})
    app.update(**move)
    shown = vars(app.result) | {"top": app.result.eigenvalues[0]}
    app.close()
    assert {name: shown[name] for name in quoted} == quoted
