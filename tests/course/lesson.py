"""A lesson as a student meets it: its prose, its explorers, and its folded solutions."""

import ast
import io
import os
import re
from contextlib import redirect_stdout

import nbformat
import numpy as np
from prose import Prose

from explorer.app.settings import SETTINGS
from explorer.cli import NOTEBOOKS

SEED = int(os.environ.get("LESSON_SEED", 0))  # another one shows which claims rest on luck


def solution(folded):
    """The code in a solution's fold, and the call that checks it."""
    return re.search(r"```python\n(.*)\n(check\(.*\))\n```", folded, re.S).groups()


class Screen:
    """A real explorer. Each move starts from the settings that the moves before it left."""

    def __init__(self, app, controls):
        self._app, self._controls = app, controls
        app.update(seed=SEED)

    @property
    def settings(self):
        return self._app.settings

    def move(self, **moves):
        """Move controls one at a time, and return the result that is then on show."""
        for name, value in moves.items():
            assert name in self._controls and name in self.settings, f"{name} has no control here."
            assert value in (SETTINGS[name].stops or [value]), f"{name} has no stop at {value}."
            self._app.update(**{name: value})
        return self._app.result

    def paint(self, drawing):
        self._app.update(drawing=drawing)

    def scene(self):
        """The words and the panels, once all their extra queries are in."""
        self._app.to_html()
        scene, error = self._app._controller.drawn()
        assert not error
        return scene

    def words(self):
        return " ".join(self.scene().words)


class Lesson(Prose):
    def __init__(self, number):
        cells = nbformat.read(next(NOTEBOOKS.glob(f"{number}-*.ipynb")), 4).cells
        super().__init__("\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
        self.code = {cell.id: cell.source for cell in cells if cell.cell_type == "code"}
        self.names = {}
        exec(next(iter(self.code.values())), self.names)
        for question, folded in zip(cells, cells[2:], strict=False):
            if folded.id.startswith("solution"):
                self._allow_exercise(question, folded)

    def screen(self, cell, delete=""):
        """The explorer of a cell, which is run once this text is deleted from it."""
        assert delete in self.code[cell]
        before, call, rest = self.code[cell].replace(delete, "").rpartition("Explorer(")
        exec(before, self.names)
        source = call + rest
        return Screen(
            eval(source, self.names), eval(source, self.names | {"Explorer": dict})["controls"]
        )

    def printed(self, cell, delete=""):
        assert delete in self.code[cell]
        with redirect_stdout(io.StringIO()) as output:
            exec(self.code[cell].replace(delete, ""), self.names)
        return output.getvalue()

    def _allow_exercise(self, question, folded):
        """An exercise may quote the constants of its solution, and the answer that they give."""
        code, call = solution(folded.source)
        names = dict(self.names)
        exec(code, names)
        answer = names[ast.parse(call).body[0].value.args[1].id]
        values = [n.value for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Constant)]
        for cell in (question, folded):
            self.allow(cell.source, [*values, *([] if callable(answer) else np.ravel(answer))])
