"""The sweep that the settings ask for: its points, its table, and what it says of two methods."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.app.settings import SETTINGS, Values, limit
from explorer.questions.registry import QUESTIONS
from explorer.sweeps.table import Sweep

_MOST_POINTS = 11  # of a setting that moves in even steps


def swept(values: Values) -> dict[str, list[Any]]:
    """The values to try, for each setting that is swept."""
    if asked := QUESTIONS[values["question"]].swept:
        return {name: list(stops) for name, stops in asked.items()}
    name = values["sweep"]
    if name not in SETTINGS:
        return {}
    setting = SETTINGS[name]
    if setting.stops:
        numbers = [stop for stop in setting.stops if isinstance(stop, int | float)]
        return {name: [stop for stop in numbers if stop <= limit(name, values)]}
    if setting.step is None:  # a seed
        return {name: list(range(_MOST_POINTS))}
    steps = round((setting.high - setting.low) / setting.step)
    stride = setting.step * np.ceil(steps / (_MOST_POINTS - 1))
    stops = np.arange(setting.low, setting.high + setting.step / 2, stride)
    return {name: [setting.checked(name, stop) for stop in stops.round(10)]}


class Sweeping:
    """It outlives a run, as long as the settings move only along the sweep."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self.table = Sweep(swept(values), [values["seed"]])

    def changes(self, point: Sequence[int]) -> dict[str, Any]:
        """What loads the run at these places in the swept lists. No other setting follows it."""
        lists = zip(self.table.keywords.items(), point, strict=False)
        held = {name: self.values[name] for name in ("k", "t", "queries")}
        return held | {name: stops[place] for (name, stops), place in lists}

    @property
    def first(self) -> dict[str, Any]:
        return {name: stops[0] for name, stops in self.table.keywords.items()}

    @property
    def gaps(self) -> str:
        """Why some points have no score."""
        reasons = [f"{self.table.empty} list no structure."] if self.table.empty else []
        if errors := self.table.errors:
            reasons.append(f"{len(errors)} cannot run: {errors[0].partition(': ')[2]}")
        return " ".join(reasons)

    def comparison(self) -> str:
        """Where one of two curves is ahead: its interval clears the other's, and the baseline."""
        (across, stops), (by, names) = self.table.keywords.items()
        budget = f"{self.values['queries']:,} queries"
        if len(self.table.outcomes) < self.table.size:
            return f"Measuring each {by} against {across}, at {budget}…"
        low, high, baseline = (self.table.measured(m)[..., 0] for m in ("low", "high", "baseline"))
        ahead = (low > np.maximum(high[:, ::-1], baseline)).filled(False)
        leads = [
            f"the {name} {by} is ahead at {across} = " + _listed(np.array(stops)[places])
            for name, places in zip(names, ahead.T, strict=True)
            if places.any()
        ]
        return (
            f"At {budget}, {'; '.join(leads) or f'neither {by} is clearly ahead at any {across}'}."
        )


def _listed(numbers: Any) -> str:
    *others, last = (f"{number:,}" for number in numbers)
    return f"{', '.join(others)} and {last}" if others else last
