"""Values as text: with enough digits to tell them apart, and dates as dates."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array

_MILLISECONDS = {"D": 86_400_000, "m": 60_000, "s": 1000}  # in each unit of time
_DATE_STEPS = [  # between ticks, as NumPy's units of time
    f"{count}{unit}"
    for unit, counts in [
        ("ms", (1, 2, 5, 10, 20, 50, 100, 200, 500)),
        ("s", (1, 2, 5, 10, 15, 30)),
        ("m", (1, 2, 5, 10, 15, 30)),
        ("h", (1, 2, 3, 6, 12)),
        ("D", (1, 2, 5, 10, 15)),
        ("M", (1, 2, 3, 6)),
        ("Y", (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    ]
    for count in counts
]
_TICKS = 5  # on an axis, at most


def number(value: float, digits: int) -> str:
    """With an exponent only if it is very large or very small."""
    value = float(f"{value:.{digits}g}")
    plain = value == 0 or 1e-6 <= abs(value) < 1e15
    return np.format_float_positional(value + 0.0, trim="-") if plain else f"{value:.{digits}g}"


def round_step(size: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is at most `size`."""
    steps = 10 ** np.floor(np.log10(size)) * np.array([0.5, 1, 2, 5])
    return float(steps[steps <= size][-1])


def coarse(values: Any, step: float) -> Any:
    """Rounded to about `step`, so that what is kept or shown of them is nobody's own value."""
    return np.round(values / round_step(step)) * round_step(step) + 0.0 if step > 0 else values


class Notation(NamedTuple):
    """How to write a quantity whose values differ by about `spread`.

    With a `zone`, which is "UTC" or "" for local time, the values are dates, in days since 1970.
    """

    spread: float
    zone: str | None = None

    def text(self, value: float, digits: int = 4) -> str:
        """It gets more `digits` if the first ones are the same in all values, as a year's are."""
        if self.zone is None:
            shared = np.log10(max(abs(value) / self.spread, 1)) if self.spread else 0
            return number(value, int(np.clip(digits + np.ceil(shared) - 1, digits, 15)))
        finest = self.spread * _MILLISECONDS["D"] / 10 ** (digits - 3)
        unit = next((unit for unit, size in _MILLISECONDS.items() if size <= finest), "ms")
        unit = "m" if self.zone and unit == "D" else unit  # the local day may be another
        written = np.datetime_as_string(_instant(value).astype(f"M8[{unit}]"), "auto")
        return f"{written.replace('T', ' ')} {self.zone}".strip()

    def ticks(self, low: float, high: float) -> tuple[Array, list[str]]:
        """A few round values between `low` and `high`, and their labels."""
        if self.zone is None:
            rough = (high - low) / _TICKS
            steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
            step = steps[steps >= rough][0]
            values = step * np.arange(np.ceil(low / step), high / step)
            return values, [Notation(step).text(value) for value in values]
        for unit in _DATE_STEPS:
            first, last = (_instant(end).astype(f"M8[{unit}]").astype(int) for end in (low, high))
            if last - first <= _TICKS:
                break
        marks = np.arange(first + 1, last + 1).astype(f"M8[{unit}]")
        labels = np.datetime_as_string(marks, None if unit[-1] in "YM" else "auto").tolist()
        days = (marks.astype("M8[ms]") - _instant(0)) / np.timedelta64(1, "D")
        return days, [f"{at[11:]} {self.zone}".strip() if "T" in at else at for at in labels]


def _instant(days: float) -> np.datetime64:
    """Rounded, or midnight could come out as a moment of the day before."""
    return np.datetime64(round(days * _MILLISECONDS["D"]), "ms")
