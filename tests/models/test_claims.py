"""An explanation's words claim no more than its evidence, and name what may mislead."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.models.explain import fidelity, surrogate

X = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 4)), columns=list("abcd"))


@pytest.fixture(scope="module")
def found():
    rows = X[["a", "b"]].assign(plan=np.where(X.d > 0, "pro", "basic"))
    return explorer.explain(lambda r: r.a + 3 * (r.plan == "pro"), rows, k=2, queries=2000)


def test_the_finding_counts_only_the_directions_in_use(found):
    assert found.k == 2 and found.sentence.startswith("1 direction follows")


@pytest.mark.parametrize("change", [{"a": np.nan}, {"a": np.inf}, {"plan": "Pro"}, {"plan": None}])
def test_a_value_that_the_fit_never_met_is_pointed_out(found, change):
    row, said = {"a": 1.0, "b": 0.0, "plan": "pro"} | change, f"A value of '{next(iter(change))}'"
    with pytest.warns(UserWarning, match=said):
        found.predict(row)
    assert said in found.why(row).sentence


def test_new_values_are_found_in_every_block_of_rows(found, monkeypatch):
    monkeypatch.setattr(surrogate, "_BLOCK_CELLS", 1)
    with pytest.warns(UserWarning, match="A value of 'a' and 'plan'"):
        found.predict({"a": [1.0, 1.0, np.nan], "plan": ["new", "pro", "pro"]})


def test_a_gap_in_an_unread_column_or_a_known_gap_is_no_news(found):
    gappy = X.mask(X > 1)
    filled = explorer.explain(lambda r: r.a.fillna(5), gappy, k=1, queries=1000)
    with warnings.catch_warnings(action="error"):
        found.predict({"a": 1.0, "b": np.nan, "plan": "basic"})
        filled.predict(gappy)


@pytest.mark.parametrize(("misses", "words"), [(1, "as well, within chance"), (30, "better")])
def test_a_linear_model_is_better_only_beyond_chance(found, misses, words):
    score = fidelity.Fidelity(*fidelity.agreement(np.arange(375) >= misses), 375)
    assert f"The linear model does {words}." in str(replace(found, score=score, linear=1.0))


def test_a_score_without_an_interval_backs_no_comparison(found):
    curve = {1: 0.6, 2: 0.7, 3: 0.7, 16: 0.9}
    score = fidelity.Fidelity(0.7, (-np.inf, 0.95), 15)
    words = str(replace(found, score=score, curve=curve, linear=-100.0))
    assert "too few" in words and "still rising" not in words and "model does" not in words
    score = fidelity.Fidelity(0.7, (0.68, 0.72), 5000)
    assert "still rising" in str(replace(found, score=score, curve=curve))


def test_a_budget_that_is_small_for_the_width_is_pointed_out(found):
    rows = np.random.default_rng(1).normal(size=(60, 200))
    wide = explorer.explain(lambda r: r.sum(axis=1), rows, k=1, queries=100)
    assert "answers for 200 terms" in str(wide) and "few answers" not in str(found)


@pytest.mark.parametrize(("earlier", "noted"), [((0, 1), True), ((0, 100), True), ((0, 10), False)])
def test_runs_from_other_ranges_are_pointed_out(earlier, noted):
    rng = np.random.default_rng(1)
    inputs = {"a": rng.uniform(*earlier, 200), "b": rng.random(200)}
    runs = inputs, inputs["a"] + inputs["b"]
    ranges = {"a": (0, 10), "b": (0, 1)}
    found = explorer.explain(lambda a, b: a + b, ranges, k=1, queries=50, runs=runs)
    assert ("unlike the inputs in 'a', which" in str(found)) == noted


@pytest.mark.parametrize("rng", [0, 1])
def test_a_model_that_depends_slightly_on_its_batch_is_not_steady(rng):
    def model(rows):
        return rows.a > rows.a.mean() + rows.b.rank(pct=True)

    assert "not steady" in explorer.explain(model, X, k=1, queries=6000, rng=rng).notes


def test_why_tells_large_numbers_apart():
    rows = X.assign(a=1.7e9 + 100 * X.a)
    why = explorer.explain(lambda r: r.a - 1.7e9, rows, k=1, queries=500).why(rows.nlargest(1, "a"))
    here, typical = re.search(r"is (\S+), against a typical (\S+):", str(why)).groups()
    assert float(here) - float(typical) == pytest.approx(100 * X.a.max(), rel=0.1)


def test_a_window_peaks_inside_and_not_at_its_edge():
    found = explorer.explain(lambda r: (r.a > 0) & (r.a < 2), X, k=1, queries=3000)
    assert 0.3 < float(re.search(r"True up to about (\S+),", found.effects[0].sentence)[1]) < 1.7


def test_heavy_tails_are_refused_for_classes():
    with pytest.raises(ValueError, match="heavy_tails=True is for amounts"):
        explorer.explain(lambda r: r.a > 0, X, heavy_tails=True, queries=100)


def test_no_influence_is_printed_where_neither_the_fit_nor_the_answers_show_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 6))
    found = explorer.explain(lambda r: r[:, 0] + 2 * rng.normal(size=len(r)) > 1, X, queries=2000)
    (line,) = [line for line in str(found).splitlines() if line.startswith("  influence")]
    assert "%" not in line
