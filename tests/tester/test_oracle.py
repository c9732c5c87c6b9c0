from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from distributed import Client

import explorer
from explorer import functions
from explorer.core import oracle
from explorer.questions.running import start
from explorer.tester.options import Options

SMALL = {"n": 5, "k": 1, "queries": 5000}
METHODS = ["explicit", "implicit"]


def side(points):
    return np.sign(points[:, 0])


def paced_run(f, **options):
    run = start(f, Options.checked(f, **SMALL, **options), paced=True)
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


@pytest.mark.parametrize("f", [lambda x: (x[:, 0] > 0).astype(np.uint8), lambda x: 0 * x[:, 0]])
def test_zero_one_labels_get_a_warning(f):
    with pytest.warns(UserWarning, match=r"0/1 labels.*2 \* f\(X\) - 1") as caught:
        explorer.estimate(f, **SMALL)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: x[:, 0] * np.nan, "returned NaN"),
        (lambda x: 0 * x[:, 0] + 2.5, r"returned 2.5, outside \[-1, 1\]"),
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


def test_processes_give_the_serial_result():
    f = functions.slab(5).with_noise(0.1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert same(explorer.estimate(f, executor=pool, **SMALL), explorer.estimate(f, **SMALL))


@pytest.mark.slow
def test_a_dask_cluster_gives_the_serial_result_and_passes_on_errors():
    def broken(points):
        raise RuntimeError("the solver failed") from OSError("no licence")

    f, options = functions.slab(5).with_noise(0.1), {"k": 1, "queries": 1500}
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster) as client:
        executor = client.get_executor()
        spread = explorer.estimate(f, executor=executor, **options)
        with pytest.raises(RuntimeError, match="the solver failed") as caught:
            explorer.estimate(broken, n=5, executor=executor, **options)
    assert same(spread, explorer.estimate(f, **options))
    assert "no licence" in str(caught.value.__cause__)
