"""`explain` on tables, images and simulators whose answer is known."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import explorer
from explorer.inputs import tables
from explorer.models.explain.fidelity import r_squared
from explorer.models.explain.record import Record

ROWS = np.random.default_rng(0).normal(size=(2000, 5))


def people(size=1200, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"p{seed}-{row}" for row in range(size)],
            "age": rng.integers(18, 80, size),
            "debt": np.where(rng.random(size) < 0.1, np.nan, rng.lognormal(3, 1, size)),
            "town": pd.Categorical(rng.choice(["Ayr", "Bath", "Cork"], size)),
            "owner": rng.random(size) < 0.4,
            "job": rng.choice(["clerk", "smith", None], size),
            "joined": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(rng.integers(0, 900, size), "D"),
        }
    )


def premium(rows):
    days = (rows["joined"] - pd.Timestamp(2020, 1, 1)).dt.days
    return 2.0 * rows["age"] + 30 * (rows["town"] == "Bath") + 20 * rows["debt"].isna() - days / 10


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_linear_model_of_a_mixed_table_is_one_direction_in_its_units(kind):
    X, fresh = kind(people()), people(seed=1)
    as_pandas = (lambda rows: rows) if kind is pd.DataFrame else type(X).to_pandas
    known, seen = as_pandas(X), []

    def model(rows):
        assert type(rows) is type(X)
        seen.append(as_pandas(rows))
        return premium(seen[-1])

    found = explorer.explain(model, X, k=1, queries=2500)
    asked = pd.concat(seen)
    assert len(asked) == found.queries <= 2500
    assert all(rows.dtypes.astype(str).equals(known.dtypes.astype(str)) for rows in seen)
    assert all(asked[name].isin(known[name]).all() for name in known)
    assert found.predict(kind(fresh)) == pytest.approx(premium(fresh), abs=0.01)
    terms = found.loadings.to_pandas(levels=True)["coefficient 1"]
    terms *= 2 / terms["age", ""]
    assert terms["town", "Bath"] - terms["town", "Cork"] == pytest.approx(30, abs=0.01)
    assert [terms["debt", "(missing)"], terms["joined", ""]] == pytest.approx([20, -0.1], rel=1e-3)
    assert any(
        label.startswith("town = ") for label in found.loadings.figure().layout.yaxis.ticktext
    )


def test_a_pipeline_is_explained_in_all_its_classes_by_the_columns_that_it_reads():
    X, fresh = people(), people(seed=1)
    logs = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p))
    steps = make_column_transformer((logs, ["debt"]), (OneHotEncoder(), ["town"]))
    y = np.where(X.town == "Ayr", "near", np.where(X.debt > 20, "high", "low"))
    model = make_pipeline(steps, LogisticRegression()).fit(X, y)
    found = explorer.explain(model, X, k=2, queries=3000)
    assert np.mean(found.predict(fresh[["town", "debt"]]) == model.predict(fresh)) > 0.97
    assert list(found.by_class) == ["high", "low", "near"] and min(found.by_class.values()) > 0.9
    assert {found.loadings.features[row] for row in found.loadings.strongest(9)} == {"debt", "town"}
    assert found.transform(fresh).shape == (len(fresh), 2)


def test_codes_for_categories_are_found_from_the_answers():
    X = np.c_[np.arange(2000) % 5, ROWS[:, 0]]
    y = np.array([1, -2, 0, 2, -1])[X[:, 0].astype(int)] + X[:, 1] > 0
    model = LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1).fit(X, y, categorical_feature=[0])
    assert explorer.explain(model, X, k=1, queries=3000).fidelity > 0.96


def test_one_hot_columns_stay_valid():
    X = np.c_[np.eye(4)[np.arange(2000) % 4], ROWS[:, 0]]

    def model(rows):
        assert (rows[:, :4].sum(axis=1) == 1).all()
        return rows[:, 1] + rows[:, 4]

    assert explorer.explain(model, X, k=1, queries=2000).fidelity == pytest.approx(1)


def test_a_majority_of_bernoulli_inputs_is_one_direction():
    inputs = {f"vote {index}": stats.bernoulli(0.5) for index in range(31)}
    found = explorer.explain(lambda **votes: sum(votes.values()) > 15, inputs, k=1, queries=3000)
    assert found.fidelity > 0.99
    assert found.loadings.weights[:, 0] == pytest.approx(np.full(31, 31**-0.5), abs=0.03)


def test_k_is_the_fewest_that_also_finds_a_rare_class():
    found = explorer.explain(lambda r: (r[:, 0] > 0.8) & (r[:, 1] > 0.8), ROWS, queries=4000)
    assert found.k == 2 and found.by_class[True] > 0.85
    assert found.constant == pytest.approx(1 - stats.norm.sf(0.8) ** 2, abs=0.02)
    assert f"against k    1: {found.curve[1]:.1%}; 2: " in str(found)


def test_a_rare_class_that_is_missed_is_no_success():
    X = np.random.default_rng(0).normal(size=(2000, 12))
    found = explorer.explain(lambda r: (r**2).sum(axis=1) > 23.3, X, k=1, queries=2500)
    assert found.fidelity > 0.93 and found.by_class[True] < 0.5
    assert "not clearly better than a constant" in found.sentence
    assert "rows of class True" in found.sentence
    assert "not stable" in str(found)


@pytest.mark.parametrize(
    "options", [{}, {"groups": np.arange(200) // 4}, {"runs": (ROWS[:200], ROWS[:200, 0] > 0)}]
)
def test_held_out_rows_are_never_fitted(options, monkeypatch):
    """Every cell is distinct, so a fitted point that borrows from a held-out row gives it away."""
    fitted, real = [], Record.fitted

    def spy(record, space, *rest):
        fitted.append((space, sample := real(record, space, *rest)))
        return sample

    monkeypatch.setattr(Record, "fitted", spy)
    X = ROWS[:200]
    found = explorer.explain(lambda r: r[:, 0] > 0, X, k=1, queries=1500, **options)
    assert len(fitted) >= 2 and len(found.held_out.position) >= 48
    for space, sample in fitted:
        held = space.points(tables.read(X[found.held_out.position]))
        assert not np.isin(sample.points, held).any()
        assert np.isin(sample.points, space.points(tables.read(X))).all()


def test_text_that_the_model_reads_is_named():
    X = people().assign(id=lambda table: table.id.sample(frac=1, random_state=0).to_numpy())
    found = explorer.explain(lambda r: (r.id < "p0-5") & (r.age > 30), X, k=1, queries=3000)
    assert "reads 'id'" in found.notes["not followed"]


def test_numbers_and_dates_that_came_as_text_are_read_past_a_stray_cell():
    X = people(400)[["age", "joined"]].astype(str)
    X.loc[3, "age"] = "#DIV/0!"

    def model(rows):
        days = (pd.to_datetime(rows["joined"]) - pd.Timestamp(2020, 1, 1)).dt.days
        return pd.to_numeric(rows["age"], errors="coerce") - days / 10

    found = explorer.explain(model, X, k=1, queries=300)
    assert found.predict({"age": "50", "joined": "2020-01-11"}) == pytest.approx(49, abs=0.01)


def test_a_wide_sparse_matrix_stays_sparse():
    counts = np.random.default_rng(0).poisson(np.r_[[1.0] * 3, [0.01] * 397], (600, 400))

    def model(rows):
        assert type(rows) is sparse.csc_array and rows.dtype == counts.dtype
        return rows[:, :3] @ [1.0, -2.0, 0.5]

    X = sparse.csc_array(counts)
    found = explorer.explain(model, X, k=1, queries=1500)
    assert found.predict(X) == pytest.approx(model(X), abs=0.01)


@pytest.mark.parametrize("shape", [(8, 8), (1, 8, 8)])
def test_images_stay_whole_and_in_range(shape):
    images = load_digits().data[:600].astype(np.uint8).reshape(-1, *shape)
    stroke = np.outer(np.linspace(-1, 1, 8), np.ones(8)).ravel()

    def model(rows):
        assert rows.dtype == np.uint8 and rows.shape[1:] == shape and rows.max() <= 16
        return rows.reshape(-1, 64) @ stroke > 0

    found = explorer.explain(model, images, k=1, queries=1000)
    picture = found.figure("image").data[0].z
    flat = images.reshape(-1, 64)
    assert found.fidelity > 0.9
    assert picture[1, 3] == pytest.approx(np.corrcoef(flat[:, 11], flat @ stroke)[0, 1], abs=0.1)


def test_a_costly_simulator_is_run_one_row_at_a_time():
    calls = []

    def simulator(a, b, gear):
        calls.append((type(a), type(gear)))
        return a * math.exp(b)

    inputs = {"a": (-1, 1), "b": (-2, 2), "gear": stats.randint(1, 6)}
    found = explorer.explain(simulator, inputs, k=2, queries=100, vectorized=False)
    assert calls == [(float, int)] * 100
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, 2000)) * [[1], [2]]
    predicted = found.predict({"a": a, "b": b, "gear": np.arange(2000) % 5 + 1})
    assert r2_score(a * np.exp(b), predicted) > 0.98


def test_runs_that_exist_cost_nothing():
    a, b = ROWS[:40, :2].T
    runs = pd.DataFrame({"b": b, "a": a}), (a - b) ** 2
    inputs = {"a": stats.norm(), "b": stats.norm()}
    found = explorer.explain(pytest.fail, inputs, k=1, queries=0, runs=runs)
    assert found.queries == 0
    assert found.predict({"a": 1, "b": 0.5}) == pytest.approx(0.25, abs=1e-3)


def test_heavy_tails_are_scored_on_their_asinh():
    inputs = {"a": stats.norm(), "b": stats.norm()}
    found = explorer.explain(lambda a, b: np.exp(3 * a), inputs, k=1, queries=1000)
    assert found.target.measure == "R² of asinh" and found.interval[0] > 0.95


@pytest.mark.parametrize("rows", [10, 200])
def test_the_interval_of_r_squared_covers_the_truth(rows):
    signal, noise = np.random.default_rng(0).normal(size=(2, 300, rows))
    noise = noise * abs(signal) / 3  # its variance is 1/9, and it is worst in the tails
    ends = np.array([r_squared(s + e, s)[1] for s, e in zip(signal, noise, strict=True)])
    assert np.mean((ends[:, 0] < 0.9) & (ends[:, 1] > 0.9)) > 0.93


@pytest.mark.parametrize(
    "panel", ["effects", "interactions", "rows", "fidelity", "agreement", "eigenvalues", "loadings"]
)
def test_each_panel_draws_many_directions_and_long_names(panel, six_classes):
    figure = six_classes.figure(panel)
    assert figure.data and "<b>" not in figure.to_json(engine="json").replace("\\u003c", "<")
    if panel == "loadings":
        labels = figure.layout.yaxis.ticktext
        assert len(set(labels)) == 5 and max(map(len, labels)) < 40
        assert figure.data[0].z.shape == (5, 5)


@pytest.fixture(scope="module")
def six_classes():
    names = [f"<b>{'long ' * 8}{index}{' name' * 8}" for index in range(5)]
    classes = np.array([f"<b>{index}" for index in range(6)])

    def model(rows):
        return classes[np.c_[rows, 4 * rows[:, 0] * rows[:, 1]].argmax(axis=1)]

    return explorer.explain(model, ROWS, k=5, queries=3000, features=names)


@pytest.mark.parametrize(
    ("model", "X", "options", "message"),
    [
        (LogisticRegression(), ROWS, {}, "not fitted"),
        (lambda rows: rows[:, 0], ROWS, {"k": 17}, "between 1 and 16"),
        (lambda rows: rows[:, 0], ROWS[:3], {}, "5 rows or more"),
        (lambda rows: rows[:, 0], pl.LazyFrame({"a": [1]}), {}, "Collect them"),
        (lambda rows: rows[:, 0] > 9, ROWS, {}, "gave False for all"),
        (lambda rows: rows[:, 0] * np.nan, ROWS, {}, "gave NaN"),
        (lambda rows: rows > 0, ROWS, {}, "several outputs"),
        (lambda rows: rows[:, 0] > 0, ROWS, {"positive": "yes"}, "not among"),
        (lambda rows: rows[:, 0], sparse.csr_matrix((10, 10**9)), {}, "past the limit"),
        (lambda rows: rows[:, 0], np.broadcast_to(0.0, (9, 8000, 8000)), {}, "past the limit"),
        (lambda rows: rows[:, 0], [np.broadcast_to(0.0, (8000, 8000))] * 900, {}, "past the limit"),
        (lambda a: math.exp(a), {"a": (0, 1)}, {}, "vectorized=False"),
    ],
)
def test_bad_input_names_the_cause(model, X, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.explain(model, X, **options)


def test_every_k_is_tried():
    X = np.random.default_rng(0).normal(size=(600, 11))
    found = explorer.explain(lambda rows: np.tanh(rows**2).sum(axis=1), X, k=9, queries=3000)
    assert list(found.curve) == list(range(1, 12))
