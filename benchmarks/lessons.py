"""Each lesson's time and peak memory, in a real kernel that is pinned to one core."""

import os
from time import perf_counter

import nbformat
from isolated import peak_megabytes
from nbclient import NotebookClient

from explorer.cli import NOTEBOOKS

# With no browser attached, an explorer computes only when its result is read.
FINISH = """
from explorer import Explorer

finished = [shown.result for shown in Out.values() if isinstance(shown, Explorer)]
assert len(finished) == {explorers}
"""


def measure(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    finish = FINISH.format(explorers=sum("Explorer(" in source for source in code))
    notebook.cells.append(nbformat.v4.new_code_cell(finish))
    client, core = NotebookClient(notebook), {max(os.sched_getaffinity(0))}
    start = perf_counter()
    with client.setup_kernel(preexec_fn=lambda: os.sched_setaffinity(0, core)):
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        seconds, megabytes = perf_counter() - start, peak_megabytes(client.km.provisioner.pid)
    return seconds, megabytes


def rows():
    others = [NOTEBOOKS / f"{name}.ipynb" for name in ("your-own-model", "queries-needed")]
    for name, paths in (("Lessons", NOTEBOOKS.glob("[0-9]-*.ipynb")), ("Others", others)):
        seconds, megabytes = zip(*map(measure, paths), strict=True)
        yield {
            "notebooks": name,
            "seconds": f"{min(seconds):.0f} to {max(seconds):.0f}",
            "megabytes": f"{min(megabytes):.0f} to {max(megabytes):.0f}",
        }
