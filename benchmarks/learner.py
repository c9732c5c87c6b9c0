"""What the learner reaches: on small budgets, under each noise model, and up to 8 directions."""

from functools import partial
from time import process_time

import numpy as np
from shapes import FLIPS, STANDARD, TRUTH, random_shape

import explorer
from explorer import functions

SMALL = [  # name, function, queries
    ("Halfspace", functions.halfspace, 3000),
    ("Slab", functions.slab, 3000),
    ("Intersection of 2", functions.intersection, 8000),
    ("Parity of 2", functions.parity, 8000),
    ("Parity of 3", STANDARD["Parity of 3"], 25_000),
    ("Majority of 3", functions.majority, 25_000),
    ("Random shapes, k = 1", partial(random_shape, k=1), 3000),
    ("Random shapes, k = 2", partial(random_shape, k=2), 8000),
    ("Random shapes, k = 3", partial(random_shape, k=3), 25_000),
]
CATALOGUE = STANDARD | {
    "Stripes, t = 0.02": functions.stripes,
    "Majority of 3": functions.majority,
    "Truth table of 3": functions.truth_table,
}
FINE = {functions.stripes: {"t": 0.02}}
RULES = (functions.majority, functions.intersection, functions.parity)
DEFAULT = 200_000


def true_correlation(predict, clean, noisy=None):
    """On fresh points. Random flips only scale it, so they add no sampling error here."""
    points = np.random.default_rng(2**32).standard_normal((50_000, clean.n))
    return float((predict(points) * (noisy(points) if noisy else TRUTH * clean(points))).mean())


def row(name, build, queries, seeds=10, noise="random", n=100):
    scores, seconds = [], []
    for seed in range(seeds):
        clean = build(n, rng=seed)
        f = clean.with_noise(FLIPS, noise) if noise else clean
        options = {"k": clean.dimension, "queries": queries, "rng": seed, "progress": False}
        start = process_time()
        result = explorer.estimate(f, **options | FINE.get(build, {}))
        seconds.append(process_time() - start)
        scores.append(true_correlation(result.witness, clean, None if noise == "random" else f))
    return {
        "function": name,
        "flips": noise or "none",
        "queries": f"{queries:,}",
        "seeds": seeds,
        "median": f"{np.median(scores):.3f}",
        "lowest two": ", ".join(f"{score:.3f}" for score in sorted(scores)[:2]),
        "seconds": f"{np.median(seconds):.1f}",
    }


def fine_link(n, rng):
    return functions.from_link(lambda u: np.sin(3 * u).prod(axis=1) > 0, k=3, n=n, rng=rng)


def rows():
    for name, build, queries in SMALL:
        yield row(name, build, queries)
    yield row("Stripes, t = 0.02", functions.stripes, 10_000, noise=None)
    yield row("sin 3u · sin 3v · sin 3w > 0, n = 3", fine_link, DEFAULT, noise=None, n=3)
    for name, build in CATALOGUE.items():
        for noise in ("random", "boundary", "adversarial"):
            yield row(name, build, DEFAULT, noise=noise)
    for k, seeds in ((5, 10), (6, 3), (7, 3), (8, 3)):
        for rule in RULES:
            if rule is not functions.majority or k % 2:
                yield row(rule(k=k).name, partial(rule, k=k), DEFAULT, seeds)
