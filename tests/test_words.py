"""Counts, lists and percentages read the same in every sentence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.core.words import counted, listed, percent


def test_a_count_agrees_with_its_noun():
    assert [counted(count, "row") for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]


@pytest.mark.parametrize(
    ("items", "most", "text"),
    [("", None, ""), ("a", 1, "a"), ("abc", None, "a, b and c"), ("abc", 1, "a and 2 more")],
)
def test_a_list_says_how_much_it_leaves_out(items, most, text):
    assert listed(list(items), most) == text


@pytest.mark.parametrize(
    ("share", "text"), [(0.904, "90%"), (0.9999, "99.9%"), (1, "100%"), (0.001, "<1%")]
)
def test_a_percentage_has_a_decimal_only_near_a_hundred(share, text):
    assert percent(share) == text


@given(st.floats(0, 1), st.sampled_from([None, 0, 1, 2]))
def test_only_all_is_a_hundred_percent_and_only_none_is_zero(share, places):
    shown = float(percent(share, places).strip("<%"))
    assert (shown == 100, shown == 0) == (share == 1, share == 0)
