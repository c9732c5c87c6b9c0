"""What the explicit method reaches on small budgets, with 10% of the labels flipped at random."""

from functools import partial

import numpy as np
from generated import intersection, network, quadric
from shapes import FLIPS, affine_product, bent_plane, level_set, smooth_field

import explorer
from explorer import functions

SEEDS = 10


def fine(link):
    return partial(functions.from_link, link, k=2)


CASES = [  # name, function, n, queries
    ("Halfspace", functions.halfspace, 100, 2000),
    ("Slab", functions.slab, 100, 2000),
    ("Parity of 2", functions.parity, 100, 6000),
    ("Intersection of 2", functions.intersection, 100, 6000),
    ("Parity of 3", partial(functions.parity, k=3), 100, 10_000),
    ("Majority of 3", functions.majority, 100, 10_000),
    ("Parity of 5", partial(functions.parity, k=5), 100, 20_000),
    ("Majority of 5", partial(functions.majority, k=5), 100, 20_000),
    ("Random truth tables of 5", partial(functions.truth_table, k=5), 100, 20_000),
    ("Parity of 8", partial(functions.parity, k=8), 100, 40_000),
    ("Random conics", partial(level_set, quadric, k=2), 100, 12_000),
    ("Random products of affine forms", partial(level_set, affine_product, k=2), 100, 12_000),
    ("Random smooth fields", partial(level_set, smooth_field, k=2), 100, 12_000),
    ("Slightly bent planes", partial(level_set, bent_plane, k=2), 100, 12_000),
    ("Random networks of 3", partial(level_set, network, k=3), 100, 25_000),
    ("Random intersections of 8", partial(level_set, intersection, k=8), 100, 40_000),
    ("Stripes, sin 6u", functions.stripes, 100, 25_000),
    ("Stripes, sin 20u", partial(functions.stripes, frequency=20), 100, 25_000),
    ("Checks, sin 4u · sin 4v", fine(lambda u: np.sin(4 * u).prod(axis=1) > 0), 100, 25_000),
    ("Rings, sin 6r", fine(lambda u: np.sin(6 * np.hypot(*u.T)) > 0), 100, 25_000),
    ("Halfspace", functions.halfspace, 1000, 20_000),
    ("Parity of 2", functions.parity, 1000, 60_000),
    ("Parity of 3", partial(functions.parity, k=3), 1000, 100_000),
]


def true_correlation(predict, f, scale=1 - 2 * FLIPS):
    """On fresh points. Random flips only `scale` it, so they add no sampling error here."""
    points = np.random.default_rng(2**32).standard_normal((20_000, f.n), np.float32)
    return scale * float((predict(points) * f(points)).mean())


def witness(f, k, queries, seed):
    return explorer.estimate(f, k=k, queries=queries, rng=seed, progress=False).witness


def summary(scores):
    return {"median": f"{np.median(scores):.3f}", "lowest": f"{min(scores):.3f}"}


def rows():
    for name, build, n, queries in CASES:
        scores = []
        for seed in range(SEEDS):
            clean = build(n=n, rng=seed)
            found = witness(clean.with_noise(FLIPS), clean.dimension, queries, seed)
            scores.append(true_correlation(found, clean))
        yield {"function": name, "n": f"{n:,}", "queries": f"{queries:,}"} | summary(scores)
