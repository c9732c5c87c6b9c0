"""What the user's acts do to the settings and the run, and what there is to show. No widgets."""

from collections.abc import Sequence
from functools import partial

from explorer.app import links
from explorer.app.playback import Playback
from explorer.app.presets import PRESETS, preset_values
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.app.subjects import FunctionSubject, Subject
from explorer.app.tools.base import Gesture, Tool
from explorer.app.tools.paint import Paint
from explorer.app.tools.pin import Pin
from explorer.app.tools.probe import ProbeTool
from explorer.app.tools.search import SearchTool
from explorer.app.tools.steps import Steps
from explorer.app.tools.sweep import SweepTool
from explorer.app.tools.why import Why
from explorer.core.calls import RAISED_BY_F, raised_by_f
from explorer.plots import PANELS
from explorer.plots.axes import SteadyAxes

_PLAY = "Play tries the call again."
_SKIP = " Skip goes on without the rows that raise this error."


class Controller:
    """Code gets an error for a bad value, and a person gets a `complaint`.

    `panels` are the names of those to show, or None for those that suit the subject.
    """

    def __init__(
        self,
        subject: Subject,
        preset: str | None = None,
        panels: Sequence[str] | None = None,
        may_change_function: bool = True,
    ) -> None:
        self.subject, self.values, self._panels = subject, subject.opening, panels
        self._preset, self.complaint = preset, ""
        self.steps, self.pin = Steps(may_change_panels=panels is None), Pin()
        self._axes = SteadyAxes()
        self._tools: list[Tool] = [Why()]
        if isinstance(subject, FunctionSubject):
            self._tools = [self.steps, self.pin, SweepTool(subject), SearchTool()]
            self._tools += [ProbeTool(self._axes), Paint(may_change_function)]
        self.playback = Playback(users_function=subject.given.f is not None)
        self.runs = 0
        self._coded: Values | None = None  # the settings that code gave, once a page shows them
        self._restored = False
        self.start()

    @property
    def session(self) -> Session:
        return self.playback.session

    @property
    def settings(self) -> dict[str, object]:
        """Those that apply."""
        known = self.subject.settings
        return {name: self.values[name] for name in known if known[name].applies(self.values)}

    @property
    def preset(self) -> str | None:
        """The one that was chosen last, while the settings are its own."""
        stays = self._preset and self.settings.items() <= preset_values(self._preset).items()
        return self._preset if stays else None

    @property
    def set_by_preset(self) -> list[str]:
        """The settings that the last preset is about."""
        return list(PRESETS[self._preset].settings) if self._preset else []

    @property
    def to_save(self) -> str:
        """Nothing, while the settings are those that code gave."""
        return (
            "" if self._coded in (None, self.values) else links.written(self.subject, self.values)
        )

    @property
    def offers(self) -> list[str]:
        """The buttons that suit this moment."""
        error = self.session.error
        suit = {
            "skip": error and self.subject.given.X is not None and raised_by_f(error.__cause__),
            "runs": error and self.subject.runs(),
            "reset": self._restored and self._panels is not None and self.to_save,
        }
        return [name for name in suit if suit[name]]

    def update(self, changes: Values) -> None:
        self._adopt(self.subject.changed(self.values, changes))

    def move(self, name: str, value: object) -> None:
        try:
            self.update({name: value})
        except (TypeError, ValueError) as error:
            self.complaint = f"{self.subject.settings[name].title} stays as it was. {error}"

    def open_link(self, link: str) -> None:
        try:
            self._replace(links.read(self.subject, link) or self.values)
        except (TypeError, ValueError) as error:
            self.complaint = f"The link's settings were ignored. {error}"

    def restore(self, saved: str) -> None:
        """Only the first page may do this: after that, the kernel's settings are the newest."""
        if self._coded is None:
            self._coded, self._restored = self.values, bool(saved)
            if saved:
                self.open_link(saved)

    def reset(self) -> None:
        self._restored = False
        self._adopt(self._coded or self.values)

    def skip(self) -> None:
        """Go on without the rows that raise this kind of error. Copied code leaves them out too."""
        options, session = self.subject.given.options, self.session
        if session.run and session.error and "skip" in self.offers:
            kinds = options.get("skip", ()), type(session.error.__cause__)
            session.run.oracle.skip = options["skip"] = kinds
            self.playback.play()

    def load_preset(self, name: str) -> None:
        self._preset = name
        for tool in self._tools:
            tool.put_down()
        self._replace(preset_values(name))

    def handle(self, gesture: Gesture) -> bool:
        """Give a gesture to the tools. Returns whether anything needs redrawing."""
        scene = self.scene()
        for tool in self._tools:
            if (changes := tool.handle(gesture, scene)) is not None:
                self.update(changes)
                return True
        return False

    def start(self, replay: bool = False) -> None:
        if replay:
            self.session.rewind()
        start, own = partial(self.subject.start, self.values), self.subject.given.f is not None
        self.playback.start(self.session if replay else Session(start, own))
        self._axes.start_run()
        self.runs += 1

    def scene(self, tools: Sequence[Tool] | None = None) -> Scene:
        """The words, and which panels to draw from what."""
        scene = self.subject.scene(self.session, self.values)
        scene.names = list(scene.names if self._panels is None else self._panels)
        scene.parts["axes"] = self._axes
        for tool in self._tools if tools is None else tools:
            tool.prepare(scene)
        return scene

    def drawn(self, for_page: bool = False) -> tuple[Scene, str]:
        """The scene with its panels, and what has gone wrong, if anything."""
        tools = [tool for tool in self._tools if tool.in_pages or not for_page]
        try:
            scene = self.scene(tools)
            scene.panels = {name: PANELS[name].draw(scene.parts) for name in scene.names}
            for tool in tools:
                tool.annotate(scene)
        except Exception as fault:
            return Scene(self.session, self.values, [], []), _explained(fault)
        if (error := self.session.error) is not None:
            scene.words = scene.words if self.session.latest else []
            cause, newline, details = _explained(error).partition("\n")
            if self.session.run and not self.session.run.fatal:
                cause += f"\n{_PLAY}{_SKIP if 'skip' in self.offers else ''}"
            return scene, cause + newline + details
        if self.session.done and scene.lit is None:
            empty = [name for name in self._panels or () if not scene.panels.get(name, True)]
            scene.words += [f"The panel {name!r} has nothing to show here." for name in empty]
            scene.panels = {name: panel for name, panel in scene.panels.items() if panel}
        return scene, ""

    def _replace(self, values: Values) -> None:
        """Take `values`, but keep a drawing or a formula that they leave blank and unused."""
        known = self.subject.settings
        blank = [
            name for name in known if known[name].check and values[name] == known[name].default
        ]
        unused = [name for name in blank if not known[name].applies(values)]
        self._adopt({**values, **{name: self.values[name] for name in unused}})

    def _adopt(self, values: Values) -> None:
        """The run goes on if the new settings change only what is shown of it."""
        old, self.values, self.complaint = self.values, values, ""
        if self.subject.identity(values) != self.subject.identity(old):
            self.start()


def _explained(error: Exception) -> str:
    """What to tell the user. Bad settings and bad values come with their own remedy."""
    notes = getattr(error, "__notes__", [])
    message = "\n".join([str(error), *(note for note in notes if note != RAISED_BY_F)])
    if isinstance(error, ValueError | TypeError) and RAISED_BY_F not in notes:
        return message
    culprit = "The function" if RAISED_BY_F in notes else "A fault in junta-explorer"
    return f"{culprit} raised {type(error).__name__}: {message}"
