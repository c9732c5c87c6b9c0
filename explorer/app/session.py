"""The computation behind one set of settings, cut into short steps. It has no widgets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from explorer.app.settings import Values, class_option, knob_names
from explorer.checks import Function
from explorer.functions.catalogue import CATALOGUE
from explorer.plane import Plane, sample_plane
from explorer.questions import QUESTIONS
from explorer.result import Result, plane_of
from explorer.run import Run
from explorer.tester.oracle import RAISED_BY_F, Algorithm, Oracle

SCALING_QUERIES = 50_000


def function_keywords(values: Values) -> dict[str, Any]:
    knobs = {keyword: values[name] for name, keyword in knob_names(values["function"]).items()}
    return knobs | {"rng": values["seed"]}


def run_options(values: Values) -> dict[str, Any]:
    """The keywords of `explorer.estimate` that the settings stand for."""
    options = {name: values[name] for name in ("k", "t", "queries", "method")}
    if values[option := class_option(values)] is not None:
        options[option] = values[option]
    if not values["polish"]:
        options["polish"] = False
    return options | {"rng": values["seed"]}


def identity(values: Values) -> tuple[Any, ...]:
    """Settings with the same identity need the same computation, and differ only in display."""
    question = QUESTIONS[values["question"]]
    function = [values[name] for name in ("function", "n", "noise", "noise_model")]
    return question.goal, question.sizes, function, function_keywords(values), run_options(values)


def explained(error: Exception) -> str:
    """What to tell the user. Bad settings and bad values come with their own remedy."""
    notes = getattr(error, "__notes__", [])
    message = "\n".join([str(error), *(note for note in notes if note != RAISED_BY_F)])
    if isinstance(error, ValueError | TypeError) and RAISED_BY_F not in notes:
        return message
    culprit = "The function" if RAISED_BY_F in notes else "A fault in junta-explorer"
    return f"{culprit} raised {type(error).__name__}: {message}"


class Session:
    """`advance` works a little. A failure is kept in `error`, and the next `advance` retries."""

    def __init__(self, values: Values, own: Function | None, plane: bool) -> None:
        self.values, self.f, self.sizes = values, own, QUESTIONS[values["question"]].sizes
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
        finished = self.done and self.error is None
        if finished or self.run is None:
            return float(finished)
        if self.sizes:
            return len(self.scaling) / (2 * len(self.sizes))
        return self.run.queries / self.run.options.queries

    def advance(self) -> bool:
        """Returns whether there is something new to show."""
        self.error = None
        try:
            return bool(next(self._steps))
        except StopIteration:
            pass
        except Exception as error:  # one that no retry can mend, such as a bad setting
            self.error = error
        self.done = True
        return True

    def _attempt(self, step: Callable[[], Any]) -> bool:
        """A call to f that fails leaves the session where it was."""
        try:
            return bool(step())
        except StopIteration:
            raise
        except Exception as error:  # a user's function can raise anything
            self.error = error
            return True

    def _test_function(self, n: int) -> Function:
        values = self.values
        clean = CATALOGUE[values["function"]].build(n, **function_keywords(values))
        return clean.with_noise(values["noise"], values["noise_model"])

    def _work(self, own: Function | None, plane: bool) -> Iterator[bool]:
        values = self.values
        self.f = f = self._test_function(values["n"]) if own is None else own
        goal, paced = QUESTIONS[values["question"]].goal, own is not None
        self.run = run = Run(f, goal, n=values["n"], paced=paced, **run_options(values))
        if plane and own is None:
            yield from self._sample_plane(Oracle(f), sample_plane(f, values["n"], values["t"]))
        while not run.done:
            yield self._attempt(run.step)
        if plane and own is not None:  # its plane is known only now
            yield from self._sample_plane(Oracle(f, paced=True), plane_of(run.results[0]))
        yield from self._measure_scaling()

    def _sample_plane(self, oracle: Oracle, sampling: Algorithm[Plane]) -> Iterator[Any]:
        steps = oracle.serve(sampling)
        try:
            while True:
                yield self._attempt(steps.__next__)
        except StopIteration as end:
            self.plane = end.value

    def _measure_scaling(self) -> Iterator[bool]:
        for n in self.sizes:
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
