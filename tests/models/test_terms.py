"""The terms that a column offers: a date's calendar, a logarithm, and an effect for each level."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.inputs.cells import CALENDAR, calendar

QUERIES, ROWS = 6000, 1600


@pytest.fixture(scope="module")
def sales():
    rng = np.random.default_rng(0)
    seconds = pd.to_timedelta(rng.integers(0, 700 * 86_400, ROWS), "s")
    columns = {
        "when": pd.Timestamp("2022-01-01", tz="Asia/Kolkata") + seconds,
        "shop": rng.choice(rng.integers(10_000, 99_999, 60), ROWS),
        "items": rng.poisson(3, ROWS),
        "mass": np.exp(rng.normal(2, 2, ROWS)),
        "length": np.exp(rng.normal(0, 1.5, ROWS)),
        "rain": rng.normal(size=ROWS),
    }
    return pd.DataFrame(columns)


@given(st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)), min_size=1))
def test_the_calendar_is_pythons(moments):
    moments = [moment.replace(microsecond=0) for moment in moments]
    expected = [[at.minute, at.hour, at.weekday(), at.day, at.month] for at in moments]
    for cells in (np.array(moments, "M8[s]"), np.array([at.isoformat() for at in moments])):
        assert np.column_stack([calendar(cells, part) for part in CALENDAR]).tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (lambda rows: np.cos(rows.when.dt.hour / 4), "hour(when)"),
        (lambda rows: rows.when.dt.day_of_week >= 5, "weekday(when)"),
        (lambda rows: rows.when.dt.minute / 10 + rows.rain, "minute(when) + 10 rain"),
        (lambda rows: np.sin(rows.shop), "lookup(shop)"),
        (lambda rows: rows["items"] + rows.rain / 2, "items + 0.5 rain"),
        (lambda rows: rows.mass**0.5 / rows.length**2, "log(length) - 0.25 log(mass)"),
    ],
)
def test_the_term_that_the_model_reads_is_the_whole_formula(sales, model, formula):
    found = explorer.explain(model, sales, k=1, queries=QUERIES)
    assert found.formulas == [formula] and found.fidelity > 0.99
    assert formula.encode() in str(found).encode("cp1252")  # as Windows writes it to a file


@pytest.mark.slow
def test_a_column_that_no_term_follows_is_named(sales):
    found = explorer.explain(lambda r: np.sin(1e6 * r.mass) + r.rain / 3, sales, queries=QUERIES)
    assert found.fidelity < 0.3 and "reads 'mass' in a way" in found.notes["not followed"]


def test_a_name_of_two_levels_cannot_be_read_as_a_division():
    names = pd.MultiIndex.from_tuples([("price", "high"), ("price", "low")])
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=names)
    (formula,) = explorer.explain(lambda r: r["price", "high"], X, k=1, queries=300).formulas
    assert "price" in formula and "high" in formula and "/" not in formula
