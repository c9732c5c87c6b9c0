"""Counts, lists and percentages, written the same way in every sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """As in "1 direction" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """As in "a, b and c". With `most` = 1, that is "a and 2 more"."""
    parts = list(items[:most])
    if hidden := len(items) - len(parts):
        parts.append(f"{hidden:,} more")
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else "".join(parts)


def percent(share: float, places: int | None = None) -> str:
    """Only 1 becomes 100%, and only 0 becomes 0%. By default it has a decimal only near 100%."""
    places = int(0.985 < share < 1) if places is None else places
    unit = 10.0 ** -(places + 2)
    if 0 < share < unit:
        return f"<{unit:.{places}%}"
    return f"{share if share >= 1 else min(share, 1 - unit):.{places}%}"
