"""The notebooks' own solutions pass, and wrong answers get the hint that fits them."""

import ast
import inspect
import re
from decimal import Decimal
from fractions import Fraction

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from lesson import solution
from scipy.special import ndtr

from explorer.cli import NOTEBOOKS
from explorer.course import add_exercise, check, exercises, feedback, marking, mysteries
from explorer.course.exercises import EXERCISES

LESSONS = {path.name[0]: nbformat.read(path, 4).cells for path in NOTEBOOKS.glob("[0-9]-*.ipynb")}

WRONG = [
    ("1.1", [[1, 1, 1, 0], [1, 0, 0, -1], [0, 1, 1, 1]], "fewer will do"),
    ("1.1", [[1, 0, 0, 0], [0, 1, 0, 0]], "do not determine"),
    ("1.2", lambda u, t: ndtr(u / np.sqrt(np.exp(2 * t) - 1)), "chance of +1"),
    ("1.2", lambda u, t: 2 * ndtr(u / np.sqrt(1 - np.exp(-2 * t))) - 1, "centred on c·u"),
    ("1.3", 1.97, "factor of 2"),
    ("1.3", 4.03, "c/sigma, not 1/sigma"),
    ("2.1", lambda g: g.mean(axis=0), "mean gradient"),
    ("2.1", lambda g: np.linalg.eigh(g.T @ g)[1][:, 0], "smallest"),
    ("2.1", lambda g: np.linalg.eigh(g.T @ g)[1][-1], "columns, not rows"),
    ("2.1", lambda g: np.linalg.eigh(np.cov(g.T))[1][:, -1], "subtract the mean"),
    ("2.2", 0.42, "its square"),
    ("2.2", 0.45, "cancels"),
    ("2.3", [1, 0], "neither axis"),
    ("2.3", [-1, 1], "second eigenvector"),
    ("2.3", [0, 0], "symmetry"),
    ("3.1", 0.36, "costs 2"),
    ("3.1", 0.82, "agree"),
    ("3.2", 3457, "values 0 and 1"),
    ("3.2", 3600, "1.96"),
    ("3.2", 38_416, "variance of 1"),
    ("3.3", 0.76, "every t"),
    ("3.3", 0.637, "sqrt(2t)"),
    ("4.1", np.linalg.eigvalsh, "mean over M"),
    ("4.1", np.diag, "diagonal"),
    ("4.2", 512_000, "two queries"),
    ("4.2", 4 * 64**2 * 4000, "every entry"),
    ("4.3", 5, "squared length"),
    ("4.3", 13**0.5, "orthonormal"),
    ("5.1", 0.85, "agree"),
    ("5.1", 0.4, "constant"),
    ("5.2", np.sign, "changes sign"),
    ("5.2", lambda w: 1 if abs(w) < 0.6745 else -1, "reversed"),
    ("5.2", lambda w: 4 * ndtr(abs(w)) - 3, "likelier label"),
    ("5.2", lambda w: 1 if abs(w) > 1 else -1, "From which |w|"),
    ("5.2", lambda w: w**2 - 1, "within [-1, 1]"),
    ("6.1", 0.55, "what u gets"),
    ("6.1", 0.45**2, "Its sign"),
    ("6.2", 0.03, "less smoothing"),
    ("6.2", 0, "between"),
    ("6.3", (0.28, 0.36), "missed"),
    ("6.3", (0.32, 1), "low end"),
    ("7.1", 0.36, "only one"),
    ("7.1", 0.2, "share of flips"),
    ("7.2", (0.35, 0.13), "least first"),
    ("7.2", (0, 0.35), "upper bound rules"),
    ("7.3", 2000, "not s·t"),
    ("7.3", 80, "already used"),
    ("3.2", (13, 830), "Write 12,500 as 12500"),
    ("3.1", (0, 18), "at the commas"),
    ("7.2", (0, 13, 0, 35), "split yours into 4"),
    ("8.1", (6, 18), "Add level 1"),
    ("8.1", (27, 15), "variance 6"),
    ("8.2", 100, "half of eta"),
    ("9.1", (0.25, 0.36), "own units"),
    ("9.2", 0, "diagonal"),
]

