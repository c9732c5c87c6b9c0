"""Repeat the run along one setting, and click a point of the curve to load its run."""

from collections.abc import Sequence

import numpy as np

from explorer.app.arguments import answer, identity, swept
from explorer.app.scene import Scene
from explorer.app.settings import SETTINGS, Values, changed
from explorer.app.subjects import FunctionSubject
from explorer.app.tools.base import Gesture, Tool, add_panel, extended
from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.core.words import listed
from explorer.plots import style
from explorer.plots.sweeps import placed
from explorer.questions.registry import QUESTIONS
from explorer.sweeps.table import Outcome, Sweep

_NAMES = ("sweep", "scaling")  # of the one panel
_ARROW_KEYS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowDown": (0, -1), "ArrowUp": (0, 1)}


class SweepTool(Tool):
    """Its table outlives a run, as long as the settings move only along the sweep."""

    def __init__(self, subject: FunctionSubject) -> None:
        self._subject, self._table = subject, Sweep({}, [])
        self._identity: object = None  # of the table's first point

    def prepare(self, scene: Scene) -> None:
        values, lists = scene.values, swept(scene.values)
        if not lists:
            return
        first = {**values, **{name: stops[0] for name, stops in lists.items()}}
        parameters = [first[name] for name in QUESTIONS[values["question"]].parameters]
        if (now := (identity(first), lists, parameters)) != self._identity:
            self._identity, self._table = now, Sweep(lists, [values["seed"]])
        if not set(_NAMES) & set(scene.names):
            add_panel(scene, "sweep")
        scene.parts |= {"table": self._table, "by": [*lists][1] if len(lists) > 1 else None}
        scene.parts["controls"] = {name: SETTINGS[name].title for name in lists}
        if scene.result and scene.result.stage == "score":
            work = self._fill(self._table, values)
            scene.session.extra("sweep", id(self._table), scene.result.function, work, long=True)
        if len(lists) > 1 and scene.lit is None:
            scene.words = [_comparison(self._table, values), " ".join(scene.words)]

    def _fill(self, table: Sweep, values: Values) -> Algorithm[Sweep]:
        for trial in (trial for trial in table.trials() if trial not in table.outcomes):
            try:
                point = changed(values, _changes(table, values, trial))
                run = self._subject.start(point)
                while not run.done:
                    run.step()
                    yield len(table.outcomes) / table.size
                table.outcomes[trial] = Outcome.of(answer(point, run.latest or []))
            except Exception as error:  # such as a k above this point's n
                table.outcomes[trial] = Outcome.failed(error)
            yield table
        return table

    def annotate(self, scene: Scene) -> None:
        table = self._table
        for name in _NAMES:
            if panel := scene.panels.get(name):
                (places, scores), on_show = _points(table), _loaded(table, scene.values)
                x, y = np.array([[places[on_show[0]]], [scores[on_show]]] if on_show else [[], []])
                ring = style.markers(x, y, style.INK, "on show", symbol="circle-open", size=17)
                caption = "Click a point, or press the arrows, to load its run."
                if table.empty:
                    caption += f" {table.empty} list no witness."
                if errors := table.errors:
                    caption += f" {len(errors)} cannot run: {errors[0].partition(': ')[2]}"
                scene.panels[name] = extended(
                    panel, traces=[ring], listens=["click", "arrows"], caption=caption
                )

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        table = self._table
        if gesture.panel not in _NAMES or not swept(scene.values):
            return None
        places, scores = _points(table)
        if gesture.path:
            x, y = gesture.path[-1]
            logarithmic = placed(next(iter(table.keywords.values())))[1]["type"] == "log"
            column = abs(np.log(places / x) if logarithmic else places - x).argmin()
            chosen = [int(column), int(np.nan_to_num(abs(scores[column] - y), nan=np.inf).argmin())]
        else:
            moved = np.add(_loaded(table, scene.values) or (0, 0), _ARROW_KEYS[gesture.name])
            chosen = moved.clip(0, np.subtract(scores.shape, 1)).tolist()
        return _changes(table, scene.values, chosen)


def _changes(table: Sweep, values: Values, point: Sequence[int]) -> Values:
    """What loads the run at these places in the swept lists. No other setting follows it."""
    held = ("k", "t", "queries", *QUESTIONS[values["question"]].parameters)
    lists = zip(table.keywords.items(), point, strict=False)
    return {name: values[name] for name in held} | {name: stops[at] for (name, stops), at in lists}


def _points(table: Sweep) -> tuple[Array, Array]:
    """Where each column of points is, and their scores: (column, curve)."""
    places = placed(next(iter(table.keywords.values())))[0]
    return places, table.measured(table.measure).filled(np.nan).reshape(len(places), -1)


def _loaded(table: Sweep, values: Values) -> tuple[int, ...] | None:
    """The point whose run is on show."""
    points = np.ndindex(_points(table)[1].shape)
    return next((p for p in points if _changes(table, values, p).items() <= values.items()), None)


def _comparison(table: Sweep, values: Values) -> str:
    """Where one of two curves is ahead: its interval clears the other's, and the best constant."""
    (across, stops), (by, names) = table.keywords.items()
    budget = f"{values['queries']:,} queries"
    if len(table.outcomes) < table.size:
        return f"Measuring each {by} against {across}, at {budget}…"
    if table.measure != "correlation":
        return f"At {budget}, each curve is the share of variance that one {by} explains."
    low, high, constant = (table.measured(m)[..., 0] for m in ("low", "high", "baseline"))
    ahead = (low > np.maximum(high[:, ::-1], constant)).filled(False)
    leads = [
        f"the {name} {by} is ahead at {across} = "
        + listed([f"{stop:,}" for stop in np.array(stops)[places]])
        for name, places in zip(names, ahead.T, strict=True)
        if places.any()
    ]
    return f"At {budget}, {'; '.join(leads) or f'neither {by} is clearly ahead at any {across}'}."
