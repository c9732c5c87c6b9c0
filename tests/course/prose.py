"""Holds the numbers that a text quotes against values that are computed."""

import re

_NUMBER = r"\d+(?:(?:,|\{,\})\d{3})*(?:\.\d+)?(?:%|[kM]\b)?"
_SLOT = rf"(?:(about|nearly|under|over) )?({_NUMBER})"
# Code, links, and the numbers of exercises and of the paper's results, and TeX's ½.
_NO_QUOTES = r"```.*?```|\]\(.*?\)|\*\*\d\.\d\*\*|(?:Lemma|Theorem|[Ee]xercise) \d\.\d+|frac12"
_UNITS = {"%": 0.01, "k": 1e3, "M": 1e6}
_SAMPLING_ERROR = 0.03  # of a score


def read(number):
    """Its value, and the size of its last significant digit."""
    digits, unit = re.sub(r"[^\d.]", "", number), _UNITS.get(number[-1], 1)
    whole, _, decimals = digits.partition(".")
    zeros = len(whole) - len(whole.rstrip("0") or "0")
    return float(digits) * unit, unit * 10.0 ** (-len(decimals) or zeros)


def fits(hedge, number, value):
    quoted, place = read(number)
    match hedge.lower():
        case "about" | "nearly":
            slack = min(_SAMPLING_ERROR, quoted / 4 or _SAMPLING_ERROR)
            return abs(value - quoted) <= max(0.6 * min(place, quoted / 4 or 0), slack)
        case "under":
            return quoted / 2 < value < quoted
        case "over":
            return quoted < value < 2.5 * quoted
    return abs(value - quoted) <= min(place, 1, quoted / 10) / 2 + 1e-9


class Prose:
    def __init__(self, text):
        self._text = re.sub(_NO_QUOTES, " ", text, flags=re.S)
        self._checked = []

    def says(self, phrase, *values):
        """The text has this phrase. Each # in it is a number, with any hedge, that fits a value."""
        pattern = re.escape(phrase).replace(r"\#", _SLOT)
        found = list(re.finditer(rf"(?<![\d.]){pattern}(?!\.?\d)", self._text, re.I))
        assert found, f"The text no longer says {phrase!r}."
        for match in found:
            groups = match.groups("")
            for hedge, number, value in zip(groups[::2], groups[1::2], values, strict=True):
                assert fits(hedge, number, value), f"{match[0]!r}: {number} is really {value:.4g}."
            self._checked.append(match.span())

    def allow(self, passage, values):
        """In this passage, any number that fits one of `values` counts as checked."""
        passage = re.sub(_NO_QUOTES, " ", passage, flags=re.S)
        start = self._text.index(passage)
        for match in re.finditer(_SLOT, passage, re.I):
            if any(fits(*match.groups(""), value) for value in values):
                self._checked.append((start + match.start(), start + match.end()))

    def unchecked(self):
        """Each number of more than one character that nothing has checked, in its setting."""
        return [
            self._text[max(match.start() - 30, 0) : match.end() + 10]
            for match in re.finditer(_NUMBER, self._text)
            if len(match[0]) > 1 and not any(a <= match.start() < b for a, b in self._checked)
        ]
