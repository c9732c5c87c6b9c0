"""One ipywidgets control for each setting, with the line that explains it."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from explorer.app.settings import SETTINGS, Setting, Values, about, limit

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


def _control(setting: Setting) -> widgets.ValueWidget:
    common = {"description": setting.title}
    if setting.choices is not None:
        return widgets.Dropdown(**common)
    if isinstance(setting.default, bool):
        return widgets.Checkbox(indent=False, **common)
    if setting.stops:
        return widgets.SelectionSlider(options=[("", 0)], **common)
    common |= {"min": setting.low, "max": setting.high}  # type: ignore[dict-item]
    if setting.step is None:
        return widgets.BoundedIntText(**common)
    if isinstance(setting.default, int):
        return widgets.IntSlider(**common)
    digits = ".0f" if setting.step >= 1 else ".2f"
    return widgets.FloatSlider(step=setting.step, readout_format=digits, **common)


def _options(name: str, values: Values) -> tuple[tuple[str, Any], ...] | None:
    setting = SETTINGS[name]
    if setting.choices is not None:
        barred = "scaling" if values["function"] is None else None
        return tuple((title, key) for key, title in setting.choices.items() if key != barred)
    if not setting.stops:
        return None
    stops = {stop for stop in setting.stops if (stop or 0) <= limit(name, values)} | {values[name]}
    return tuple((_short(stop), stop) for stop in sorted(map(_held, stops)))


def _held(value: Any) -> Any:
    return _NO_BOUND if value is None else value


class Controls(widgets.VBox):
    """Shows the controls that apply. With all of them, the less usual ones are a page away."""

    def __init__(self, names: Sequence[str] | None, on_change: Callable[[str, Any], None]) -> None:
        self._paged, self._on_change = names is None, on_change
        self._basic = True
        self._writing: str | None = None
        self.inputs = {
            name: _control(SETTINGS[name]) for name in (SETTINGS if names is None else names)
        }
        self._rows = {}
        for name, control in self.inputs.items():
            control.observe(lambda change, name=name: self._moved(name, change.new), "value")
            line = styled(widgets.Label(), "about")
            self._rows[name] = styled(widgets.VBox([control, line]), "control")
        self._more = styled(button("", "Other questions, methods and classes", self._turn), "more")
        super().__init__([*self._rows.values(), *[self._more] * self._paged])
        styled(self, "controls", *["few"] * (len(self.inputs) <= _FEW))

    def show(self, values: Values, skip: str | None = None) -> None:
        """Match `values`. The control named `skip` may already have been dragged further."""
        self._values = values
        for name, control in self.inputs.items():
            setting, row = SETTINGS[name], self._rows[name]
            applies = setting.applies(values)
            reveal(row, applies and (not self._paged or setting.basic == self._basic))
            if not applies:
                continue
            row.children[1].value = about(name, values)
            if name == skip:
                continue
            self._writing = name
            options = _options(name, values)
            if options is not None and options != control.options:
                control.options = options
            if options is None:
                control.value = values[name]
            else:
                control.index = [value for _, value in options].index(_held(values[name]))
            self._writing = None
        self._more.description = "More: question, method, class ›" if self._basic else "‹ Back"

    def _moved(self, name: str, value: Any) -> None:
        if name != self._writing:
            self._on_change(name, None if value == _NO_BOUND else value)

    def _turn(self) -> None:
        self._basic = not self._basic
        self.show(self._values)
