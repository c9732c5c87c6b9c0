from pathlib import Path

import nbformat
import pytest

from explorer.app.waking import cells_to_run
from explorer.course.copies import NOTEBOOKS

RELEASED = Path(__file__).parents[1] / "samples" / "0.1.0"


def code_and_explorers(path):
    sources = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    return sources, [index for index, source in enumerate(sources) if "Explorer(" in source]


@pytest.mark.parametrize(
    "path",
    sorted([*NOTEBOOKS.glob("*.ipynb"), *RELEASED.glob("*.ipynb")]),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_every_shipped_explorer_wakes_and_no_exercise_runs(path):
    sources, explorers = code_and_explorers(path)
    run, left = cells_to_run(sources, explorers)
    assert left == []
    assert set(explorers) <= set(run)
    assert not [index for index in run if "check(" in sources[index]]


def test_changed_code_is_left_for_the_user_to_run():
    sources, explorers = code_and_explorers(RELEASED / "1-juntas-and-smoothing.ipynb")
    assert cells_to_run(sources, explorers) == ([0, 1, 3, 4], [])
    assert cells_to_run([*sources[:3], sources[3] + " ", sources[4]], explorers) == ([0, 1, 4], [3])
    for first in (sources[0] + "\nimport os", "%matplotlib inline\n" + sources[0], ""):
        assert cells_to_run([first, *sources[1:]], explorers) == ([], explorers)
    assert cells_to_run([sources[0], "Explorer = print", sources[1]], [2]) == ([], [2])
