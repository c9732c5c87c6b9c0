"""A student's copy of a lesson from version 0.1.0, with its answers filled in, still runs whole."""

from pathlib import Path

import nbformat
import pytest
from reading import solution

from explorer import Explorer

RELEASED = Path(__file__).parents[1] / "samples" / "0.1.0"


@pytest.mark.parametrize("number", range(1, 7))
def test_every_cell_runs_and_every_answer_is_still_right(number):
    cells = nbformat.read(next(RELEASED.glob(f"{number}-*.ipynb")), 4).cells
    names, marks = {}, []
    for cell in cells:
        if cell.id.startswith("solution"):
            code, call = solution(cell.source)
            exec(code, names)
            marks.append(eval(call, names))
        elif cell.source.startswith("Explorer("):
            app = eval(cell.source, names)
            assert isinstance(app, Explorer)
            app.close()
        elif cell.cell_type == "code":
            exec(cell.source, names)
    assert len(marks) >= 2 and all(marks), marks
