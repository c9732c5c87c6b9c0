"""Links that a user writes or draws."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import explorer
from explorer import functions
from explorer.functions.drawing import BLANK, CELLS, LONGEST_TEXT, Drawing

POINTS = np.random.default_rng(0).standard_normal((20_000, 6))
# Version 1 of the format: +1 where u > 1 and v > −0.5. It must open for good.
CORNER = "v1-pdnggyayy3ap5737qziyafyaacfhqar6"


def disc(U):
    return np.hypot(U[:, 0], U[:, 1]) < 1


def test_a_link_is_hidden_on_its_directions_and_found_again():
    f = functions.from_link(disc, k=2, n=6, rng=3)
    assert np.array_equal(f(POINTS) > 0, disc(POINTS @ f.directions))
    noisy = f.with_noise(0.1)
    assert (noisy(POINTS) != f(POINTS)).mean() == pytest.approx(0.1, abs=0.01)
    assert noisy.optimum(2) == (0.8, True)
    assert np.array_equal(pickle.loads(pickle.dumps(noisy))(POINTS), noisy(POINTS))
    result = explorer.estimate(noisy, queries=20_000)
    assert np.linalg.svd(result.subspace.T @ f.directions)[1].min() > 0.99


def test_a_real_valued_link_has_its_own_ceiling():
    f = functions.from_link(lambda U: 2 * norm.cdf(U[:, 0]) - 1, k=1)
    assert f.optimum(1).value == pytest.approx(0.5, abs=0.001)


def test_a_link_may_write_into_its_argument():
    def vandal(U):
        inside, U[:] = disc(U), 0
        return inside

    f, g = (functions.from_link(link, n=6).with_noise(0.2, "boundary") for link in (vandal, disc))
    assert np.array_equal(f(POINTS), g(POINTS))


@pytest.mark.parametrize(
    ("link", "options", "message"),
    [
        ("u > 0", {}, "Pass a function"),
        (np.sign, {}, "The link returned shape"),
        (disc, {"k": 1}, "Check k"),
        (disc, {"n": 1}, "2 hidden directions, but n = 1"),
    ],
)
def test_a_bad_link_is_refused_at_once(link, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        functions.from_link(link, **options)


def test_a_version_1_drawing_opens():
    f = functions.drawn(6, drawing=CORNER)
    u, v = (POINTS @ f.directions).T
    assert np.mean((f(POINTS) > 0) == ((u > 1) & (v > -0.5))) > 0.999


@given(st.integers(0, 1000), st.floats(0, 1))
def test_any_picture_survives_as_text_within_the_stated_size(seed, share):
    cells = np.random.default_rng(seed).random((CELLS, CELLS)) < share
    text = Drawing(cells).to_text()
    assert len(text) <= LONGEST_TEXT
    assert np.array_equal(Drawing.from_text(text).cells, cells)


def test_a_stroke_paints_a_band_with_round_ends():
    drawing = Drawing.blank().painted([(-1, 0.5), (0, 0.5), (1, 0.5)], 0.3, True)
    u, v = POINTS[:, :2].T
    distance = np.hypot(u - u.clip(-1, 1), v - 0.5)
    clear = abs(distance - 0.3) > 0.07
    assert np.array_equal(drawing(POINTS[clear, :2]) > 0, distance[clear] < 0.3)
    assert drawing.painted([(0, 0)], 9, Drawing.blank().cells).to_text() == BLANK


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CORNER[:-4], "cut short"),
        (CORNER[:20] + "é" + CORNER[21:], "damaged"),
        ("v2-" + CORNER[3:], "newer junta-explorer"),
        ("v1-" + "a" * 900, "limit of 850"),
        (7, "must be the text"),
    ],
)
def test_a_bad_drawing_names_the_cause(text, message):
    with pytest.raises((TypeError, ValueError), match=message):
        functions.drawn(drawing=text)
