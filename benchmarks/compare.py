"""Accuracy per query and wall time, against the peers, on the same functions."""

from functools import partial
from time import perf_counter

import numpy as np
import peers
from scipy.linalg import subspace_angles
from shapes import STANDARD, UNTUNED, noisy

import explorer

STEPS = (0.5, 1, 2, 4)  # central differences get the best of these, in hindsight
SETTINGS = [  # functions, n, queries, seeds
    (STANDARD, 100, 200_000, 5),
    (UNTUNED, 100, 200_000, 5),
    (STANDARD, 20, 200_000, 5),
    (STANDARD, 500, 200_000, 1),  # the MLP takes two minutes a run here
    (STANDARD, 100, 20_000, 5),
]
PEERS = {"SIR": peers.sir, "SAVE": peers.save, "MLP": peers.network} | {
    f"step {step}": partial(peers.differences, step=step) for step in STEPS
}


def timed(work, *arguments, **keywords):
    start = perf_counter()
    return work(*arguments, **keywords), perf_counter() - start


def sine(f, directions):
    return np.sin(subspace_angles(f.directions, directions).max())


def measure(build, n, queries, seed):
    f = noisy(build, n, seed)
    options = {"k": f.dimension, "queries": queries, "rng": seed, "progress": False}
    result, seconds = timed(explorer.estimate, f, **options)
    plain = explorer.estimate(f, polish=False, **options)
    row = {"ours": sine(f, result.subspace), "unpolished": sine(f, plain.subspace)}
    row |= {"correlation": result.correlation, "seconds": seconds}
    for name, peer in PEERS.items():
        directions, seconds = timed(peer, f, f.dimension, queries, np.random.default_rng(seed))
        row[name] = sine(f, directions)
        if name == "MLP":
            row["MLP seconds"] = seconds
    return row


def rows():
    for shapes, n, queries, seeds in SETTINGS:
        for name, build in shapes.items():
            runs = [measure(build, n, queries, seed) for seed in range(seeds)]
            row = {key: float(np.median([run[key] for run in runs])) for key in runs[0]}
            row["differences"] = min(row.pop(f"step {step}") for step in STEPS)
            row["ratio"] = row["ours"] / min(row[p] for p in ("SIR", "SAVE", "differences", "MLP"))
            yield {"function": name, "n": n, "queries": queries} | row
