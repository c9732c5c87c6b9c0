"""The explorer: it joins the controls, the computation and the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from time import monotonic
from typing import Any

import ipywidgets as widgets

from explorer.app import scheduler, sharing
from explorer.app.canvas import Canvas
from explorer.app.controls import Controls, close_all, styled
from explorer.app.presets import PRESETS
from explorer.app.scene import Scene, suitable_panels
from explorer.app.session import Session, explained, identity
from explorer.app.settings import SETTINGS, changed, defaults
from explorer.app.steps import STEPS
from explorer.app.toolbar import TOOLS, Toolbar
from explorer.checks import Function
from explorer.plots import PANELS
from explorer.plots.axes import SteadyAxes
from explorer.questions import PIPELINE
from explorer.result import Result
from explorer.tester.options import dimension

_SLICE = 0.025  # seconds of work between looks at the browser's messages
_DWELL = 0.06  # seconds that a run lingers on a checkpoint, so that one can watch it refine


class Explorer(widgets.VBox):
    """The live app. An unknown setting, control or panel is refused with a list of the known.

    Args:
        f: Your own function. Without one, the app offers the test functions.
        preset: The name of a preset to open on.
        controls: The names of the controls and buttons to show. By default, all that apply.
        panels: The names of the panels to show. By default, those that suit the question.
        link: A query string of settings. A bad one is reported in the app, and ignored.
        lecture: Large type that fills the window, for a projector.
        settings: Starting values, such as `function="slab"`, `noise=0.2` or `k=3`.

    >>> app = explorer.Explorer(function="slab", n=10, queries=20_000)
    >>> app.update(noise=0)
    >>> round(app.result.correlation, 1)
    1.0
    """

    def __init__(
        self,
        f: Function | None = None,
        *,
        preset: str | None = None,
        controls: Sequence[str] | None = None,
        panels: Sequence[str] | None = None,
        link: str = "",
        lecture: bool = False,
        **settings: Any,
    ) -> None:
        _known("control", controls, [*SETTINGS, *TOOLS])
        _known("panel", panels, list(PANELS))
        _known("preset", preset and [preset], list(PRESETS))
        self._own, self._chosen_panels = f, panels
        values = defaults(planted=f is None)
        if f is not None and preset:
            raise ValueError("Presets choose a test function. Leave out preset, or f.")
        if f is not None:
            n = dimension(f, settings.pop("n", None))
            values |= {"n": n, "k": min(values["k"], n)}
        values = changed(values, (PRESETS[preset].settings if preset else {}) | settings)
        self._complaint = ""
        try:
            values = changed(values, sharing.from_link(link))
        except (TypeError, ValueError) as error:
            self._complaint = f"The link's settings were ignored. {error}"

        self._scheduler = scheduler.shared()
        soon = self._scheduler.soon
        tools = set(TOOLS if controls is None else controls)
        self._toolbar = Toolbar(
            tools if f is None else tools - {"preset", "link"},
            on_press=lambda name: soon(self._press, name),
            on_preset=lambda name: soon(self._load_preset, name),
        )
        self._controls = Controls(
            controls and [name for name in controls if name in SETTINGS],
            on_change=lambda name, value: soon(self._move, name, value),
        )
        self._canvas = Canvas(on_news=lambda: soon(self._scheduler.wake, self))
        body = styled(widgets.HBox([self._controls, self._canvas]), "body")
        super().__init__([self._toolbar, body])
        self.add_class("junta")
        styled(self, *["lecture"] * lecture)

        self._values = values
        self._pinned: Result | None = None
        self._step: int | None = None
        self._runs = 0
        self._controls.show(values)
        self._toolbar.describe(preset)
        self._restart()

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that apply, by name."""
        return {name: self._values[name] for name, s in SETTINGS.items() if s.applies(self._values)}

    @property
    def result(self) -> Result:
        """The result on show. If no browser is driving the run, this finishes it first."""
        session = self._session
        while not session.done and not (session.results and self._canvas.watched):
            session.advance()
            self._refresh()
        if session.error is not None:
            raise session.error
        result = self._scene().result
        assert result is not None
        return result

    def update(self, **settings: Any) -> None:
        """Change settings, as moving their controls would."""
        self._adopt(changed(self._values, settings))

    def to_python(self) -> str:
        """A few lines that reproduce this run's numbers."""
        n = None if hasattr(self._own, "n") else self._values["n"]
        return sharing.to_python(self._values, n)

    def to_link(self) -> str:
        """The query string that opens these settings in lecture mode."""
        if self._own is not None:
            raise ValueError("A link cannot carry your own function. Use to_python.")
        return sharing.to_link(self._values)

    def to_html(self) -> str:
        """The panels, as one page that opens offline."""
        name = getattr(self.result.function, "name", "junta-explorer")
        scene = self._scene()
        panels = [panel for panel in scene.panels().values() if panel]
        return sharing.to_html(str(name), scene.words(), panels, self.to_python())

    def close(self) -> None:
        """Stop the run, and free every widget inside."""
        self._playing = self._dirty = False
        if getattr(self, "comm", None) is not None:
            close_all(self)

    # What the user does

    def _move(self, name: str, value: Any) -> None:
        self._toolbar.presets.value = ""
        self._adopt(changed(self._values, {name: value}), skip=name)

    def _load_preset(self, name: str) -> None:
        self._step = None
        self._adopt(changed(defaults(), PRESETS[name].settings))
        self._toolbar.describe(name)

    def _adopt(self, values: dict[str, Any], skip: str | None = None) -> None:
        if values["function"] != self._values["function"]:
            self._toolbar.describe(None)
        same_run = identity(values) == identity(self._values)
        self._values, self._complaint = values, ""
        self._controls.show(values, skip)
        self._toolbar.share("")
        if same_run:
            self._refresh()
        else:
            self._restart()

    def _press(self, name: str) -> None:
        if name == "restart" or (name == "play" and self._session.done and self._step is None):
            self._step = None
            self._restart()
        elif name == "play":
            self._playing, self._step = not self._playing or self._step is not None, None
        elif name == "step":
            following = 0 if self._step is None else self._step + 1
            self._step = following if following < len(STEPS[self._values["method"]]) else None
            self._playing = True
        elif name == "pin":
            self._pinned = None if self._pinned else self._scene().result
        elif name in ("python", "link"):
            text = self.to_python() if name == "python" else self.to_link()
            self._toolbar.share(text)
            self._canvas.send({"type": "copy", "text": text})
        elif name == "download" and self._session.results and not self._session.error:
            self._canvas.send({"type": "download"}, [self.to_html().encode()])
        self._label()
        self._refresh()

    # The run

    def _restart(self) -> None:
        plane = self._chosen_panels is None or "function" in self._chosen_panels
        self._session = Session(self._values, self._own, plane)
        self._axes = SteadyAxes()
        self._runs += 1
        self._playing, self._resume_at, self._started_at = True, 0.0, monotonic()
        self._refresh()

    def _refresh(self) -> None:
        self._dirty = True
        self._scheduler.wake(self, first=True)

    def _label(self) -> None:
        self._toolbar.label(self._running, self._step is not None, self._pinned is not None)

    @property
    def _running(self) -> bool:
        return self._playing and not self._session.done

    def _has_work(self) -> bool:
        return self._canvas.watched and (self._running or self._dirty)

    def _work(self) -> bool:
        session, start = self._session, monotonic()
        working = self._running and start >= self._resume_at
        while working and monotonic() - start < _SLICE:
            if session.advance():
                self._dirty, self._resume_at = True, monotonic() + _DWELL
                break
        # The old panels stay up for a moment, since blank ones between two runs would flicker.
        if self._running and not session.results and monotonic() - self._started_at < 0.5:
            return working
        if self._dirty and self._canvas.ready:
            self._draw()
        elif working:
            self._canvas.report(session.progress)
        return working

    def _scene(self) -> Scene:
        names = self._chosen_panels
        if names is None:
            names = suitable_panels(self._values, self._own)
            if self._step is not None and not set(PIPELINE) <= set(names):
                names = PIPELINE
        return Scene(self._session, self._values, names, self._pinned, self._step, self._axes)

    def _draw(self) -> None:
        self._dirty = False
        scene, error = self._scene(), self._session.error
        words: list[str] = []
        panels = dict.fromkeys(scene.names)
        try:
            panels = scene.panels()
            words = scene.words() if scene.result or error is None else []
        except ValueError as problem:  # such as near above far
            error = problem
        self._canvas.show(
            panels,
            self._session.progress,
            words=words,
            error=explained(error) if error else self._complaint,
            lit=scene.lit,
            run=self._runs,
            done=self._session.done,
        )
        self._label()


def _known(kind: str, names: Any, known: Sequence[str]) -> None:
    if isinstance(names, str) and names:
        raise TypeError(f"Pass the {kind}s as a list, such as [{names!r}].")
    if unknown := [name for name in names or () if name not in known]:
        raise ValueError(f"Unknown {kind} {unknown[0]!r}. Choose from {list(known)}.")
