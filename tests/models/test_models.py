import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import explorer

CANCER = load_breast_cancer(as_frame=True)
DIAGNOSES = CANCER.target_names[CANCER.target]
FLOWERS, SPECIES = load_iris(return_X_y=True)
TABLE = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (300, 3)), columns=["a", "b", "c"])
QUICK = {"k": 1, "queries": 30_000}


def test_logistic_regression_is_one_direction_along_its_coefficients():
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(CANCER.data, DIAGNOSES)
    f = explorer.from_model(model, CANCER.data)
    result = explorer.estimate(f, k=1)
    raw = model[1].coef_[0] / model[0].scale_
    whitened = (f.to_rows(np.eye(f.n)) - f.to_rows(np.zeros((1, f.n)))) @ raw
    assert result.correlation >= 0.98
    assert result.subspace[:, 0] @ whitened / np.linalg.norm(whitened) >= 0.99
    assert np.corrcoef(result.loadings.weights[:, 0], model[1].coef_[0])[0, 1] > 0.99
    agreement = (result.predict(CANCER.data) == model.predict(CANCER.data)).mean()
    assert result.agreement == agreement > 0.99
    assert "agrees with the model" in str(result)


@pytest.mark.slow
def test_a_forest_is_nearly_one_direction():
    model = RandomForestClassifier(50, random_state=0).fit(CANCER.data, DIAGNOSES)
    assert explorer.estimate(explorer.from_model(model, CANCER.data), k=1).correlation >= 0.90


@pytest.mark.slow
def test_the_digits_network_needs_a_few():
    X, digits = load_digits(return_X_y=True)
    model = MLPClassifier((64,), random_state=0).fit(X, digits % 2)
    f = explorer.from_model(model, X, image_shape=(8, 8))
    assert explorer.estimate(f, k=1).correlation >= 0.68
    result = explorer.estimate(f, k=3)
    assert result.correlation >= 0.82
    image = result.loadings.image().data[0].z
    assert np.array_equal(image, result.loadings.correlations[:, 0].reshape(8, 8))


@given(st.integers(5, 40), st.integers(1, 12), st.integers(0, 99))
def test_whitening_matches_any_table(rows, columns, seed):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=(rows, columns)) @ (np.eye(columns) + 0.2)
    X = np.c_[base, base[:, 0], np.full(rows, 0.1)] * 10.0 ** rng.integers(-9, 9, columns + 2)
    f = explorer.from_model(lambda table: table[:, 0] > 0, X)
    coordinates = f.to_gaussian(X)
    assert f.n == min(rows - 1, columns)
    assert np.allclose(np.cov(coordinates.T), np.eye(f.n), atol=1e-6)
    assert np.allclose(f.to_rows(coordinates) / abs(X).max(axis=0), X / abs(X).max(axis=0))


def test_a_callable_gets_named_columns_and_predict_finds_them_in_any_order():
    f = explorer.from_model(lambda rows: np.where(rows["b"] > 6, "yes", "no"), TABLE)
    result = explorer.estimate(f, **QUICK)
    expected = np.where(TABLE["b"] > 6, "yes", "no")
    assert (result.predict(TABLE[["c", "b", "a"]]) == expected).mean() > 0.98
    assert result.loadings.to_pandas()["weight 1"].to_dict() == pytest.approx(
        {"a": 0, "b": 1, "c": 0}, abs=0.02
    )


def test_single_precision_tables_stay_so():
    f = explorer.from_model(
        lambda rows: [rows.dtype == np.float32] * len(rows), FLOWERS.astype("f")
    )
    assert f(np.zeros((2, 4))).tolist() == [1, 1]


@pytest.mark.parametrize("model", [LogisticRegression(max_iter=1000), LinearSVC()])
def test_one_class_against_another_or_the_rest(model):
    model.fit(FLOWERS, SPECIES)
    pair = explorer.estimate(explorer.from_model(model, FLOWERS, positive=2, negative=1), **QUICK)
    assert pair.correlation > 0.98
    assert set(pair.predict(FLOWERS)) == {1, 2}
    rest = explorer.estimate(explorer.from_model(model, FLOWERS, positive=0), **QUICK)
    assert np.array_equal(rest.predict(FLOWERS) == 0, SPECIES == 0)


