"""A typed formula in the hidden coordinates, parsed and evaluated here and never run as Python."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial, reduce
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from explorer.core.checks import Array

LONGEST, DEEPEST = 300, 30  # characters, and levels of brackets, signs and powers

_COORDINATES = ("u", "v", "w", *(f"u_{place}" for place in range(4, 10)))
_CONSTANTS = {"pi": np.pi, "e": np.e}
_ELEMENTARY = ("abs", "sign", "sqrt", "exp", "log", "floor", "ceil", "round")
_TRIGONOMETRIC = ("sin", "cos", "tan", "tanh", "atan")
# Each function, and how many arguments it takes. None means two or more.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int | None]] = {
    **{name: (getattr(np, name), 1) for name in _ELEMENTARY + _TRIGONOMETRIC},
    "relu": (partial(np.maximum, 0), 1),
    "sigmoid": (expit, 1),
    "atan2": (np.atan2, 2),
    "mod": (np.mod, 2),
    "min": (lambda *values: reduce(np.minimum, values), None),
    "max": (lambda *values: reduce(np.maximum, values), None),
    "hypot": (lambda *values: reduce(np.hypot, values), None),
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod}
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}
# A truth is 1 or 0, or NaN where it compares NaN. So `u > 0 and log(u) < 1` is never NaN.
_LOGIC: dict[str, Callable[..., Any]] = {
    "or": lambda a, b: np.where((a == 1) | (b == 1), 1.0, a + b),
    "xor": lambda a, b: abs(a - b),
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
}
# How tightly each operator binds.
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER = range(1, 9)
_BINDING = {"or": _OR, "xor": _OR, "and": _AND, "+": _SUM, "-": _SUM, "^": _POWER}
_BINDING |= dict.fromkeys(_COMPARISONS, _COMPARISON) | dict.fromkeys("*/%", _PRODUCT)

# What people type, and the plain spelling that is parsed.
_SPELLINGS = {
    r"^\s*(f\s*(\([^()]*\))?|[yz])\s*=(?![=<>])|\b(np|numpy|math)\.|[\u200b\ufeff]": "",
    r"[−–—‐]": "-",
    r"\*\*|ˆ": "^",
    r"[×·⋅∗]": "*",
    r"[÷⁄∕]": "/",
    r"[≤⩽]|=<": "<=",
    r"[≥⩾]|=>": ">=",
    r"≠|<>": "!=",
    r"∧|&&?": " and ",
    r"∨|\s\|\|\s": " or ",
    r"¬|~": " not ",
    r"π": "pi",
    r"√\s*([uvw]|[\d.]+)": r"sqrt(\1)",
    r"√": "sqrt",
    r"(?<![a-z])ln\b": "log",
    r"(?<![a-z])sgn\b": "sign",
    r"arctan": "atan",
    r"(min|max)imum": r"\1",
    r"u_1(?!\d)": "u",
    r"u_2(?!\d)": "v",
    r"u_3(?!\d)": "w",
    r"\{": "(",
    r"\}": ")",
    r"\s+": " ",
}
_WORDS = sorted([*_COORDINATES, *_CONSTANTS, *_FUNCTIONS, *_LOGIC, "not"], key=len, reverse=True)
_WORD = re.compile("|".join(_WORDS))
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|(?P<letters>atan2|[a-z]+(_[0-9]+)?)|[<>=!]=|\S")
_STRAY = {
    "": "The formula ends too soon.",
    ")": "This bracket closes nothing, or comes too soon.",
    ",": "A comma only parts a function's arguments. Write decimals with a point, as in 1.5.",
    "=": "Compare with < or >, since two amounts are almost never equal.",
}
_AROUND = 30  # characters that an error shows on each side of its cause


class _Token(NamedTuple):
    text: str
    start: int
    end: int


class _Node(NamedTuple):
    """`apply` takes the operands' values. Without operands, it takes the coordinates by name."""

    apply: Callable[..., Any]
    operands: tuple[_Node, ...]
    start: int
    end: int
    is_truth: bool = False

    def value(self, coordinates: dict[str, Array]) -> Any:
        if not self.operands:
            return self.apply(coordinates)
        return self.apply(*[operand.value(coordinates) for operand in self.operands])


