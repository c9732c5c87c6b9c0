"""Formulas as people type them."""

import pickle
import random

import numpy as np
import pytest

from explorer.functions import from_formula
from explorer.functions.formula import LONGEST, Formula

U = np.random.default_rng(0).standard_normal((500, 3))
u, v, w = U.T


def values(text):
    formula = Formula(text)
    return formula(U[:, ["uvw".index(name) for name in formula.coordinates]])


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (u**2, ["u^2", "u**2", "u²", "U^{2}", "uu", "f(u) = u*u", "y = u ^ 2", "ｕ＾２"]),
        (2 * u - v, ["2u − v", "2·u – v", "2×U-V", "2(u) + -v", " 2 u\n- v ", "2u_1 - u₂"]),
        (-(u**2), ["-u^2", "−u²", "0 - u^2"]),
        (2.0 ** -(u**2) * v, ["2^-u^2 v", "v*2^(-u^2)"]),
        (u / 2, ["u/2", ".5u", "5e-1u", "½u", "u ÷ 2", "2⁻¹u"]),
        (u - v - w, ["u - v - w", "u - (v + w)"]),
        (u / v * w, ["u/v*w", "(u/v)w"]),
        (2 * np.exp(u), ["2e^u", "2exp(u)", "2*np.exp(u)", "2 Math.exp(u)"]),
        (u * v + np.sin(3 * w), ["u*v + sin(3*w)", "uv + SIN(3w)"]),
        (u * np.sin(np.pi * v), ["usin(πv)", "u sin(pi v)"]),
        (abs(abs(u) - 2 * abs(v)), ["||u| - 2*|v||", "abs(abs(u) - 2abs(v))"]),
        (abs(u) * abs(v), ["|u||v|", "√(u²v²)"]),
        (np.maximum(np.maximum(u, v), 0), ["max(u, v, 0)", "relu(np.maximum(u,v))"]),
        ((u > 0) + 2.0 * (v > 0), ["(u > 0) + 2(v > 0)"]),
        (1.0 * (u > 0), ["1/(1 + exp(-1e9 u))"]),  # it overflows only on the way
        (abs(u) + abs(v) < 1.5, ["abs(u) + abs(v) < 1.5", "|u|+|v| ≤ 1.5", "1.5 => |u| + |v|"]),
        (abs(u) < 1, ["-1 < u < 1", "not |u| > 1", "u > -1 AND u < 1", "u>-1 & u<1"]),
        ((u > 0) | (v > 0), ["u > 0 or v > 0", "(u>0) | (v>0)", "u>0 || v>0", "!(u<0 && v<0)"]),
        ((u > 0) | (v > 0) & (w > 0), ["u > 0 or v > 0 and w > 0"]),
        (u * v < 0, ["u > 0 xor v > 0", "sgn(u) ≠ sign(v)", "uv<0"]),
        ((u > 0) & (u < np.e), ["u > 0 and ln(u) < 1"]),
    ],
)
def test_each_spelling_gives_the_same_values(expected, spellings):
    expected = 2.0 * expected - 1 if expected.dtype == bool else expected
    for text in spellings:
        assert values(text) == pytest.approx(expected), text


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("u + sinn(v)", "Did you mean sin", "sinn"),
        ("x^2 + y^2 < 1", "Use u, v, w", "x"),
        ("2 x u", "not a known name", "x"),
        ("sin u", r"Write sin\(u\)", "sin"),
        ("max(u)", "2 or more", "max"),
        ("(u + v", "never closed", "("),
        ("u + v)", "closes nothing", ")"),
        ("u + * v", "missing before", "*"),
        ("u >", "ends too soon", ""),
        ("u2 + v2", "operator before this number", "2"),
        ("u < 1,5", "decimals with a point", ","),
        ("u^2 + v^2 = 1", "Compare with", "="),
        ("1/2u", "or its divisor", "u"),
        ("u and v > 0", "needs a comparison", "u"),
        ("u > 0 | v > 0", "write or", "|"),
        ("u > 0 | v > 0 | w > 0", "write or", "|"),
        ("u[0]", "no part of a formula", "["),
        ("u + ☃", "no part of a formula", "?"),
        ("v + log(u) > 0", r"log\(u\) is undefined at u = -", "log(u)"),
        ("sqrt(u + 5)", "undefined at u = -5", "sqrt(u + 5)"),
        ("u + 1/0", r"1/0 is infinite\.", "1/0"),
        ("u + 9^9^9^9", "infinite", "9^9^9"),
        ("__import__('os').getcwd()", "not a known name", "import"),
        ("u.real", "not a known name", "real"),
        ("(" * 40 + "u" + ")" * 40, "nests more than", "("),
        ("-" * 200 + "u", "nests more than", "-"),
    ],
)
def test_an_error_points_at_its_cause(text, cause, marked):
    with pytest.raises(ValueError, match=cause) as error:
        from_formula(text)
    _, shown, marks = str(error.value).split("\n")
    assert shown[marks.index("^") : len(marks)] == marked


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "empty"), ("2 > 1", "constant"), ("u+" * 10**6, "limit is 300"), (None, "is text")],
    ids=range(4),
)
def test_what_is_no_formula_is_refused(text, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        from_formula(text)


def test_the_longest_formula_is_evaluated():
    assert values("u" * LONGEST) == pytest.approx(u**LONGEST)


def test_any_text_gives_finite_values_or_a_plain_message():
    pieces = [*"uvwuvw()()||+-*/^<>=,.!&2 0e²−√π_'[\\\0٣½", "sin(", "max(", "log(", " and ", "not "]
    rng, accepted = random.Random(0), 0
    for _ in range(8000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        try:
            result = Formula(text)
            result = result(U[:20, : len(result.coordinates)])
        except ValueError as error:
            assert str(error).isascii(), text
        else:
            assert result.shape == (20,) and np.isfinite(result).all(), text
            accepted += 1
    assert accepted > 200


def test_arithmetic_groups_as_in_python():
    rng = random.Random(0)

    def written(depth):
        if depth == 0:
            return rng.choice(["u", "v", "w", "u", "2.0"])
        form = rng.choice(["{} + {}", "{} - {}", "{} * {}", "{} / {}", "-{}", "({})**2", "sin({})"])
        return form.format(written(depth - 1), written(depth - 1))

    for _ in range(300):
        text = f"u + {written(3)}"
        with np.errstate(all="ignore"):
            expected = eval(text, {"u": u, "v": v, "w": w, "sin": np.sin})
        if np.isfinite(expected).all():
            assert np.allclose(values(text), expected), text


def test_a_formula_is_a_test_function_on_the_coordinates_that_it_names():
    points = np.random.default_rng(1).standard_normal((20_000, 6))
    f = from_formula("u_4 - 2w > 0", n=6, rng=3)
    assert np.array_equal(f(points), np.sign(points @ f.directions @ [-2, 1]))
    noisy = f.with_noise(0.1)
    assert np.array_equal(pickle.loads(pickle.dumps(noisy))(points), noisy(points))
    assert noisy.optimum(2) == (0.8, True)


@pytest.mark.parametrize("text", ["sign(u)", "(u > 0)(v > 0)", "u < v"])
def test_noise_flips_whatever_gives_labels(text):
    points = np.random.default_rng(1).standard_normal((20_000, 6))
    clean, noisy = from_formula(text, n=6)(points), from_formula(text, n=6).with_noise(0.1)(points)
    assert set(noisy) == set(clean)
    assert np.mean(noisy != clean) == pytest.approx(0.1, abs=0.01)