def test_probabilities_and_amounts_follow_their_maps():
    model = LogisticRegression().fit(TABLE, TABLE["a"] + np.resize([-2, 2], 300) > 5)
    f = explorer.from_model(model, TABLE, output="probability")
    assert np.allclose(f(f.to_gaussian(TABLE)), 2 * model.predict_proba(TABLE)[:, 1] - 1)

    y = 3 * TABLE["a"] - TABLE["c"]
    f = explorer.from_model(LinearRegression().fit(TABLE, y), TABLE)
    assert np.allclose(f(f.to_gaussian(TABLE)), y)
    result = explorer.estimate(f, **QUICK)
    share = 1 - np.mean((result.predict(TABLE) - y) ** 2) / y.var(ddof=0)
    assert result.agreement == pytest.approx(share) and min(share, result.variance.explained) > 0.99
    assert "of the model's variance" in str(result) and result.caveats == []


def test_a_threshold_makes_labels_of_amounts():
    f = explorer.from_model(LinearRegression().fit(TABLE, TABLE["a"]), TABLE, threshold=6)
    result = explorer.estimate(f, among="halfspace", **QUICK)
    assert np.array_equal(f(f.to_gaussian(TABLE)) == 1, TABLE["a"] > 6) and not result.amounts
    assert np.mean(result.predict(TABLE) == (TABLE["a"] > 6)) == result.agreement > 0.98


def test_a_regressor_that_gives_only_zeros_and_ones_is_predicted_in_those():
    f = explorer.from_model(lambda rows: 1.0 * (rows["a"] > 5), TABLE, output="value")
    assert np.mean(explorer.estimate(f, **QUICK).predict(TABLE) == (TABLE["a"] > 5)) > 0.98


def test_a_simulator_gets_its_inputs_by_name_and_law():
    inputs = {"load": stats.lognorm(0.6), "width": stats.lognorm(0.4), "idle": (2, 5)}
    f = explorer.from_simulator(lambda load, width, idle: np.log(load / width**2), inputs)
    result = explorer.estimate(f, **QUICK)
    assert result.loadings.weights[:, 0] == pytest.approx([0.6, -0.8, 0], abs=0.02)
    assert f.to_rows([[0, 0, 0]])[0] == pytest.approx([1, 1, 3.5])
    assert f.to_gaussian(f.to_rows([[1, -1, 0.5]]))[0] == pytest.approx([1, -1, 0.5])
    assert result.agreement is None


@pytest.mark.parametrize(
    "simulator", [lambda a, b: np.sign(a - b), lambda a, b: np.maximum(a - b - 0.3, 0)]
)
def test_outputs_with_many_ties_are_explained(simulator):
    f = explorer.from_simulator(simulator, {"a": stats.norm(), "b": stats.norm()})
    result = explorer.estimate(f, **QUICK)
    assert result.loadings.weights[:, 0] == pytest.approx([0.707, -0.707], abs=0.02)
    assert result.variance.explained > 0.95


def test_swapping_a_pair_negates_the_function():
    model = RandomForestClassifier(5, random_state=0).fit(FLOWERS, SPECIES)
    points = np.random.default_rng(0).standard_normal((500, 4))
    f, g = (explorer.from_model(model, FLOWERS, positive=p, negative=3 - p) for p in (1, 2))
    assert np.array_equal(f(points), -g(points))


def test_given_feature_names_pick_a_frames_columns():
    f = explorer.from_model(lambda rows: rows[:, 0] > 5, TABLE.to_numpy(), features=TABLE.columns)
    assert np.array_equal(f.to_gaussian(TABLE[["c", "b", "a"]]), f.to_gaussian(TABLE.to_numpy()))


