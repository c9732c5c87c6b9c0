"""What an explorer is about: a function that the tester queries, or a model to explain."""

from dataclasses import replace
from functools import partial
from inspect import signature
from string import ascii_lowercase
from typing import Any, Protocol

import numpy as np

from explorer.app import arguments, settings, sharing
from explorer.app.controls import BUTTONS
from explorer.app.scene import Scene
from explorer.app.session import MainRun, Session
from explorer.app.settings import NAMING_F, SETTINGS, Setting, Values
from explorer.app.sharing import Given
from explorer.core.checks import Function
from explorer.core.display import Lazy
from explorer.core.metadata import metadata
from explorer.core.run import Run
from explorer.core.words import counted
from explorer.models.explain.api import explain
from explorer.models.explain.explainer import Explainer
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.record import Runs
from explorer.models.explain.search import MAX_K
from explorer.models.explain.summary import highlights
from explorer.models.gaussian.model import ModelResult
from explorer.questions import running, sentences
from explorer.questions.api import options_of
from explorer.questions.options import dimension
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import Result
from explorer.tester.methods import METHODS

_AUTO = "auto"  # leaves the choice to `explain`
_KEYWORDS = {"k": "k", "queries": "queries", "seed": "rng"}  # of `explain`, for each setting
_OPTIONS = set(signature(explain).parameters) - {"model", "X", "progress", *_KEYWORDS.values()}
_ABOUT_A_MODEL = (
    "We look for a few directions, weighted sums of the inputs, that predict your model's answers: "
    "that stand-in is the explanation."
)


class Subject(Protocol):
    given: Given
    settings: dict[str, Setting]
    buttons: list[str]
    main: list[str]  # the settings and buttons that are always in view
    opening: Values  # the settings that it was created with

    def changed(self, values: Values, changes: Values) -> Values:
        """`values` after `changes`. A bad value raises."""

    def identity(self, values: Values) -> object:
        """Settings with the same identity need the same run, and differ only in what is shown."""

    def start(self, values: Values) -> MainRun: ...

    def scene(self, session: Session, values: Values) -> Scene: ...

    def to_python(self, values: Values, key: str) -> str:
        """Code that reproduces the run. It finds a user's function by the explorer's `key`."""

    def runs(self) -> Runs | None:
        """A simulator's runs so far, if there are any."""


class FunctionSubject:
    """The user's function `f`, or without one, the test function that the settings name."""

    settings, buttons = SETTINGS, list(BUTTONS)
    main = ["play", "step", *NAMING_F, "noise", "t", "n", "k", "queries"]
    main += [name for question in QUESTIONS.values() for name in question.parameters]

    def __init__(self, f: Function | None, keywords: dict[str, Any]) -> None:
        self.given = Given(f, None, {})
        values = settings.defaults(planted=f is None)
        if f is not None:
            n = dimension(f, keywords.pop("n", None))
            values |= {"n": n, "k": min(values["k"], n)} | _own_noise(f)
        self.opening = self.changed(values, keywords)

    def changed(self, values: Values, changes: Values) -> Values:
        return settings.changed(values, changes)

    def identity(self, values: Values) -> object:
        return arguments.identity(values)

    def start(self, values: Values) -> Run[list[Result]]:
        f = arguments.function_of(values, self.given.f)
        options = options_of(f, n=values["n"], **arguments.run_options(values))
        goal = QUESTIONS[values["question"]].goal
        return running.start(f, options, goal, paced=self.given.f is not None)

    def scene(self, session: Session, values: Values) -> Scene:
        question, model = QUESTIONS[values["question"]], metadata(self.given.f)
        names = list(question.panels)
        if model.is_model and METHODS[values["method"]].finds_directions:
            names = [model.panel if name == "loadings" else name for name in question.model_panels]
        if values["hide"]:
            names = [name for name in names if name != "function"]
        scene = Scene(session, values, names, ["Querying the function…"], dict(values))
        if not isinstance(results := session.latest, list):
            return scene
        if values["hide"]:  # a bare callable has no name, and no truth to draw
            results = [replace(result, function=partial(result.function)) for result in results]
        answer = arguments.answer(values, results)
        scene.result = result = question.focus(answer, results)
        scene.intro = _intro(result.function, values["n"])
        scene.title = str(getattr(result.function, "name", scene.title))
        scene.parts |= {"result": result, question.part: answer}
        scene.parts |= {"plane": Lazy(scene.plane), "sample": Lazy(scene.sample)}
        if model.is_model and result.subspace is not None:
            scene.parts |= _loadings(answer if isinstance(answer, list) and answer else [result])
        facts = [sentences.remarks(result)]
        if isinstance(result, ModelResult) and result.on_own_rows:
            facts.append(f"On your own rows, {result.on_own_rows}.")
        headline = question.headline(answer, result)
        rest = " ".join(filter(None, [*facts, *result.caveats]))
        scene.words = list(filter(None, [headline, question.details(answer, result), rest]))
        return scene

    def to_python(self, values: Values, key: str) -> str:
        return sharing.to_python(values, None if hasattr(self.given.f, "n") else values["n"], key)

    def runs(self) -> None:
        return None


