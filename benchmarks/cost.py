"""Time against the floor, growth with n and the budget, memory, and the speed-ups."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from distributed import Client
from isolated import isolated
from shapes import STANDARD, noisy

import explorer

estimate = partial(explorer.estimate, progress=False)


def seconds(work, repeats=1, clock=time.perf_counter):
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return float(np.median(times))


def floor(f, queries=200_000):
    """Draw that many Gaussian points, in batches that fit the cache, and call f on them."""
    rng, rows = np.random.default_rng(0), 100_000 // f.n
    for _ in range(queries // rows):
        f(rng.standard_normal((rows, f.n)))


def halfspace(n, queries, flips=0.1):
    f = explorer.functions.halfspace(n).with_noise(flips)
    return {"correlation": estimate(f, k=1, queries=queries).correlation}


def slow(points):
    """A stand-in for a remote model, which takes 1 ms a row."""
    time.sleep(0.001 * len(points))
    return points[:, 0] > 0


def row(what, figure):
    return {"what": what, "figure": figure}


def rows():
    for n, repeats in ((100, 5), (1000, 1)):
        ratios = []
        for build in STANDARD.values():
            f = noisy(build, n, 0)
            ours = seconds(partial(estimate, f, k=f.dimension), repeats, time.process_time)
            ratios.append(ours / seconds(partial(floor, f), repeats, time.process_time))
        figure = f"{min(ratios):.1f} to {max(ratios):.1f} times the floor"
        yield row(f"The five standard functions, n = {n:,}", figure)

    for n, queries in (
        (100, 200_000),
        (1000, 200_000),
        (10_000, 200_000),
        (100, 2_000_000),
        (100, 20_000_000),
    ):
        run = isolated(halfspace, n, queries)
        figure = f"{run['seconds']:.2f} s, {run['megabytes']:.0f} MB"
        yield row(f"Halfspace, n = {n:,}, {queries:,} queries", figure)
    run = isolated(halfspace, 5000, 400_000, 0)
    figure = (
        f"correlation {run['correlation']:.2f}, {run['seconds']:.0f} s, {run['megabytes']:.0f} MB"
    )
    yield row("Clean halfspace, n = 5,000, 400,000 queries", figure)

    f = noisy(STANDARD["Parity of 2"], 1000, 0)
    mapped = seconds(partial(estimate, f, method="implicit"))
    plain = seconds(partial(estimate, f.__call__, n=f.n, method="implicit"))
    figure = f"{mapped:.1f} s, against {plain:.1f} s as a plain black box"
    yield row("Implicit method with the `LinearFirst` shortcut, n = 1,000", figure)

    run = partial(estimate, slow, n=20, k=1, queries=20_000)
    serial = seconds(run)
    with ThreadPoolExecutor(8) as pool:
        threads = seconds(partial(run, executor=pool))
    with Client(
        n_workers=2, threads_per_worker=4, host="127.0.0.1", dashboard_address=None
    ) as dask:
        cluster = seconds(partial(run, executor=dask.get_executor()))
    figure = (
        f"{serial:.1f} s serial, {threads:.1f} s on 8 threads, {cluster:.1f} s on 8 Dask threads"
    )
    yield row("A function that waits 1 ms a row, 20,000 queries", figure)
