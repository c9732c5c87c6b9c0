"""The registry of panels. Scripts and the app draw through it, and the browser gets its sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, TypeVar

from explorer.plots.style import Panel

Builder = TypeVar("Builder", bound=Callable[..., Panel])


@dataclass(frozen=True)
class Entry:
    """`build`'s parameters name the parts that it draws from, such as `result` and `pinned`."""

    build: Callable[..., Panel]
    columns: int

    @property
    def parts(self) -> list[str]:
        return list(signature(self.build).parameters)

    def ready(self, parts: Mapping[str, Any]) -> bool:
        """Whether every part that has no default is there."""
        needs = signature(self.build).parameters.values()
        return all(parts.get(p.name) is not None or p.default is not p.empty for p in needs)

    def draw(self, parts: Mapping[str, Any]) -> Panel:
        drawn = self.build(**{name: parts[name] for name in self.parts if name in parts})
        return replace(drawn, columns=max(drawn.columns, self.columns))


PANELS: dict[str, Entry] = {}


def panel(name: str, columns: int = 1) -> Callable[[Builder], Builder]:
    """Register a panel that is `columns` wide, in a row of three."""

    def register(build: Builder) -> Builder:
        PANELS[name] = Entry(build, columns)
        return build

    return register
