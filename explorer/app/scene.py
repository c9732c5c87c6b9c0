"""What the app shows of a session: its words and its panels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from explorer.answers import DirectionCount, Verdict, structures
from explorer.app.session import SCALING_SIZES, Session
from explorer.app.settings import Values
from explorer.app.stages import STAGES
from explorer.checks import Function
from explorer.functions.models import Model
from explorer.loadings import Loadings
from explorer.plots.axes import SteadyAxes
from explorer.plots.correlation import correlation_panel, count_panel, scaling_panel
from explorer.plots.features import image_panel, loadings_panel
from explorer.plots.function import function_panel
from explorer.plots.gallery import gallery_panel
from explorer.plots.gradients import gradients_panel, spectrum_panel
from explorer.plots.style import Panel
from explorer.plots.subspace import sides, subspace_panel
from explorer.result import Result

PIPELINE = ("function", "gradients", "spectrum", "subspace", "correlation")
PANELS = (*PIPELINE, "gallery", "count", "scaling", "loadings", "image")
_MARKS = {"accept": "✔", "reject": "✘", "undecided": "?"}


def suitable_panels(values: Values, own: Function | None) -> tuple[str, ...]:
    """The panels that answer the question, in rows of three columns."""
    question, explicit = values["question"], values["method"] == "explicit"
    if question == "scaling":
        return "scaling", "spectrum", "subspace", "correlation"
    if question == "list":
        return "gallery", "function", "spectrum"
    named = isinstance(own, Model) and explicit
    features = "image" if isinstance(own, Model) and own.image_shape else "loadings"
    if question == "count":
        return "count", "spectrum", features if named else "function", "subspace"
    if named:
        return features, "subspace", "gradients", "spectrum", "correlation", "function"
    return PIPELINE


@dataclass
class Scene:
    session: Session
    values: Values
    names: Sequence[str]
    pinned: Result | None = None
    stage: int | None = None  # while stepping
    axes: SteadyAxes = field(default_factory=SteadyAxes)

    @property
    def result(self) -> Result | None:
        """The one result that the usual panels show."""
        results = self.session.results
        if not results:
            return None
        if self.values["question"] == "count":
            k = self._count().k
            return results[-1] if k is None else results[max(k - 1, 0)]
        return max(results, key=lambda result: result.correlation)

    def words(self) -> list[str]:
        """The headline, and then the small print."""
        result, values = self.result, self.values
        if self.stage is not None:
            stages = STAGES[values["method"]]
            title, _, formula, about = stages[self.stage]
            last = self.stage == len(stages) - 1 and result is not None
            headline = f"{self.stage + 1}/{len(stages)}  {title}:   {formula}"
            return [headline, result.sentence if last and result else about]
        if result is None:
            return ["Querying the function…"]
        lines, facts = [result.sentence], [f"The best constant scores {result.baseline:.2f}."]
        if values["question"] == "count":
            lines = [self._count().sentence]
            facts.insert(0, result.sentence)
        if values["question"] == "scaling":
            lines = [self._crossover()]
            facts.insert(0, result.sentence)
        if result.ceiling < 1:
            facts.append(f"No function can pass {result.ceiling:.2f}.")
        if (agreement := result.agreement) is not None:
            facts.append(f"On your own rows, the witness agrees with the model on {agreement:.0%}.")
        unresolved = not result.resolved and result.stage != "gradients"
        if unresolved and values["question"] != "test":  # a verdict gives its own reasons
            facts.append("Unresolved: too few queries, so a low score proves nothing.")
        if self.pinned is not None:
            lead = round(result.correlation, 2) - round(self.pinned.correlation, 2)
            facts.append(
                f"Pinned: {self.pinned.correlation:.2f} after {self.pinned.queries:,} queries; "
                f"this run is {lead:+.2f} "
                f"at {result.queries / self.pinned.queries:.2g}× the cost."
            )
        lines.append(" ".join(facts))
        if values["question"] == "test":
            verdict = Verdict.of(result, values["near"], values["far"])
            word = f"{_MARKS[verdict.verdict]} {verdict.verdict.capitalize()}."
            lines[0] = f"{word if result.stage == 'score' else 'Testing…'} {lines[0]}"
            lines[1] += f" {verdict.reason}" * (result.stage == "score")
        if self.session.done and self.session.run and self.session.run.warning:
            lines.append(self.session.run.warning)
        return lines

    @property
    def lit(self) -> str | None:
        return None if self.stage is None else STAGES[self.values["method"]][self.stage].panel

    def panels(self) -> dict[str, Panel | None]:
        """Each panel, or None while it has nothing to show."""
        stages = STAGES[self.values["method"]]
        reached = stages if self.stage is None else stages[: self.stage + 1]
        hidden = set(PIPELINE) - {stage.panel for stage in reached}
        builders = self._builders(cut=any(stage.title == "Cut" for stage in reached))
        return {
            name: builders[name]() if name in builders and name not in hidden else None
            for name in self.names
        }

    def _builders(self, cut: bool) -> dict[str, Callable[[], Panel]]:
        session, values, result = self.session, self.values, self.result
        builders: dict[str, Callable[[], Panel]] = {}
        if (plane := session.plane) is not None and (f := session.f) is not None:
            builders["function"] = lambda: function_panel(plane, values["t"], sides(f))
        if session.scaling:
            builders["scaling"] = lambda: scaling_panel(session.scaling, SCALING_SIZES)
        if result is None:
            return builders
        builders |= {
            "gradients": lambda: gradients_panel(result, self.axes),
            "spectrum": lambda: spectrum_panel(result, self.pinned, cut),
            "subspace": lambda: subspace_panel(result, self.axes, values["three_d"]),
            "correlation": lambda: correlation_panel(result, self.pinned),
        }
        if values["question"] == "list":
            least = values["rho"] - values["epsilon"]
            builders["gallery"] = lambda: gallery_panel(structures(session.results, least), least)
        if values["question"] == "count":
            builders["count"] = lambda: count_panel(self._count())
        if isinstance(session.f, Model) and result.subspace is not None:
            builders["loadings"] = lambda: loadings_panel(self._loadings(result))
            if session.f.image_shape:
                builders["image"] = lambda: image_panel(self._loadings(result))
        return builders

    def _crossover(self) -> str:
        if not self.session.done:
            return "Measuring both methods against n…"
        runs = self.session.scaling
        lead = None
        for explicit, implicit in zip(runs[::2], runs[1::2], strict=False):
            ahead = implicit.correlation > explicit.correlation
            lead = (lead or implicit.options.n) if ahead else None
        if lead is None:
            return f"At this budget, the explicit method still leads at n = {SCALING_SIZES[-1]:,}."
        return f"At this budget, the implicit method leads from n = {lead:,} on."

    def _count(self) -> DirectionCount:
        return DirectionCount(self.session.results, self.values["target"])

    def _loadings(self, result: Result) -> Loadings:
        """Along the same axes as the subspace panel."""
        assert result.subspace is not None
        return replace(result, subspace=result.subspace @ self.axes.of_link(result)).loadings
