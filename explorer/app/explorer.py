"""The explorer: it joins the controls, the presenter and the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from secrets import token_hex
from typing import Any
from weakref import WeakValueDictionary

import ipywidgets as widgets

from explorer.app import scheduler, sharing
from explorer.app.canvas import Canvas
from explorer.app.choices import Choices
from explorer.app.controls import Controls, close_all, styled
from explorer.app.explaining import ModelChoices, ModelPresenter
from explorer.app.gestures import Gesture
from explorer.app.presenter import Presenter
from explorer.app.presets import PRESETS
from explorer.app.sharing import Given
from explorer.app.toolbar import Toolbar

_FEW = 3  # this many controls fit in a row above the panels
_REACTION = 0.8  # seconds of Done between Pause and Replay, so that a late Pause starts nothing
_OPEN: WeakValueDictionary[str, Explorer] = WeakValueDictionary()  # by key


class Explorer(widgets.VBox):
    """The live app. An unknown setting, control or panel is refused with a list of the known.

    Args:
        f: Your own function. Without one, the app offers the test functions.
        X: Makes this a live `explain(f, X)`. The settings are then `k`, `queries` and `seed`, and
            the other options of `explain`.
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
        f: Any = None,
        X: Any = None,
        *,
        preset: str | None = None,
        controls: Sequence[str] | None = None,
        panels: Sequence[str] | None = None,
        link: str = "",
        lecture: bool = False,
        **settings: Any,
    ) -> None:
        kind = Choices if X is None else ModelChoices
        _known("control", controls, [*kind.settings, *kind.tools])
        _known("panel", panels, kind.panels)
        _known("preset", preset and [preset], list(PRESETS))
        self._own, self._lecture, self._key = f, lecture, token_hex(3)
        shown = [*kind.tools, *kind.settings] if controls is None else controls
        if X is None:
            self._choices = Choices.at_first(f, preset, settings).linked(link)
            self._given = Given(f, None, {})
            self._presenter = Presenter(self._choices.values, f, panels, "function" in shown)
        elif preset or link:
            raise ValueError("Presets and links choose a test function. Leave them out, or X.")
        else:
            self._choices, options = ModelChoices.split(settings)
            self._given = Given(f, X, options)
            self._presenter = ModelPresenter(self._choices.values, self._given, panels)

        self._scheduler = scheduler.shared()
        soon = self._scheduler.soon
        self._toolbar = Toolbar(
            set(shown) if f is None else set(shown) - {"preset", "link"},
            on_press=lambda name: soon(self._press, name),
            on_preset=lambda name: soon(self._load_preset, name),
        )
        known = kind.settings
        names = {name: known[name] for name in shown if name in known and known[name].has_control}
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

        _OPEN[self._key] = self
        self._playback = self._presenter.playback
        self._adopt(self._choices)

    @staticmethod
    def given(key: str) -> Given:
        """What an open explorer was given, for the code that Copy as Python writes."""
        if key not in _OPEN:
            raise LookupError(
                "The explorer that wrote this code is closed, or was in another kernel. Put your "
                f"own function or model in the place of explorer.Explorer.given({key!r})."
            )
        return _OPEN[key]._given

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that apply, by name."""
        return self._choices.applying

    @property
    def result(self) -> Any:
        """The `Result` or `Explanation` on show. With no browser driving, the run ends first."""
        if self._playback.advance(to_the_end=not self._canvas.watched):
            self._refresh()
        if self._playback.session.error is not None:
            raise self._playback.session.error
        result = self._presenter.scene().result
        assert result is not None
        return result

    def update(self, **settings: Any) -> None:
        """Change settings, as moving their controls would."""
        self._adopt(self._choices.updated(settings))

    def to_python(self) -> str:
        """A few lines that reproduce this run's numbers."""
        return self._presenter.to_python(self._key)

    def to_link(self) -> str:
        """The query string of these settings, for `link=` or the end of the app's address."""
        if self._own is not None:
            raise ValueError("A link cannot carry your own function. Use to_python.")
        return sharing.to_link(self._choices.values)

    def to_html(self) -> str:
        """The panels, as one page that opens offline."""
        assert self.result  # a script's run finishes first, or raises
        return self._page()

    def close(self) -> None:
        """Stop the run, and free every widget inside."""
        if getattr(self, "comm", None) is not None:
            self._playback.close()
            del _OPEN[self._key]
            self._dirty = False
            close_all(self)

    # What the user does

    def _move(self, name: str, value: Any, dragged: bool) -> None:
        choices = self._choices.moved(name, value)
        self._adopt(choices, name if dragged and not choices.complaint else None)

    def _open(self, link: str) -> None:
        self._adopt(self._choices.linked(link))

    def _load_preset(self, name: str) -> None:
        if name != self._choices.preset:
            self._presenter.step = None
            self._adopt(self._choices.at_preset(name))

    def _touch(self, gesture: Gesture) -> None:
        if (changes := self._presenter.touch(gesture)) is not None:
            self.update(**changes)

    def _adopt(self, choices: Choices, dragged: str | None = None) -> None:
        self._choices = choices
        self._toolbar.describe(choices.preset)
        self._controls.show(choices.values, dragged)
        self._presenter.follow(choices.values)
        self._refresh()

    def _press(self, name: str) -> None:
        match name, self._toolbar.play:  # Play does what it said when the user chose to press it
            case "play", "Pause" | "Done":
                self._playback.pause()
            case "play", "Replay":
                self._presenter.replay()
            case "play", _:
                self._presenter.play()
            case "restart", _:
                self._presenter.restart()
            case "step", _:
                self._presenter.take_step()
            case "pin", _:
                self._presenter.toggle_pin()
            case _:
                self._share(name)
        self._label()
        self._refresh()

    def _share(self, name: str) -> None:
        if name == "python":
            self._canvas.send({"type": "copy", "text": self.to_python()})
        elif name == "link":
            self._canvas.send({"type": "link", "query": self.to_link(), "binder": sharing.binder()})
        else:
            message = {"type": "download", "name": sharing.file_name(self._presenter.title)}
            self._canvas.send(message, [self._page().encode()])

    # What the user sees

    def _refresh(self) -> None:
        self._dirty = True
        self._scheduler.wake(self, first=True)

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
        elif worked and not playback.starting:
            self._canvas.report(playback.session.progress)
        if self._toolbar.play == "Done":
            self._label()
        return worked

    def _draw(self) -> None:
        self._dirty = False
        status, stopped = self._playback.status, self._playback.stopped
        panels, words, error, lit = self._presenter.contents()
        follows = self._lecture and self._own is None and not self._choices.complaint
        self._canvas.show(
            panels,
            self._playback.session.progress,
            words=words,
            error=error or self._choices.complaint,
            status=status,
            link=self.to_link() if follows else "",
            lit=lit,
            run=self._presenter.runs,
            done=stopped and self._playback.stopped,  # a panel may just have asked for more
        )
        self._label()

    def _label(self) -> None:
        stepping, session = self._presenter.step is not None, self._playback.session
        play = "Pause" if self._playback.running and not stepping else "Play"
        if session.done and session.error is None and not stepping:
            seen = not self._dirty and self._canvas.on_screen_for > _REACTION
            play = "Replay" if seen or self._toolbar.play == "Replay" else "Done"
        self._toolbar.label(play, stepping, self._presenter.pinned is not None)

    def _page(self) -> str:
        """What is on show now, even if the run is not over."""
        unfinished = self._playback.unfinished
        panels, words, error, _ = self._presenter.contents()
        lines = [line for line in (error, unfinished, *words) if line]
        shown = [panel for panel in panels.values() if panel]
        return sharing.to_html(self._presenter.title, lines, shown, self.to_python())


def _known(kind: str, names: Any, known: Sequence[str]) -> None:
    if isinstance(names, str) and names:
        raise TypeError(f"Pass the {kind}s as a list, such as [{names!r}].")
    if unknown := [name for name in names or () if name not in known]:
        raise ValueError(f"Unknown {kind} {unknown[0]!r}. Choose from {list(known)}.")
