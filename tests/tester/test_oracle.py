import os
import pickle
import sys
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import explorer
from explorer import functions
from explorer.core import oracle
from explorer.questions.api import options_of
from explorer.questions.running import start

SMALL = {"n": 5, "k": 1, "queries": 5000}
METHODS = ["explicit", "implicit"]


def side(points):
    return np.sign(points[:, 0])


def random_values(points):
    return np.random.default_rng().random(len(points))


def asking(request):
    return (yield request)


def paced_run(f, **options):
    run = start(f, options_of(f, **SMALL, **options), paced=True)
    while not run.done:
        run.step()
    return run.latest[0]


def same(first, second):
    return first.history == second.history and np.array_equal(first.points, second.points)


@pytest.mark.parametrize(
    "dress",
    [
        lambda v: v > 0,
        list,
        lambda v: v.astype(np.int8),
        lambda v: v[:, None],
        lambda v: list(v > 0),
    ],
)
def test_output_types_mean_the_same(dress):
    result = explorer.estimate(lambda points: dress(side(points)), **SMALL)
    assert same(result, explorer.estimate(side, **SMALL))


@pytest.mark.parametrize("method", METHODS)
def test_writing_into_the_argument_changes_nothing(method):
    def vandal(points):
        values = side(points)
        points[:] = np.nan
        return values

    options = SMALL | {"k": 2, "method": method}
    assert same(explorer.estimate(vandal, **options), explorer.estimate(side, **options))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("c", [1, -1, -0.3])
@pytest.mark.parametrize("bound", [{}, {"s": 0.5}, {"surface_area": 0.1}, {"among": "halfspace"}])
def test_a_constant_scores_its_size(c, method, bound):
    options = SMALL | bound | {"k": 2, "method": method}
    result = explorer.estimate(lambda points: np.full(len(points), c), **options)
    assert result.correlation == pytest.approx(abs(c)) == result.baseline


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: x[:, 0] * np.nan, "returned NaN"),
        (lambda x: np.where(x[:, 0] > 0, np.inf, 0), "returned infinity"),
        (lambda x: np.sign(x), r"returned shape \(\d+, 5\)"),
        (lambda x: 1.0, r"returned shape \(\)"),
        (lambda x: ["yes"] * len(x), "'yes'.*from_model"),
        (lambda x: None, "None"),
    ],
)
def test_bad_outputs_name_the_cause(f, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.estimate(f, **SMALL)


@pytest.mark.parametrize("method", METHODS)
def test_a_slow_function_gets_small_batches_and_the_same_result(method, monkeypatch):
    clock, batches = [0.0], []

    def slow(points):
        clock[0] += 0.002 * len(points)
        batches.append(len(points))
        return side(points)

    monkeypatch.setattr(oracle, "perf_counter", lambda: clock[0])
    paced = paced_run(slow, method=method)
    assert 40 < max(batches) <= 50
    assert same(paced, explorer.estimate(side, method=method, **SMALL))


def test_a_fixed_cost_per_call_does_not_shrink_the_batches(monkeypatch):
    calls = []
    monkeypatch.setattr(oracle, "perf_counter", lambda: float(len(calls)))
    paced_run(lambda points: calls.append(len(points)) or side(points))
    assert max(calls) > 300


@pytest.mark.parametrize("method", METHODS)
def test_threads_give_the_serial_result(method):
    with ThreadPoolExecutor(2) as pool:
        spread = explorer.estimate(side, executor=pool, method=method, **SMALL)
    assert same(spread, explorer.estimate(side, method=method, **SMALL))


@pytest.mark.parametrize(("rows", "tasks"), [(1, 1), (8, 1), (40, 5), (1000, 32)])
def test_a_small_batch_is_not_split_into_tiny_tasks(rows, tasks):
    sizes = []

    def f(points):
        sizes.append(len(points))
        return points[:, 0]

    with ThreadPoolExecutor(2) as pool:
        oracle.Oracle(f, pool).finish(asking(np.zeros((rows, 1))))
    assert (len(sizes), sum(sizes)) == (tasks, rows)


def test_an_executor_that_reuses_answers_gets_no_two_equal_tasks():
    tasks = {}

    class Reusing(ThreadPoolExecutor):  # as Dask's does
        def submit(self, *arguments):
            return tasks.setdefault(pickle.dumps(arguments), super().submit(*arguments))

    with Reusing(1) as pool:
        draws = oracle.Oracle(random_values, pool).finish(asking(np.zeros((64, 1))))
    assert len(set(draws)) == 64


def test_a_thread_gets_the_callers_scikit_learn_settings():
    import sklearn

    def setting(points):
        return np.full(len(points), sklearn.get_config()["transform_output"] == "pandas")

    with ThreadPoolExecutor(1) as pool:
        with sklearn.config_context(transform_output="pandas"):
            assert oracle.Oracle(setting, pool).finish(asking(np.zeros((1, 1)))) == [1]
        assert pool.submit(setting, [0]).result() == [False]


class SeekingBox(oracle.BlackBox):
    seeks_failing_row, vectorized = True, False


def crashing(points):
    return os._exit(7) if points[0, 0] == 5 else np.ones(1)


@pytest.mark.skipif(sys.platform != "linux", reason="a worker must inherit this module")
def test_a_crash_stays_on_its_worker_and_only_calls_that_ran_are_counted():
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        asked = oracle.Oracle(SeekingBox(crashing), pool)
        with pytest.raises(BrokenExecutor):
            asked.finish(asking(np.arange(20.0)[:, None]))
    assert (asked.queries, asked.failed) == (5, 0)


def test_no_query_is_asked_past_the_budget():
    seen = []
    asked = oracle.Oracle(lambda points: seen.append(len(points)) or side(points), budget=7)
    values = asked.finish(asking(np.ones((10, 1))))
    assert sum(seen) == asked.queries == np.isfinite(values).sum() == 7


@pytest.mark.parametrize("shortcut", [True, False])
def test_stacks_of_mixtures_are_their_points(shortcut):
    rng, f = np.random.default_rng(0), explorer.LinearFirst(np.ones((6, 1)), np.tanh)
    weights, bases = rng.normal(size=(3, 5, 2)), rng.normal(size=(3, 2, 6))
    asked = oracle.Oracle(f if shortcut else f.__call__)
    values = asked.finish(asking(oracle.Mixtures(weights, bases)))
    assert values == pytest.approx(np.tanh((weights @ bases).sum(axis=2))) and asked.queries == 15


@pytest.mark.slow
def test_processes_give_the_serial_result():
    f = functions.slab(5).with_noise(0.1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert same(explorer.estimate(f, executor=pool, **SMALL), explorer.estimate(f, **SMALL))


@pytest.mark.slow
def test_a_dask_cluster_gives_the_serial_result_and_passes_on_errors():
    from distributed import Client

    def broken(points):
        raise RuntimeError("the solver failed") from OSError("no licence")

    def drawing(points):  # local, so that it is sent whole: a worker cannot import this module
        return np.random.default_rng().random(len(points))

    f, options = functions.slab(5).with_noise(0.1), {"k": 1, "queries": 1500}
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster) as client:
        executor = client.get_executor()
        spread = explorer.estimate(f, executor=executor, **options)
        with pytest.raises(RuntimeError, match="the solver failed") as caught:
            explorer.estimate(broken, n=5, executor=executor, **options)
        draws = oracle.Oracle(drawing, executor).finish(asking(np.zeros((64, 1))))
    assert len(set(draws)) == 64
    assert same(spread, explorer.estimate(f, **options))
    assert "no licence" in str(caught.value.__cause__)
