"""What one repaint shows of a session."""

from dataclasses import dataclass, field

from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.core.metadata import metadata
from explorer.models.explain.explanation import Explanation
from explorer.plots.style import Panel
from explorer.questions.plane import Plane
from explorer.questions.result import Result, plane_of


@dataclass
class Scene:
    """The subject fills it in, and then each tool may change it."""

    session: Session
    values: Values
    names: list[str]  # of the panels
    words: list[str]  # the headline, and then the small print
    parts: dict[str, object] = field(default_factory=dict)  # what the panels draw from, by name
    intro: str = ""  # says what is hidden, and what we try to find
    title: str = "junta-explorer"  # of a download
    result: Result | None = None  # the one on show, of a question about a function
    found: Explanation | None = None  # the same, of a model
    panels: dict[str, Panel | None] = field(default_factory=dict)  # None while there is nothing
    lit: str | None = None  # the panel that Step is at

    def plane(self) -> Plane | None:
        """The function's picture. A user's function is drawn on the plane that the run ends on."""
        result = self.result
        if result is None or (
            not metadata(result.function).is_test_function and result.stage != "score"
        ):
            return None
        return self.session.extra("plane", result.options.t, result.function, plane_of(result))
