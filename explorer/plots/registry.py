"""The registry of panels. Scripts and the app draw through it, and the browser gets its sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import signature
from typing import TypeVar

from explorer.core.display import Lazy
from explorer.plots.style import Panel

Builder = TypeVar("Builder", bound=Callable[..., Panel | None])


@dataclass(frozen=True)
class Entry:
    """`build`'s parameters name the parts that it draws from, such as `result` and `pinned`."""

    build: Callable[..., Panel | None]
    columns: int

    def ready(self, parts: Mapping[str, object]) -> bool:
        """Whether every part that has no default is there."""
        needs = signature(self.build).parameters.values()
        return all(parts.get(p.name) is not None or p.default is not p.empty for p in needs)

    def draw(self, parts: Mapping[str, object]) -> Panel | None:
        """None if a part is missing, or if the panel has nothing to show of these."""
        wanted = {name: parts.get(name) for name in signature(self.build).parameters}
        made = {name: p.make() if isinstance(p, Lazy) else p for name, p in wanted.items()}
        given = {name: part for name, part in made.items() if part is not None}
        drawn = self.build(**given) if self.ready(given) else None
        return drawn and replace(drawn, columns=max(drawn.columns, self.columns))


PANELS: dict[str, Entry] = {}


def panel(name: str, columns: int = 1) -> Callable[[Builder], Builder]:
    """Register a panel that is `columns` wide, in a row of three."""

    def register(build: Builder) -> Builder:
        PANELS[name] = Entry(build, columns)
        return build

    return register
