"""Every guess that is made about the user's data.

The user's `columns=` comes first, then a column's dtype, and only then its values. A guess that
changes the reading comes with a sentence for the summary, which names the option that overrides it.
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.inputs import cells, tables
from explorer.inputs.encoding import Column
from explorer.inputs.tables import Table

_FEW_LEVELS = 24  # a column with no more values may be a category, whatever they look like
_MOST = 0.9  # of a text column's values must look alike, so that a stray cell changes nothing
_FAR = 10  # a repeated value is a code for a gap if it is this many times the others' range away
_OVERLAPS = 10  # 0/1 columns are one category if independent ones would overlap this often
_SHORTEST_SIDE = 8  # of an image; a smaller array is better read cell by cell
_ALIKE = 0.2  # the least correlation of neighbouring pixels


def read_column(table: Table, index: int, name: str, declared: str | None) -> tuple[Column, str]:
    """How a column becomes terms, and the guess that this took, if any."""
    column = table.column(index)
    if cells.are_nested(column):
        return Column(index, covered=0), ""
    if declared == "category" or (declared is None and tables.is_categorical(table, index)):
        return as_category(index, column), ""
    if cells.are_text(column) and declared is None:
        return _read_text(index, column, name)
    with suppress(TypeError, ValueError):
        values = cells.numbers(column, lenient=declared is not None)
        codes = [] if declared else _gap_codes(values)
        listed = " and ".join(f"{code:g}" for code in codes)
        guess = f"In {name!r}, {listed} is a code and no amount; {_instead(name, 'number')}."
        number = as_number(index, column, values, codes)
        if tables.has_time_zone(table, index):
            number = replace(number, zone="UTC")
        return number, guess if codes else ""
    return as_category(index, column), ""  # objects of some other type


def _read_text(index: int, column: Array, name: str) -> tuple[Column, str]:
    spellings = np.array([*{*cells.levels(column)} - {cells.MISSING}], object)
    many = max(_FEW_LEVELS, _MOST * len(spellings))
    if np.isfinite(cells.numbers(spellings, lenient=True)).sum() > many:
        number = as_number(index, column, cells.numbers(column, lenient=True), [])
        what = "dates" if number.dated else "numbers"
        return number, f"The text in {name!r} is {what}; {_instead(name, 'category')}."
    category = as_category(index, column)
    if sum(any(map(str.isdigit, text)) for text in spellings) > many and category.levels:
        return category, (
            f"{name!r} is a category of {len(spellings):,} levels. If they are dates or numbers, "
            f"convert the column; if not, confirm with columns={{{name!r}: 'category'}}."
        )
    return category, ""


def _instead(name: str, kind: str) -> str:
    return f"columns={{{name!r}: {kind!r}}} overrides this"


def as_category(index: int, column: Array) -> Column:
    """The levels that repeat, commonest first. Ids and free text have none."""
    texts = cells.levels(column)
    counts = Counter(texts)
    if len(counts) == 1:
        return Column(index)
    kept = [text for text, n in counts.most_common() if n > 1]
    rows = dict(zip(texts, range(len(texts)), strict=True))
    numbers = cells.numbers(column[[rows[text] for text in kept]], lenient=True).tolist()
    covered = sum(counts[text] for text in kept) / len(texts)
    majority = _majority(counts, len(texts))
    return Column(index, levels=kept, covered=covered, numbers=numbers, majority=majority)


def _majority(counts: Counter[str], rows: int) -> str | None:
    return next((level for level, count in counts.items() if 2 * count > rows), None)


def as_number(index: int, column: Array, values: Array, codes: list[float]) -> Column:
    special = ~np.isfinite(values) | np.isin(values, codes)
    plain = values[~special]
    marks = cells.levels(np.unique(values[special]))
    if plain.size < 2:
        return as_category(index, values)
    centre, scale = cells.centre_and_scale(plain)
    if not (scale or marks):
        return Column(index)
    return Column(
        index,
        centre,
        scale or 1.0,
        marks,
        spelled=cells.are_text(column),
        dated=cells.are_times(column),
        zone=cells.zone(column),
        majority=_majority(Counter(cells.levels(values[special])), len(values)),
    )


def _gap_codes(values: Array) -> list[float]:
    """The lowest or highest value, if it repeats and lies far from all the others."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) <= _FEW_LEVELS:
        return []
    far = _FAR * (distinct[-2] - distinct[1])
    ends = (0, 1), (-1, -2)
    return [distinct[i] for i, j in ends if counts[i] > 1 and abs(distinct[i] - distinct[j]) > far]


def one_hot_groups(table: Table, declared: Mapping[int, str]) -> tuple[Array, dict[int, str]]:
    """A group number for each column, which a one-hot code's columns share; and the guesses."""
    groups, names = np.arange(tables.width(table)), tables.headings(table)
    start, taken, expected, guesses = 0, None, 0.0, {}
    for index in range(len(groups)):
        column = table.column(index)
        values = cells.numbers(column, lenient=True) if not cells.are_text(column) else np.nan
        hot = np.equal(values, 1)
        if index in declared or not np.isin(values, (0, 1)).all():
            taken = None
        elif taken is None or taken.all() or (hot & taken).any():
            start, taken, expected = index, hot, 0.0
        else:
            expected += hot.sum() * taken.mean()
            taken = taken | hot
            if taken.all() or expected >= _OVERLAPS:
                groups[start : index + 1] = start
                guesses[start] = (
                    f"{names[start]!r} to {names[index]!r} are one one-hot category; declaring "
                    "each a 'number' in columns= overrides this."
                )
    return np.unique(groups, return_inverse=True)[1], guesses


def looks_like_images(array: Array) -> bool:
    """Whether each row is a picture, and not a window of a series or some other grid of cells.

    Along both sides of a picture, neighbouring cells are correlated and have like units.
    """
    if array.ndim not in (3, 4) or array.dtype.kind not in "biuf":
        return False
    sample = np.asarray(array[:: len(array) // 200 + 1], float)
    sides = np.argsort(sample.shape[1:], kind="stable")[-2:] + 1
    if min(sample.shape[side] for side in sides) < _SHORTEST_SIDE:
        return False
    deviations = sample - sample.mean(axis=0)
    for side in sides:
        lines = np.moveaxis(deviations, side, 0).reshape(sample.shape[side], -1)
        ranges = np.ptp(lines, axis=1)
        like_units = np.median(ranges) >= ranges.max() / 2
        if not (like_units and (lines[1:] * lines[:-1]).sum() > _ALIKE * (lines**2).sum()):
            return False
    return True
