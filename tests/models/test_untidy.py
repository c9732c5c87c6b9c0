"""Untidy tables and models give the tidy answer, or words that name the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import explorer
from explorer.models import sensitivity

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(800, 4)), columns=list("abcd"))


def explain(model, rows, **options):
    return explorer.explain(model, rows, **{"k": 1, "queries": 2000} | options)


def unlearnable(a, b):
    return np.sin(500 * a) + np.cos(700 * b)


def test_rows_that_repeat_count_and_are_pointed_out():
    common = X.mask(X.d < 0.25, 0.0)  # 60% of the rows are all zero
    found = explain(lambda rows: (rows.a == 0) | (unlearnable(rows.a, rows.b) > 0), common)
    assert found.score.rows == 200 and "pass groups=" in str(found)
    assert found.constant == pytest.approx(0.6 + 0.4 / 2, abs=0.07)
    assert "groups=" not in str(explain(lambda rows: rows.a, X))


def test_groups_are_held_out_whole_so_the_score_is_for_new_ones():
    person = np.arange(400) % 40
    visits = X.iloc[person].reset_index(drop=True) + 0.001 * X[400:].to_numpy()

    def model(rows):
        return np.sin(40 * rows.a) * np.sin(40 * rows.b) > 0

    assert "pass groups=" in str(explain(model, visits, k=2))
    found = explain(model, visits, k=2, groups=person)
    assert set(np.bincount(person[found.held_out.position])) == {0, 10}
    assert found.interval[0] < np.mean(found.predict(X) == model(X)) < found.interval[1]


def test_copies_of_a_run_do_not_flatter_the_score():
    inputs = {name: np.tile(RNG.random(15), 10) for name in "abc"}
    runs = inputs, unlearnable(inputs["a"], inputs["b"])
    found = explain(lambda a, b, c: 0, dict.fromkeys("abc", (0, 1)), k=2, queries=0, runs=runs)
    assert found.score.rows == 30 and found.interval[0] < 0


def test_a_model_that_reads_the_index_is_scored_with_it():
    def model(rows):
        return rows.a + rows.index.to_numpy() > 0

    indexed = X.set_index("d")
    found = explain(model, indexed)
    assert found.interval[0] < np.mean(found.predict(indexed) == model(indexed)) < found.interval[1]
    assert "read the index" in str(found)
    with pytest.raises(ValueError, match="without your index"):
        explain(lambda rows: rows.index.month, X.set_index(pd.date_range("2020", periods=800)))


def test_a_random_model_does_not_blame_columns_that_it_ignores():
    rng, rows = np.random.default_rng(1), X.assign(id=[f"C{row}" for row in range(800)])
    found = explain(lambda rows: rows.a + rng.normal(0, 0.5, len(rows)), rows)
    assert found.loadings.influence[0] > 0.85
    assert "may be random" in str(found) and "reads 'id'" not in str(found)
    assert "may be random" not in str(explain(lambda rows: rows.a, rows))


@pytest.mark.parametrize("spell", [int, "{:05}".format])
def test_a_declared_category_stays_one_however_many_numbers_it_spells(spell):
    rows = X.assign(store=pd.Categorical([spell(code) for code in RNG.integers(0, 40, 800)]))
    assert explain(lambda rows: rows.a + 2 * (rows.store.astype(int) % 2), rows).fidelity > 0.999


@pytest.mark.parametrize("codes", [(-999, np.nan), (-np.inf, np.inf), (-999, 9999)])
def test_a_code_for_a_gap_has_its_own_effect(codes, tmp_path):
    def model(rows):
        return rows.a + rows.b.where(rows.b.abs() < 9, np.where(rows.b < 0, 3, -1))

    rows = X.assign(b=np.select([X.c > 1, X.c < -1], codes, X.b))
    explain(model, rows).save(tmp_path / "found.npz")
    predicted = explorer.load(tmp_path / "found.npz").predict(rows)
    assert predicted == pytest.approx(model(rows), abs=0.02)


def test_periods_are_dates():
    rows = X.assign(day=pd.period_range("2020", periods=800, freq="D"))
    assert explain(lambda rows: rows.day.dt.start_time.astype("int64"), rows).fidelity > 0.999


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda rows: [{"label": a > 0} for a in rows.a], "several outputs"),
        (lambda rows: pd.Series([["p"] * (a > 0) for a in rows.a]), "several outputs"),
        (lambda rows: pd.to_timedelta(rows.a, "D"), "dates or durations"),
    ],
)
def test_answers_that_are_neither_labels_nor_amounts_are_refused(model, cause):
    with pytest.raises(ValueError, match=cause):
        explain(model, X)


def test_independent_rows_of_few_values_are_not_called_repeats():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(20, 60, 500), "city": rng.choice(list("ABCD"), 500)})
    found = explorer.explain(lambda rows: rows["age"] / 20 + (rows["city"] == "A"), X, queries=500)
    assert "repeats" not in found.notes


def test_groups_are_refused_where_the_score_would_ignore_them():
    with pytest.raises(ValueError, match="groups= needs 10 queries"):
        explain(lambda rows: rows.a, X, queries=0, runs=(X, X.a), groups=np.arange(800) // 5)


def test_no_query_repeats_a_run_that_is_scored():
    assert explain(lambda rows: rows.a, X[:20], queries=9, runs=(X[:20], X.a[:20])).queries == 0


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ({"a": (0, 1), "b": (0, 1)}, {"images": True}, "images= is for a table"),
        (RNG.random((20, 8, 8)), {"images": True, "columns": {0: "number"}}, "columns= is for a"),
        (sparse.eye(300, format="csr"), {"columns": {0: "number"}}, "columns= is for a"),
    ],
)
def test_an_option_of_another_kind_of_input_is_refused(rows, options, message):
    with pytest.raises(TypeError, match=message):
        explain(lambda *rows, **inputs: 0, rows, **options)


def test_influence_on_a_wide_table_is_found_without_swapping_every_column(monkeypatch):
    """For x0 + 2·x1, the Sobol indices are 1/5 and 4/5."""
    monkeypatch.setattr(sensitivity, "_FREE_CELLS", 100)
    influence = explain(lambda rows: rows.a + 2 * rows.b, X, queries=400).loadings.influence
    assert influence == pytest.approx([0.2, 0.8, 0, 0], abs=0.04)
