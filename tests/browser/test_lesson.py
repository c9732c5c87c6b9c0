"""A lesson with several explorers, in real JupyterLab."""

import driving
import nbformat
import pytest
from playwright.sync_api import expect

LESSON = "1-juntas-and-smoothing.ipynb"


def scroll_to(page, index):
    """JupyterLab may keep a cell out of the page until it is scrolled to."""
    page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i, 'center')", index)
    return page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')


def visit(page, index):
    app = driving.App(scroll_to(page, index))
    app.root.scroll_into_view_if_needed()
    return app.finished()


@pytest.mark.slow
def test_each_explorer_comes_alive_and_keeps_to_itself(lab, page):
    cells = nbformat.read(lab.folder / LESSON, 4).cells
    places = [index for index, cell in enumerate(cells) if cell.id in ("menu", "blur", "probe")]
    last_exercise = max(index for index, cell in enumerate(cells) if cell.cell_type == "code")
    lab.run_all(page, LESSON)
    page.wait_for_function(
        "i => jupyterapp.shell.currentWidget.content.widgets[i].model.executionCount",
        arg=last_exercise,
    )
    expect(scroll_to(page, last_exercise)).to_contain_text("is not answered yet")
    solution = scroll_to(page, last_exercise + 1).locator("details pre")
    expect(solution).to_be_attached()
    expect(solution).to_be_hidden()

    before = []
    for index in places:
        app = visit(page, index)
        assert "correlation 1.00" in app.words
        before.append((app.run, app.data()))
    assert [list(data) for _, data in before] == [
        ["function"],
        ["function", "gradients"],
        ["function"],
    ]

    moved, (run, data) = visit(page, places[1]), before[1]
    moved.nudge("Smoothing t")
    after = moved.finished(after=run).data()
    assert all(after[panel] != data[panel] for panel in data)
    for other in (0, 2):
        app = visit(page, places[other])
        assert (app.run, app.data()) == before[other]
