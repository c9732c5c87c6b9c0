import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from itertools import count
from multiprocessing import get_context

import numpy as np
import pytest

import explorer
from explorer import functions

SMALL = {"k": 1, "queries": 600, "polish": False}


def experiment(noise, rng, n=3):
    return explorer.estimate(functions.halfspace(n, rng=rng).with_noise(noise), rng=rng, **SMALL)


def trace(figure, name):
    return next(trace for trace in figure.data if trace.name == name)


def test_each_combination_and_seed_is_a_row_with_its_runs_numbers():
    rows = explorer.sweep(experiment, noise=[0, 0.2], n=(3, 5), seeds=[7, 9]).to_pandas()
    keys = [(noise, n, rng) for noise in (0, 0.2) for n in (3, 5) for rng in (7, 9)]
    assert list(zip(rows.noise, rows.n, rows.rng, strict=True)) == keys
    last, run = rows.iloc[-1], experiment(0.2, 9, 5)
    assert (last.correlation, last.low, last.high) == (run.correlation, *run.interval)
    assert (last.queries, last.exact) == (run.queries, 0.6)


def test_verdicts_and_a_keyword_that_is_also_a_column():
    def test(queries, rng):
        return explorer.tolerant_test(functions.halfspace(3), k=1, queries=queries, rng=rng)

    rows = explorer.sweep(test, queries=np.array([5000])).to_pandas()
    assert (rows.verdict[0], rows.queries[0]) == ("accept", 5000)
    assert 0 < rows.result_queries[0] <= 5000


def test_one_keyword_gives_a_curve_in_a_band_and_two_give_a_map():
    table = explorer.sweep(experiment, noise=[0.2, 0, 0.1], n=[3], seeds=2)
    figure, groups = table.figure(), table.to_pandas().groupby("noise")
    assert trace(figure, "correlation").y == pytest.approx(groups.correlation.mean().to_numpy())
    assert trace(figure, "known best").y == pytest.approx([1, 0.8, 0.6])
    assert figure.data[0].y == pytest.approx([*groups.low.min(), *groups.high.max()[::-1]])

    table = explorer.sweep(experiment, n=[3, 4, 5], noise=[0, 0.3])
    cells = table.to_pandas().pivot(index="noise", columns="n", values="correlation").to_numpy()
    assert np.array_equal(table.figure().data[0].z, cells)
    assert np.array_equal(trace(table.figure(by="n"), "n = 4").y, cells[:, 1])


def test_values_need_not_be_numbers_and_stay_text():
    table = explorer.sweep(lambda tag, rng: experiment(0, rng), tag=["<b>$", None, [1], np.sign])
    assert table.figure().layout.xaxis.ticktext == ("&lt;b&gt;&#36;", "None", "[1]", "sign")


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor(2)])
def test_a_failed_run_is_recorded_and_the_rest_go_on(pool):
    table = explorer.sweep(experiment, noise=[0.1, 0.9, 0.2], executor=pool)
    rows = table.to_pandas()
    assert rows.correlation.isna().tolist() == rows.error.notna().tolist() == [False, True, False]
    assert "1 failed. The first: ValueError: The noise rate = 0.9" in str(table)
    assert np.isnan(trace(table.figure(), "correlation").y[-1])
    assert "Return a Result" in str(explorer.sweep(lambda rng: 0.5, executor=pool))


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor(2)])
def test_an_experiment_that_exits_loses_no_other_run(pool):
    def exiting(noise, rng):
        return sys.exit(3) if noise == 0.1 else experiment(noise, rng)

    table = explorer.sweep(exiting, noise=[0, 0.1, 0.2], executor=pool)
    assert table.errors == ["RuntimeError: It called sys.exit(3)."]
    assert table.to_pandas().correlation.notna().tolist() == [True, False, True]


def crashing(noise, rng):
    return os._exit(7) if noise == 0.1 else experiment(noise, rng)


class Eager(ProcessPoolExecutor):
    """Its worker is so quick that it dies before the next run is submitted."""

    def submit(self, *arguments):
        wait([task := super().submit(*arguments)])
        return task


@pytest.mark.skipif(sys.platform != "linux", reason="a worker must inherit this module")
@pytest.mark.parametrize("kind", [ProcessPoolExecutor, Eager])
def test_a_dying_worker_loses_no_finished_run(kind):
    with kind(1, get_context("fork")) as pool:
        rows = explorer.sweep(crashing, noise=[0, 0.1, 0.2], executor=pool).to_pandas()
    assert rows.correlation[0] == experiment(0, 0).correlation
    assert rows.error[1:].str.startswith("BrokenProcessPool").tolist() == [True, True]


def test_ctrl_c_keeps_the_finished_runs():
    calls = count()

    def impatient(noise, rng):
        if next(calls) == 3:
            raise KeyboardInterrupt
        return experiment(noise, rng)

    with pytest.raises(explorer.Interrupted) as caught:
        explorer.sweep(impatient, noise=[0, 0.1], seeds=5)
    assert caught.value.answer.to_pandas().noise.tolist() == [0, 0, 0.1]
    assert str(caught.value.answer).startswith("3 of 10 runs")


@pytest.mark.slow
def test_dask_gives_the_serial_table():
    from distributed import Client

    def local(noise, rng):  # as a notebook's would be, it is sent by value
        return explorer.estimate(lambda X: X[:, 0] > noise, n=2, k=1, queries=600, rng=rng)

    cluster = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster) as client:
        spread = explorer.sweep(local, noise=[0, 1], seeds=2, executor=client.get_executor())
    assert spread.to_pandas().equals(explorer.sweep(local, noise=[0, 1], seeds=2).to_pandas())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"noise": 0.1}, r"noise=\[0.1\]"),
        ({"noise": []}, "noise is empty"),
        ({"noise": [0], "rng": [1]}, "as seeds="),
        ({"noise": [0], "seeds": 0}, "seeds = 0"),
        ({"noise": [0], "colour": [1]}, "must take .*colour"),
        ({"noise": range(1000), "seeds": 1000}, "1,000,000 runs, past the limit"),
        ({"noise": count()}, "past the limit"),
        ({"noise": [0], "executor": 4}, "executor=4"),
    ],
)
def test_bad_arguments_fail_before_any_run(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.sweep(lambda noise, rng: pytest.fail("It ran."), **arguments)
