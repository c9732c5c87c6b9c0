"""`from_model` and `from_simulator` on awkward models, and what they admit about the Gaussian."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import explorer

ROWS = np.random.default_rng(0).normal(size=(600, 3))
TABLE = pd.DataFrame(ROWS, columns=["mean width", "b", "c"])
QUICK = {"k": 1, "queries": 2000}


def follows(f, model, X):
    return np.array_equal(f(f.to_gaussian(X)) > 0, model.predict(X))


def test_columns_that_a_pipeline_drops_may_be_text_or_absent():
    keep = make_column_transformer(("passthrough", ["b", "c"]))
    whole = TABLE.assign(id="r")
    model = make_pipeline(keep, LogisticRegression()).fit(whole, whole.b > 0)
    for X in (whole, whole[["c", "b"]]):
        assert follows(explorer.from_model(model, X), model, whole)


def test_names_that_lightgbm_respells_are_found():
    model = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(TABLE, ROWS[:, 0] > 0)
    f = explorer.from_model(model, TABLE[["c", "b", "mean width"]])
    assert f.features == list(TABLE) and follows(f, model, TABLE)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table, sparse.csr_array])
def test_any_table_goes_in_and_is_predicted(convert):
    X = convert(TABLE)
    model = LogisticRegression().fit(X, ROWS[:, 0] > 0)
    result = explorer.estimate(explorer.from_model(model, X), **QUICK)
    assert np.mean(result.predict(X) == model.predict(X)) > 0.97


def test_multiindex_columns_reach_the_model():
    X = TABLE.set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]), axis=1)
    result = explorer.estimate(explorer.from_model(lambda rows: rows["a", 2] > 0, X), **QUICK)
    assert result.loadings.to_pandas()["weight 1"].idxmax() == "a.2"


def test_scores_that_are_not_one_per_class_are_refused():
    several = OneVsRestClassifier(LogisticRegression()).fit(ROWS, 1 * (ROWS > 0))
    with pytest.raises(ValueError, match="several outputs"):
        explorer.from_model(several, ROWS, positive=2)
    pairs = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo"))
    for classes in (ROWS.argmax(axis=1), (ROWS[:, :2] > 0) @ [2, 1]):
        with pytest.raises(ValueError, match="a score per class"):
            explorer.from_model(pairs.fit(ROWS, classes), ROWS, positive=2, negative=1)


def test_a_discrete_input_can_index():
    stiffness = np.array([1.0, 5.0, 2.0])
    f = explorer.from_simulator(lambda kind: stiffness[kind], {"kind": stats.randint(0, 3)})
    assert f([[-2], [0], [2]]).tolist() == [1, 5, 2]


@pytest.mark.parametrize("call", [explorer.from_simulator, explorer.explain])
@pytest.mark.parametrize(
    ("law", "message"),
    [
        (stats.loguniform(0, 10), "invalid parameters"),
        ((2, 2), "never varies"),
        (stats.gamma, "is a family"),
        (stats.multivariate_normal([0, 0]), "joint distribution"),
        (stats.norm([0, 1]), "array of parameters"),
    ],
)
def test_a_bad_law_is_refused_by_name(call, law, message):
    with pytest.raises((TypeError, ValueError), match=f"'load'.*{message}"):
        call(lambda load: load, {"load": law})


def test_a_masked_answer_is_refused_with_its_row():
    with pytest.raises(ValueError, match=r"masked value .* such as: a = 0\.[012]"):
        explorer.from_simulator(lambda a: np.ma.log(a - 0.3), {"a": (0, 1)})


def test_the_summary_and_the_verdict_say_where_the_gaussian_is_wrong():
    X = pd.DataFrame({"debt": np.exp(2 * ROWS[:, 0]), "owner": ROWS[:, 1] > 0})
    f = explorer.from_model(lambda rows: rows["debt"] > 10 - 5 * rows["owner"], X)
    verdict = explorer.tolerant_test(f, **QUICK)
    for text in (str(verdict), str(verdict.estimate)):
        assert f"and {np.mean(X.debt > 10 - 5 * X.owner):.0%} of yours" in text
        assert "'owner' as continuous" in text and "'debt' values beyond yours" in text
        assert "explorer.explain" in text
    gaussian = explorer.from_model(lambda rows: rows["b"] > 0, TABLE)
    assert explorer.estimate(gaussian, **QUICK).caveats == []


def test_a_direction_that_changes_only_the_size_of_an_amount_counts():
    f = explorer.from_simulator(lambda a, b: a * np.exp(b), {"a": (-1, 1), "b": (-2, 2)})
    assert explorer.count_directions(f, queries=20_000).enough == 2


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_column_that_is_not_numbers_is_refused_only_if_the_model_reads_it(convert):
    X = convert(TABLE.assign(id=[f"r{row}" for row in range(600)], town=["Ayr", "Ely"] * 300))
    f = explorer.from_model(lambda rows: np.asarray(rows["b"]) > 0, X)
    assert f.features == list(TABLE) and np.array_equal(f(f.to_gaussian(X)) > 0, TABLE["b"] > 0)
    with pytest.raises(ValueError, match="'town' holds text"):
        explorer.from_model(lambda rows: np.asarray(rows["town"]) == "Ayr", X)


@pytest.mark.torch
@pytest.mark.parametrize("probabilities", [False, True])
def test_a_module_brings_its_gradient(probabilities):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    layers = [torch.nn.Flatten(), torch.nn.Linear(12, 2), torch.nn.Tanh(), torch.nn.Dropout()]
    last = [torch.nn.Linear(2, 1), torch.nn.Sigmoid() if probabilities else torch.nn.Identity()]
    module = torch.nn.Sequential(*layers, *last).double()
    X = np.random.default_rng(0).normal(0, np.arange(1, 13) / 6, (300, 12)).reshape(-1, 3, 4)
    f = explorer.from_model(module, X, output="probability" if probabilities else "value")
    points, step = np.random.default_rng(1).standard_normal((2, 5, 12))
    rises = (f(points + 1e-5 * step) - f(points - 1e-5 * step)) / 2e-5
    assert np.vecdot(f.gradient(points), step) == pytest.approx(rises, rel=1e-4)
    result = explorer.estimate(f, k=2, queries=1500)
    assert result.options.has_gradient and result.variance.explained > 0.98 and module.training


@pytest.mark.parametrize(
    "options", [{}, {"s": 1}, {"among": "halfspace"}, {"surface_area": 0.5}, {"polish": False}]
)
def test_a_witness_pickles_and_keeps_nan(options):
    witness = explorer.estimate(lambda X: X[:, 0] > 0, n=2, **QUICK, **options).witness
    values = pickle.loads(pickle.dumps(witness))([[2, 0], [-2, 0], [np.nan, 0]])
    assert np.array_equal(np.sign(values), [1, -1, np.nan], equal_nan=True)


def test_the_loadings_show_what_the_model_reads_and_not_what_goes_with_it():
    X = pd.DataFrame(ROWS[:, :1] + np.random.default_rng(1).normal(0, 0.1, (600, 12)))
    X = X.add_prefix("twin ").assign(texture=ROWS[:, 1])
    f = explorer.from_model(lambda rows: rows["twin 7"] + rows["texture"] / 3 > 0, X)
    figure = explorer.estimate(f, **QUICK).loadings.figure()
    assert figure.layout.yaxis.ticktext == ("twin 7", "texture")
    assert "11 to which no answer was traced" in figure.layout.title.subtitle.text


def test_a_tiny_difference_between_columns_is_a_direction_if_the_model_reads_it():
    a, b, c = np.random.default_rng(0).normal(size=(3, 1000))
    rows = np.c_[1e7 * a, 1e7 * a + b, c]
    assert explorer.from_model(lambda r: r[:, 0] > 0, rows).n == 2
    f = explorer.from_model(lambda r: r[:, 1] - r[:, 0] > 0.5, rows)
    assert f.n == 3 and explorer.estimate(f, k=1, queries=3000).agreement > 0.97
