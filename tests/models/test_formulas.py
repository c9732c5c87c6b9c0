"""Formulas, effects, reasons, proxies and influence, on models whose answer is known."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sparse_models import SparseModel, correlated_rows, supports

import explorer
from explorer.learning.junta import Junta
from explorer.models.explain.fitters import linear_fit
from explorer.models.explain.links import AnswerLink, Sample
from explorer.models.explain.sparsity import _backward_eliminated
from explorer.models.explain.targets import Labels

ROWS = np.random.default_rng(0).normal(size=(1500, 5))


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(200, 50, (1500, 2)), columns=["day", "evening"])
    X["plan"] = pd.Categorical(rng.choice(["home", "roaming", "work"], 1500))
    X["income"] = np.where(rng.random(1500) < 0.2, np.nan, rng.normal(40, 9, 1500))
    X["charge"] = X["day"] / 5 + rng.normal(0, 3, 1500)  # the model never reads it
    return X.set_axis(X.index[::-1] + 7)


def churn(rows):
    """Its formulas are unique: neither direction can take over a term of the other."""
    bill = rows["day"] + rows["evening"] / 2 + 100 * (rows["plan"] == "roaming")
    leaves = (bill + 80 * rows["income"].isna() > 380) | (rows["income"] < 32)
    return np.where(leaves, "leaves", "stays")


@pytest.fixture(scope="module")
def found(customers):
    return explorer.explain(churn, customers, k=2, queries=8000)


def evaluated(formula, X):
    """A formula's text, computed without the package."""
    text = re.sub(r"(\d) ([\[a-z])", r"\1 * \2", formula)
    text = re.sub(r"(\w+) \(([-\d.]+) \* if missing\)", r"\1.fillna(\2)", text)
    text = re.sub(r"\[(\w+) = (\w+)\]", r"(1.0 * (\1 == '\2'))", text)
    return eval(re.sub(r"\[(\w+) is missing\]", r"(1.0 * \1.isna())", text), dict(X))


def test_formulas_are_short_exact_and_shown_first(found, customers):
    computed = np.transpose([evaluated(formula, customers) for formula in found.formulas])
    assert found.transform(customers) == pytest.approx(computed, rel=1e-6, abs=1e-6)
    assert found.fidelity > 0.97 and np.count_nonzero(found.loadings.terms.coefficients) == 5
    together = " ".join(found.formulas)
    assert "[plan = roaming]" in together and "[income is missing]" in together
    assert found.formulas[0] in str(found).splitlines()[1]


def test_a_linear_model_gets_its_own_formula(customers):
    def model(rows):
        return rows["day"] + 0.46 * rows["evening"] - 30 * (rows["plan"] == "work")

    found = explorer.explain(model, customers, queries=1000)
    assert found.formulas == ["day + 0.46 evening - 30 [plan = work]"]
    assert "Higher values push towards higher answers" in str(found)
    assert "stable" not in str(found) and "The linear model does as well" in str(found)


def test_the_term_to_drop_is_the_one_that_others_make_up_for_and_not_the_smallest():
    points = np.c_[ROWS[:, :2], ROWS[:, 0] + 0.1 * ROWS[:, 2]]
    linear = Junta(
        np.array([[1], [0.3], [0.6]]), AnswerLink(np.array, SimpleNamespace(response=np.array))
    )
    least_squares = np.linalg.lstsq(points[:, :2], points @ linear.directions)[0]
    shortened = _backward_eliminated(linear, points, kept=2).directions
    np.testing.assert_allclose(shortened, [*least_squares, [0]], atol=0.005)


def test_names_that_look_like_arithmetic_are_quoted():
    X = pd.DataFrame(ROWS[:, :4], columns=[7, "in - out", "a+b", "net-pay"])
    found = explorer.explain(lambda rows: rows.to_numpy() @ [1, 0.8, 0.6, 0.4], X, queries=1000)
    assert found.formulas == ["`7` + 0.8 `in - out` + 0.6 `a+b` + 0.4 net-pay"]


def test_each_direction_says_which_way_it_pushes(found):
    bill = next(j for j, formula in enumerate(found.formulas) if formula.startswith("day"))
    assert found.effects[bill].sentence == "Higher values push towards leaves."


def test_a_product_is_an_interaction_and_a_sum_is_not():
    found = explorer.explain(lambda r: r[:, 0] * r[:, 1] + r[:, 2] ** 2, ROWS, k=3, queries=2000)
    assert sorted(found.formulas) == ["x0", "x1", "x2"]
    (pair,) = found.interactions
    assert {found.formulas[pair.first], found.formulas[pair.second]} == {"x0", "x1"}
    assert pair.share == pytest.approx(1 / 3, abs=0.12)  # the variances are 1 and 2
    assert np.sum(found.spectrum.eigenvalues > found.spectrum.noise_floor) == 3


def test_why_adds_up_to_the_coordinates_and_knows_the_models_answer(found, customers):
    row = customers.iloc[found.held_out.position[0]]
    reason = found.why(row)
    assert reason.coordinates == pytest.approx(found.transform(row.to_frame().T)[0])
    added = [sum(part.adds for part in terms) for terms in reason.terms]
    assert reason.typical + added == pytest.approx(reason.coordinates)
    assert reason.answer == churn(customers)[found.held_out.position[0]]
    assert reason.agrees == (reason.predicted == reason.answer)
    new = found.why({**row, "day": 450.0})
    assert (new.predicted, new.agrees) == ("leaves", None) and "not known" in str(new)
    far = found.why({**row, "day": 450.0, "evening": 200.0, "plan": "home", "income": 40.0})
    (bill,) = [line for line in far.lines if "(day + " in line]
    assert bill.endswith("At the typical value, the explanation would give 'stays'.")