def _intro(f: Function, n: int) -> str:
    known, box = metadata(f), f"The black box f has {counted(n, 'input')}"
    if known.directions is not None:
        hidden = counted(known.directions.shape[1], "hidden direction")
        return f"{box}, but noise aside it depends on only {hidden}. Can queries find this junta?"
    if known.is_test_function and not known.coordinates:
        return f"{box}, and is built not to be a junta. How much can a few directions explain?"
    return f"{box}. Is it a junta, a function of only a few directions? We can only query it."


def _own_noise(f: Any) -> dict[str, Any]:
    """A test function of the user's gets the noise controls, and opens with its own noise."""
    if not metadata(f).is_test_function:
        return {}
    return {"takes_noise": True, "noise": f.noise, "noise_model": f.noise_model}


def _loadings(results: list[Any]) -> dict[str, object]:
    """The directions of `results` on a model's features. Those of several are 1a, 1b, 2a…"""
    spans = [np.asarray(result.subspace)[:, : result.used] for result in results]
    loadings = results[0].function.loadings(np.hstack(spans))
    titles = [
        f"{place}{letter if result.used > 1 else ''}"
        for place, result in enumerate(results, start=1)
        for letter in ascii_lowercase[: result.used]
    ]
    return {"loadings": loadings, "titles": titles if results[1:] else None}


class ModelSubject:
    """`explain(model, X)`. Any of the `keywords` that is no setting goes to it as it is."""

    settings = {
        "k": Setting(
            "Directions k",
            "How many formulas. Moving it costs no queries.",
            2,
            1,
            MAX_K,
            stops=(_AUTO, *range(1, MAX_K + 1)),
        ),
        "queries": Setting(
            "Budget",
            "The most rows that the model is given.",
            1000,
            0,
            400_000,
            stops=(_AUTO, *(m * 10**e for e in range(1, 6) for m in (1, 2, 5) if m * 10**e < 4e5)),
        ),
        "seed": SETTINGS["seed"],
    }
    buttons = ["play", "restart", "python", "download"]
    main = [*buttons, *settings]

    def __init__(self, model: Any, X: Any, keywords: dict[str, Any]) -> None:
        options = {name: keywords.pop(name) for name in _OPTIONS & set(keywords)}
        self.given = Given(model, X, options)
        values = settings.defaults(planted=False) | {"k": _AUTO, "queries": _AUTO}
        self.opening = self._started = self.changed(values, keywords)
        self._explainer = self._new_explainer(self.opening)  # now, so that bad input raises
        self._unused = True

    def changed(self, values: Values, changes: Values) -> Values:
        changes = {name: _AUTO if value is None else value for name, value in changes.items()}
        return {**values, **settings.checked(changes, self.settings)}

    def identity(self, values: Values) -> object:
        return _keywords(values)

    def start(self, values: Values) -> Run[Explanation]:
        """The model's answers are kept if k alone has moved. Restart asks it again."""
        moved = [name for name in _KEYWORDS if values[name] != self._started[name]]
        if moved != ["k"] and (moved or not self._unused):
            self._explainer = self._new_explainer(values)
        self._started, self._unused = values, False
        return self._explainer.run(_keywords(values).get("k"))

    def scene(self, session: Session, values: Values) -> Scene:
        kind, names = self._explainer.kind, ["rows", "effects", "fidelity", "agreement"]
        names.insert(2 if kind.readable else 0, kind.panel)  # formulas tell what a picture would
        scene = Scene(session, values, names, ["Querying the model…"], intro=_ABOUT_A_MODEL)
        scene.title = self._explainer.name
        if isinstance(found := session.latest, Explanation):
            scene.found, scene.parts = found, {"found": found, "loadings": found.loadings}
            if found.interactions:
                names.insert(3, "interactions")
            # The warning comes early, since a narrow window shows only the first lines.
            scene.words = [found.sentence, found.loadings.caveat(), *highlights(found)]
        return scene

    def to_python(self, values: Values, key: str) -> str:
        return sharing.explain_in_python(key, _keywords(values), bool(self.given.options))

    def runs(self) -> Runs | None:
        runs = self._explainer.runs
        return runs if runs and len(runs.answers) else None

    def _new_explainer(self, values: Values) -> Explainer:
        (model, X, options), keywords = self.given, _keywords(values)
        keywords.pop("k", None)
        return Explainer(model, X, **options, **keywords, paced=True)


def _keywords(values: Values) -> dict[str, Any]:
    return {word: values[name] for name, word in _KEYWORDS.items() if values[name] != _AUTO}
