"""`explain` counts every call, and loses nothing when one fails."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer

INPUTS = {"a": (0, 1), "b": (0, 2)}


class Simulator:
    """a − b, until run number `last`."""

    def __init__(self, last=np.inf, fault=OSError):
        self.runs, self.last, self.fault = 0, last, fault

    def __call__(self, a, b):
        self.runs += np.size(a)
        if self.runs > self.last:
            raise self.fault("offline")
        return a - b


@settings(max_examples=6)
@given(st.integers(5, 3000), st.integers(0, 3000))
def test_the_budget_holds_even_while_a_failing_row_is_sought(budget, last):
    simulator = Simulator(last)
    try:
        found = explorer.explain(simulator, INPUTS, k=1, queries=budget)
    except ValueError as error:
        found = error.answer
    assert simulator.runs <= budget
    assert found is None or found.queries == simulator.runs


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError, ValueError), (SystemExit, ValueError), (KeyboardInterrupt, explorer.Interrupted)],
)
def test_a_failure_carries_the_answer_and_the_runs(fault, raised):
    with pytest.raises(raised) as caught:
        explorer.explain(Simulator(30, fault), INPUTS, k=1, queries=50, vectorized=False)
    error = caught.value
    assert not error.answer.finished and "had not ended" in error.answer.sentence
    assert error.answer.predict({"a": 1, "b": 0.25}) == pytest.approx(0.75)
    assert len(error.runs.answers) == 30 and "runs=" in error.__notes__[-1]
    found = explorer.explain(Simulator(), INPUTS, k=1, queries=20, runs=error.runs)
    assert len(np.unique(found.runs.inputs["a"])) == 50


def test_the_failing_row_is_shown_by_name_with_advice_that_fits():
    X = pd.DataFrame({"start": np.arange(400), "end": np.arange(400) + 5, "town": "Ayr"})

    def model(rows):
        if (rows["end"] < rows["start"]).any():
            raise ArithmeticError("backwards")
        return rows["start"] > 200

    with pytest.raises(ValueError, match="backwards.*\n.*town = 'Ayr'.*\n.*mixes two") as caught:
        explorer.explain(model, X, k=1)
    start, end = (int(str(caught.value).split(f"{n} = ")[1].split(",")[0]) for n in X.columns[:2])
    assert end < start and caught.value.answer.fidelity > 0.95
    with pytest.raises(ValueError, match="start = 7, end = 0.*\n.*one of your own rows"):
        explorer.explain(model, X.assign(end=X["end"].mask(X["start"] == 7, 0)), k=1)


@pytest.mark.parametrize("hide", [lambda y, bad: np.where(bad, np.nan, y), np.ma.masked_array])
def test_rows_without_an_answer_are_left_out_and_counted(hide):
    gaps = []

    def simulator(a, b):
        gaps.extend(a < 0.2)
        return hide(a - b, a < 0.2)

    found = explorer.explain(simulator, INPUTS, k=1, queries=100)
    assert found.left_out == sum(gaps) > 0 and found.fidelity == pytest.approx(1)


def test_infinite_answers_are_left_out_by_that_name():
    found = explorer.explain(lambda a, b: np.where(a < 0.2, np.inf, a - b), INPUTS, queries=100)
    assert f"{found.left_out} rows gave an infinite answer" in str(found)


class DyingPool(Executor):
    """Breaks at its 30th task, as a pool does when a worker dies."""

    tasks, inside = 0, False

    def submit(self, call, /, *arguments):
        self.tasks, future = self.tasks + 1, Future()
        if self.tasks >= 30:
            future.set_exception(BrokenProcessPool("a worker died"))
        else:
            self.inside = True
            future.set_result(call(*arguments))
            self.inside = False
        return future


def test_after_a_worker_dies_the_model_does_not_run_here():
    pool, runs = DyingPool(), []

    def simulator(a, b):
        runs.append(pool.inside)
        return a - b

    with pytest.raises(ValueError, match="worker died(.|\n)*Which row.*is not known") as caught:
        explorer.explain(simulator, INPUTS, k=1, queries=50, vectorized=False, executor=pool)
    assert all(runs) and len(caught.value.runs.answers) == len(runs) == caught.value.answer.queries


def test_an_executor_gives_the_serial_result():
    options = {"k": 1, "queries": 40, "vectorized": False, "rng": 5}
    with ThreadPoolExecutor(2) as pool:
        spread = explorer.explain(Simulator(), INPUTS, executor=pool, **options)
    serial = explorer.explain(Simulator(), INPUTS, **options)
    assert np.array_equal(spread.loadings.weights, serial.loadings.weights)
