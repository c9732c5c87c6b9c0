"""The subspace of a smooth real-valued function, beside plain finite differences."""

import numpy as np
import peers
from generated import network
from shapes import smooth_field

import explorer
from explorer.learning.frames import sine

N, K, SEEDS = 100, 4, 10


def function(shape, seed):
    height = shape(K, np.random.default_rng(seed))
    return explorer.functions.from_link(lambda u: np.tanh(height(u) / 4), k=K, n=N, rng=seed)


def ours(f, k, queries, rng):
    return explorer.estimate(f, k=k, queries=queries, rng=rng, progress=False).subspace


def rows():
    for name, shape in (("Random smooth fields", smooth_field), ("Random networks", network)):
        for queries in (600, 1000, 1500):
            row = {"function": name, "queries": f"{queries:,}"}
            for method, find in (("ours", ours), ("differences", peers.forward_differences)):
                functions = [function(shape, seed) for seed in range(SEEDS)]
                sines = [
                    sine(find(f, K, queries, s), f.directions) for s, f in enumerate(functions)
                ]
                row[method] = f"{np.median(sines):.1g} ({max(sines):.1g})"
            yield row
