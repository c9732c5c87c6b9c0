"""The computation behind one set of settings, cut into short steps. It has no widgets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from explorer.app.settings import Values, knob_names
from explorer.checks import Function
from explorer.functions.catalogue import CATALOGUE
from explorer.plots.function import Plane, sample_plane
from explorer.result import Result
from explorer.run import Run
from explorer.tester.goals import BEST, EACH_K, LOCAL_OPTIMA
from explorer.tester.oracle import Oracle

SCALING_SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)
SCALING_QUERIES = 50_000
_GOALS = {"list": LOCAL_OPTIMA, "count": EACH_K}


def function_keywords(values: Values) -> dict[str, Any]:
    knobs = {keyword: values[name] for name, keyword in knob_names(values["function"]).items()}
    return knobs | {"rng": values["seed"]}


def run_options(values: Values) -> dict[str, Any]:
    """The keywords of `explorer.estimate` that the settings stand for."""
    options = {name: values[name] for name in ("k", "t", "queries", "method")}
    if values["among"] == "area":
        options["surface_area"] = values["surface_area"]
    elif values["among"] != "any":
        options["among"] = values["among"]
    elif values["s"] is not None:
        options["s"] = values["s"]
    if not values["polish"]:
        options["polish"] = False
    return options | {"rng": values["seed"]}


def identity(values: Values) -> tuple[Any, ...]:
    """Settings with the same identity need the same computation, and differ only in display."""
    question = "estimate" if values["question"] == "test" else values["question"]
    function = [values[name] for name in ("function", "n", "noise", "noise_model")]
    return question, function, function_keywords(values), run_options(values)


class Session:
    """`advance` works a little. A failure ends the session, and is kept in `error`."""

    def __init__(self, values: Values, own: Function | None, plane: bool) -> None:
        self.values, self.f = values, own
        self.plane: Plane | None = None
        self.run: Run | None = None
        self.scaling: list[Result] = []
        self.error: Exception | None = None
        self.done = False
        self._steps = self._work(own, plane)

    @property
    def results(self) -> list[Result]:
        return self.run.results if self.run else []

    @property
    def progress(self) -> float:
        if self.done or self.run is None:
            return float(self.done)
        if self.values["question"] == "scaling":
            return len(self.scaling) / (2 * len(SCALING_SIZES))
        return self.run.queries / self.run.options.queries

    def advance(self) -> bool:
        """Returns whether there is something new to show."""
        try:
            return next(self._steps)
        except StopIteration:
            pass
        except Exception as error:  # a user's function can raise anything
            self.error = error
        self.done = True
        return True

    def _test_function(self, n: int) -> Function:
        values = self.values
        clean = CATALOGUE[values["function"]].build(n, **function_keywords(values))
        return clean.with_noise(values["noise"], values["noise_model"])

    def _work(self, own: Function | None, plane: bool) -> Iterator[bool]:
        values, question = self.values, self.values["question"]
        self.f = f = self._test_function(values["n"]) if own is None else own
        goal, paced = _GOALS.get(question, BEST), own is not None
        self.run = run = Run(f, goal, n=values["n"], paced=paced, **run_options(values))
        if plane and own is None:
            yield from self._draw_plane(f, None)
        while not run.done:
            yield run.step()
        if plane and own is not None:  # its plane is known only now
            yield from self._draw_plane(f, run.results[0])
        if question == "scaling":
            yield from self._measure_scaling()

    def _draw_plane(self, f: Function, result: Result | None) -> Iterator[bool]:
        oracle = Oracle(f, paced=result is not None)
        steps = oracle.serve(self._keep_plane(f, result))
        yield from (False for _ in steps)

    def _keep_plane(self, f: Function, result: Result | None) -> Any:
        self.plane = yield from sample_plane(f, self.values["n"], self.values["t"], result)

    def _measure_scaling(self) -> Iterator[bool]:
        for n in SCALING_SIZES:
            for method in ("explicit", "implicit"):
                options: Values = run_options(self.values) | {
                    "method": method,
                    "queries": SCALING_QUERIES,
                }
                run = Run(self._test_function(n), **options)
                while not run.done:
                    run.step()
                    yield False
                # Only the score is drawn, and the vectors of a large n would fill the kernel.
                self.scaling.append(replace(run.results[0], gradients=None, eigenvectors=None))
                yield True