def test_held_out_rows_are_given_by_position(found, customers):
    positions, theirs, ours = found.held_out
    assert np.array_equal(theirs, churn(customers.iloc[positions]))
    assert np.array_equal(ours, found.predict(customers.iloc[positions]))
    assert np.mean(theirs == ours) == found.fidelity


def test_a_proxy_is_named_and_has_no_weight(found, customers):
    truth = [np.corrcoef(one, customers["charge"])[0, 1] for one in found.transform(customers).T]
    assert found.loadings.correlations[4] == pytest.approx(truth, abs=0.05)
    assert not found.loadings.weights[4].any() and re.search("proxies .*charge", str(found))


def test_the_dense_basis_is_uncorrelated():
    X = ROWS @ np.tri(5)
    found = explorer.explain(lambda r: r[:, 0] * r[:, 1], X, k=2, queries=1000, basis="dense")
    assert np.cov(found.transform(X).T) == pytest.approx(np.eye(2), abs=0.1)


def test_a_dense_model_is_said_to_be():
    X = np.random.default_rng(0).normal(size=(1000, 30))
    found = explorer.explain(lambda rows: rows @ np.linspace(1, 2, 30), X, k=1, queries=1000)
    assert found.formulas[0].endswith("(25 smaller terms)") and "dense: 30 terms" in str(found)


def test_a_direction_that_is_one_of_many_is_marked():
    """Any two of the five directions explain a ball equally well."""
    found = explorer.explain(lambda rows: (rows**2).sum(axis=1), ROWS, k=2, queries=2000)
    assert not found.loadings.stable.all() and "not stable" in str(found)


def test_probabilities_are_explained_and_stay_in_range():
    chances = expit(2 * ROWS[:, 0] - ROWS[:, 1])
    labels = np.where(np.random.default_rng(1).random(1500) < chances, "ill", "fit")
    model = LogisticRegression().fit(ROWS, labels)
    found = explorer.explain(model, ROWS, queries=2000, output="probability", positive="ill")
    assert found.k == 1 and "towards ill" in str(found)
    assert found.predict(ROWS) == pytest.approx(model.predict_proba(ROWS)[:, 1], abs=0.02)
    far = found.predict(1e3 * ROWS)
    assert far.min() >= 0 and far.max() <= 1


@pytest.mark.parametrize("queries", [100, 3000])
def test_influence_is_the_total_sobol_index_of_a_sum(queries):
    weights = np.array([1, 1, 1, 1, 2, 2, 3, 3, 4, 5])
    inputs = {f"x{i}": (0, 1) for i in range(10)}
    found = explorer.explain(lambda **x: weights @ [*x.values()], inputs, queries=queries)
    assert found.loadings.influence == pytest.approx(weights**2 / (weights @ weights), abs=0.02)


def test_influence_is_the_total_sobol_index_of_ishigamis_function():
    def ishigami(a, b, c):
        return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2

    both = 0.1**2 * np.pi**8 * (1 / 18 - 1 / 50)
    totals = np.array([(1 + 0.1 * np.pi**4 / 5) ** 2 / 2 + both, 7**2 / 8, both])
    inputs = dict.fromkeys("abc", stats.uniform(-np.pi, 2 * np.pi))
    found = explorer.explain(ishigami, inputs, k=1, queries=3000)
    assert found.loadings.influence == pytest.approx(totals / totals.sum(), abs=0.05)


@pytest.mark.slow
def test_more_directions_do_no_worse_and_spare_ones_are_zero():
    def model(rows):
        return np.sin(rows[:, 0] + rows[:, 1]) + abs(rows[:, 2])

    two, five = (explorer.explain(model, ROWS, k=k, queries=2000) for k in (2, 5))
    assert five.fidelity >= two.interval[0] > 0.98
    assert five.transform(ROWS).shape == (1500, 5) and "0" in five.formulas


@pytest.mark.slow
@pytest.mark.parametrize("labels", [True, False])
def test_a_generated_model_gets_its_exact_terms(labels):
    rng = np.random.default_rng(1)
    X = correlated_rows(3000, rng)
    model = SparseModel.draw(X, labels, rng)
    found = explorer.explain(model, X, k=model.directions.shape[1])
    assert supports(found.loadings.weights) == supports(model.directions)


def test_each_of_several_amounts_keeps_only_its_own_terms():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.uniform(0, 24, 600), "shop": rng.integers(0, 30, 600)})
    found = explorer.explain(
        lambda rows: {"late": rows.hour, "rent": np.sin(rows.shop**2)}, X, k=2, queries=5000
    )
    assert sorted(found.formulas) == ["hour", "lookup(shop)"]


def test_a_polynomial_whose_solver_fails_keeps_its_starting_directions(monkeypatch):
    def failing(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    monkeypatch.setattr("scipy.optimize.least_squares", failing)
    assert explorer.explain(lambda r: r[:, 0] ** 2, ROWS, k=1, queries=2000).fidelity > 0.999


@pytest.mark.parametrize(("classes", "rank"), [(3, 1), (6, 1), (6, 2), (3, 2)])
def test_a_linear_fit_has_no_more_directions_than_its_points(classes, rank):
    """More would repeat one another, and could not be brought to an echelon form."""
    angles = np.linspace(0, np.pi, classes)
    scores = ROWS[:, :rank] @ np.array([np.cos(angles), np.sin(angles)])[:rank]
    labels = (scores - np.cos(angles) ** 2 / 2).argmax(axis=1)
    points = np.c_[ROWS[:, :rank], -ROWS[:, :rank]].astype(np.float32)
    junta = linear_fit(Labels(np.arange(classes)), Sample(points, labels, np.arange(len(ROWS))))
    assert junta.k == rank
    assert (junta(points) == labels).mean() > 0.98
