"""One ipywidgets control for each setting, with the line that explains it."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from explorer.app.settings import SETTINGS, Values, about, limit
from explorer.questions import QUESTIONS

_FEW = 3  # this many controls fit in a row above the panels
_NO_BOUND = float("inf")  # stands for None, which a slider cannot hold


def styled(widget: Any, *names: str) -> Any:
    for name in names:
        widget.add_class(f"junta-{name}")
    return widget


def reveal(widget: widgets.DOMWidget, shown: bool) -> None:
    widget.layout.display = None if shown else "none"


def button(label: str, tooltip: str, action: Callable[[], None]) -> widgets.Button:
    widget = widgets.Button(description=label, tooltip=tooltip)
    widget.on_click(lambda _: action())
    return widget


def _short(value: float) -> str:
    if value == _NO_BOUND:
        return "none"
    if value >= 10**6:
        return f"{value / 10**6:g}M"
    return f"{value / 1000:g}k" if value >= 10**4 else f"{value:g}"


def _held(value: Any) -> Any:
    return _NO_BOUND if value is None else value


def _options(name: str, values: Values) -> tuple[tuple[str, Any], ...] | None:
    setting = SETTINGS[name]
    if setting.choices is not None:
        own = name == "question" and values["function"] is None
        barred = [key for key, question in QUESTIONS.items() if own and question.sizes]
        return tuple((title, key) for key, title in setting.choices.items() if key not in barred)
    if not setting.stops:
        return None
    stops = {stop for stop in setting.stops if (stop or 0) <= limit(name, values)} | {values[name]}
    return tuple((_short(stop), stop) for stop in sorted(map(_held, stops)))


def _control(name: str, values: Values) -> widgets.ValueWidget:
    setting = SETTINGS[name]
    common: dict[str, Any] = {"description": setting.title, "value": _held(values[name])}
    if options := _options(name, values):
        kind = widgets.SelectionSlider if setting.stops else widgets.Dropdown
        return kind(options=options, **common)
    if isinstance(setting.default, bool):
        return widgets.Checkbox(indent=False, **common)
    common |= {"min": setting.low, "max": setting.high}
    if setting.step is None:
        return widgets.BoundedIntText(**common)
    if isinstance(setting.default, int):
        return widgets.IntSlider(**common)
    digits = ".0f" if setting.step >= 1 else ".2f"
    return widgets.FloatSlider(step=setting.step, readout_format=digits, **common)


def close_all(widget: widgets.Widget) -> None:
    """Close a widget with its children, layout and style, which `close` leaves behind."""
    parts = (getattr(widget, name, None) for name in ("layout", "style"))
    for part in [*getattr(widget, "children", ()), *filter(None, parts)]:
        close_all(part)
    widgets.Widget.close(widget)


class Controls(widgets.VBox):
    """Shows the controls that apply. With all of them, the less usual ones are a page away."""

    def __init__(self, names: Sequence[str] | None, on_change: Callable[[str, Any], None]) -> None:
        self._names = list(SETTINGS) if names is None else names
        self._paged, self._on_change = names is None, on_change
        self._basic = True
        self._writing: str | None = None
        self._rows: dict[str, widgets.VBox] = {}
        self._more = styled(button("", "Other questions, methods and classes", self._turn), "more")
        super().__init__()
        styled(self, "controls", *["few"] * (len(self._names) <= _FEW))

    def show(self, values: Values, skip: str | None = None) -> None:
        """Match `values`. The control named `skip` may already have been dragged further."""
        self._values = values
        for name in self._names:
            applies = SETTINGS[name].applies(values)
            if applies and name != skip:
                self._write(name, values)
            if name in self._rows:
                self._rows[name].children[1].value = about(name, values)
                on_page = not self._paged or SETTINGS[name].basic == self._basic
                reveal(self._rows[name], applies and on_page)
        reveal(self._more, self._paged)
        self._more.description = "More: question, method, class ›" if self._basic else "‹ Back"
        self.children = [*(self._rows[n] for n in self._names if n in self._rows), self._more]

    def _write(self, name: str, values: Values) -> None:
        row = self._rows.get(name)
        if row and getattr(row.children[0], "options", None) == _options(name, values):
            self._writing = name
            row.children[0].value = _held(values[name])
            self._writing = None
            return
        # New stops get a new slider: the browser answers a change of stops with a stray value.
        control = _control(name, values)
        control.observe(lambda change: self._moved(name, change.new), "value")
        if row is None:
            line = styled(widgets.Label(), "about")
            self._rows[name] = styled(widgets.VBox([control, line]), "control")
        else:
            old, line = row.children
            row.children = [control, line]
            close_all(old)

    def _moved(self, name: str, value: Any) -> None:
        if name != self._writing:
            self._on_change(name, None if value == _NO_BOUND else value)

    def _turn(self) -> None:
        self._basic = not self._basic
        self.show(self._values)
