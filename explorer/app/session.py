"""The computation behind one set of settings, cut into short steps. It has no widgets."""

from collections.abc import Callable, Generator, Hashable, Iterator
from typing import Any

from explorer.app.settings import SETTINGS, Values, changed, class_option, knob_names
from explorer.app.sweeping import Sweeping, swept
from explorer.core.calls import RAISED_BY_F
from explorer.core.checks import Function
from explorer.core.metadata import metadata
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.run import Run
from explorer.functions.catalogue import CATALOGUE
from explorer.functions.planted import Planted
from explorer.questions.plane import Plane, sample_plane
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import Result, plane_of
from explorer.questions.running import start
from explorer.sweeps.table import Outcome
from explorer.tester.options import Options


def function_keywords(values: Values) -> dict[str, Any]:
    knobs = {keyword: values[name] for name, keyword in knob_names(values["function"]).items()}
    drawing = {"drawing": values["drawing"]} if SETTINGS["drawing"].applies(values) else {}
    return knobs | drawing | {"rng": values["seed"]}


def planted_function(values: Values) -> Planted:
    clean = CATALOGUE[values["function"]].build(values["n"], **function_keywords(values))
    return clean.with_noise(values["noise"], values["noise_model"])


def run_options(values: Values) -> dict[str, Any]:
    """The keywords of `explorer.estimate` that the settings stand for."""
    options = {name: values[name] for name in ("k", "t", "queries", "method")}
    if values[option := class_option(values)] is not None:
        options[option] = values[option]
    if not values["polish"]:
        options["polish"] = False
    if values["certify"] or QUESTIONS[values["question"]].certifies:
        options["certify"] = True
    return options | {"rng": values["seed"]}


def _queried(values: Values) -> tuple[Any, ...]:
    function = [values[name] for name in ("function", "n", "noise", "noise_model")]
    goal = QUESTIONS[values["question"]].goal
    return goal, function, function_keywords(values), run_options(values)


def identity(values: Values) -> tuple[Any, ...]:
    """Settings with the same identity need the same computation, and differ only in display."""
    # A sweep keeps only its answers, so other parameters need another sweep.
    parameters = [values[name] for name in QUESTIONS[values["question"]].parameters]
    return _queried(values), swept(values) and (swept(values), parameters)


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

    def __init__(
        self, values: Values, own: Function | None, plane: bool, sweeping: Sweeping | None = None
    ) -> None:
        """`sweeping` is the last session's. It carries on if `values` only moved along it."""
        self.values, self.f, self._own = values, own, own
        self.plane: Plane | None = None
        self.run: Run[list[Result]] | None = None
        self.error: Exception | None = None
        self.sweeping = sweeping if sweeping and _along(sweeping, values) else None
        if self.sweeping is None and swept(values):
            self.sweeping = Sweeping(values)
        self._extras: dict[str, tuple[Hashable, Any]] = {}
        self._jobs = [self._work(plane)]  # the last goes first

    @property
    def done(self) -> bool:
        return not self._jobs

    @property
    def results(self) -> list[Result]:
        return (self.run and self.run.latest) or []

    @property
    def progress(self) -> float:
        finished = self.done and self.error is None
        if finished or self.run is None:
            return float(finished)
        if self.sweeping and self.run.done:
            return len(self.sweeping.table.outcomes) / self.sweeping.table.size
        return self.run.progress

    def advance(self) -> bool:
        """Returns whether there is something new to show."""
        self.error = None
        for job in self._jobs[-1:]:
            try:
                return bool(next(job))
            except StopIteration:
                pass
            except Exception as error:  # one that no retry can mend, such as a bad setting
                self.error = error
            self._jobs.remove(job)
        return True

    def extra(self, name: str, key: Hashable, algorithm: Algorithm[Any]) -> Any:
        """What `algorithm` returns, from queries outside the budget. It is kept for this `key`.

        A user's function may be slow, so then this is None until `advance` has done the work.
        """
        if name not in self._extras or self._extras[name][0] != key:
            assert self.f is not None
            self._extras[name] = (
                key,
                Oracle(self.f).finish(algorithm) if self._own is None else None,
            )
            if self._own is not None:
                self._jobs.append(self._fetch(name, key, algorithm))
        return self._extras[name][1]

    def _fetch(self, name: str, key: Hashable, algorithm: Algorithm[Any]) -> Iterator[bool]:
        found = yield from self._serve(algorithm)
        if self._extras[name][0] == key:
            self._extras[name] = key, found

    def _attempt(self, step: Callable[[], Any]) -> bool:
        """A call to f that fails leaves the session where it was."""
        try:
            return bool(step())
        except Exception as error:  # a user's function can raise anything
            self.error = error
            return True

    def _serve(self, algorithm: Algorithm[Any]) -> Generator[bool, None, Any]:
        assert self.f is not None
        run = Run(Oracle(self.f, paced=self._own is not None), algorithm)
        while not run.done:
            yield self._attempt(run.step) and not run.done
        return run.latest

    def _start(self, values: Values) -> tuple[Function, Run[list[Result]]]:
        f: Any = planted_function(values) if self._own is None else self._own
        if values.get("takes_noise"):
            f = f.with_noise(values["noise"], values["noise_model"])
        goal, paced = QUESTIONS[values["question"]].goal, self._own is not None
        return f, start(
            f, Options.checked(f, n=values["n"], **run_options(values)), goal, paced=paced
        )

    def _work(self, plane: bool) -> Iterator[bool]:
        f, run = self.f, self.run = self._start(self.values)
        if plane and metadata(f).plane is not None:
            options = Options.checked(f, n=self.values["n"], **run_options(self.values))
            while options.measures_t and not self.results:
                yield self._attempt(run.step)
            options = self.results[0].options if self.results else options
            self.plane = yield from self._serve(sample_plane(f, options.n, options.t))
        while not run.done:
            yield self._attempt(run.step)
        if plane and self.plane is None:  # it is known only now
            self.plane = yield from self._serve(plane_of(self.results[0]))
        if self.sweeping:
            table = self.sweeping.table
            for trial in (trial for trial in table.trials() if trial not in table.outcomes):
                table.outcomes[trial] = yield from self._measure(self.sweeping.changes(trial), run)
                yield True

    def _measure(self, changes: Values, run: Run[list[Result]]) -> Generator[bool, None, Outcome]:
        """One point of the sweep. It reuses this session's `run`, if it asks the same."""
        try:
            values = changed(self.values, changes)
            if _queried(values) != _queried(self.values):
                run = self._start(values)[1]
            while not run.done:
                run.step()
                yield False
            question = QUESTIONS[values["question"]]
            parameters = {name: values[name] for name in question.parameters}
            return Outcome.of(question.answer(run.latest, **parameters))
        except Exception as error:  # such as a k above this point's n
            return Outcome.failed(error)


def _along(sweeping: Sweeping, values: Values) -> bool:
    return identity({**values, **sweeping.first}) == identity({**sweeping.values, **sweeping.first})
