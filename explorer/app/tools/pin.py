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
            f"Pinned: {pinned.score.value:z.2f} after {pinned.queries:,} queries, "
            f"noise floor {old}. This run: {result.score.value:z.2f} at {cost}× the cost, "
            f"noise floor {new}."
        )
