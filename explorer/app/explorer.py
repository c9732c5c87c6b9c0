"""The explorer: it joins the controls and the canvas to the controller."""

from __future__ import annotations

from collections.abc import Sequence
from secrets import token_hex
from typing import Any
from weakref import WeakValueDictionary

import ipywidgets as widgets

from explorer.app import links, scheduler, sharing
from explorer.app.canvas import Canvas, packed
from explorer.app.controller import Controller
from explorer.app.controls import Controls, close_all, styled
from explorer.app.presets import PRESETS
from explorer.app.sharing import Given
from explorer.app.subjects import FunctionSubject, ModelSubject, Subject
from explorer.app.thumbnails import thumbnails
from explorer.app.tools.base import Gesture
from explorer.course.copies import digest
from explorer.models.calling import name_of
from explorer.models.explain.record import Runs
from explorer.plots import PANELS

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
        controls: The names of the controls and buttons to show. By default the main ones show,
            and the rest are behind More.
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
        _known("panel", panels, list(PANELS))
        _known("preset", preset and [preset], list(PRESETS))
        if (preset and f is not None) or (link and X is not None):
            raise ValueError("Presets and links choose a test function. Leave them out, or f.")
        settings = (PRESETS[preset].settings if preset else {}) | settings
        self._introduces = controls is None  # a lesson has its own words
        self._in_view = {*(settings if controls is None else controls)}
        subject: Subject = (
            FunctionSubject(f, settings) if X is None else ModelSubject(f, X, settings)
        )
        # What is saved belongs to the code that made this explorer, so that edited code wins.
        self._code, self._origin = [name_of(f), link, repr(settings)], ""
        everything = ["preset", *subject.buttons, *subject.settings]
        _known("control", controls, everything)
        shown = everything if controls is None else list(controls)
        shown = [name for name in shown if f is None or name not in ("preset", "link")]
        self._in_view |= {"preset", *subject.main}
        self._controller = controller = Controller(subject, preset, panels, "function" in shown)
        if link:
            controller.open_link(link)
        self._playback, self._lecture, self._key = controller.playback, lecture, token_hex(3)

        self._scheduler = scheduler.shared()
        soon = self._scheduler.soon
        self._controls = Controls(
            shown,
            subject.settings,
            on_change=lambda *move: soon(self._move, *move),
            on_press=lambda name: soon(self._press, name),
            on_preset=lambda name: soon(self._load_preset, name),
        )
        self._canvas = Canvas(
            on_news=lambda: soon(self._scheduler.wake, self),
            on_recall=lambda *recalled: soon(self._recall, *recalled),
            on_press=lambda name: soon(self._press, name),
            on_gesture=lambda gesture: soon(self._handle, gesture),
        )
        if "function" in shown and f is None:
            self._canvas.thumbnails = packed(thumbnails())
        super().__init__([styled(widgets.HBox([self._controls, self._canvas]), "body")])
        self.add_class("junta")
        looks = {
            "lecture": lecture,
            "fills": lecture or (controls is None and X is None),
            "few": len(set(shown) & set(subject.settings)) <= _FEW,
        }
        styled(self, *(look for look in looks if looks[look]))

        _OPEN[self._key] = self
        self._show_settings()

    @staticmethod
    def given(key: str) -> Given:
        """What an open explorer was given, for the code that Copy as Python writes."""
        if key not in _OPEN:
            raise LookupError(
                "The explorer that wrote this code is closed, or was in another kernel. Put your "
                f"own function or model in the place of explorer.Explorer.given({key!r})."
            )
        return _OPEN[key]._controller.subject.given

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that apply, by name."""
        return self._controller.settings

    @property
    def result(self) -> Any:
        """The `Result` or `Explanation` on show. With no browser driving, the run ends first."""
        if self._playback.advance(to_the_end=not self._canvas.watched):
            self._refresh()
        if self._playback.session.error is not None:
            raise self._playback.session.error
        scene = self._controller.subject.scene(self._playback.session, self._controller.values)
        return scene.result or scene.found

    @property
    def runs(self) -> Runs | None:
        """A simulator's runs so far, even after a failure. `explain` takes them as `runs=`."""
        return self._controller.subject.runs()

    def update(self, **settings: Any) -> None:
        """Change settings, as moving their controls would."""
        self._controller.update(settings)
        self._code.append(repr(settings))
        self._show_settings()

    def to_python(self) -> str:
        """A few lines that reproduce this run's numbers."""
        return self._controller.subject.to_python(self._controller.values, self._key)

    def to_link(self) -> str:
        """The query string of these settings, for `link=` or the end of the app's address."""
        if self._controller.subject.given.f is not None:
            raise ValueError("A link cannot carry your own function. Use to_python.")
        return links.written(self._controller.subject, self._controller.values, to_share=True)

    def to_html(self) -> str:
        """The panels, as one page that opens offline."""
        assert self.result  # a script's run finishes first, or raises
        self._controller.drawn()  # the panels may ask for extra queries
        assert self.result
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
        self._controller.move(name, value)
        self._show_settings(name if dragged and not self._controller.complaint else None)

    def _recall(self, saved: dict[str, str], link: str) -> None:
        self._origin = self._origin or digest(self._code)
        self._controller.restore(saved.get(self._origin, ""))
        if link:
            self._controller.open_link(link)
        self._show_settings()

    def _load_preset(self, name: str) -> None:
        if name != self._controller.preset:
            self._controller.load_preset(name)
            self._show_settings()

    def _handle(self, gesture: Gesture) -> None:
        if self._controller.handle(gesture):
            self._show_settings()

    def _press(self, name: str) -> None:
        controller, playback = self._controller, self._playback
        match name, self._controls.play:  # Play does what it said when the user chose to press it
            case "play", "Pause" | "Done":
                playback.pause()
            case "play", "Replay":
                controller.start(replay=True)
            case "play", _:
                controller.steps.index = None
                playback.play()
            case "restart", _:
                controller.steps.index = None
                playback.abandon_call()
                controller.start()
            case "step", _:
                controller.steps.advance(controller.scene())
                playback.play()
            case "skip", _:
                controller.skip()
            case "reset", _:
                controller.reset()
                self._show_settings()
            case "pin", _:
                controller.pin.result = None if controller.pin.result else controller.scene().result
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
            runs = self.runs if name == "runs" else None
            suffix, text = ("csv", sharing.to_csv(runs)) if runs else ("html", self._page())
            file = sharing.file_name(self._controller.scene().title, suffix)
            self._canvas.send({"type": "download", "name": file}, [text.encode()])

    # What the user sees

    def _show_settings(self, dragged: str | None = None) -> None:
        controller = self._controller
        in_view = {*self._in_view, *controller.set_by_preset}
        self._controls.show(controller.values, in_view, controller.preset, dragged)
        self._refresh()

    def _refresh(self) -> None:
        self._dirty = True
        if obstacle := scheduler.obstacle():
            self._canvas.show({}, 0, words=[], error=obstacle)
        self._scheduler.wake(self, first=True)

    def _has_work(self) -> bool:
        waiting = self._dirty or self._controls.play == "Done"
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
        if self._controls.play == "Done":
            self._label()
        return worked

    def _draw(self) -> None:
        self._dirty = False
        controller, playback = self._controller, self._playback
        status, stopped = playback.status, playback.stopped
        scene, error = controller.drawn()
        follows = self._lecture and controller.subject.given.f is None and not controller.complaint
        if scene.intro and self._introduces:
            self._controls.intro.value = scene.intro
        self._canvas.show(
            scene.panels,
            scene.session.progress,
            words=scene.words,
            score=scene.score,
            error=error or controller.complaint,
            status=status,
            link=self.to_link() if follows else "",
            origin=self._origin,
            settings=controller.to_save,
            offers=controller.offers,
            lit=scene.lit,
            run=controller.runs,
            done=stopped and playback.stopped,  # a panel may just have asked for more
        )
        self._label()

    def _label(self) -> None:
        stepping = self._controller.steps.index is not None
        play = "Pause" if self._playback.running and not stepping else "Play"
        if self._playback.session.done and not stepping:
            seen = not self._dirty and self._canvas.on_screen_for > _REACTION
            play = "Replay" if seen or self._controls.play == "Replay" else "Done"
        self._controls.label(play, stepping, self._controller.pin.result is not None)

    def _page(self) -> str:
        """What is on show now, even if the run is not over."""
        scene, error = self._controller.drawn(for_page=True)
        cause = error.partition("\n")[0]  # the rest may name a row
        lines = list(filter(None, [scene.intro, cause, self._playback.unfinished, *scene.words]))
        panels = [panel for panel in scene.panels.values() if panel]
        return sharing.to_html(scene.title, lines, panels, self.to_python())


def _known(kind: str, names: Any, known: Sequence[str]) -> None:
    if isinstance(names, str) and names:
        raise TypeError(f"Pass the {kind}s as a list, such as [{names!r}].")
    if unknown := [name for name in names or () if name not in known]:
        raise ValueError(f"Unknown {kind} {unknown[0]!r}. Choose from {list(known)}.")