ALSO_RIGHT = [
    ("1.1", np.array([[2, 1, 1, -1], [0, -0.577, -0.577, -0.577]])),
    ("1.3", 4),
    ("2.1", lambda g: -3 * np.linalg.svd(g, full_matrices=False)[2][0]),
    ("2.2", 0.25),
    ("2.3", (-0.71, -0.71)),
    ("3.1", Fraction(9, 50)),
    ("3.1", Decimal("0.18")),
    ("6.3", (Fraction(7, 25), 1)),
    ("5.2", lambda w: abs(w) > 0.6745),
    ("6.2", 0.001),
    ("3.2", 14_400),
    ("3.3", 0.9),
    ("4.1", lambda gram: list(np.linalg.eigvals(gram / len(gram)).astype(complex))),
    ("4.3", 2.2),
    ("5.2", lambda w: np.sign(w**2 - 0.45)),
]


def cell(kind, exercise):
    name = f"{kind}-{exercise.replace('.', '-')}"
    return next(cell.source for cell in LESSONS[exercise[0]] if cell.id == name)


def test_lessons_and_checks_list_the_same_exercises():
    assert len(LESSONS) == 9
    asked = []
    for cells in LESSONS.values():
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        names = re.findall(r'check\("(.+?)"', code)
        assert len(names) in (2, 3)
        asked += names
    assert sorted(asked) == list(EXERCISES)
    assert {exercise for exercise, _, _ in WRONG} == set(EXERCISES)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_folded_solution_passes(exercise):
    folded = cell("solution", exercise)
    assert folded.startswith("<details>")
    code, call = solution(folded)
    imports = next(cell.source for cell in LESSONS[exercise[0]] if cell.cell_type == "code")
    assert cell("exercise", exercise).endswith(call)
    names = {}
    exec("\n".join([imports, cell("exercise", exercise), code]), names)
    outcome = eval(call, names)
    assert outcome and str(outcome).encode("cp1252"), outcome


@pytest.mark.parametrize(("exercise", "answer"), ALSO_RIGHT)
def test_other_right_answers_pass(exercise, answer):
    assert check(exercise, answer)


@pytest.mark.parametrize(("exercise", "answer", "hint"), WRONG)
def test_a_plausible_wrong_answer_gets_its_hint(exercise, answer, hint):
    outcome = check(exercise, answer)
    assert not outcome
    assert hint in str(outcome)


@pytest.mark.parametrize("exercise", EXERCISES)
@pytest.mark.filterwarnings("error")
def test_blank_and_malformed_answers_never_raise(exercise):
    for blank in (None, ...):
        assert not check(exercise, blank)
        assert "not answered yet" in str(check(exercise, blank))
    values = ["0.5", True, 1j, np.nan, np.inf, 10**400, {}, [], [[1], [2, 3]], [..., ...], object()]
    values += [np.zeros((0, 4)), np.zeros((2, 4)), np.ones((2, 2, 2))]
    returning = [lambda *_, value=value: value for value in [*values, None]]
    for answer in [*values, *returning, lambda: 0, lambda *_: 1 / 0]:
        outcome = check(exercise, answer)
        assert not outcome
        assert "Not yet" in str(outcome)


def test_a_students_text_is_shown_only_as_plain_text():
    def link(w):
        raise ValueError("<b>$x$</b>")

    shown, _ = DisplayFormatter().format(check("5.2", link))
    assert shown == {"text/plain": "Not yet. Your function raised ValueError: <b>$x$</b>"}


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match=r"'9\.9'.*'1\.1'"):
        check("9.9", 1)


@pytest.mark.parametrize("module", [exercises, feedback, marking, mysteries])
def test_every_hint_prints_on_windows(module):
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    assert str([node.value for node in nodes if isinstance(node, ast.Constant)]).encode("cp1252")


def test_a_teacher_adds_an_exercise_and_can_run_that_cell_again(monkeypatch):
    monkeypatch.setattr(feedback, "_ADDED", {})
    add_exercise("A", 0)
    assert check("A", 0) and not check("A", 0.01)
    add_exercise("A", (1, 2), hints={(2, 1): "Swap them."})
    assert check("A", [1.005, 2]) and "Swap them." in str(check("A", (2, 1)))
    assert "should be 2 numbers" in str(check("A", 1)) and "not answered" in str(check("A", ...))
    add_exercise("B", lambda answer: answer == "ball", hints={"slab": "That is a 1-junta."})
    assert check("B", "ball") and not check("B", [1, 2])
    assert "1-junta" in str(check("B", "slab"))
    with pytest.raises(ValueError, match="has an exercise 3.1"):
        add_exercise("3.1", 1)
    with pytest.raises(TypeError, match="a number, a tuple"):
        add_exercise("C", "ball")
