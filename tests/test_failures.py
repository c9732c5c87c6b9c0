import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import explorer
from explorer.questions.api import options_of
from explorer.questions.running import start

SMALL = {"n": 5, "queries": 6000}


def first_sign(X):
    return np.sign(X[:, 0])


def failing(after, fault, times=np.inf):
    seen = failures = 0

    def f(X):
        nonlocal seen, failures
        seen += len(X)
        if seen > after and failures < times:
            failures += 1
            X[:] = 0
            if fault is None:
                return np.full(len(X), np.nan)
            raise fault
        return first_sign(X)

    return f


@pytest.mark.parametrize("fault", [OSError("offline"), None])
def test_the_next_step_repeats_a_failed_call(fault):
    f = failing(3000, fault, times=2)
    run, raised = start(f, options_of(f, k=1, **SMALL), paced=True), 0
    while not run.done:
        try:
            run.step()
        except (OSError, ValueError):
            raised += 1
    assert raised == 2
    assert run.latest[0].history == explorer.estimate(first_sign, k=1, **SMALL).history


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError, OSError),
        (None, ValueError),
        (SystemExit, RuntimeError),
        (KeyboardInterrupt, explorer.Interrupted),
    ],
)
def test_a_failure_carries_the_whole_answer(fault, raised):
    with pytest.raises(raised) as count:
        explorer.count_directions(failing(5900, fault), max_k=2, **SMALL)
    assert len(count.value.answer.results) == 2
    seen = []
    with pytest.raises(raised) as walk:
        seen.extend(explorer.iterate(failing(5900, fault), k=1, **SMALL))
    assert walk.value.answer is seen[-1]


def test_masked_values_are_refused():
    with pytest.raises(ValueError, match="masked values"):
        explorer.estimate(lambda X: np.ma.masked_less(first_sign(X), 0), k=1, **SMALL)


def test_a_reused_buffer_gives_the_serial_result_on_a_thread():
    buffer = np.empty(10**5)
    with ThreadPoolExecutor(1) as pool:
        result = explorer.estimate(
            lambda X: np.sign(X[:, 0], out=buffer[: len(X)]), k=1, executor=pool, **SMALL
        )
    assert result.history == explorer.estimate(first_sign, k=1, **SMALL).history


def any_positive(rows):
    return rows[:, 0] > 0


def test_a_task_carries_the_model_and_not_the_users_rows():
    sizes = []

    class Measuring(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            sizes.append(len(pickle.dumps((function, arguments[:-1]))))
            return super().submit(function, *arguments)

    f = explorer.from_model(any_positive, np.random.default_rng(0).normal(size=(5000, 5)))
    with Measuring(1) as pool:
        explorer.estimate(f, k=1, queries=1000, executor=pool)
    assert max(sizes) < 5000


def test_a_link_that_exits_raises_an_error():
    def exiting(*arguments):
        sys.exit(3)

    with pytest.raises(RuntimeError, match=r"sys.exit\(3\)"):
        explorer.functions.from_link(exiting)
    for among in ([exiting], explorer.Family(exiting, [(0, 1)])):
        with pytest.raises(RuntimeError, match=r"sys.exit\(3\)") as raised:
            explorer.estimate(explorer.functions.halfspace(3), k=1, queries=2000, among=among)
        assert raised.value.answer is None
