"""What one repaint shows of a session."""

from dataclasses import dataclass, field

from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.models.explain.explanation import Explanation
from explorer.plots.style import Panel
from explorer.questions.plane import Plane, fresh_points
from explorer.questions.result import Result, plane_of
from explorer.questions.sentences import between, details, digits

_MOST_N = 2000  # for points that are kept whole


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

    @property
    def score(self) -> dict[str, object] | None:
        """For the large figure and its gauge. `about` is the sentence that they stand for."""
        if (result := self.result) is None or self.lit not in (None, "correlation"):
            return None
        score, places, span, aside = result.score, digits(result), "95% interval:", ""
        low, high = score.interval
        if score.lower is not None and score.upper is not None:
            low, high = score.lower, score.upper
            span = f"best possible:{' about' * result.amounts}"
            aside = (
                ", fine detail aside" if result.bound and result.bound.covers and high < 1 else ""
            )
        return {
            "name": score.name,
            "value": score.value,
            "figure": f"{score.value:z.{places}f}",
            "low": low,
            "high": high,
            "span": f"{span} {between(low, high, places)[8:].replace('and', 'to')}{aside}",
            "about": "" if result.options.certify and score.upper is None else details(result),
        }

    def plane(self) -> Plane | None:
        """The function's picture. A user's function is drawn on the plane that the run ends on."""
        if (result := self._to_draw) is None:
            return None
        return self.session.extra("plane", result.options.t, result.function, plane_of(result))

    def sample(self) -> tuple[Array, Array] | None:
        """Whole points and their values, which can be seen from any side.

        A user's function is asked for them only along with its picture.
        """
        if (result := self._to_draw) is None or result.span is None or len(result.span) > _MOST_N:
            return None
        known = metadata(result.function)
        if known.is_model or not (known.is_test_function or "function" in self.names):
            return None
        return self.session.extra("sample", None, result.function, fresh_points(result.options.n))

    @property
    def _to_draw(self) -> Result | None:
        result = self.result
        early = result and result.stage != "score"
        return (
            None if result and early and not metadata(result.function).is_test_function else result
        )
