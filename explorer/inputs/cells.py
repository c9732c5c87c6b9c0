"""The cells of one column, as numbers or as the levels of a category."""

from collections.abc import Hashable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from itertools import islice
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import coarse

MISSING = "(missing)"  # the level of a missing cell
CALENDAR = ("minute", "hour", "weekday", "day", "month")  # Monday is 0, and January is 1
_LONGEST_LEVEL = 48  # characters; a longer level is cut, and ends in a digest of the whole
_DAY = timedelta(days=1)


def is_missing(cell: Any) -> bool:
    """Whether a single value is None, NaN, NaT or pandas' NA."""
    if cell is None or cell is np.ma.masked:
        return True
    if not isinstance(cell, Hashable):
        return False
    same = cell == cell  # NaN and NaT differ from themselves, and NA gives neither True nor False
    return not (isinstance(same, bool | np.bool_) and same)


def are_text(cells: Array) -> bool:
    return cells.dtype.kind in "OUST" and any(isinstance(cell, str | bytes) for cell in cells)


def are_nested(cells: Array) -> bool:
    """Whether some cell is a list, an array or a mapping, and so is neither number nor level."""
    return cells.dtype == object and not all(isinstance(cell, Hashable) for cell in cells)


def numbers(cells: Array, lenient: bool = False) -> Array:
    """Cells as floats, with NaN where missing, or if `lenient` unreadable. Dates count days."""
    if cells.dtype.kind in "Mm":
        since = cells - np.datetime64(0, "s") if cells.dtype.kind == "M" else cells
        return since / np.timedelta64(1, "D")
    if cells.dtype.kind in "biuf":
        return np.asarray(cells, float)
    return np.array(list(map(_number_or_nan if lenient else _number, cells.tolist())), float)


def are_times(cells: Array) -> bool:
    """Whether `numbers` counts these cells in days."""
    timed = (isinstance(cell, date | time | timedelta) for cell in _first_known(cells))
    return cells.dtype.kind in "Mm" or any(timed)


def zone(cells: Array) -> str | None:
    """For dates, "UTC" if `numbers` converts them to that, and else "". For others, None."""
    dates = [cell for cell in _first_known(cells) if isinstance(cell, date)]
    if any(getattr(cell, "tzinfo", None) for cell in dates):
        return "UTC"
    return "" if dates or cells.dtype.kind == "M" else None


def calendar(cells: Array, part: str) -> Array:
    """One part of each date, as its own clock shows it."""
    if cells.dtype.kind != "M":
        parsed = map(_parsed, cells.tolist())
        local = [one.replace(tzinfo=None) if isinstance(one, datetime) else one for one in parsed]
        cells = np.fromiter(local, object)
    days = numbers(cells, lenient=True)
    minutes = np.floor(np.nan_to_num(days, posinf=0, neginf=0) * 1440 + 1e-6).astype(np.int64)
    dates = minutes.astype("M8[m]").astype("M8[D]")
    months = dates.astype("M8[M]")
    values = {
        "minute": minutes % 60,
        "hour": minutes // 60 % 24,
        "weekday": (dates.astype(int) + 3) % 7,
        "day": (dates - months).astype(int) + 1,
        "month": months.astype(int) % 12 + 1,
    }[part]
    return np.where(np.isfinite(days), values, np.nan)


def levels(cells: Array) -> list[str]:
    """Cells as text. 1 and 1.0 are the same level."""
    return [
        cell if type(cell) is str and len(cell) <= _LONGEST_LEVEL else _level(cell)
        for cell in cells
    ]


def centre_and_scale(values: Array) -> tuple[float, float]:
    """The median, and the root mean square of the deviations from it, with the top tenth capped.

    A saved explanation holds both, so they are rounded. The scale is 0 if all values are equal.
    """
    median = np.quantile(values, 0.5, method="lower")
    sizes = abs(values[values != median] - median)
    if not sizes.size:
        return float(median), 0.0
    cap = np.quantile(sizes, 0.9, method="lower")
    scale = cap * np.sqrt(np.mean(np.minimum(sizes / cap, 1) ** 2))
    return float(f"{coarse(median, scale / 50):.15g}"), float(f"{scale:.2g}")


def _level(cell: Any) -> str:
    if is_missing(cell):
        return MISSING
    whole = isinstance(cell, float | np.floating) and cell.is_integer()
    text = str(int(cell) if whole else cell)
    if len(text) <= _LONGEST_LEVEL:
        return text
    digest = sha256(text.encode(errors="replace")).hexdigest()[:6]
    return f"{text[: _LONGEST_LEVEL - 7]}…{digest}"


def _first_known(cells: Array) -> list[Any]:
    return [*islice((_parsed(cell) for cell in cells if not is_missing(cell)), 100)]


def _parsed(cell: Any) -> Any:
    """Text as the number or ISO date that it spells, and a pandas period as its start."""
    if not isinstance(cell, str):
        return getattr(cell, "start_time", cell)
    with suppress(ValueError):
        return float(cell.strip() or "nan")
    with suppress(ValueError):
        return datetime.fromisoformat(cell.strip())
    return cell


def _number(cell: Any) -> float:
    if is_missing(cell):
        return np.nan
    cell = _parsed(cell)
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=cell.tzinfo or UTC).timestamp() / _DAY.total_seconds()
    if isinstance(cell, date):
        return (cell - date(1970, 1, 1)).days
    if isinstance(cell, time):
        return _number(datetime.combine(date(1970, 1, 1), cell))
    return cell / _DAY if isinstance(cell, timedelta) else float(cell)


def _number_or_nan(cell: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        return _number(cell)
    return np.nan
