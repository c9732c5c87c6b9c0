"""What a direction is said to do, on links whose shape is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explorer
from explorer.core.notation import Notation
from explorer.models.explain.effects import Course, interactions
from explorer.models.explain.links import AnswerLink
from explorer.models.explain.targets.amounts import Amounts
from explorer.models.explain.targets.labels import Labels

POINTS = np.random.default_rng(0).normal(size=(3000, 2))
HIGHER, LOWER = "towards higher answers", "towards lower answers"


def said(scores, target, points=POINTS, model=None):
    """The sentence on the first coordinate with # for each number, and those numbers."""
    link = AnswerLink(scores, target)
    values = AnswerLink(model or scores, target)(points)
    misses = target.observed(values) - link.expected(points, target)
    interacts = bool(interactions(link, points, values, target))
    course = Course(link, points, 0, target)
    sentence = course.sentence(points[:, 0], misses, interacts, Notation(1), [1, 0])
    number = r"-?\d+(?:\.\d+)?"
    return re.sub(number, "#", sentence), [float(text) for text in re.findall(number, sentence)]


def of_amounts(function, points=POINTS):
    return said(lambda u: function(*u.T)[:, None], Amounts(0, 1), points)


def of_steps(edges, labels):
    """The label changes at each edge."""
    classes, places = np.unique(list(labels), return_inverse=True)
    scores = 9 * np.eye(len(classes), dtype=np.float32)[places]
    return said(lambda u: scores[np.searchsorted(edges, u[:, 0])], Labels(classes))


@pytest.mark.parametrize("low", np.linspace(-1.8, 1.3, 8))
def test_a_band_is_found_wherever_it_lies(low):
    words, (turn,) = of_steps([low, low + 0.4], "ABA")
    assert words == "Higher values push towards B up to about #, then towards A."
    assert low < turn < low + 0.4


def test_each_turn_is_named_in_order():
    words, turns = of_steps([-1, 0, 1], "ABAB")
    assert words == (
        "Higher values push towards B up to about #, towards A up to about #, then towards B."
    )
    assert turns == pytest.approx([-0.5, 0.5], abs=0.1)


def test_a_class_is_left_behind_only_if_it_does_not_come_back():
    assert of_steps([-1, 1], "ABC")[0] == "Higher values push towards C, and away from A."
    assert of_steps([-1, 0, 1], "ABAC")[0] == "Higher values push towards C."


@pytest.mark.parametrize(
    "points", [POINTS + 2, np.exp(1.5 * POINTS), stats.norm.cdf(POINTS) * 5], ids=range(3)
)
def test_a_valley_is_found_whatever_the_tails(points):
    words, turns = of_amounts(lambda a, b: abs(a - 2), points)
    assert words == f"Higher values push {LOWER} up to about #, then {HIGHER}."
    assert turns == pytest.approx([2], abs=0.1)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda a, b: a + b, f"Higher values push {HIGHER}."),
        (lambda a, b: -np.exp(a), f"Higher values push {LOWER}."),
        (lambda a, b: a * np.sign(b + 1), f"Higher values mostly push {HIGHER}."),
        (lambda a, b: a * b, "Which way it pushes depends on the other directions."),
        (lambda a, b: np.sin(8 * a), "It pushes both ways, depending on its value."),
        (lambda a, b: b, ""),
    ],
)
def test_other_shapes(function, words):
    assert of_amounts(function)[0] == words


def test_a_score_that_never_changes_the_class_is_no_effect():
    words, _ = said(lambda u: np.c_[u[:, 0], 9 + 0 * u[:, 0]], Labels(np.array(["A", "B"])))
    assert words == ""


def test_every_pair_that_interacts_is_kept():
    points = np.random.default_rng(0).normal(size=(500, 4))
    link = AnswerLink(lambda u: (u.sum(axis=1) ** 2)[:, None], Amounts(0, 1))
    assert len(interactions(link, points, link(points), link.target)) == 6


@pytest.mark.parametrize(
    ("link", "model"),
    [
        (lambda a, b: a, lambda a, b: np.where(a < 2, a, -2)),
        (lambda a, b: a * (a < 2), lambda a, b: a),
        (lambda a, b: a + b, lambda a, b: b),
        (lambda a, b: a * b, lambda a, b: a**3 - b**3),
    ],
    ids=["missed turn", "false turn", "no effect", "false interaction"],
)
def test_what_the_link_shows_and_the_model_does_not_is_left_unsaid(link, model):
    scores = [lambda u, f=f: f(*u.T)[:, None] for f in (link, model)]
    assert said(scores[0], Amounts(0, 1))[0]
    assert not said(scores[0], Amounts(0, 1), model=scores[1])[0]


def test_a_row_is_compared_with_one_that_has_the_usual_levels():
    X = pd.DataFrame({"a": POINTS[:1000, 0], "m": POINTS[:1000, 1]})
    X = X.assign(m=X.m.where(X.m > 0.8), plan=np.where(np.arange(1000) % 5, "pro", "basic"))

    def model(rows):
        return rows.a + 10 * rows.m.isna() + 5 * (rows.plan == "pro")

    found = explorer.explain(model, X, k=1, queries=1000)
    usual = found.why({"a": X.a.median(), "m": np.nan, "plan": "pro"})
    assert usual.typical == pytest.approx(usual.coordinates, abs=0.15)
    rare = found.why({"a": 0, "m": 1, "plan": "basic"})
    assert rare.typical + sum(term.adds for term in rare.terms[0]) == pytest.approx(
        rare.coordinates
    )
    assert "[m is missing] = 0 takes off" in rare.lines[0]
    assert float(rare.lines[0].split()[-1][:-1]) == pytest.approx(15 + X.a.median(), abs=0.15)


@pytest.mark.parametrize("seed", range(2))
def test_a_polynomial_that_strays_between_the_rows_does_not_decide_the_influence(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(1500, 4)), columns=list("abcd"))
    X["a"] = (rng.random(1500) < 0.1) * 1
    found = explorer.explain(lambda r: 100 * r.a + r.b * r.c, X, k=1, queries=3000, rng=seed)
    assert found.loadings.influence[0] > 0.95  # 1,800 of 1,802
