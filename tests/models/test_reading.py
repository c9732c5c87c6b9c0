"""What is declared comes before what is observed, and each guess names its override."""

from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.mixture import GaussianMixture
from sklearn.tree import DecisionTreeRegressor

import explorer
from explorer.inputs import tables
from explorer.models.answers import output_kind

ROWS = np.random.default_rng(0).normal(size=(400, 3))
X = pd.DataFrame(ROWS, columns=list("abc"))


def explain(model, rows, **options):
    return explorer.explain(model, rows, **{"k": 1, "queries": 300} | options)


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (DecisionTreeRegressor(), "value"),
        (DecisionTreeRegressor().predict, "value"),
        (SimpleNamespace(_estimator_type="regressor", classes_=np.empty(0)), "value"),
        (SimpleNamespace(classes_=np.arange(3)), "label"),
        (KMeans(), "label"),
        (GaussianMixture(), "label"),
        (IsolationForest(), "label"),
    ],
)
def test_tags_outrank_values_and_the_option_outranks_tags(model, kind):
    for answers in (np.arange(300) % 2, np.arange(300.0)):
        assert output_kind(model, answers, None, None) == (kind, "")
        assert output_kind(model, answers, "probability", None) == ("probability", "")


def test_both_doors_read_rounded_amounts_alike():
    def model(rows):
        return np.round(30 * rows[:, 0])

    found = explain(model, ROWS)
    assert found.target.measure == "R²" and "output='label'" in str(found)
    result = explorer.estimate(explorer.from_model(model, ROWS), k=1, queries=2000)
    assert abs(result.loadings.weights[0, 0]) > 0.95


def test_the_switch_to_asinh_is_stated_and_can_be_refused():
    def model(rows):
        return np.exp(3 * rows.a)

    assert "heavy_tails=False" in str(explain(model, X))
    plain = explain(model, X, heavy_tails=False)
    assert plain.target.measure == "R²" and "guessed" not in plain.notes


def test_a_guessed_column_is_stated_and_can_be_declared():
    rows = X.assign(b=X.b.mask(X.c > 1, -999.0))
    assert "columns={'b': 'number'}" in str(explain(lambda r: r.a + r.b, rows))
    declared = explain(lambda r: r.b / 1000 + r.a, rows, columns={"b": "number"})
    assert declared.formulas == ["a + 0.001 b"] and "guessed" not in declared.notes


def test_windows_of_a_series_are_no_images():
    windows = np.random.default_rng(0).normal(size=(400, 8, 3)) * [1000, 1, 0.01]
    found = explain(lambda w: w[:, -1, 1] + 100 * w[:, -1, 2], windows)
    assert found.formulas in (["x[7, 1] + 100 x[7, 2]"], ["x[7, 2] + 0.01 x[7, 1]"])


def test_dates_that_could_be_read_two_ways_are_named():
    days = pd.Timestamp(2022, 1, 1) + pd.to_timedelta(np.arange(400) % 100, "D")
    rows = X.assign(signed=days.strftime("%d/%m/%Y"))
    found = explain(lambda r: r.a + r.signed.str[:2].astype(int), rows)
    assert "'signed'" in found.notes["guessed"] and "convert" in found.notes["guessed"]


def test_a_level_matches_in_any_dtype():
    months = pd.date_range("2020", periods=3, freq="MS")[np.arange(400) % 3]
    rows = X.assign(month=pd.Categorical(months))
    found = explain(lambda r: r.a + 3 * (pd.DatetimeIndex(r.month).month == 2), rows)
    truth = X.a + 3 * (months.month == 2)
    assert found.predict(X.assign(month=months)) == pytest.approx(truth, abs=1e-3)


AWKWARD = {
    "list": pa.array([[row, 1] for row in range(400)]),
    "date with gaps": pa.array(
        [date(2020, 1, 1) + timedelta(i) if i % 9 else None for i in range(400)]
    ),
    "string view": pa.array(["p", "q"] * 200, pa.string_view()),
    "large integers": pa.array([2**60 + row for row in range(400)]),
}


@pytest.mark.parametrize("column", AWKWARD)
@pytest.mark.parametrize("kind", [pa.table, pa.record_batch])
def test_the_model_gets_exactly_the_values_of_an_awkward_column(column, kind):
    table = kind({"a": ROWS[:, 0], "other": AWKWARD[column]})
    cells = {str(cell) for cell in AWKWARD[column].to_pylist()}

    def model(rows):
        assert type(rows) is type(table) and rows.schema == table.schema
        assert {str(cell) for cell in rows["other"].to_pylist()} <= cells
        return 2 * rows["a"].to_numpy()

    found = explain(model, table, queries=100)
    assert found.formulas == ["a"] and (column != "list" or "no formula: 'other'" in str(found))


def test_an_arrow_date_with_a_gap_counts_in_days_in_pandas():
    rows = pa.table({"day": AWKWARD["date with gaps"]}).to_pandas(types_mapper=pd.ArrowDtype)
    found = explain(lambda r: (r.day - date(2020, 1, 1)).dt.days.fillna(-50).to_numpy(float), rows)
    assert found.fidelity > 0.999 and found.formulas[0].startswith("days(day)")


@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "b", 1, "1"]), max_size=8))
def test_names_become_distinct_and_the_first_of_each_is_kept(names):
    made = tables.distinct(names)
    assert len(set(made)) == len(names) and set(map(str, names)) <= set(made)


@pytest.mark.parametrize(
    ("law", "possible"),
    [
        (stats.rv_discrete(values=([1, 2.5], [0.5, 0.5])), lambda a: np.isin(a, [1, 2.5])),
        (stats.truncate(stats.Normal(), 0.5, 9), lambda a: (a > 0.5) & (a % 1 > 0)),
    ],
)
def test_a_simulator_gets_exactly_its_distributions_values(law, possible):
    found = explain(lambda a, b: a + b, {"a": law, "b": (0, 1)}, queries=60)
    assert possible(found.runs.inputs["a"]).all() and found.fidelity > 0.999


@pytest.mark.slow
def test_a_linear_model_of_many_classes_is_said_to_need_more_directions():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(3000, 40)), rng.normal(size=(40, 30))
    found = explain(lambda r: (r @ weights).argmax(1), rows, k=2, queries=15_000, output="label")
    assert found.linear > 0.9 and "need more than 16 directions" in str(found)
    assert "The linear model does better" in str(found)
