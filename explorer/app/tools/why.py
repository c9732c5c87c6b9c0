"""Click a held-out row, to see why it got its answer."""

import numpy as np

from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.app.tools.base import Gesture, Tool, extended
from explorer.models.explain.reasons import reason
from explorer.plots.explanation import drawn_rows, row_positions, span
from explorer.plots.style import Button


class Why(Tool):
    """The row is remembered by its position in X, so it stays chosen while k moves."""

    in_pages = False  # its words would hide the finding, and give the row away

    def __init__(self) -> None:
        self._position: int | None = None

    def prepare(self, scene: Scene) -> None:
        if (found := scene.found) is None or found.rows is None or found.rows.table is None:
            return
        drawn = found.held_out.position[: len(drawn_rows(found)[0])].tolist()
        if self._position in drawn:
            scene.parts["row"] = row = drawn.index(self._position)
            table, answer = found.rows.table.take(slice(row, row + 1)), found.rows.answers[[row]]
            why = reason(found.surrogate, found.target, table, answer)
            scene.words = [f"Row {found.rows.label(row)}: {why.sentence}", *why.lines]

    def annotate(self, scene: Scene) -> None:
        if panel := scene.panels.get("rows"):
            back = [Button("back", "Back", "Show the formulas again", True)]
            scene.panels["rows"] = extended(
                panel,
                *(back if "row" in scene.parts else []),
                listens=["click"],
                caption=f"{panel.caption} Click one to see why.",
            )

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        if gesture.panel != "rows" or (found := scene.found) is None:
            return None
        self._position = None
        if gesture.path:
            places = row_positions(found)
            sizes = [np.ptp(span(along)) for along in places.T]
            nearest = np.linalg.norm((places - gesture.path[-1]) / sizes, axis=1).argmin()
            self._position = int(found.held_out.position[nearest])
        return {}
