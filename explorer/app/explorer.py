"""The explorer: it joins the controls, the computation and the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

from explorer.app import scheduler, sharing
from explorer.app.canvas import Canvas
from explorer.app.controls import Controls, close_all, styled
from explorer.app.gestures import Gesture
from explorer.app.hands import new_hands
from explorer.app.playback import Playback
from explorer.app.presets import PRESETS, preset_values
from explorer.app.scene import Scene, suitable_panels
from explorer.app.session import Session, explained, identity
from explorer.app.settings import SETTINGS, changed, defaults
from explorer.app.steps import STEPS
from explorer.app.toolbar import SHARING, TOOLS, Toolbar
from explorer.checks import Function
from explorer.offers import offers
from explorer.plots import PANELS
from explorer.plots.axes import SteadyAxes
from explorer.plots.style import Panel
from explorer.questions import PIPELINE
from explorer.result import Result
from explorer.tester.options import dimension

_FEW = 3  # this many controls fit in a row above the panels
_REACTION = 0.8  # seconds of Done between Pause and Replay, so that a late Pause starts nothing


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
            values |= _of_test_function(f)
        values = changed(values, (PRESETS[preset].settings if preset else {}) | settings)
        self._opening = values  # what a link changes
        self._values, self._complaint = self._linked(link)

        self._scheduler = scheduler.shared()
        soon = self._scheduler.soon
        shown = [*TOOLS, *SETTINGS] if controls is None else controls
        self._toolbar = Toolbar(
            set(shown) if f is None else set(shown) - {"preset", "link"},
            on_press=lambda name: soon(self._press, name),
            on_preset=lambda name: soon(self._load_preset, name),
        )
        names = [name for name in shown if name in SETTINGS and SETTINGS[name].has_control]
        self._controls = Controls(names, on_change=lambda *move: soon(self._move, *move))
        self._canvas = Canvas(
            on_news=lambda: soon(self._scheduler.wake, self),
            on_link=lambda link: soon(self._open, link),
            on_gesture=lambda gesture: soon(self._touch, gesture),
        )
        body = styled(widgets.HBox([self._controls, self._canvas]), "body")
        super().__init__([self._toolbar, body])
        self.add_class("junta")
        looks = {
            "lecture": lecture,
            "fills": lecture or controls is None,
            "few": len(names) <= _FEW,
        }
        styled(self, *(look for look in looks if looks[look]))

        self._lecture, self._preset = lecture, preset
        self._hands = new_hands(may_change_function="function" in names)
        self._pinned: Result | None = None
        self._step: int | None = None
        self._runs = 0
        self._playback = Playback(own=f is not None)
        self._show_settings()
        self._restart()

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that apply, by name."""
        return {name: self._values[name] for name, s in SETTINGS.items() if s.applies(self._values)}

    @property
    def result(self) -> Result:
        """The result on show. If no browser is driving the run, this finishes it first."""
        playback = self._playback
        if playback.advance(to_the_end=not self._canvas.watched):
            self._refresh()
        if playback.session.error is not None:
            raise playback.session.error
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
        """The query string of these settings, for `link=` or the end of the app's address."""
        if self._own is not None:
            raise ValueError("A link cannot carry your own function. Use to_python.")
        return sharing.to_link(self._values)

    def to_html(self) -> str:
        """The panels, as one page that opens offline."""
        assert self.result  # a script's run finishes first, or raises
        return self._page()

    def close(self) -> None:
        """Stop the run, and free every widget inside."""
        if getattr(self, "comm", None) is not None:
            self._playback.close()
            self._dirty = False
            close_all(self)

    # What the user does

    def _move(self, name: str, value: Any, dragged: bool) -> None:
        try:
            self._adopt(changed(self._values, {name: value}), name if dragged else None)
        except (TypeError, ValueError) as error:
            self._adopt(self._values, complaint=f"{SETTINGS[name].title} stays as it was. {error}")

    def _linked(self, link: str) -> tuple[dict[str, Any], str]:
        try:
            return changed(self._opening, sharing.from_link(link)), ""
        except (TypeError, ValueError) as error:
            return self._opening, f"The link's settings were ignored. {error}"

    def _open(self, link: str) -> None:
        values, complaint = self._linked(link)
        self._adopt(values, complaint=complaint)

    def _load_preset(self, name: str) -> None:
        if name != self._preset:
            self._step, self._preset = None, name
            self._adopt(preset_values(name))

    def _adopt(
        self, values: dict[str, Any], dragged: str | None = None, complaint: str = ""
    ) -> None:
        same_run = identity(values) == identity(self._values)
        self._values, self._complaint = values, complaint
        self._show_settings(dragged)
        if same_run:
            self._refresh()
        else:
            self._restart(keep_sweep=True)

    def _show_settings(self, dragged: str | None = None) -> None:
        if self._preset and not self.settings.items() <= preset_values(self._preset).items():
            self._preset = None
        self._toolbar.describe(self._preset)
        self._controls.show(self._values, dragged)

    def _touch(self, gesture: Gesture) -> None:
        """Act on a gesture that a panel listens for."""
        scene = self._scene()
        for hand in self._hands:
            if (changes := hand.touch(gesture, scene)) is not None:
                self._adopt(changed(self._values, changes))
                return

    def _press(self, name: str) -> None:
        if name in SHARING:
            self._share(name)
        elif name == "restart":
            self._step = None
            self._playback.abandon_call()
            self._restart()
        elif name == "play":
            self._play()
        elif name == "step":
            following = 0 if self._step is None else self._step + 1
            self._step = following if following < len(STEPS[self._values["method"]]) else None
            self._playback.play()
        elif name == "pin":
            self._pinned = None if self._pinned else self._scene().result
        self._label()
        self._refresh()

    def _play(self) -> None:
        """Do what the button said when the user chose to press it."""
        if self._toolbar.play in ("Pause", "Done"):
            self._playback.pause()
        elif self._toolbar.play == "Replay":
            self._restart(slow=True)
        elif self._session.done and self._session.error:
            self._restart()
        else:
            self._step = None
            self._playback.play()

    def _share(self, name: str) -> None:
        if name == "python":
            self._canvas.send({"type": "copy", "text": self.to_python()})
        elif name == "link":
            self._canvas.send({"type": "link", "query": self.to_link(), "binder": sharing.binder()})
        else:
            message = {"type": "download", "name": sharing.file_name(self._title)}
            self._canvas.send(message, [self._page().encode()])

    # The run

    @property
    def _session(self) -> Session:
        return self._playback.session

    def _restart(self, slow: bool = False, keep_sweep: bool = False) -> None:
        plane = self._chosen_panels is None or "function" in self._chosen_panels
        sweeping = self._session.sweeping if keep_sweep else None
        self._playback.start(Session(self._values, self._own, plane, sweeping), slow)
        self._axes = SteadyAxes()
        self._runs += 1
        self._refresh()

    def _refresh(self) -> None:
        self._dirty = True
        self._scheduler.wake(self, first=True)

    def _label(self) -> None:
        stepping, session = self._step is not None, self._session
        play = "Pause" if self._playback.running and not stepping else "Play"
        if session.done and session.error is None and not stepping:
            seen = not self._dirty and self._canvas.on_screen_for > _REACTION
            play = "Replay" if seen or self._toolbar.play == "Replay" else "Done"
        self._toolbar.label(play, stepping, self._pinned is not None)

    def _has_work(self) -> bool:
        waiting = self._dirty or self._toolbar.play == "Done"
        return self._canvas.watched and (self._playback.busy or waiting)

    def _work(self) -> bool:
        playback = self._playback
        worked, news = playback.work(caught_up=self._canvas.ready)
        self._dirty |= news
        if self._dirty and self._canvas.ready and not playback.starting:
            self._draw()
            playback.shown()
        elif worked:
            self._canvas.report(self._session.progress)
        if self._toolbar.play == "Done":
            self._label()
        return worked

    def _scene(self) -> Scene:
        chosen = self._chosen_panels
        names = suitable_panels(self._values, self._own) if chosen is None else chosen
        for hand in self._hands:
            names = hand.arrange(names, self._values)
        if chosen is None and self._step is not None and not set(PIPELINE) <= set(names):
            names = PIPELINE
        return Scene(self._session, self._values, names, self._pinned, self._step, self._axes)

    def _contents(self) -> tuple[dict[str, Panel | None], list[str], str]:
        """The panels, the words, and any error."""
        scene, error = self._scene(), self._session.error
        words: list[str] = []
        panels = dict.fromkeys(scene.names)
        try:
            panels = scene.panels()
            for hand in self._hands:
                hand.dress(panels, scene)
            words = scene.words() if scene.result or error is None else []
        except Exception as problem:  # such as near above far
            error = problem
        return panels, words, explained(error) if error else self._complaint

    def _draw(self) -> None:
        self._dirty = False
        status, stopped = self._playback.status, self._playback.stopped
        panels, words, error = self._contents()
        follows = self._lecture and self._own is None and not self._complaint
        self._canvas.show(
            panels,
            self._session.progress,
            words=words,
            error=error,
            status=status,
            link=self.to_link() if follows else "",
            lit=self._scene().lit,
            run=self._runs,
            done=stopped and self._playback.stopped,  # a panel may just have asked for more
        )
        self._label()

    @property
    def _title(self) -> str:
        return str(getattr(self._session.f, "name", "junta-explorer"))

    def _page(self) -> str:
        """What is on show now, even if the run is not over."""
        unfinished = self._playback.unfinished
        panels, words, error = self._contents()
        lines = [line for line in (error, unfinished, *words) if line]
        shown = [panel for panel in panels.values() if panel]
        return sharing.to_html(self._title, lines, shown, self.to_python())


def _of_test_function(f: Any) -> dict[str, Any]:
    """A test function of the user's gets the noise controls, and opens with its own noise."""
    if offers(f).plane is None:
        return {}
    return {"takes_noise": True, "noise": f.noise, "noise_model": f.noise_model}


def _known(kind: str, names: Any, known: Sequence[str]) -> None:
    if isinstance(names, str) and names:
        raise TypeError(f"Pass the {kind}s as a list, such as [{names!r}].")
    if unknown := [name for name in names or () if name not in known]:
        raise ValueError(f"Unknown {kind} {unknown[0]!r}. Choose from {list(known)}.")