class Formula:
    """A link on the `coordinates` that the text names. A comparison gives ±1.

    >>> formula = Formula("2U² − |v|")
    >>> formula.text, formula.coordinates, formula(np.array([[1.0, -3.0]]))
    ('2u^2 - |v|', ('u', 'v'), array([-1.]))
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"A formula is text, such as 'u*v > 0', but this is {text!r}.")
        if len(text) > LONGEST:
            raise ValueError(f"The formula has {len(text):,} characters. The limit is {LONGEST}.")
        self.text = _respelled(text)
        parser = _Parser(self.text)
        self._root = parser.whole()
        self.coordinates = tuple(name for name in _COORDINATES if name in parser.named)
        if not self.coordinates:
            raise ValueError("The formula is a constant. Use the hidden coordinates u, v or w.")

    def __call__(self, hidden: Array) -> Array:
        with np.errstate(all="ignore"):
            values = self._root.value(dict(zip(self.coordinates, hidden.T, strict=True)))
            if not np.isfinite(values).all():
                bad = hidden[~np.isfinite(values)]
                raise self._not_finite(bad[np.vecdot(bad, bad).argmin()])
        return 2 * values - 1 if self._root.is_truth else values

    def _not_finite(self, point: Array) -> ValueError:
        """Blames the innermost part that is not finite at `point`."""
        at, node = dict(zip(self.coordinates, point, strict=True)), self._root
        while inner := [part for part in node.operands if not np.isfinite(part.value(at))]:
            node = inner[0]
        part = self.text[node.start : node.end]
        named = [token.text for token in _tokens(part)]
        where = ", ".join(f"{name} = {at[name]:.3g}" for name in at if name in named)
        fault = "is undefined" if np.isnan(node.value(at)) else "is infinite"
        return _error(f"{part} {fault}{where and ' at '}{where}.", self.text, node)


def _respelled(text: str) -> str:
    text = re.sub(r"[⁻⁺]?[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub(r"[₀-₉]+", r"_\g<0>", text)
    text = re.sub(r"[¼-¾⅐-⅞]", r"(\g<0>)", text)
    text = unicodedata.normalize("NFKC", text).lower()
    for typed, plain in _SPELLINGS.items():
        text = re.sub(typed, plain, text)
    return text.strip()


def _error(cause: str, text: str, place: _Token | _Node) -> ValueError:
    """The cause, and under it the text with the place marked."""
    first, end = max(place.start - _AROUND, 0), min(place.end, place.start + _AROUND)
    marks = " " * (place.start - first) + "^" * max(end - place.start, 1)
    message = f"{cause}\n{text[first : end + _AROUND]}\n{marks}"
    return ValueError(re.sub(r"[^ -~\n]", "?", message))


def _tokens(text: str) -> list[_Token]:
    """A run of letters, such as `uv`, is split into known words. An empty token ends the list."""
    tokens = []
    for match in _TOKEN.finditer(text):
        token = _Token(match[0], *match.span())
        if not match["letters"]:
            tokens.append(token)
            continue
        words = [_Token(w[0], *w.span()) for w in _WORD.finditer(text, *match.span())]
        if "".join(word.text for word in words) != token.text:
            close = get_close_matches(token.text, _FUNCTIONS, 1, 0.7)
            known = f"Use u, v, w, u_4 to u_9, pi, e, and {', '.join(_FUNCTIONS)}."
            remedy = f"Did you mean {close[0]}?" if close else known
            raise _error(f"{token.text[:_AROUND]} is not a known name. {remedy}", text, token)
        tokens += words
    return [*tokens, _Token("", len(text), len(text))]


def _compared(tests: Sequence[Callable[..., Any]], *values: Any) -> Any:
    """A chain such as a < b <= c."""
    truths = [
        np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b))
        for test, a, b in zip(tests, values, values[1:], strict=False)
    ]
    return reduce(_LOGIC["and"], truths)


class _Parser:
    """By precedence climbing. Two terms side by side are a product."""

    def __init__(self, text: str) -> None:
        self._text, self._ahead = text, _tokens(text)[::-1]
        self._open: list[str] = []  # the brackets and bars around the next token
        self._depth = 0
        self.named = {token.text for token in self._ahead}

    def whole(self) -> _Node:
        if not self._text:
            raise ValueError("The formula is empty. Try u*v > 0.")
        root = self._expression(0)
        if self._next.text:
            raise self._stray(self._next)
        return root

    @property
    def _next(self) -> _Token:
        return self._ahead[-1]

    def _expression(self, weakest: int) -> _Node:
        """As much as binds more tightly than `weakest`."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise _error(f"The formula nests more than {DEEPEST} deep.", self._text, self._next)
        left, divided = self._term(), False
        while (operator := self._operator(left)) and _BINDING[operator] > weakest:
            if operator == self._next.text or operator == "or":
                self._ahead.pop()
            elif divided:
                cause = "Does this multiply the fraction, or its divisor? Add * or brackets."
                raise _error(cause, self._text, self._next)
            left, divided = self._joined(left, operator), operator == "/"
        self._depth -= 1
        return left

    def _operator(self, left: _Node) -> str | None:
        """The one that comes next, written or implied."""
        text = self._next.text
        if text in _BINDING:
            return text
        if text == "|":
            return None if self._open[-1:] == ["|"] else "or" if left.is_truth else "*"
        return "*" if text == "(" or text in _WORDS else None

    def _joined(self, left: _Node, operator: str) -> _Node:
        if operator == "^":  # it groups to the right
            right = self._expression(_SIGN)
            if left.is_truth and right.is_truth:  # as NumPy writes it
                return _applied(_LOGIC["xor"], left, right, is_truth=True)
            return _applied(np.power, left, right)
        right = self._expression(_BINDING[operator])
        if operator in _ARITHMETIC:
            return _applied(_ARITHMETIC[operator], left, right)
        if operator in _LOGIC:
            sides = self._truth(left, operator), self._truth(right, operator)
            return _applied(_LOGIC[operator], *sides, is_truth=True)
        tests, chain = [_COMPARISONS[operator]], [left, right]
        while self._next.text in _COMPARISONS:
            tests.append(_COMPARISONS[self._ahead.pop().text])
            chain.append(self._expression(_COMPARISON))
        return _applied(partial(_compared, tests), *chain, is_truth=True)

    def _term(self) -> _Node:
        text, start, end = token = self._ahead.pop()
        if text in _COORDINATES:
            return _Node(lambda coordinates: coordinates[text], (), start, end)
        if text in _CONSTANTS or _NUMBER.fullmatch(text):
            number = np.float64(_CONSTANTS.get(text, text))
            return _Node(lambda coordinates: number, (), start, end)
        if text in ("+", "-"):
            sign = np.negative if text == "-" else np.positive
            return _applied(sign, self._expression(_SIGN))._replace(start=start)
        if text in ("not", "!"):
            denied = self._truth(self._expression(_NOT), "not")
            return _applied(partial(np.subtract, 1), denied, is_truth=True)._replace(start=start)
        if text in _FUNCTIONS:
            return self._call(token)
        if text not in ("(", "|"):
            raise self._stray(token)
        (inner,), end = self._enclosed(token)
        if text == "|" and inner.is_truth:
            raise _error("Bars take an amount. For either one, write or.", self._text, token)
        return (_applied(np.abs, inner) if text == "|" else inner)._replace(start=start, end=end)

    def _call(self, name: _Token) -> _Node:
        function, count = _FUNCTIONS[name.text]
        usage = f"Write {name.text}({'u' if count == 1 else 'u, v'})"
        if self._next.text != "(":
            raise _error(f"{usage}, with the bracket straight after the name.", self._text, name)
        arguments, end = self._enclosed(self._ahead.pop(), several=count != 1)
        if len(arguments) != (count or max(len(arguments), 2)):
            raise _error(f"{usage}, with {count or '2 or more'} arguments.", self._text, name)
        return _Node(function, tuple(arguments), name.start, end)

    def _enclosed(self, opening: _Token, several: bool = False) -> tuple[list[_Node], int]:
        """What stands between `opening` and its partner, and where that ends."""
        self._open.append(opening.text)
        parts = [self._expression(0)]
        while several and self._next.text == ",":
            self._ahead.pop()
            parts.append(self._expression(0))
        if self._next.text == {"(": ")", "|": "|"}[self._open.pop()]:
            return parts, self._ahead.pop().end
        if self._next.text not in ("", ")"):
            raise self._stray(self._next)
        either = " For either one, write or." * (opening.text == "|" and parts[0].is_truth)
        raise _error(f"This {opening.text} is never closed.{either}", self._text, opening)

    def _truth(self, node: _Node, word: str) -> _Node:
        if not node.is_truth:
            raise _error(f"'{word}' needs a comparison here, such as v > 0.", self._text, node)
        return node

    def _stray(self, token: _Token) -> ValueError:
        cause = "This is no part of a formula."
        if _NUMBER.fullmatch(token.text):
            cause = "Put an operator before this number, as in u*2 or u^2."
        elif token.text in _BINDING:
            cause = f"A number or a coordinate is missing before {token.text}."
        return _error(_STRAY.get(token.text, cause), self._text, token)


def _applied(function: Callable[..., Any], *operands: _Node, is_truth: bool = False) -> _Node:
    return _Node(function, operands, operands[0].start, operands[-1].end, is_truth)
