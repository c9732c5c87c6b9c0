"""Accuracy per query and wall time, against the peers, on the same functions."""

import json
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import peers
from scipy.linalg import subspace_angles
from shapes import CURVED, STANDARD, noisy

import explorer

KEPT = Path(__file__).with_name("peers.json")  # they take hours; delete an entry to rerun it
STEPS = (0.5, 1, 2, 4)  # central differences get the best of these, in hindsight
SETTINGS = [  # functions, n, queries, seeds
    (STANDARD, 100, 200_000, 5),
    (CURVED, 100, 200_000, 5),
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


def ours(f, queries, seed):
    options = {"k": f.dimension, "queries": queries, "rng": seed, "progress": False}
    result, seconds = timed(explorer.estimate, f, **options)
    plain = explorer.estimate(f, polish=False, **options)
    row = {"ours": sine(f, result.subspace), "unpolished": sine(f, plain.subspace)}
    return row | {"seconds": seconds}


def theirs(f, queries, seed):
    row = {}
    for name, peer in PEERS.items():
        directions, seconds = timed(peer, f, f.dimension, queries, np.random.default_rng(seed))
        row[name] = sine(f, directions)
        if name == "MLP":
            row["MLP seconds"] = seconds
    return row


def medians(measure, build, n, queries, seeds):
    runs = [measure(noisy(build, n, seed), queries, seed) for seed in range(seeds)]
    return {key: float(np.median([run[key] for run in runs])) for key in runs[0]}


def rows():
    kept = json.loads(KEPT.read_text("utf-8"))
    for shapes, n, queries, seeds in SETTINGS:
        for name, build in shapes.items():
            if (key := f"{name}; {n}; {queries}") not in kept:
                row = kept[key] = medians(theirs, build, n, queries, seeds)
                row["differences"] = min(row.pop(f"step {step}") for step in STEPS)
                KEPT.write_text(json.dumps(kept, indent=1) + "\n", "utf-8")
            row = medians(ours, build, n, queries, seeds) | kept[key]
            yield {"function": name, "n": n, "queries": queries} | row
