"""The settings that the user has chosen, by any route: a control, a preset, a link or code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from explorer.app import sharing
from explorer.app.presets import PRESETS, preset_values
from explorer.app.settings import SETTINGS, Setting, Values, changed, defaults
from explorer.app.toolbar import TOOLS
from explorer.core.checks import Function
from explorer.core.metadata import metadata
from explorer.plots import PANELS
from explorer.tester.options import dimension


@dataclass(frozen=True)
class Choices:
    """Each act gives new choices. Code gets an error for a bad value, and a person a complaint."""

    # What there is to choose from.
    settings: ClassVar[Mapping[str, Setting]] = SETTINGS
    tools: ClassVar[Sequence[str]] = TOOLS
    panels: ClassVar[Sequence[str]] = [name for name in PANELS if "found" not in PANELS[name].parts]

    values: Values
    opening: Values  # what a link changes
    preset: str | None = None  # until the settings leave it
    complaint: str = ""

    @classmethod
    def at_first(cls, f: Function | None, preset: str | None, settings: dict[str, Any]) -> Choices:
        values = defaults(planted=f is None)
        if f is not None and preset:
            raise ValueError("Presets choose a test function. Leave out preset, or f.")
        if f is not None:
            n = dimension(f, settings.pop("n", None))
            values |= {"n": n, "k": min(values["k"], n)} | _of_test_function(f)
        values = changed(values, (PRESETS[preset].settings if preset else {}) | settings)
        return cls(values, values, preset)._at(values)

    @property
    def applying(self) -> dict[str, Any]:
        return self._applying(self.values)

    def updated(self, changes: Values) -> Choices:
        return self._at(changed(self.values, changes))

    def moved(self, name: str, value: Any) -> Choices:
        try:
            return self.updated({name: value})
        except (TypeError, ValueError) as error:
            return self._at(self.values, f"{self.settings[name].title} stays as it was. {error}")

    def linked(self, link: str) -> Choices:
        try:
            return self._at(changed(self.opening, sharing.from_link(link)))
        except (TypeError, ValueError) as error:
            return self._at(self.opening, f"The link's settings were ignored. {error}")

    def at_preset(self, name: str) -> Choices:
        return Choices(preset_values(name), self.opening, name)

    def _at(self, values: Values, complaint: str = "") -> Choices:
        stays = self.preset and self._applying(values).items() <= preset_values(self.preset).items()
        preset = self.preset if stays else None
        return replace(self, values=values, preset=preset, complaint=complaint)

    def _applying(self, values: Values) -> dict[str, Any]:
        return {name: values[name] for name in self.settings if self.settings[name].applies(values)}


def _of_test_function(f: Any) -> dict[str, Any]:
    """A test function of the user's gets the noise controls, and opens with its own noise."""
    if metadata(f).plane is None:
        return {}
    return {"takes_noise": True, "noise": f.noise, "noise_model": f.noise_model}
