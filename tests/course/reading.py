"""A lesson as the tests read it: its prose, its explorers, and its folded solutions."""

import ast
import io
import os
import re
from contextlib import redirect_stdout
from types import SimpleNamespace

import nbformat
import numpy as np
from quoting import Prose

from explorer.app.arguments import answer, identity
from explorer.app.presets import PRESETS
from explorer.app.session import Session
from explorer.app.settings import SETTINGS
from explorer.app.subjects import FunctionSubject
from explorer.cli import NOTEBOOKS

SEED = int(os.environ.get("LESSON_SEED", 0))  # another one shows which claims rest on luck
_sessions = {}  # the lessons and the plan share many runs


def solution(folded):
    """The code in a solution's fold, and the call that checks it."""
    return re.search(r"```python\n(.*)\n(check\(.*\))\n```", folded, re.S).groups()


def shown(preset=None, settings=(), **moves):
    """What an explorer shows once its run is over, after these moves."""
    opening = (PRESETS[preset].settings if preset else {}) | {"seed": SEED, **dict(settings)}
    subject = FunctionSubject(None, opening)
    values = subject.changed(subject.opening, moves)
    key = repr(identity(values))
    if key not in _sessions:
        _sessions[key] = session = Session(lambda: subject.start(values), own=False)
        while not session.done:
            session.advance()
            assert session.error is None, session.error
    result = subject.scene(_sessions[key], values).result
    return SimpleNamespace(result=result, answer=answer(values, _sessions[key].latest))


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

    def scene(self, cell, **moves):
        """What the explorer in a cell shows after these moves."""
        settings = eval(self.code[cell], {"Explorer": dict})
        controls, _ = settings.pop("controls"), settings.pop("panels", None)
        assert set(moves) <= set(controls), "The lesson hides that control."
        return shown(None, settings, **moves)

    def setting(self, cell, name):
        settings = eval(self.code[cell], {"Explorer": dict})
        return settings.get(name, SETTINGS[name].default)

    def result(self, cell, **moves):
        return self.scene(cell, **moves).result

    def printed(self, cell):
        with redirect_stdout(io.StringIO()) as output:
            exec(self.code[cell], self.names)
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
