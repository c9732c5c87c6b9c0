"""Values that are far from zero, and dates, keep what tells them apart."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.core.notation import Notation

NOISE = np.random.default_rng(0).uniform(-2, 2, 800)
START = pd.Timestamp("2024-03-01 07:00")


@given(st.floats(-1e10, 1e10), st.floats(1e-2, 1e4))
def test_a_value_is_written_to_a_small_share_of_its_spread(value, spread):
    assert abs(float(Notation(spread).text(value)) - value) <= spread / 100


@given(st.floats(-1e9, 1e9), st.floats(1e-2, 1e4))
def test_an_axis_has_a_few_ticks_that_say_where_they_are(low, length):
    values, labels = Notation(length).ticks(low, low + length)
    assert 2 <= len(values) <= 6
    assert [*map(float, labels)] == pytest.approx(values, rel=0, abs=length / 1000)
    assert abs(values - low - length / 2).max() <= 0.501 * length


@given(st.floats(-1e5, 1e5), st.floats(1e-6, 1e5))
def test_a_date_axis_has_a_few_ticks_that_say_where_they_are(low, length):
    values, labels = Notation(length, "").ticks(low, low + length)
    assert 2 <= len(values) <= 5 and abs(values - low - length / 2).max() <= 0.51 * length
    for value, label in zip(values, labels, strict=True):
        whole = (datetime(1970, 1, 1) + timedelta(milliseconds=round(value * 864e5))).isoformat(" ")
        assert whole.startswith(label) or whole[11:].startswith(label)


@pytest.mark.parametrize(
    ("column", "peak", "first"),
    [
        (2004 + (8 * NOISE).round(), "2004,", "2008"),
        (1.7e9 + NOISE / 10, ("1700000000", "1699999999.99"), "1700000000.0548"),
        (1.7e9 + 100 * NOISE, ("170000000", "169999999"), "1700000054.8"),
        (START + pd.to_timedelta((4 * NOISE).round(), "D"), "2024-03-01,", "2024-03-03 07:00"),
        (
            (START + pd.to_timedelta(NOISE, "h")).tz_localize("Asia/Tokyo"),
            ("2024-02-29 21:5", "2024-02-29 22:0"),
            "2024-02-29 22:32 UTC",
        ),
        (
            (START + pd.to_timedelta(NOISE, "h")).strftime("%Y-%m-%d %H:%M"),
            ("2024-03-01 06:5", "2024-03-01 07:0"),
            "2024-03-01 07:32",
        ),
        (pd.to_timedelta(30 + NOISE, "D"), ("29.9", "30"), "30.548"),
    ],
    ids=["year", "fine clock", "clock", "date", "zone", "text", "duration"],
)
def test_a_peak_and_a_rows_value_are_named_in_the_columns_terms(column, peak, first):
    X = pd.DataFrame({"when": column})
    place = dict(zip(X["when"], NOISE, strict=True))
    found = explorer.explain(
        lambda rows: 1e6 - rows["when"].map(place).astype(float) ** 2, X, k=1, queries=800
    )
    assert found.effects[0].sentence.partition(" about ")[2].startswith(peak)
    reason = found.why(X.iloc[0])
    assert f" is {first}, against" in reason.lines[0] and f" = {first} adds" in reason.lines[0]
    assert float(reason.sentence.split()[3]) == pytest.approx(reason.predicted, rel=0, abs=0.01)


def test_a_loaded_explanation_still_shows_dates(tmp_path):
    X = pd.DataFrame({"when": START + pd.to_timedelta(NOISE, "D")})
    found = explorer.explain(lambda rows: rows["when"] > START, X, k=1, queries=500)
    found.save(tmp_path / "dates.npz", rows=True)
    for panel in ("effects", "rows"):
        axis = explorer.load(tmp_path / "dates.npz").figure(panel).layout.xaxis
        assert axis.ticktext == ("2024-02-29", "2024-03-01", "2024-03-02", "2024-03-03")
        assert axis.tickvals[1] == (datetime(2024, 3, 1) - datetime(1970, 1, 1)).days


def test_a_date_in_utc_keeps_its_time_since_the_local_day_may_be_another():
    assert Notation(300, "UTC").text(1 - 1 / 24) == "1970-01-01 23:00 UTC"
    assert Notation(300, "").text(1 - 1 / 24) == "1970-01-01"
