"""The check on the lessons' numbers notices a changed one, and a new one."""

import pytest
from prose import Prose


@pytest.mark.parametrize(
    ("right", "wrong", "value"),
    [
        ("0.75", "0.76", 0.752),
        ("about 0.65", "about 0.70", 0.66),
        ("about 0.10", "about 0.15", 0.11),
        ("about 0.7", "about 0.8", 0.72),
        ("nearly 1", "nearly 0.9", 0.99),
        ("under 0.02", "under 0.2", 0.017),
        ("over 300,000", "over 400,000", 320_000),
        ("about 4,000", "about 5,000", 4100),
        ("10%", "20%", 0.1),
        ("200k", "200M", 200_000),
        ("100", "101", 100),
    ],
)
def test_a_changed_number_fails(right, wrong, value):
    prose = Prose(f"It is {right}.")
    prose.says("It is #.", value)
    assert prose.unchecked() == []
    with pytest.raises(AssertionError, match="is really"):
        Prose(f"It is {wrong}.").says("It is #.", value)


def test_a_number_that_no_claim_reaches_is_reported():
    prose = Prose("At t = 0.3 it scores 0.5, by Lemma 3.2. It takes 20 seconds.")
    prose.says("At t = 0.3 it scores #", 0.5)
    (left,) = prose.unchecked()
    assert "20 seconds" in left
    with pytest.raises(AssertionError, match="no longer says"):
        Prose("At t = 0.35 it fails.").says("At t = 0.3")
