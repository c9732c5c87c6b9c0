"""The column beside the panels: the buttons, and a control with its help for each setting."""

import re
from collections.abc import Callable, Collection, Mapping
from html import escape
from typing import Any

import ipywidgets as widgets

from explorer.app.presets import PRESETS
from explorer.app.settings import NAMING_F, Setting, Values, about, limit, offered

BUTTONS = {
    "play": ("Pause", "Pause or continue the run, or replay a finished one slowly"),
    "step": ("Step", "Walk through the method, one step at a time"),
    "restart": ("Restart", "Run again from the first query"),
    "pin": ("Pin", "Keep this run in the plots, to compare the next one with it"),
    "python": ("Copy as Python", "Code that reproduces these numbers"),
    "link": ("Copy link", "An address that opens this run"),
    "download": ("Download", "The panels, as one page that opens offline"),
}
_SHARING = ("python", "link", "download")
_NO_BOUND = float("inf")  # stands for None, which a slider cannot hold


def styled(widget: Any, *names: str) -> Any:
    for name in names:
        widget.add_class(f"junta-{name}")
    return widget


def reveal(widget: widgets.DOMWidget, shown: bool) -> None:
    widget.layout.display = "" if shown else "none"  # JupyterLite's kernel would not send a None


def _short(value: Any) -> str:
    """A number in few characters and with no rounding, or a word such as "none"."""
    if value is None or value == _NO_BOUND:
        return "none"
    if isinstance(value, str):
        return value
    if value >= 10**6 and value % 10**4 == 0:
        return f"{value / 10**6:g}M"
    return f"{value / 1000:g}k" if value >= 10**4 and value % 100 == 0 else f"{value:.10g}"


def _typed(text: str) -> Any:
    """What `_short` wrote, or a person did: "5,000", "20k", "1e5". Other text stays text."""
    text = text.strip().lower()
    digits = text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) else text
    try:
        number = float(digits.replace("k", "e3").replace("m", "e6"))
    except ValueError:
        return None if text == "none" else text
    return int(number) if number.is_integer() else number


def _held(setting: Setting, value: Any) -> Any:
    """The value that a control holds. Between two steps, the browser would move it and tell us."""
    if step := setting.step:
        return round(step * round(value / step), 10)
    return _NO_BOUND if value is None else value


def _options(name: str, setting: Setting, values: Values) -> tuple[tuple[str, Any], ...] | None:
    if setting.choices is not None:
        choices = setting.choices.items()
        return tuple((title, key) for key, title in choices if offered(name, key, values))
    if not setting.stops:
        return None
    stops = {_held(setting, stop) for stop in (*setting.stops, values[name])}
    words = sorted(stop for stop in stops if isinstance(stop, str))
    allowed = [s for s in stops - set(words) if s <= limit(name, values) or s == _NO_BOUND]
    return tuple((_short(stop), stop) for stop in (*words, *sorted(allowed)))


def _control(name: str, setting: Setting, values: Values) -> widgets.ValueWidget:
    common: dict[str, Any] = {"description": setting.title, "value": _held(setting, values[name])}
    if setting.stops:
        return widgets.SelectionSlider(
            options=_options(name, setting, values), readout=False, **common
        )
    if setting.choices is not None:
        return widgets.Dropdown(options=_options(name, setting, values), **common)
    if isinstance(setting.default, bool):
        return widgets.Checkbox(indent=False, **common)
    common |= {"min": setting.low, "max": setting.high}
    if setting.step is None:
        return widgets.BoundedIntText(**common)
    slider = widgets.IntSlider if isinstance(setting.default, int) else widgets.FloatSlider
    return slider(step=setting.step, readout=False, **common)


def close_all(widget: widgets.Widget) -> None:
    """Close a widget with its children, layout and style, which `close` leaves behind."""
    parts = (getattr(widget, name, None) for name in ("layout", "style"))
    for part in [*getattr(widget, "children", ()), *filter(None, parts)]:
        close_all(part)
    widgets.Widget.close(widget)


class Row(widgets.Box):
    """A setting's control and its line of help. A slider also has a box to type in."""

    def __init__(
        self, name: str, setting: Setting, on_change: Callable[[str, Any, bool], None]
    ) -> None:
        self._setting = setting
        self._name, self._on_change, self._writing = name, on_change, False
        self._holder = styled(widgets.Box(), "input")
        self._about = styled(widgets.Label(), "about", "text")
        self._readouts = []
        if setting.stops or setting.step is not None:
            readout = widgets.Text(continuous_update=False, tooltip=setting.title)
            readout.observe(lambda change: self._changed(_typed(change.new)), "value")
            self._readouts.append(styled(readout, "readout"))
        super().__init__([self._holder, *self._readouts, self._about])
        styled(self, "control", name)

    def show(self, values: Values, dragged: bool) -> None:
        """Match `values`. A `dragged` control may already have moved further, and is left alone."""
        name, setting, self._writing = self._name, self._setting, True
        self._about.value = about(name, values) or setting.about
        for readout in self._readouts:
            readout.value = _short(values[name])
        old = self._holder.children
        if not old or not (
            dragged or getattr(old[0], "options", None) == _options(name, setting, values)
        ):
            # New stops get a new slider: the browser answers a change of stops with a stray value.
            control = _control(name, setting, values)
            control.observe(lambda change: self._moved(change.new), "value")
            self._holder.children = [control]
            for gone in old:
                close_all(gone)
        elif not dragged:
            old[0].value = _held(setting, values[name])
        self._writing = False

    def _moved(self, value: Any) -> None:
        self._changed(None if value == _NO_BOUND else value, dragged=True)

    def _changed(self, value: Any, dragged: bool = False) -> None:
        if not self._writing:
            self._on_change(self._name, value, dragged)