def test_a_regressor_is_judged_by_its_variance_and_has_no_class():
    f = explorer.from_model(LinearRegression().fit(TABLE, TABLE["a"]), TABLE)
    assert explorer.tolerant_test(f, **QUICK).verdict == "accept"
    with pytest.raises(ValueError, match="threshold="):
        explorer.estimate(f, among="halfspace", **QUICK)


@pytest.mark.parametrize(
    ("model", "whole"),
    [
        (lambda rows: (rows["kind"] == 1) | (rows["count"] > 3), ["kind"]),
        (lambda rows: rows["kind"].astype(int) + rows["a"] > 6, ["kind"]),
        (lambda rows: np.array([{0: 1, 1: 5, 2: 2}[one] for one in rows["kind"]]) > 3, ["kind"]),
        (lambda rows: rows["kind"] + rows["count"] >= 3, []),
    ],
)
def test_only_a_column_that_is_read_as_categories_gets_whole_numbers(model, whole):
    X = TABLE.assign(kind=np.arange(300) % 3, count=np.arange(300) % 5)
    f = explorer.from_model(model, X)
    rows = f.to_rows(np.random.default_rng(0).standard_normal((200, f.n)))
    assert list(X.columns[np.isin(rows, range(5)).all(axis=0)]) == whole


def test_a_pipeline_that_encodes_categories_is_asked_only_about_those():
    X = TABLE.assign(kind=np.arange(300) % 3)
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression()).fit(X, X["kind"] == 1)
    assert explorer.estimate(explorer.from_model(model, X), k=1, queries=3000).agreement > 0.95


def _anything(rows):
    return np.ones(len(rows), dtype=bool)


@pytest.mark.parametrize(
    ("model", "X", "options", "message"),
    [
        (LogisticRegression(), TABLE, {}, "not fitted"),
        (make_pipeline(StandardScaler(), LogisticRegression()), TABLE, {}, "not fitted"),
        (_anything, TABLE.assign(b=np.r_[np.nan, np.ones(299)]), {}, "'b' has 1 missing"),
        (_anything, TABLE.assign(b=pd.array([None, 1] * 150, "Int64")), {}, "'b' has 150 missing"),
        (_anything, TABLE.assign(town="Ayr"), {}, "'town' holds text"),
        (_anything, TABLE.assign(day=pd.Timestamp(2020, 1, 1)), {}, "'day' holds dates"),
        (_anything, TABLE.astype({"b": "category"}), {}, "'b' holds categories"),
        (lambda rows: rows["a"].where(rows["a"] > 3, np.inf), TABLE, {}, "infinite"),
        (_anything, TABLE * 0, {}, "No column of X varies"),
        (_anything, TABLE["a"], {}, r"shape \(300,\)"),
        (_anything, TABLE, {"image_shape": (2, 2)}, "does not fit the 3 columns"),
        (LinearSVC().fit(FLOWERS, SPECIES), FLOWERS[:, :3], {}, "3 features, but .* expecting 4"),
        (LinearSVC().fit(TABLE, TABLE["a"] > 5), TABLE[["a", "b"]], {}, "missing:\n- c"),
        (LinearSVC().fit(FLOWERS, SPECIES), FLOWERS, {}, "3 classes: 0, 1 and 2"),
        (LinearSVC().fit(FLOWERS, SPECIES), FLOWERS, {"positive": 7}, "positive=7 is not among"),
        (lambda rows: rows["z"], TABLE, {}, "raised KeyError: 'z'"),
        (lambda rows: rows["a"] * np.nan, TABLE, {}, "returned NaN"),
        (lambda rows: [1, 2], TABLE, {}, r"shape \(2,\) for 300 rows"),
        ("model", TABLE, {}, "is a str"),
    ],
)
def test_bad_models_and_tables_name_the_cause(model, X, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.from_model(model, X, **options)


@pytest.mark.parametrize(("law", "message"), [((3, 1), "lower end first"), (4, "Give a .low")])
def test_bad_simulator_inputs_are_named(law, message):
    with pytest.raises((TypeError, ValueError), match=f"'depth'.*{message}"):
        explorer.from_simulator(lambda depth: depth, {"depth": law})
