"""The row of buttons, and the preset menu."""

from collections.abc import Callable, Collection

import ipywidgets as widgets

from explorer.app.controls import button, reveal, styled
from explorer.app.presets import PRESETS

BUTTONS = {
    "play": ("Pause", "Pause or continue the run, or replay a finished one slowly"),
    "restart": ("Restart", "Run again from the first query"),
    "step": ("Step", "Walk through the method, one stage at a time"),
    "pin": ("Pin", "Keep this run in the plots, to compare the next one with it"),
    "python": ("Copy as Python", "Code that reproduces these numbers"),
    "link": ("Copy link", "An address that opens this run"),
    "download": ("Download", "The panels, as one page that opens offline"),
}
SHARING = ("python", "link", "download")


class Toolbar(widgets.VBox):
    """`on_press` gets a button's name, and `on_preset` a preset's."""

    def __init__(
        self,
        names: Collection[str],
        on_press: Callable[[str], None],
        on_preset: Callable[[str], None],
    ) -> None:
        self.buttons = {
            name: button(*words, lambda name=name: on_press(name))  # type: ignore[misc]
            for name, words in BUTTONS.items()
        }
        options = [("Choose…", ""), *((preset.title, name) for name, preset in PRESETS.items())]
        self.presets = widgets.Dropdown(description="Preset", options=options)
        self.presets.observe(lambda change: on_preset(change.new) if change.new else None, "value")
        self._look = styled(widgets.Label(), "look")
        tools = {"preset": self.presets} | self.buttons
        for name, tool in tools.items():
            reveal(tool, name in names)
        for name in SHARING:
            styled(self.buttons[name], "shares")
        bar = styled(widgets.HBox(list(tools.values())), "bar")
        super().__init__([bar, self._look])
        styled(self, "toolbar")

    def describe(self, preset: str | None) -> None:
        """Name the preset that the settings are at, and say where to look."""
        self.presets.value = preset or ""
        self._look.value = PRESETS[preset].look if preset else ""
        reveal(self._look, preset is not None)

    @property
    def play(self) -> str:
        """What the first button says."""
        return self.buttons["play"].description

    def label(self, play: str, stepping: bool, pinned: bool) -> None:
        self.buttons["play"].description = play
        self.buttons["step"].description = "Next stage" if stepping else "Step"
        self.buttons["pin"].description = "Unpin" if pinned else "Pin"
