"""Keep one run in the plots, to compare the next with it."""

import numpy as np

from explorer.app.scene import Scene
from explorer.app.tools.base import Tool
from explorer.questions.result import Result


class Pin(Tool):
    result: Result | None = None

    def prepare(self, scene: Scene) -> None:
        pinned = scene.parts["pinned"] = self.result
        if pinned is None or (result := scene.result) is None:
            return
        cost, old, new = (
            np.format_float_positional(number, 2, fractional=False, trim="-")
            for number in (result.queries / pinned.queries, pinned.noise_floor, result.noise_floor)
        )
        scene.words.append(
            f"Pinned run: {_scored(pinned)} after {pinned.queries:,} queries, noise floor {old}. "
            f"This run: {_scored(result)} at {cost}× the cost, noise floor {new}."
        )


def _scored(result: Result) -> str:
    return f"{result.score.name} {result.score.value:z.2f}"
