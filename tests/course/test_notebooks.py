"""Every notebook is clean, links to what exists, and runs unanswered in a real kernel."""

import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from explorer.cli import NOTEBOOKS

NAMES = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))


def read(name):
    return nbformat.read(NOTEBOOKS / name, as_version=4)


def links(name):
    prose = "\n".join(cell.source for cell in read(name).cells if cell.cell_type == "markdown")
    return set(re.findall(r"\]\(([^)]+\.ipynb)\)", prose))


def plain_text(cell):
    return "".join(out.get("text") or out.data["text/plain"] for out in cell.get("outputs", []))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """One kernel serves every notebook, since starting one costs more than most lessons do."""
    home = tmp_path_factory.mktemp("kernel")
    client = NotebookClient(nbformat.v4.new_notebook())
    with client.setup_kernel(cwd=home, env=os.environ | {"IPYTHONDIR": str(home)}):
        yield client


@pytest.mark.parametrize("name", NAMES)
def test_is_valid_and_has_no_outputs(name):
    notebook = read(name)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert links(name) <= set(NAMES)


def test_the_start_page_links_the_whole_course():
    assert links("start.ipynb") == set(NAMES) - {"start.ipynb", "lecture.ipynb"}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_runs_from_top_to_bottom_unanswered(name, client):
    client.nb = notebook = read(name)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    for index, cell in enumerate(notebook.cells):
        if cell.id == "grid":  # benchmarks/lessons.py runs the whole one
            cell.source += "\nseeds, tolerances, ks, ss = 1, [0.2, 0.1], [1, 2], [1, 2]"
        client.execute_cell(cell, index)
        outputs = cell.get("outputs", [])
        assert not [out.text for out in outputs if "Warning" in out.get("text", "")]
        if cell.id.startswith("exercise"):
            assert "is not answered yet" in plain_text(cell)
        if cell.cell_type == "code" and "Explorer(" in cell.source:
            assert "application/vnd.jupyter.widget-view+json" in outputs[-1].data
    if name == "your-own-model.ipynb":
        printed = "\n".join(map(plain_text, notebook.cells))
        assert float(re.search(r"follows borehole with R² = ([\d.]+)", printed)[1]) > 0.98
        assert int(re.search(r"network on unseen images: (\d+)%", printed)[1]) >= 95
        assert "Influence: radius " in printed
