"""What the app shows of a session: its words and its panels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import Any

import numpy as np

from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.app.steps import STEPS
from explorer.core.checks import Function
from explorer.core.metadata import metadata
from explorer.plots import PANELS
from explorer.plots.axes import SteadyAxes
from explorer.plots.style import Panel
from explorer.questions.registry import PIPELINE, QUESTIONS, Question
from explorer.questions.result import Result
from explorer.questions.sentences import digits


def suitable_panels(values: Values, own: Function | None) -> Sequence[str]:
    """The panels that answer the question, in rows of three columns."""
    question, model = QUESTIONS[values["question"]], metadata(own)
    if not model.features or values["method"] != "explicit":
        return question.panels
    features = "image" if model.image_shape else "loadings"
    return [features if name == "loadings" else name for name in question.model_panels]


def _compared(result: Result, pinned: Result) -> str:
    lead = round(result.correlation, 2) - round(pinned.correlation, 2)
    cost, old, new = map(
        _figures, (result.queries / pinned.queries, pinned.noise_floor, result.noise_floor)
    )
    return (
        f"Pinned: {pinned.correlation:.2f} after {pinned.queries:,} queries, noise floor {old}; "
        f"this run is {lead:+.2f} at {cost}× the cost, noise floor {new}."
    )


def _figures(number: float) -> str:
    """Two significant figures, never with an exponent."""
    return np.format_float_positional(number, 2, fractional=False, trim="-")


def _named(results: list[Result]) -> dict[str, Any]:
    """The directions of `results` on a model's features. Those of several are 1a, 1b, 2a…"""
    if len(results) == 1:
        return {"loadings": results[0].loadings}
    spans = [np.asarray(result.subspace)[:, : result.used] for result in results]
    titles = [
        f"{place}{letter if result.used > 1 else ''}"
        for place, result in enumerate(results, start=1)
        for letter in ascii_lowercase[: result.used]
    ]
    return {"loadings": metadata(results[0].function).loadings(np.hstack(spans)), "titles": titles}


@dataclass
class Scene:
    session: Session
    values: Values
    names: Sequence[str]
    pinned: Result | None = None
    step: int | None = None  # while stepping
    axes: SteadyAxes = field(default_factory=SteadyAxes)

    @property
    def question(self) -> Question:
        return QUESTIONS[self.values["question"]]

    @cached_property
    def answer(self) -> Any:
        parameters = {name: self.values[name] for name in self.question.parameters}
        return self.question.answer(self.session.results, **parameters)

    @property
    def result(self) -> Result | None:
        """The one result that the usual panels show."""
        results = self.session.results
        return self.question.focus(self.answer, results) if results else None

    def words(self) -> list[str]:
        """The headline, and then the small print."""
        result, question = self.result, self.question
        if self.step is not None:
            steps = STEPS[self.values["method"]]
            title, _, formula, about = steps[self.step]
            last = self.step == len(steps) - 1
            headline = f"{self.step + 1}/{len(steps)}  {title}:   {formula}"
            return [headline, result.sentence if last and result else about]
        if result is None:
            return ["Querying the function…"]
        headline = question.headline(self.answer, result)
        if question.swept and self.session.sweeping:
            headline = self.session.sweeping.comparison()
        facts = [] if result.sentence in headline else [result.sentence]
        facts.append(f"The best constant scores {result.baseline:.2f}.")
        if result.ceiling < 1:
            least, most = (f"{end:.{digits(result)}f}" for end in result.ceiling_interval)
            facts.append(f"No function can pass the ceiling E|f|, which is {least} to {most}.")
        if (agreement := result.agreement) is not None:
            facts.append(f"On your own rows, the witness agrees with the model on {agreement:.0%}.")
        facts.append(question.remark(self.answer, result))
        if self.pinned is not None:
            facts.append(_compared(result, self.pinned))
        warnings = [result.warning] if result.warning else []
        return [headline, " ".join(filter(None, [*facts, *result.caveats])), *warnings]

    @property
    def lit(self) -> str | None:
        return None if self.step is None else STEPS[self.values["method"]][self.step].panel

    def panels(self) -> dict[str, Panel | None]:
        """Each panel, or None while it has nothing to show."""
        reached = STEPS[self.values["method"]][: None if self.step is None else self.step + 1]
        hidden = set(PIPELINE) - {step.panel for step in reached}
        parts = self._parts() | {"cut": any(step.title == "Cut" for step in reached)}
        shown = [name for name in self.names if name not in hidden and PANELS[name].ready(parts)]
        return dict.fromkeys(self.names) | {name: PANELS[name].draw(parts) for name in shown}

    def _parts(self) -> dict[str, Any]:
        """All that a panel can ask for by name: each setting, and these."""
        session, result, model = self.session, self.result, metadata(self.session.f)
        parts = {**self.values, "result": result, "pinned": self.pinned, "axes": self.axes}
        parts |= {"plane": session.plane, "table": session.sweeping and session.sweeping.table}
        parts["by"] = [*self.question.swept][-1] if self.question.swept else None
        parts[self.question.part] = result and self.answer
        if model.features and result and result.subspace is not None:
            parts |= _named(parts.get("structures") or [result])
            parts["pixels"] = model.image_shape and parts["loadings"]
        return parts
