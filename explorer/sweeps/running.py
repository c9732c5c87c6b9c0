"""Run an experiment for each combination of some keywords and each seed."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import closing
from functools import partial
from inspect import signature
from itertools import islice
from typing import Any

from explorer.core import calls, checks
from explorer.core.display import progress_bar
from explorer.core.run import attach_answer, carrying
from explorer.sweeps.table import Answer, Outcome, Sweep, Trial

MAX_RUNS = 100_000
Experiment = Callable[..., Answer]


def sweep(
    experiment: Experiment,
    /,
    *,
    seeds: int | Iterable[int] = 1,
    executor: Executor | None = None,
    progress: bool = True,
    **keywords: Iterable[Any],
) -> Sweep:
    """Call `experiment` for each combination of the `keywords`' values, and each seed.

    A run that fails is recorded, and the rest go on. Ctrl-C raises `Interrupted`, whose `.answer`
    is the sweep so far.

    Args:
        experiment: Takes each keyword and `rng`, and returns a `Result` or a `Verdict`. A list of
            witnesses counts as its best, and a count of directions as the result at its k.
        seeds: How many seeds to pass as `rng`, from 0 up, or a list of them.
        executor: Spreads whole runs over workers. A process pool needs a top-level function.
        progress: Whether a long sweep shows a progress bar.
        keywords: The values to try for each keyword.

    Returns:
        A `Sweep`, with `.to_pandas()` and `.figure()`.

    >>> def experiment(noise, rng):
    ...     f = explorer.functions.halfspace(n=10, rng=rng).with_noise(noise)
    ...     return explorer.estimate(f, k=1, queries=10_000, rng=rng)
    >>> explorer.sweep(experiment, noise=[0, 0.1], seeds=2).to_pandas()["exact"].tolist()
    [1.0, 1.0, 0.8, 0.8]
    """
    calls.checked_executor(executor)
    if "rng" in keywords:
        raise TypeError("sweep passes rng itself. Give the seeds as seeds=.")
    if not isinstance(seeds, Iterable):
        seeds = range(checks.whole("seeds", seeds, 1, MAX_RUNS))
    numbers = [checks.seed(seed) for seed in _listed("seeds", seeds)]
    table = Sweep({name: _listed(name, values) for name, values in keywords.items()}, numbers)
    if table.size > MAX_RUNS:
        raise ValueError(f"That is {table.size:,} runs, past the limit of {MAX_RUNS:,}.")
    try:
        signature(experiment).bind(**keywords, rng=0)
    except TypeError as error:
        raise TypeError(f"The experiment must take {[*keywords, 'rng']}: {error}.") from None

    with (
        carrying(lambda error: attach_answer(error, table)),
        progress_bar(table.size, "runs", progress) as bar,
        closing(_outcomes(experiment, table, executor)) as outcomes,
    ):
        for trial, outcome in outcomes:
            table.outcomes[trial] = outcome
            bar.update()
    return table


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} is {values!r}. List the values to try: {name}=[{values!r}].")
    listed = list(islice(values, MAX_RUNS + 1))
    if not listed:
        raise ValueError(f"{name} is empty. List at least one value.")
    return listed


def _outcomes(
    experiment: Experiment, table: Sweep, executor: Executor | None
) -> Generator[tuple[Trial, Outcome], None, None]:
    """Each run as it ends. Only its few numbers come back from a worker."""
    if executor is None:
        for trial in table.trials():
            yield trial, _attempt(experiment, table.arguments(trial))
        return
    tasks = {}
    try:
        for trial in table.trials():
            try:
                tasks[calls.submit(executor, _attempt, experiment, table.arguments(trial))] = trial
            except BrokenExecutor as error:  # a worker has died; earlier runs may have finished
                yield trial, Outcome.failed(error)
        for task in as_completed(tasks):
            failure = task.exception()  # of the worker, or of the way there
            if isinstance(failure, Exception):
                yield tasks[task], Outcome.failed(failure)
            else:
                yield tasks[task], task.result()
    finally:
        for task in tasks:
            task.cancel()


def _attempt(experiment: Experiment, arguments: dict[str, Any]) -> Outcome:
    try:
        return Outcome.of(calls.call(partial(experiment, **arguments)))
    except Exception as error:  # a user's experiment can raise anything
        return Outcome.failed(error)
