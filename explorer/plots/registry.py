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

    def missing(self, parts: Mapping[str, object]) -> list[str]:
        """The parts that have no default, and are not there."""
        needs = signature(self.build).parameters.values()
        return [p.name for p in needs if parts.get(p.name) is None and p.default is p.empty]

    def draw(self, parts: Mapping[str, object]) -> Panel | None:
        """None if a part is missing, or if the panel has nothing to show of these."""
        wanted = {name: parts.get(name) for name in signature(self.build).parameters}
        made = {name: p.make() if isinstance(p, Lazy) else p for name, p in wanted.items()}
        given = {name: part for name, part in made.items() if part is not None}
        drawn = None if self.missing(given) else self.build(**given)
        return drawn and replace(drawn, columns=max(drawn.columns, self.columns))


PANELS: dict[str, Entry] = {}


def panel(name: str, columns: int = 1) -> Callable[[Builder], Builder]:
    """Register a panel that is `columns` wide, in a row of three."""

    def register(build: Builder) -> Builder:
        # A notebook may run one definition again.
        if name in PANELS and (owner := PANELS[name].build.__module__) != build.__module__:
            raise ValueError(f"{owner} already has a panel named {name!r}. Choose another name.")
        PANELS[name] = Entry(build, columns)
        return build

    return register