class FormulaRow(widgets.Box):
    """A box that the run follows at each key. A bad text gets a message, and changes nothing."""

    def __init__(
        self, name: str, setting: Setting, on_change: Callable[[str, Any, bool], None]
    ) -> None:
        self._name, self._setting, self._on_change = name, setting, on_change
        self._shown = self._function = self._error = ""
        self._box = widgets.Text(description=setting.title, placeholder=f"type {setting.default}")
        self._box.observe(lambda change: self._typed(change.new), "value")
        self._fault = styled(widgets.HTML(), "fault")
        reveal(self._fault, False)
        about = styled(widgets.Label(setting.about), "about", "text")
        super().__init__([styled(widgets.Box([self._box]), "input"), self._fault, about])
        styled(self, "control", name)

    def show(self, values: Values, dragged: bool) -> None:
        """What is being typed stays, until the function is changed from elsewhere."""
        before, self._function = (self._shown, self._function), values["function"]
        self._shown = values[self._name] if self._setting.applies(values) else ""
        if (self._shown, self._function) != before and not dragged:
            self._box.value = self._shown
        self._show_error()

    def _typed(self, text: str) -> None:
        self._error = ""
        try:
            if text != self._shown:
                self._on_change(self._name, self._setting.checked(self._name, text), True)
        except ValueError as error:
            self._error = str(error)
        self._show_error()

    def _show_error(self) -> None:
        """It names the last good text, which may be only the start of what was typed."""
        cause, _, place = escape(self._error).partition("\n")
        shown = f"The pictures are of {escape(self._shown)}." * bool(self._error and self._shown)
        self._fault.value = f'<div role="alert">{cause}<pre>{place}</pre>{shown}</div>'
        reveal(self._fault, bool(self._error))


class Controls(widgets.VBox):
    """The preset menu, buttons and settings that are among `names`.

    `on_change` is told whether the control was dragged, and the others get a name.
    """

    def __init__(
        self,
        names: Collection[str],
        settings: Mapping[str, Setting],
        on_change: Callable[[str, Any, bool], None],
        on_press: Callable[[str], None],
        on_preset: Callable[[str], None],
    ) -> None:
        self._names, self._on_change = names, on_change
        self._settings = {
            n: settings[n] for n in names if n in settings and settings[n].has_control
        }
        self._rows: dict[str, Row | FormulaRow] = {}  # each is made when it first applies

        self._buttons = {
            name: widgets.Button(description=label, tooltip=hint)
            for name, (label, hint) in BUTTONS.items()
        }
        for name, button in self._buttons.items():
            button.on_click(lambda _, name=name: on_press(name))
            styled(button, name, "shares" if name in _SHARING else "runs")
        options = [("Presets…", ""), *((preset.title, name) for name, preset in PRESETS.items())]
        self._presets = widgets.Dropdown(description="Preset", options=options)
        self._presets.observe(lambda change: on_preset(change.new) if change.new else None, "value")
        self.intro = styled(widgets.Label(), "intro", "text")
        self._look = styled(widgets.Label(), "look", "text")  # a preset's line takes its place
        self._more = widgets.ToggleButton(description="More settings and buttons")

        self._bars = [styled(widgets.HBox(), "bar") for _ in range(2)]  # in view, and the rest
        self._lists = [styled(widgets.VBox(), "rows") for _ in range(2)]
        rest = styled(widgets.VBox([self._bars[1], self._lists[1]]), "rest")
        reveal(rest, False)
        self._more.observe(lambda change: reveal(rest, change.new), "value")
        first = [self.intro, self._look, self._bars[0], self._lists[0]]
        super().__init__([*first, styled(self._more, "more"), rest])
        styled(self, "controls")

    def show(
        self, values: Values, in_view: Collection[str], preset: str | None, dragged: str | None
    ) -> None:
        """Show the controls that apply. Those that are not `in_view` wait behind More."""
        self._presets.value = preset or ""
        self._look.value = PRESETS[preset].look if preset else ""
        reveal(self._look, preset is not None)
        reveal(self.intro, preset is None)
        for name, setting in self._settings.items():
            typed = setting.check is not None  # typing in it chooses its function
            if applies := setting.applies(values) or (typed and values["function"] is not None):
                if name not in self._rows:
                    row = FormulaRow if typed else Row
                    self._rows[name] = row(name, setting, self._on_change)
                self._rows[name].show(values, dragged=name == dragged)
            if name in self._rows:
                reveal(self._rows[name], applies and not (values["hide"] and name in NAMING_F))
        tools = {"preset": self._presets} | self._buttons
        rows = {name: self._rows[name] for name in self._settings if name in self._rows}
        for name, tool in tools.items():
            reveal(tool, name in self._names)
        for (first, rest), parts in ((self._bars, tools), (self._lists, rows)):
            first.children = [part for name, part in parts.items() if name in in_view]
            rest.children = [part for name, part in parts.items() if name not in in_view]
        reveal(self._more, any(name not in in_view for name in self._names))

    @property
    def play(self) -> str:
        """What the first button says."""
        return self._buttons["play"].description

    def label(self, play: str, stepping: bool, pinned: bool) -> None:
        self._buttons["play"].description = play
        self._buttons["step"].description = "Next step" if stepping else "Step"
        self._buttons["pin"].description = "Unpin" if pinned else "Pin"
