"""`Explorer(model, X)`: the settings, the session and the scene of a live `explain`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

from explorer.app import sharing
from explorer.app.choices import Choices
from explorer.app.presenter import Presenter
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.settings import SETTINGS, Setting, Values, checked, defaults
from explorer.app.sharing import Given
from explorer.models.explaining import MAX_K, Explaining
from explorer.models.explanation import Explanation
from explorer.plots import PANELS
from explorer.plots.style import Panel

_AUTO = "auto"  # leaves the choice to `explain`
_KEYWORDS = {"k": "k", "queries": "queries", "seed": "rng"}  # of `explain`, for each setting
_OPTIONS = set(signature(Explaining).parameters) - {"model", "X", "paced", *_KEYWORDS.values()}
_PANELS = ("rows", "fidelity", "agreement", "eigenvalues")
_SMALL_PRINT = ("baselines", "heavy tails", "left out")


class ModelChoices(Choices):
    settings = {
        "k": Setting(
            "Directions k",
            "Auto takes the fewest that do nearly as well as any. Moving it costs no queries.",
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
    tools = ("play", "restart", "python", "download")
    panels = ("loadings", "image", *_PANELS)

    @classmethod
    def split(cls, keywords: dict[str, Any]) -> tuple[ModelChoices, dict[str, Any]]:
        """The settings among `keywords`, and the options that go to `explain` as they are."""
        options = {name: keywords[name] for name in keywords if name in _OPTIONS}
        values = defaults(planted=False) | {"k": _AUTO, "queries": _AUTO}
        settings = {name: keywords[name] for name in keywords if name not in _OPTIONS}
        return cls(values, values).updated(settings), options

    def updated(self, changes: Values) -> ModelChoices:
        changes = {name: _AUTO if value is None else value for name, value in changes.items()}
        return replace(
            self, values={**self.values, **checked(changes, self.settings)}, complaint=""
        )

    def linked(self, link: str) -> Choices:
        return self  # a link names a test function


def _keywords(values: Values) -> dict[str, Any]:
    return {word: values[name] for name, word in _KEYWORDS.items() if values[name] != _AUTO}


def _start(given: Given, values: Values) -> Explaining:
    return Explaining(given.f, given.X, **given.options, **_keywords(values), paced=True)


class ModelSession(Session):
    """It carries on an `earlier` run, whose answers serve for any k."""

    run: Any

    def __init__(self, values: Values, given: Given, earlier: Explaining | None) -> None:
        super().__init__(values, given.f, plane=False)
        self._given, self.earlier = given, earlier

    @property
    def results(self) -> list[Any]:
        return [self.run.found] if self.run and self.run.found else []

    @property
    def progress(self) -> float:
        return self.run.progress if self.run else 0.0

    def _work(self, plane: bool) -> Iterator[bool]:
        run = self.earlier = self.earlier or _start(self._given, self.values)
        run.aim(_keywords(self.values).get("k"))
        self.run = run
        while not run.done:
            yield self._attempt(run.step)


class ModelScene(Scene):
    @property
    def result(self) -> Any:
        return next(iter(self.session.results), None)

    def words(self) -> list[str]:
        found: Explanation | None = self.result
        if found is None:
            return ["Querying the model…"]
        facts = found.facts()
        shown = [name for name in (*_SMALL_PRINT, *found.notes) if name in facts]
        small = [f"{name.capitalize()}: {facts[name].removesuffix('.')}." for name in shown]
        return [found.sentence, " ".join(small)]

    def panels(self) -> dict[str, Panel | None]:
        found = self.result
        parts = {"found": found, "loadings": found and found.loadings}
        parts["pixels"] = found and found.loadings.image_shape and found.loadings
        no_gradients = found and found.finished and not len(found.eigenvalues)
        names = [name for name in self.names if name != "eigenvalues" or not no_gradients]
        return {n: PANELS[n].draw(parts) if PANELS[n].ready(parts) else None for n in names}


class ModelPresenter(Presenter):
    def __init__(self, values: Values, given: Given, panels: Sequence[str] | None) -> None:
        self._given = given
        self._run: Explaining | None = _start(given, values)  # now, so that bad input raises
        self._name = self._run.name
        usual = ("image" if self._run.image_shape else "loadings", *_PANELS)
        super().__init__(values, given.f, usual if panels is None else panels, False)
        self._hands = []

    @property
    def title(self) -> str:
        return self._name

    def follow(self, values: Values) -> None:
        old, self._values = self._values, values
        moved = [name for name in _KEYWORDS if values[name] != old[name]]
        if moved == ["k"] and isinstance(self.session, ModelSession):
            self._run = self.session.earlier
        if moved:
            self._start()

    def scene(self) -> Scene:
        return ModelScene(self.session, self._values, self._chosen_panels or ())

    def to_python(self, key: str) -> str:
        keywords: Mapping[str, Any] = _keywords(self._values)
        return sharing.explain_in_python(key, keywords, bool(self._given.options))

    def _session(self, keep_sweep: bool) -> Session:
        run, self._run = self._run, None
        return ModelSession(self._values, self._given, run)
