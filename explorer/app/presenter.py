"""What the user's acts do to the run, and what there is to show of it. It has no widgets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from explorer.app import sharing
from explorer.app.gestures import Gesture
from explorer.app.playback import Playback
from explorer.app.scene import Scene, suitable_panels
from explorer.app.session import Session, explained, identity
from explorer.app.settings import Values
from explorer.app.steps import STEPS
from explorer.app.tools import new_hands
from explorer.core.checks import Function
from explorer.plots.axes import SteadyAxes
from explorer.plots.style import Panel
from explorer.questions.registry import PIPELINE
from explorer.questions.result import Result


class Contents(NamedTuple):
    panels: dict[str, Panel | None]
    words: list[str]
    error: str
    lit: str | None  # the panel that Step is at


class Presenter:
    """`panels` are the names of those to show, or None for those that suit the question."""

    def __init__(
        self,
        values: Values,
        own: Function | None,
        panels: Sequence[str] | None,
        may_change_function: bool,
    ) -> None:
        self._values, self._own, self._chosen_panels = values, own, panels
        self._hands = new_hands(may_change_function)
        self._axes = SteadyAxes()
        self.playback = Playback(own=own is not None)
        self.pinned: Result | None = None
        self.step: int | None = None  # while stepping
        self.runs = 0
        self._start()

    @property
    def session(self) -> Session:
        return self.playback.session

    @property
    def title(self) -> str:
        return str(getattr(self.session.f, "name", "junta-explorer"))

    def follow(self, values: Values) -> None:
        """Take new settings. The run goes on if they change only what is shown of it."""
        old, self._values = self._values, values
        if identity(values) != identity(old):
            self._start(keep_sweep=True)

    def restart(self) -> None:
        self.step = None
        self.playback.abandon_call()
        self._start()

    def replay(self) -> None:
        self._start(slow=True)

    def play(self) -> None:
        if self.session.done and self.session.error:
            self._start()
        else:
            self.step = None
            self.playback.play()

    def take_step(self) -> None:
        following = 0 if self.step is None else self.step + 1
        self.step = following if following < len(STEPS[self._values["method"]]) else None
        self.playback.play()

    def toggle_pin(self) -> None:
        self.pinned = None if self.pinned else self.scene().result

    def touch(self, gesture: Gesture) -> dict[str, Any] | None:
        """The settings that a gesture changes, or None if nothing needs redrawing."""
        scene = self.scene()
        answers = (hand.touch(gesture, scene) for hand in self._hands)
        return next((changes for changes in answers if changes is not None), None)

    def scene(self) -> Scene:
        chosen = self._chosen_panels
        names = suitable_panels(self._values, self._own) if chosen is None else chosen
        for hand in self._hands:
            names = hand.arrange(names, self._values)
        if chosen is None and self.step is not None and not set(PIPELINE) <= set(names):
            names = PIPELINE
        return Scene(self.session, self._values, names, self.pinned, self.step, self._axes)

    def to_python(self, key: str) -> str:
        """The code finds a user's function by the explorer's `key`."""
        n = None if hasattr(self._own, "n") else self._values["n"]
        return sharing.to_python(self._values, n, key)

    def contents(self) -> Contents:
        scene, error = self.scene(), self.session.error
        words: list[str] = []
        panels = dict.fromkeys(scene.names)
        try:
            panels = scene.panels()
            for hand in self._hands:
                hand.dress(panels, scene)
            words = scene.words() if scene.result or error is None else []
        except Exception as problem:  # such as near above far
            error = problem
        return Contents(panels, words, explained(error) if error else "", scene.lit)

    def _start(self, slow: bool = False, keep_sweep: bool = False) -> None:
        self.playback.start(self._session(keep_sweep), slow)
        self._axes.start_run()
        self.runs += 1

    def _session(self, keep_sweep: bool) -> Session:
        plane = self._chosen_panels is None or "function" in self._chosen_panels
        sweeping = self.session.sweeping if keep_sweep else None
        return Session(self._values, self._own, plane, sweeping)
