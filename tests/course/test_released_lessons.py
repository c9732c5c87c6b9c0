"""Students' copies from earlier releases: untouched ones are renewed, and answered ones work."""

import shutil
from pathlib import Path

import nbformat
import pytest
from lesson import solution

from explorer import Explorer
from explorer.course import copies

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASES = ["0.1.0", "227501e", "6c4f403"]  # two shared a version number, so these go by commit
LESSONS = [path for release in RELEASES for path in sorted(SAMPLES.glob(f"{release}/[0-9]-*"))]


def answered(path):
    """The lesson, with each exercise filled in from its folded solution."""
    notebook = nbformat.read(path, 4)
    for exercise, folded in zip(notebook.cells, notebook.cells[1:], strict=False):
        if folded.id.startswith("solution"):
            code, call = solution(folded.source)
            exercise.source += f"\n{code}\nmarks.append({call})"
    return notebook


@pytest.mark.parametrize("release", RELEASES)
def test_untouched_copies_are_renewed_and_one_with_answers_is_kept_whole(release, tmp_path):
    folder = shutil.copytree(SAMPLES / release, tmp_path / "course")
    mine = folder / "2-gradient-pca.ipynb"
    nbformat.write(answered(mine), mine)
    written = mine.read_bytes()
    assert copies.update(folder) == [mine.name]
    assert mine.read_bytes() == written
    for shipped in copies.NOTEBOOKS.glob("*.ipynb"):
        if shipped.name != mine.name:
            assert copies.fingerprint(folder / shipped.name) == copies.fingerprint(shipped)


def test_every_released_cell_can_wake_its_explorer():
    cells = [cell for path in LESSONS for cell in nbformat.read(path, 4).cells]
    code = {copies.digest(cell.source) for cell in cells if cell.cell_type == "code"}
    assert code and code <= copies.shipped_code()


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: f"{path.parent.name}-{path.name[0]}")
def test_every_cell_runs_and_every_answer_is_still_right(path):
    names = {"marks": []}
    for cell in answered(path).cells:
        if cell.source.startswith("Explorer("):
            app = eval(cell.source, names)
            assert isinstance(app, Explorer)
            app.close()
        elif cell.cell_type == "code":
            exec(cell.source, names)
    assert len(names["marks"]) >= 2 and all(names["marks"]), names["marks"]
